"""Which rows each run trains and tests on. Every method gets the same ones."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue.entries import is_tabarena
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.datasets.loading import open_dataset, open_official
from sumsep_cli.datasets.roles import open_with_roles
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.fit_and_score import Part
from sumsep_cli.evaluation.leaks import COPIES, guarded, repeated_id_notes
from sumsep_cli.evaluation.preparation import prepare, prepared_width
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.columns.numerals import is_number
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.seeds import random_stream
from sumsep_cli.tasks.splits import (
    FEWEST_PER_CLASS,
    count_units,
    cv_split,
    nested_subset,
    random_split,
)
from sumsep_cli.tasks.task import Task

# Part of every run's key: raise it when the rows of a split or their preparation change.
REVISION = 1


class Split(NamedTuple):
    """One run's data. X is a matrix, or a data frame if raw."""

    index: int  # type: ignore[assignment]
    train: Part
    test: Part


def open_for(
    protocol: Protocol,
    name: str | Path,
    target: str | None = None,
    options: ReadOptions | None = None,
    task: str | None = None,
) -> Dataset:
    """The data set in the form that `Splits` needs for this protocol."""
    dataset = open_as_read(protocol, name, target, options, task)
    return guarded(dataset) if dataset.file else dataset  # the papers' sets keep their splits


def open_as_read(
    protocol: Protocol,
    name: str | Path,
    target: str | None = None,
    options: ReadOptions | None = None,
    task: str | None = None,
) -> Dataset:
    if protocol.roles:
        return open_with_roles(name, target, options, task, protocol.roles)
    return open_dataset(name, target, options, official=protocol.kind == "official", task=task)


class Splits:
    """The runs of one data set under one protocol, each made when it is asked for.

    `dataset` comes from `open_for`. `train_size` cuts each training part to that size.
    """

    def __init__(self, dataset: Dataset, protocol: Protocol, train_size: int | None = None) -> None:
        needs_splits = protocol.kind == "official" and not dataset.official_splits
        self.dataset = open_official(dataset.name) if needs_splits else dataset
        self.protocol = protocol
        self.train_size = train_size
        self.notes: list[str] = []
        self._variants: dict[tuple[bool, int | None], Splits] = {}
        self._sizes: dict[int, tuple[int, int]] = {}
        self._length = self._count_runs()
        self._whole = self.dataset.table and Part(self.dataset.table.X, self.dataset.task())
        if self._whole:
            self._usable = self._usable_rows(self._whole.X)
            check_classes(self.dataset, self._usable)
            if (weights := self._whole.task.rate_weights) is not None:
                self._usable = self._usable[weights[self._usable] > 0]
            self._check_size(self._whole.task.take(self._usable))
        if train_size is not None:
            self._check_train_size(train_size)

    @property
    def is_dependent(self) -> bool:
        return bool(self._whole and self._whole.task.is_dependent)

    @property
    def is_tabarenas(self) -> bool:
        return self.protocol.kind == "official" and is_tabarena(self.dataset.name)

    def variant(self, raw: bool, train_size: int | None) -> "Splits":
        """The same runs in another form, or with fewer training rows."""
        if (raw, train_size) == (self.protocol.raw, self.train_size):
            return self
        if (raw, train_size) not in self._variants:
            protocol = replace(self.protocol, raw=raw)
            self._variants[raw, train_size] = Splits(self.dataset, protocol, train_size)
        return self._variants[raw, train_size]

    def all_notes(self) -> list[str]:
        """Of the data, of these splits, and of any dependence between rows that they ignore."""
        return [*self.dataset.notes, *self.notes, *repeated_id_notes(self.dataset)]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Split]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Split:
        whole, train, test = self.rows(index)
        if self.protocol.raw:
            parts = (whole.take(rows) for rows in (train, test))
            return Split(index, *(Part(X.reset_index(drop=True), task) for X, task in parts))
        whole = whole._replace(X=prepare(whole.X, self._scaled_on(train, test)))
        return Split(index, whole.take(train), whole.take(test))

    def training_size(self, index: int) -> tuple[int, int]:
        """The shape of a run's X_train, on which default grids depend, without preparing it."""
        index = 0 if self.dataset.generator else index
        if index not in self._sizes:
            table, train, test = self.rows(index)
            width = table.X.shape[1]
            if not self.protocol.raw:
                width = prepared_width(table.X, self._scaled_on(train, test))
            self._sizes[index] = len(train), width
        return self._sizes[index]

    def checksums(self) -> list[float]:
        """Weighted sums of the first run's prepared X and y. Unlike a hash, they bear rounding."""
        table, train, test = self.rows(0)
        X = prepare(table.X, self._scaled_on(train, test))
        parts = (part[rows].ravel() for rows in (train, test) for part in (X, table.task.y))
        return [round(float(np.nansum(one * np.cos(np.arange(one.size)))), 8) for one in parts]

    def group(self, index: int) -> int:
        """The repeat of cross-validation that a run is part of. Other runs stand alone."""
        return index // self.protocol.folds if self.protocol.kind == "cv" else index

    def key(self, index: int) -> str:
        """Identifies a run's data, rows and preparation without making them."""
        protocol, dataset = self.protocol, self.dataset
        if dataset.generator:
            design = "draw"
        elif protocol.kind == "cv":
            design = f"cv{protocol.folds}"
        else:
            design = f"splits{self._split_size()}" if protocol.kind == "splits" else "official"
        design += self._roles_in_key
        if self.train_size:
            design += f"-rows{self.train_size}"
        preparation = "raw" if protocol.raw else f"scale-{protocol.scale}"
        parts = (dataset.name, dataset.digest[:20], REVISION, design, protocol.seed)
        return "|".join(map(str, (*parts, protocol.missing, preparation, index)))

    @cached_property
    def _roles_in_key(self) -> str:
        roles, text = self.dataset.roles, ""
        for names, kind in (
            (("time", "group"), "<i8"),
            (("weight",), "<f8"),
            (("exposure",), "<f8"),
        ):
            if present := [name for name in names if name in roles]:
                values = np.concatenate([roles[name] for name in present]).astype(kind)
                text += f"-{present[0]}-{hashlib.sha256(values.tobytes()).hexdigest()[:20]}"
        return text

    @cached_property
    def test_to_train(self) -> float:
        """Test rows per training row where runs share rows; 0 for independent draws.

        With groups it is the ratio of groups, as those are the independent units. In time it is
        the mean over the folds. Above 1 it would select the bounded test, which is for
        independent rows, so there it stops.
        """
        if self.dataset.generator:
            return 0.0
        if self.protocol.time:
            parts = (self._whole_rows(index)[1:] for index in range(len(self)))
            return min(1.0, float(np.mean([len(test) / len(train) for train, test in parts])))
        if self.protocol.kind == "cv":
            return 1 / (self.protocol.folds - 1)
        if self.is_dependent:
            return 1 / 2
        _, train, test = self._whole_rows(0)
        return len(test) / len(train)

    def rows(self, index: int) -> tuple[Part, np.ndarray, np.ndarray]:
        """A run's unprepared table, with the positions of its training and test rows."""
        if not 0 <= index < len(self):
            raise IndexError(f"There is no split {index} among {len(self)}.")
        whole, train, test = self._whole_rows(index)
        if self.train_size:
            stream = random_stream("rows", self.protocol.seed, index)
            train = train[nested_subset(whole.task.take(train).strata, self.train_size, stream)]
        return whole, train, test

    def _whole_rows(self, index: int) -> tuple[Part, np.ndarray, np.ndarray]:
        whole, protocol = self._whole, self.protocol
        if not whole:
            return self._fresh_draw(index)
        if protocol.kind == "official":
            return whole, *self.dataset.official_splits[index]
        repeat, fold = divmod(index, protocol.folds) if protocol.kind == "cv" else (index, 0)
        # The set's name is left out of the seed, so that renaming a file changes no result.
        stream = random_stream(protocol.kind, protocol.seed, repeat)
        shuffled = stream.permutation(self._usable)
        if protocol.kind == "cv":
            train, test = cv_split(whole.task.take(shuffled), protocol.folds, fold, stream)
        else:
            train, test = random_split(whole.task.take(shuffled), self._split_size(), stream)
        return whole, shuffled[train], np.sort(shuffled[test])

    def _scaled_on(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return train if self.protocol.scale == "train" else np.concatenate([train, test])

    def _fresh_draw(self, index: int) -> tuple[Part, np.ndarray, np.ndarray]:
        assert self.dataset.split_sizes
        n_train, n_test = self.dataset.split_sizes
        train = self.dataset.drawn(n_train, "train", self.protocol.seed, index)
        test = self.dataset.drawn(n_test, "test", self.protocol.seed, index)
        X = pd.concat([train.X, test.X], ignore_index=True)
        whole = Part(X, Task(np.concatenate([train.y, test.y]), train.classes))
        return whole, np.arange(n_train), np.arange(n_train, n_train + n_test)

    def _split_size(self) -> int:
        sizes = self.dataset.split_sizes
        return sizes[0] if sizes else 2 * len(self._usable) // 3

    def _count_runs(self) -> int:
        protocol = self.protocol
        if protocol.kind == "splits":
            return protocol.splits or self.dataset.n_splits
        if protocol.time:
            available, limit = protocol.folds, f"there are {protocol.folds} folds in time"
        elif protocol.kind == "cv":
            available = protocol.repeats * protocol.folds
            limit = f"{protocol.repeats} repeats of {protocol.folds} folds make {available} runs"
        else:
            available = len(self.dataset.official_splits)
            limit = f"{self.dataset.label} has {available} official splits"
        if protocol.splits and protocol.splits > available:
            raise InputError(f"--splits {protocol.splits} is too many: {limit}.")
        return protocol.splits or available

    def _usable_rows(self, X: pd.DataFrame) -> np.ndarray:
        incomplete = X.isna().any(axis=1).to_numpy()
        if self.protocol.missing == "keep" or not incomplete.any():
            return np.arange(len(X))
        self.notes.append(
            f"{self.dataset.label}: dropped {incomplete.sum():,} of {len(X):,} rows with "
            "missing values (--missing keep keeps them)."
        )
        return np.flatnonzero(~incomplete)

    def _check_size(self, task: Task) -> None:
        label, folds = self.dataset.label, self.protocol.folds
        if self.protocol.kind == "cv" and len(task) < folds:
            raise InputError(f"{label}: {len(task)} rows cannot fill {folds} folds. Lower --folds.")
        if self.protocol.kind == "cv" and task.classes and (n := np.bincount(task.y)).min() < folds:
            self.notes.append(
                f"{label}: class {task.classes[n.argmin()]!r} has only {n.min()} rows, "
                f"so some of the {folds} folds test none of it."
            )
        if task.is_dependent:
            self._check_dependence(task)

    def _check_dependence(self, task: Task) -> None:
        """Every training part needs two outcomes, and two groups or times to select on."""
        role, folds = "group" if task.times is None else "time", self.protocol.folds
        subject = f"{self.dataset.label}: --{role} {task.columns[role]!r}"
        if task.columns[role] == COPIES:
            subject = f"{self.dataset.label}, with copies of a row as one group,"
        if self.protocol.kind == "cv":
            needed = folds + 2 if role == "time" else max(folds, 4)
            remedy = f"{folds} folds need {needed}. Lower --folds, or name another column."
        else:
            needed, remedy = 3, "a split needs 3. Name another column."
        if (found := count_units(task)) < needed:
            raise InputError(f"{subject} has {found} {role}{'s' * (found != 1)}, and {remedy}")
        if role == "time" and task.groups is not None and (found := len(set(task.groups))) < 4:
            raise InputError(
                f"{self.dataset.label}: --group {task.columns['group']!r} has {found} "
                f"group{'s' * (found != 1)}, and folds need 4. Name another column."
            )
        for index in range(len(self)):
            whole, train, _ = self._whole_rows(index)
            if len(values := np.unique(whole.task.y[train])) < 2:
                names = [f"class {task.classes[v]!r}" if task.classes else f"{v:g}" for v in values]
                raise InputError(
                    f"{subject} leaves {f'only {names[0]}' if names else 'no rows'} to train on in "
                    f"split {index}. Change --folds, or name another column."
                )

    def _check_train_size(self, size: int) -> None:
        alike = self.dataset.generator or (self.protocol.kind != "cv" and not self.is_dependent)
        most = min(len(self._whole_rows(index)[1]) for index in range(1 if alike else len(self)))
        stratum = "class" if self.dataset.classes else "decile"
        least = FEWEST_PER_CLASS * (len(self.dataset.classes) or 10)
        if not least <= size <= most:
            raise InputError(
                f"{self.dataset.label}: --train-size must be from {least} ({FEWEST_PER_CLASS} rows "
                f"of each {stratum}) to {most:,} (the smallest training part), not {size:,}."
            )


def check_classes(dataset: Dataset, usable: np.ndarray | slice = slice(None)) -> None:
    """A class of one row cannot be both learned and tested, and is mostly a slip in the file."""
    table = dataset.rows()
    if not table.classes:
        return
    counts = np.bincount(table.y[usable], minlength=len(table.classes))
    if (count := counts.min()) < 2:
        dropped, where = counts.sum() < len(table.y), ""
        if dataset.file and not dropped:
            where = f" ({dataset.file.place(int(np.argmax(table.y == counts.argmin())))})"
        remedy = "Try --missing keep." if dropped else "Remove the row or merge the class."
        if is_number(str(table.classes[0])) and len(table.classes) > 2 and not dropped:
            remedy += " To predict a number, give --task regress."
        raise InputError(
            f"{dataset.label}: class {table.classes[counts.argmin()]!r} has "
            f"{'one' if count else 'no'} {'complete ' if dropped else ''}row{where}, and every "
            f"class needs at least two. {remedy}"
        )


def load_splits(
    name: str | Path,
    *,
    protocol: str = "cv",
    target: str | None = None,
    task: str | None = None,
    **settings: Any,
) -> Iterator[tuple[Any, np.ndarray, Any, np.ndarray]]:
    """The (X_train, y_train, X_test, y_test) of each run that `sumsep run` makes, in order.

    `task` and the `settings` are that command's flags: repeats, folds, splits, seed, missing,
    scale, raw, group and time.
    """
    design = Protocol(protocol, **settings)
    splits = Splits(open_for(design, name, target, task=task), design)
    return ((a.X, a.task.labels, b.X, b.task.labels) for _, a, b in splits)
