"""Reading a user's own modules once, and importing them from memory wherever a run is made.

Workers then need no copy of the files, and an edit during a command cannot mix two versions.
"""

import ast
import sys
from collections.abc import Iterator
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from sumsep_cli.errors import InputError


class UserModule(NamedTuple):
    path: str
    text: bytes

    @property
    def is_package(self) -> bool:
        return Path(self.path).name == "__init__.py"

    def relative_path(self, name: str) -> Path:
        """Its file, from the folder in which `import name` finds it."""
        return Path(*Path(self.path).parts[-(name.count(".") + 1 + self.is_package) :])


class _MemoryImporter(SourceLoader):
    """Both the finder and the loader."""

    def __init__(self) -> None:
        self.sources: dict[str, UserModule] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (source := self.sources.get(fullname)) is None:
            return None
        spec = ModuleSpec(fullname, self, origin=source.path)
        spec.has_location = True
        if source.is_package:
            spec.submodule_search_locations = [str(Path(source.path).parent)]
        return spec

    def get_filename(self, fullname: str) -> str:
        return self.sources[fullname].path

    def get_data(self, path: str) -> bytes:
        texts = {source.path: source.text for source in self.sources.values()}
        return texts[path] if path in texts else Path(path).read_bytes()


_importer = _MemoryImporter()


def activate(sources: dict[str, UserModule]) -> None:
    """Make `import` find these modules, in place of any earlier version of them."""
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)
    if any(_importer.sources.get(name, source) != source for name, source in sources.items()):
        for name in _importer.sources:
            sys.modules.pop(name, None)
    _importer.sources |= sources


def collect_sources(module: str, folder: Path) -> dict[str, UserModule]:
    """A user's module with all that it imports from beside it; nothing if it is installed."""
    top = module.partition(".")[0]
    if _is_taken(top) and (folder / f"{top}.py").is_file():
        raise InputError(f"{top}.py has the name of another Python module. Rename the file.")
    root = folder.resolve() if _find(module, folder) else _uninstalled_root(top)
    sources: dict[str, UserModule] = {}
    pending = [module]
    while root and pending:
        name = pending.pop()
        if name in sources or not (path := _find(name, root)):
            continue
        sources[name] = UserModule(str(path), path.read_bytes())
        pending.extend(_imports(name, sources[name]))
        while name := name.rpartition(".")[0]:
            if _find(name, root):
                pending.append(name)
            else:  # a folder without __init__.py
                sources[name] = UserModule(str(root.joinpath(*name.split("."), "__init__.py")), b"")
    return sources


def _is_taken(top: str) -> bool:
    return top not in _importer.sources and (top in sys.modules or top in sys.stdlib_module_names)


def _find(name: str, root: Path) -> Path | None:
    parts = name.split(".")
    if _is_taken(parts[0]) or not all(parts):
        return None
    files = (root.joinpath(*parts, "__init__.py"), root.joinpath(*parts[:-1], f"{parts[-1]}.py"))
    return next((path for path in files if path.is_file()), None)


def _uninstalled_root(top: str) -> Path | None:
    """Where `top` lies, if it is on the import path but not among the installed packages."""
    spec = PathFinder.find_spec(top)
    if spec is None or spec.origin is None:
        return None
    root = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    return None if root.name in ("site-packages", "dist-packages") else root


def _imports(name: str, source: UserModule) -> Iterator[str]:
    package = name if source.is_package else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(source.text, source.path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)
