"""The named data sets and their source files, as `data/*.yaml` describe them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import yaml

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.files import shipped_folder

OFFICIAL_FILE = "raetsch/benchmarks.mat"
TABARENA = "tabarena/"


@dataclass(frozen=True)
class SourceFile:
    """One file. `path` is its place in a mirror and in the cache; with no `urls` it is shipped."""

    path: str
    sha256: str
    urls: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """One data set. Column numbers count from 1 in the source file."""

    name: str
    about: str
    licence: str
    credit: str
    rows: int
    features: int
    classes: dict[Any, int] = field(default_factory=dict)  # rows per label
    incomplete_rows: int = 0
    caveats: Sequence[str] = ()
    origin: str | None = None  # how a shipped table was made
    equals: str | None = None  # the published file that holds the same rows

    generator: str | None = None

    files: Sequence[str] = ()  # stacked in this order
    separator: Literal["comma", "blanks"] = "comma"
    label_column: int | None = None  # the last one by default
    relabel: dict[str, str] = field(default_factory=dict)
    drop: Sequence[int] = ()
    categorical: Sequence[int] = ()  # numbers that are codes; text is always categorical
    sequence_column: int | None = None  # becomes one feature per letter
    names: Sequence[str] = ()  # of the features; x1, x2, ... by default

    train_rows: int | None = None  # under the protocol `splits`, and in a fresh draw
    splits: int = 100
    metric: str = "error"

    @property
    def sources(self) -> list[SourceFile]:
        return [sources()[path] for path in self.files]

    @property
    def availability(self) -> str:
        if self.generator:
            return "generated"
        return "download" if self.sources[0].urls else "shipped"


@dataclass(frozen=True)
class ArenaEntry(Entry):
    half: Literal["design", "report"] = "design"
    openml_task: int = 0
    target: str = ""


def _read(name: str) -> dict[str, dict[str, Any]]:
    return yaml.safe_load((shipped_folder("data") / name).read_text(encoding="utf-8"))


@cache
def sources() -> dict[str, SourceFile]:
    return {path: SourceFile(path, **fields) for path, fields in _read("sources.yaml").items()}


@cache
def entries() -> dict[str, Entry]:
    return {name: Entry(name, **fields) for name, fields in _read("catalogue.yaml").items()}


@cache
def tabarena_entries() -> dict[str, ArenaEntry]:
    about = "One of TabArena's tables."
    credit = "TabArena (Erickson et al. 2025); https://www.openml.org/t/{openml_task}"
    return {
        TABARENA + name: ArenaEntry(
            TABARENA + name, about, credit=credit.format(**fields), **fields
        )
        for name, fields in _read("tabarena/tables.yaml").items()
    }


def is_tabarena(name: str) -> bool:
    return name.casefold().startswith(TABARENA)


def expanded(name: str) -> list[str]:
    """The tables of tabarena/design, tabarena/report or tabarena/all. Any other name is itself."""
    if not is_tabarena(name):
        return [name]
    half = name.casefold().removeprefix(TABARENA)
    return [key for key, entry in tabarena_entries().items() if half in (entry.half, "all")] or [
        name
    ]


def _folded(name: str) -> str:
    return name.casefold().replace("-", "_")


@cache
def _full_names() -> dict[str, str]:
    full_names = {name: name for name in entries()}
    for name in entries():
        full_names.setdefault(name.partition("/")[2], name)
    return full_names


def is_openml(name: str) -> bool:
    return name.casefold().startswith("openml:")


def lookup(name: str) -> str | None:
    """The full name of a set, or None. Case is ignored, and `-` is `_`."""
    if match := re.fullmatch(r"(?i)openml:0*([1-9][0-9]{0,8})", name):
        return f"openml:{match[1]}"
    if is_tabarena(name):
        return next((key for key in tabarena_entries() if _folded(key) == _folded(name)), None)
    return _full_names().get(_folded(name))


def resolve(name: str) -> str:
    """The full name of a set; an unknown name is refused. Nothing is downloaded."""
    full_name = lookup(name)
    if full_name is None and is_openml(name):
        raise InputError(f"{name} is no OpenML id. Give the set's number, as in openml:31.")
    if full_name is None:
        raise unknown_name(
            "data set", name, tabarena_entries() if is_tabarena(name) else _full_names()
        )
    return full_name


def find_entry(name: str) -> Entry:
    """The entry of a set in the catalogue. A set from OpenML has none until it is fetched."""
    return (tabarena_entries() if is_tabarena(name) else entries())[resolve(name)]


def label(name: str) -> str:
    """A full name without its collection, unless that means another set. Other text is kept."""
    bare = name.partition("/")[2]
    return bare if lookup(bare) == name else name
