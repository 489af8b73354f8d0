"""Which rows each run trains and tests on. Every method gets the same ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.bench.running.preparation import prepare, prepared_width
from sumsep_cli.datasets.catalogue.generators import random_stream
from sumsep_cli.datasets.dataset import Dataset, Table
from sumsep_cli.datasets.loading import open_dataset, open_official
from sumsep_cli.errors import InputError, unknown_name

# Part of every run's key: raise it when the rows of a split or their preparation change.
REVISION = 1
CHOICES = {
    "kind": ("cv", "splits", "official"),
    "missing": ("drop", "keep"),
    "scale": ("train", "all"),
}
LIMITS = {"repeats": (1, 1000), "folds": (2, 1000), "splits": (1, 100_000), "seed": (0, 2**32 - 1)}


@dataclass(frozen=True)
class Protocol:
    """How runs are made. `splits` keeps the first so many; run i never depends on how many."""

    kind: str = "cv"
    repeats: int = 10
    folds: int = 10
    splits: int | None = None
    seed: int = 0
    missing: str = "drop"
    scale: str = "train"
    raw: bool = False

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                flag = "protocol" if name == "kind" else name
                raise unknown_name(f"value of --{flag}", getattr(self, name), choices)
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not (
                isinstance(value, Integral) and low <= int(value) <= high
            ):
                raise InputError(f"--{name} must be from {low} to {high:,}, not {value!r}.")


class Split(NamedTuple):
    """One run's data. X is a matrix, or a data frame if raw; y indexes the data set's classes."""

    index: int  # type: ignore[assignment]
    group: int
    X_train: Any
    y_train: np.ndarray
    X_test: Any
    y_test: np.ndarray


class Splits:
    """The runs of one data set under one protocol, each made when it is asked for.

    Under the protocol `official`, the attribute `dataset` is Rätsch's own table.
    """

    def __init__(self, dataset: Dataset, protocol: Protocol) -> None:
        needs_splits = protocol.kind == "official" and not dataset.official_splits
        self.dataset = open_official(dataset.name) if needs_splits else dataset
        self.protocol = protocol
        self.notes: list[str] = []
        self._sizes: dict[int, tuple[int, int]] = {}
        self._length = self._count_runs()
        if table := self.dataset.table:
            self._usable = self._usable_rows(table)
            self._check_classes(table)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Split]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Split:
        table, train, test = self.rows(index)
        if self.protocol.raw:
            X_train, X_test = (table.X.iloc[rows].reset_index(drop=True) for rows in (train, test))
        else:
            X = prepare(table.X, self._scaled_on(train, test))
            X_train, X_test = X[train], X[test]
        return Split(index, self.group(index), X_train, table.y[train], X_test, table.y[test])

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
        parts = (part[rows].ravel() for rows in (train, test) for part in (X, table.y))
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
            design = f"splits{self._train_size()}" if protocol.kind == "splits" else "official"
        preparation = "raw" if protocol.raw else f"scale-{protocol.scale}"
        parts = (dataset.name, dataset.digest[:20], REVISION, design, protocol.seed)
        return "|".join(map(str, (*parts, protocol.missing, preparation, index)))

    @property
    def test_to_train(self) -> float:
        """Test rows per training row where runs share rows; 0 for independent draws."""
        if self.dataset.generator:
            return 0.0
        if self.protocol.kind == "cv":
            return 1 / (self.protocol.folds - 1)
        _, train, test = self.rows(0)
        return len(test) / len(train)

    def rows(self, index: int) -> tuple[Table, np.ndarray, np.ndarray]:
        """A run's unprepared table, with the positions of its training and test rows."""
        if not 0 <= index < len(self):
            raise IndexError(f"There is no split {index} among {len(self)}.")
        table, protocol = self.dataset.table, self.protocol
        if table is None:
            return self._fresh_draw(index)
        if protocol.kind == "official":
            return table, *self.dataset.official_splits[index]

        repeat, fold = divmod(index, protocol.folds) if protocol.kind == "cv" else (index, 0)
        # The set's name is left out of the seed, so that renaming a file changes no result.
        shuffled = random_stream(protocol.kind, protocol.seed, repeat).permutation(self._usable)
        y = table.y[shuffled]
        if protocol.kind == "cv":
            is_test = _ranks(y) % protocol.folds == fold
        else:
            within_class = pd.Series(y).groupby(y).cumcount().to_numpy()
            is_test = _ranks(within_class / np.bincount(y)[y]) >= self._train_size()
        return table, shuffled[~is_test], np.sort(shuffled[is_test])

    def _scaled_on(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return train if self.protocol.scale == "train" else np.concatenate([train, test])

    def _fresh_draw(self, index: int) -> tuple[Table, np.ndarray, np.ndarray]:
        assert self.dataset.generator and self.dataset.split_sizes
        n_train, n_test = self.dataset.split_sizes
        train = Table.drawn(self.dataset.generator, n_train, "train", self.protocol.seed, index)
        test = Table.drawn(self.dataset.generator, n_test, "test", self.protocol.seed, index)
        X = pd.concat([train.X, test.X], ignore_index=True)
        table = Table(X, np.concatenate([train.y, test.y]), train.classes)
        return table, np.arange(n_train), np.arange(n_train, n_train + n_test)

    def _train_size(self) -> int:
        sizes = self.dataset.split_sizes
        return sizes[0] if sizes else 2 * len(self._usable) // 3

    def _count_runs(self) -> int:
        protocol = self.protocol
        if protocol.kind == "splits":
            return protocol.splits or self.dataset.n_splits
        if protocol.kind == "cv":
            available = protocol.repeats * protocol.folds
            limit = f"{protocol.repeats} repeats of {protocol.folds} folds make {available} runs"
        else:
            available = len(self.dataset.official_splits)
            limit = f"{self.dataset.label} has {available} official splits"
        if protocol.splits and protocol.splits > available:
            raise InputError(f"--splits {protocol.splits} is too many: {limit}.")
        return protocol.splits or available

    def _usable_rows(self, table: Table) -> np.ndarray:
        incomplete = table.X.isna().any(axis=1).to_numpy()
        if self.protocol.missing == "keep" or not incomplete.any():
            return np.arange(len(table.y))
        self.notes.append(
            f"{self.dataset.label}: dropped {incomplete.sum():,} of {len(table.y):,} rows with "
            "missing values (--missing keep keeps them)."
        )
        return np.flatnonzero(~incomplete)

    def _check_classes(self, table: Table) -> None:
        label, folds = self.dataset.label, self.protocol.folds
        counts = np.bincount(table.y[self._usable], minlength=len(table.classes))
        rarest, count = table.classes[counts.argmin()], counts.min()
        if count < 2:
            dropped = len(self._usable) < len(table.y)
            raise InputError(
                f"{label}: class {rarest!r} has {'one' if count else 'no'} "
                f"{'complete ' if dropped else ''}row, and every class needs at least two. "
                + ("Try --missing keep." if dropped else "Remove the row or merge the class.")
            )
        if self.protocol.kind != "cv":
            return
        if counts.sum() < folds:
            raise InputError(
                f"{label}: {counts.sum()} rows cannot fill {folds} folds. Lower --folds."
            )
        if count < folds:
            self.notes.append(
                f"{label}: class {rarest!r} has only {count} rows, so some of the {folds} folds "
                "test none of it."
            )


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in sorted order; equal values keep their order."""
    return np.argsort(np.argsort(values, kind="stable"))


def load_splits(
    name: str | Path, *, protocol: str = "cv", target: str | None = None, **settings: Any
) -> Iterator[tuple[Any, np.ndarray, Any, np.ndarray]]:
    """The (X_train, y_train, X_test, y_test) of each run that `sumsep run` makes, in order.

    `settings` are that command's flags: repeats, folds, splits, seed, missing, scale and raw.
    """
    design = Protocol(protocol, **settings)
    splits = Splits(open_dataset(name, target, official=protocol == "official"), design)
    classes = np.asarray(splits.dataset.classes)
    return ((s.X_train, classes[s.y_train], s.X_test, classes[s.y_test]) for s in splits)
