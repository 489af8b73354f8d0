"""The copy of a user's study in its results folder: the definition, modules and data files."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.evaluation.methods.user_models import UserClass
from sumsep_cli.files import write_atomically
from sumsep_cli.tables.files.trimming import emptied

FOLDER = "inputs"
LARGEST_DATA_FILE = 50 * 10**6


def read_inputs(
    plan: ExperimentPlan, with_data: bool, note: Callable[[str], object]
) -> dict[str, bytes]:
    """The files to copy, the definition first, by their paths from the results folder.

    They keep their places relative to each other, so that the definition works unchanged.
    """
    experiment = plan.experiment
    if experiment.shipped:
        return {}
    home = _absolute(experiment.folder)
    files = {home / Path(experiment.source).name: experiment.text}
    for method in {method.model: method for _, method in plan.pairs.values()}.values():
        if isinstance(make := method.family.make, UserClass) and make.modules:
            if (root := make.folder_from(experiment.folder, method.model)) is None:
                note(
                    f"{method.model} is not copied, as the experiment gives no relative path to it."
                )
                continue
            for name, module in make.modules.items():
                files[_absolute(root / module.relative_path(name))] = module.text
    for name, (path, options, target, unused) in plan.data_files.items() if with_data else ():
        if Path(name).is_absolute():
            note(f"{name} is not copied, as the experiment gives no relative path to it.")
        elif path.stat().st_size > LARGEST_DATA_FILE:
            note(f"{name} is not copied, as it has more than {LARGEST_DATA_FILE // 10**6} MB.")
        elif copy := emptied(path, options, target, unused) if unused else path.read_bytes():
            part = "the columns in use" if unused else "a copy"
            note(f"The results will hold {part} of {name} (--without-data leaves it out).")
            files[_absolute(path)] = copy
        else:
            note(f"{name} is not copied, as it has columns that are not used. Save it as CSV.")
    top = os.path.commonpath([path.parent for path in files])
    return {f"{FOLDER}/{path.relative_to(top).as_posix()}": text for path, text in files.items()}


def write_inputs(folder: Path, files: dict[str, bytes], earlier: Collection[str]) -> None:
    """Write the copies, and remove those of an `earlier` version that are no longer needed."""
    for name, content in files.items():
        write_atomically(folder / name, content)
    for path in (folder / name for name in earlier if name not in files):
        if is_copy(path, folder):
            path.unlink(missing_ok=True)


def is_copy(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve() / FOLDER)


def _absolute(path: Path) -> Path:
    """Links are not resolved, so that a copy lands at the path that the definition names."""
    return Path(os.path.normpath(path.absolute()))
