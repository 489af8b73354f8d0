"""`run --against`: stored runs on the very splits of a command, to rank its methods among."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.experiments.changes import same_checksums
from sumsep_cli.bench.experiments.definition import MAIN_PART
from sumsep_cli.bench.experiments.result import (
    DESCRIPTION_FILE,
    DatasetBlock,
    Result,
    read_result,
    result_folders,
)
from sumsep_cli.datasets.catalogue.entries import entries, label
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import Method, StudyPoint
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import PAPERS_TUNING, Tuning, usual_tuning
from sumsep_cli.tasks.metrics import METRICS, ranking_metrics

MEYER = "meyer"


@dataclass(frozen=True)
class StoredRuns:
    source: str  # as a caption says it
    runs: pd.DataFrame  # with the columns of `runs_frame`
    points: dict[str, StudyPoint]
    tunings: dict[str, Tuning]
    notes: list[str]
    self_tuned: set[str]

    @property
    def methods(self) -> list[str]:
        return list(self.runs["method"].unique())


def stored_runs(
    source: str, sets: Sequence[Splits], methods: Sequence[Method], metric: str
) -> StoredRuns:
    """The runs in `source` that pair with those of `methods`. Anything unlike them is refused."""
    if source == MEYER:
        result, subject = _meyers_result(), "Meyer's methods in R"
        tunings = dict.fromkeys(result.methods, PAPERS_TUNING)
    else:
        result, subject = _result_in(Path(source)), f"the methods of {source}"
        tunings = result.tunings
    frames, problems = [], []
    notes: list[str] = []
    for splits in sets:
        try:
            runs = _on_these_splits(result, splits, notes)
            frames.append(_of_these_sizes(runs, result, methods))
        except InputError as error:
            problems.append(f"--against {source}: {error}")
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    runs = pd.concat(frames, ignore_index=True)

    word = METRICS[metric].word
    measured = set(runs.loc[runs[metric].notna(), "method"])
    if not measured:
        raise InputError(
            f"--against {source}: no {word} is stored for these runs. Leave out --metric."
        )
    if lacking := [name for name in runs["method"].unique() if name not in measured]:
        notes.append(f"Left out, as they failed or have no {word}: {', '.join(lacking)}.")
        runs = runs[runs["method"].isin(measured)]
    notes += _tuning_notes(methods, [tunings[name] for name in measured if name in tunings])
    return _named_apart(
        StoredRuns(subject, runs, result.points, tunings, notes, result.self_tuned), methods
    )


def _meyers_result() -> Result:
    blocks, frames = [], []
    for dataset, (digest, protocol) in meyer_panel.recorded_splits().items():
        runs = meyer_panel.r_runs(dataset, digest, protocol)
        counts = runs["method"].value_counts(sort=False).to_dict()
        blocks.append(
            DatasetBlock(MAIN_PART, dataset, counts, str(protocol), digest, settings=protocol)
        )
        frames.append(runs)
    absent = dict.fromkeys((*ranking_metrics()[1:], "seconds"), np.nan)
    runs = pd.concat(frames).assign(part=MAIN_PART, converged=True, params="{}", edge="", **absent)
    return Result(MEYER, MEYER, blocks, runs=runs)


def _result_in(folder: Path) -> Result:
    if (folder / DESCRIPTION_FILE).is_file():
        return read_result(folder)
    if inside := result_folders(folder):
        listed = ", ".join(one.name for one in inside)
        raise InputError(f"--against needs the folder of one experiment. {folder} holds: {listed}.")
    raise InputError(
        f"--against needs `{MEYER}`, `tabarena`, or a folder that `sumsep reproduce` wrote, such "
        "as "
        f"results/NAME. There is no {folder / DESCRIPTION_FILE}."
    )


def _on_these_splits(result: Result, splits: Splits, notes: list[str]) -> pd.DataFrame:
    dataset, count = splits.dataset, len(splits)
    blocks = _matching_blocks(result, splits)
    parts = [
        result.runs[
            (result.runs["part"] == block.part)
            & (result.runs["dataset"] == block.dataset)
            & result.runs["method"].isin([m for m, n in block.methods.items() if n >= count])
        ]
        for block in blocks
    ]
    runs = pd.concat(parts).drop_duplicates(["method", "split"]).query("split < @count")
    ranked = set(runs["method"])
    if short := {m: n for one in blocks for m, n in one.methods.items() if n and m not in ranked}:
        notes.append(
            f"Left out on {dataset.label}, with fewer than {count} stored runs: "
            f"{', '.join(short)}. --splits {min(short.values())} includes them."
        )
    return runs.drop(columns="part").assign(
        dataset=dataset.name,
        group=[splits.group(index) for index in runs["split"]],
        protocol=splits.protocol,
        task=dataset.task_name,
        test_to_train=splits.test_to_train,
    )


def _matching_blocks(result: Result, splits: Splits) -> list[DatasetBlock]:
    """Those with the same data and splits. A user's file may have been renamed."""
    dataset = splits.dataset
    stored = [block for block in result.blocks if not block.unavailable]
    is_file = dataset.name not in entries() and not dataset.source
    blocks = [
        block
        for block in stored
        if block.dataset == dataset.name or (is_file and block.digest == dataset.digest)
    ]
    if not blocks:
        known = ", ".join(dict.fromkeys(label(block.dataset) for block in stored)) or "none"
        raise InputError(f"it has no runs on {dataset.label}. Its data sets are: {known}.")
    flags = [_flags_to_match(splits, block) for block in blocks]
    if all(flags):
        nearest, block = min(zip(flags, blocks, strict=True), key=lambda pair: len(pair[0]))
        raise InputError(
            f"it has other splits of {dataset.label} ({block.protocol}). To match them, use "
            f"{' '.join(nearest)}."
        )
    blocks = [block for block, found in zip(blocks, flags, strict=True) if not found]
    if not (blocks := [block for block in blocks if block.digest == dataset.digest]):
        copied = any(Path(name).name == dataset.name for name in result.inputs)
        remedy = "Give the same file, with the same --target and reading flags."
        raise InputError(
            f"its {dataset.label} holds other data. "
            + (remedy if is_file else "Make its runs again with `sumsep reproduce`.")
            + " It has a copy under inputs/." * copied
        )
    if not (blocks := [one for one in blocks if same_checksums(one, splits.checksums())]):
        raise InputError(
            f"its splits of {dataset.label} have other rows or scaling than this version makes. "
            "Make its runs again with `sumsep reproduce`."
        )
    return blocks


def _flags_to_match(splits: Splits, block: DatasetBlock) -> list[str]:
    """The changes to the command that would give the block's runs; none if it has them."""
    ours, theirs = splits.protocol, block.settings
    table = splits.dataset.table
    # Only the settings that change the rows or their scaling. A generated set is drawn afresh.
    settings = ["seed", "scale"]
    if table:
        settings += [
            "kind",
            "group",
            "time",
            "weight",
            "exposure",
            *["folds"] * (theirs.kind == "cv"),
        ]
        settings += ["missing"] * bool(table.X.isna().any(axis=None))
    changes = {n: getattr(theirs, n) for n in settings if getattr(ours, n) != getattr(theirs, n)}
    if theirs.time and "time" in changes and ours.repeats not in (1, Protocol.repeats):
        changes["repeats"] = 1
    stored, wanted = max(block.methods.values()), ours.splits
    if not changes.keys() & {"kind", "folds", "time"}:
        wanted = len(splits)
    elif theirs.kind == "cv":
        available = theirs.folds * (1 if theirs.time else ours.repeats)
        wanted = wanted or available
        if min(wanted, stored) > available:
            changes["repeats"] = theirs.repeats
    if wanted is None or wanted > stored:
        changes["splits"] = stored
    flags = {"protocol" if name == "kind" else name: value for name, value in changes.items()}
    given = [f"--{name} {shlex.quote(str(v))}" for name, v in flags.items() if v is not None]
    absent = [f"no --{name}" for name, value in flags.items() if value is None]
    return [*given, *(["and"] if given and absent else []), *absent]


def _of_these_sizes(runs: pd.DataFrame, result: Result, methods: Sequence[Method]) -> pd.DataFrame:
    """Only methods that had equally many training rows can be compared."""
    points = result.points
    sizes = {name: points[name].train_size if name in points else None for name in runs["method"]}
    ours = {method.point.train_size if method.point else None for method in methods}
    if not ours & set(sizes.values()):
        stored = ",".join(map(str, sorted(set(filter(None, sizes.values())))))
        remedy = f"use --train-size {stored}" if stored else "leave out --train-size"
        raise InputError(f"its runs had other numbers of training rows. To match them, {remedy}.")
    return runs[runs["method"].isin([name for name, size in sizes.items() if size in ours])]


def _tuning_notes(methods: Sequence[Method], stored: Sequence[Tuning]) -> list[str]:
    ours = {method.tuning for method in methods if method.has_grid}
    if not ours or not (theirs := usual_tuning(stored)) or theirs in ours:
        return []
    flags = f"--inner {theirs.inner} --select-by {theirs.select_by}"
    flags += f" --candidates {theirs.candidates}" if theirs.candidates else ""
    return [f"The stored methods were tuned otherwise than yours. {flags} tunes yours alike."]


def _named_apart(stored: StoredRuns, methods: Sequence[Method]) -> StoredRuns:
    """A stored method with the name of one of ours may still differ from it."""
    taken = {method.name for method in methods}
    names = {}
    for name in stored.methods:
        names[name] = name
        while names[name] in taken or (names[name] != name and names[name] in stored.methods):
            names[name] = f"stored-{names[name]}"
    points = {
        names[name]: replace(point, of=names[name].removesuffix(name) + point.of)
        for name, point in stored.points.items()
        if name in names
    }
    tunings = {names[name]: tuning for name, tuning in stored.tunings.items() if name in names}
    runs = stored.runs.assign(method=stored.runs["method"].map(names))
    self_tuned = {names[name] for name in stored.self_tuned if name in names}
    return replace(stored, runs=runs, points=points, tunings=tunings, self_tuned=self_tuned)
