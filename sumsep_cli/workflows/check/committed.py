"""Finding the results to check, and the definition that each was made from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sumsep_cli.bench.experiments.definition import load_experiment, shipped_experiments
from sumsep_cli.bench.experiments.inputs import is_copy
from sumsep_cli.bench.experiments.plan import ExperimentPlan, make_plan
from sumsep_cli.bench.experiments.result import (
    DESCRIPTION_FILE,
    Result,
    read_result,
    result_folders,
)
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.report.publish import Report


@dataclass(frozen=True)
class Committed:
    """The results to check, and what is wrong with their tables and figures."""

    results: dict[Path, Result]  # by folder
    mismatches: list[str]
    older_pages: bool  # written by an older version, and so not compared
    named: bool = False  # whether the user chose these


def read_committed(out: Path, names: Sequence[str] = ()) -> Committed:
    """The named experiments in `out`, or all. A name, or `out`, may be one result's folder."""
    inside = [folder.name for folder in result_folders(out)]
    folders = [Path(name) for name in names if name not in inside and _is_result(Path(name))]
    if not names and _is_result(out):
        folders = [out]
    wanted = [name for name in names if Path(name) not in folders]
    results, mismatches, older = {}, [], False
    if wanted or not folders:
        report = Report.read(out)
        if not report.sections:
            raise InputError(
                f"There are no experiments in {out}. Run `sumsep reproduce`, or give --out."
            )
        for name in wanted:
            if name not in report.names:
                raise unknown_name(f"experiment in {out}", name, report.names)
        wanted = wanted or report.names
        results = {out / one.name: one for one in report.results if one.name in wanted}
        mismatches, older = report.mismatches(wanted), report.from_older_version
    for folder in map(Path.resolve, folders):
        result = results[folder] = read_result(folder)
        report = Report.of(folder.parent, [result])
        older |= report.from_older_version or not result.cells
        # The claims and the page beside the folder belong to a whole set of experiments.
        found = report.mismatches([result.name]) if result.cells else []
        mismatches += [text for text in found if text.startswith(f"{folder}{os.sep}")]
    return Committed(results, mismatches, older, bool(names))


def plan_again(folder: Path, result: Result, trust_code: bool) -> ExperimentPlan | None:
    """From the original definition, else from the folder's copy. None if there is neither."""
    for source in (result.source, *result.inputs[:1]):
        if source in shipped_experiments() or (folder / source).is_file():
            experiment = load_experiment(source, folder)
            import_code = trust_code or not is_copy(experiment.path, folder)
            return make_plan(experiment, result.quick, lenient=True, import_code=import_code)
    return None


def _is_result(folder: Path) -> bool:
    return (folder / DESCRIPTION_FILE).is_file()
