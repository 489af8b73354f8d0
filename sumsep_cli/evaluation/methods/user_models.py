"""A user's estimator, named as `module:Class`, as a family."""

import hashlib
import inspect
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor

from sumsep_cli.errors import InputError, describe_failure, unknown_name
from sumsep_cli.evaluation.methods.family import Family, wrong_task
from sumsep_cli.evaluation.methods.user_sources import UserModule, activate, collect_sources
from sumsep_cli.evaluation.search import Params
from sumsep_cli.tasks.task import TaskName


@dataclass(frozen=True)
class UserClass:
    """Carries the source of the user's modules, so that any process can make the estimator."""

    module: str
    attribute: str
    modules: dict[str, UserModule]
    arguments: Params

    def load(self) -> Any:
        activate(self.modules)
        module = import_module(self.module)
        if not hasattr(module, self.attribute):
            classes = [name for name, value in vars(module).items() if callable(value)]
            raise unknown_name(f"class in {self.module}", self.attribute, classes)
        return getattr(module, self.attribute)

    def folder_from(self, folder: Path, reference: str) -> Path | None:
        """The folder of its modules, if `reference` leads there by a path relative to `folder`."""
        written = Path(reference.rpartition(":")[0]).expanduser()
        root = folder / written.parent
        name, module = next(iter(self.modules.items()))
        found = root.resolve() / module.relative_path(name) == Path(module.path)
        return root if found and not written.is_absolute() else None

    def __call__(self) -> Any:
        maker = self.load()
        return maker(**self.arguments) if callable(maker) else clone(maker)


def user_family(reference: str, folder: Path, params: Params, task: TaskName) -> Family:
    module, _, attribute = reference.rpartition(":")
    if module.endswith(".py"):
        path = folder / Path(module).expanduser()
        if not path.is_file():
            raise InputError(f"Cannot load {reference}: there is no file {path}.")
        folder, module = path.parent, path.stem
    try:
        with redirect_stdout(sys.stderr):
            make = UserClass(module, attribute, collect_sources(module, folder), {})
            make = replace(make, arguments=_required(make.load(), params))
            estimator = make()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        hint = ""
        if isinstance(error, ModuleNotFoundError) and error.name == module.partition(".")[0]:
            hint = f" Put the module in {folder.resolve()}, or install it."
        raise InputError(f"Cannot load {reference}: {describe_failure(error)}.{hint}") from error

    lacking = [name for name in ("fit", "predict", "get_params") if not hasattr(estimator, name)]
    if lacking:
        raise InputError(
            f"{reference} is not a scikit-learn estimator. Derive it from BaseEstimator and "
            "ClassifierMixin or RegressorMixin, and give it fit and predict."
        )
    is_for_the_other = is_classifier if task == "regress" else is_regressor
    if hasattr(estimator, "__sklearn_tags__") and is_for_the_other(estimator):
        raise wrong_task(reference, task)
    code = _code(make, type(estimator))
    # Python reads either line end as the same program, and git may change them on checkout.
    revision, as_saved = (
        hashlib.sha256(c).hexdigest() for c in (code.replace(b"\r\n", b"\n"), code)
    )
    former = as_saved if as_saved != revision else None
    return Family(make, revision=revision, former_revision=former, takes_tables="if asked")


def _required(maker: Any, params: Params) -> Params:
    """The parameters without which the class cannot be made; the rest are set afterwards."""
    if not callable(maker):
        return {}
    signature = inspect.signature(maker).parameters
    return {
        name: value
        for name, value in params.items()
        if name in signature and signature[name].default is inspect.Parameter.empty
    }


def _code(make: UserClass, estimator_class: type) -> bytes:
    """The user's own modules or, for an installed class, its file and its version."""
    texts = [make.modules[name].text for name in sorted(make.modules)]
    if not texts:
        package = sys.modules[make.module.partition(".")[0]]
        texts.append(str(getattr(package, "__version__", "")).encode())
        with suppress(OSError, TypeError):
            texts.append(Path(inspect.getfile(estimator_class)).read_bytes())
    return b"\0".join(texts)
