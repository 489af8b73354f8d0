"""Opening a data set whose column of groups or times is set apart from its features."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.bench.splitting.dependence import Dependence
from sumsep_cli.columns.categories import folded, tidy
from sumsep_cli.columns.dates import read_dates
from sumsep_cli.datasets.dataset import Dataset, is_categorical
from sumsep_cli.datasets.loading import is_file, open_dataset
from sumsep_cli.datasets.reading import numerals
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.datasets.reading.training_file import FileDataset, TrainingFile
from sumsep_cli.errors import InputError, unknown_name

if TYPE_CHECKING:
    from sumsep_cli.bench.splitting.protocols import Protocol

Kind = Literal["group", "time"]


@dataclass(frozen=True, eq=False)
class DependentDataset(FileDataset):
    dependence: Dependence | None = None


def dependence_of(dataset: Dataset) -> Dependence | None:
    return dataset.dependence if isinstance(dataset, DependentDataset) else None


def with_dependence(dataset: Dataset, dependence: Dependence) -> DependentDataset:
    values = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    values |= {"reading": TrainingFile.of(dataset), "dependence": dependence}
    return DependentDataset(**values)


def open_for(
    protocol: "Protocol",
    name: str | Path,
    target: str | None = None,
    options: ReadOptions | None = None,
) -> Dataset:
    """The data set in the form that `Splits` needs for this protocol."""
    column = protocol.group or protocol.time
    if not column:
        return open_dataset(name, target, options, official=protocol.kind == "official")
    kind: Kind = "group" if protocol.group else "time"
    if not is_file(name):
        return _from_table(open_dataset(name), kind, column)
    return _from_file(Path(name), target, options or ReadOptions(), kind, column)


def _from_table(dataset: Dataset, kind: Kind, column: str) -> Dataset:
    if dataset.table is None:
        raise InputError(f"{dataset.label} is drawn afresh for each run. Leave out --{kind}.")
    X = dataset.table.X
    if column not in X:
        raise unknown_name(f"column of {dataset.label} for --{kind}", column, list(X.columns))
    if kind == "time" and is_categorical(X[column]):
        _refuse(dataset, kind, column, "holds categories. Name a column of numbers or dates.")
    table = replace(dataset.table, X=X.drop(columns=column))
    return _with_values(replace(dataset, table=table, digest=table.digest()), kind, X[column])


def _from_file(
    path: Path, target: str | None, options: ReadOptions, kind: Kind, column: str
) -> Dataset:
    from sumsep_cli.datasets.reading.user_files import open_file

    dataset = open_file(path, target, options, aside=[column])
    if dataset.aside.shape[1] > 1:
        _refuse(dataset, kind, column, "names several columns. Name one.")
    [(column, text)] = dataset.aside.items()
    if column == dataset.target:
        _refuse(dataset, kind, column, "is the target. Name another column.")
    rows, spellings = pd.factorize(text)
    markers = numerals.MISSING - set(map(folded, options.not_na)) | set(map(folded, options.na))
    same = tidy if options.keep_case or kind == "time" else folded
    values = pd.Series([None if folded(one) in markers else same(one) for one in spellings])
    if kind == "time":
        values = _times(values, dataset, column, options)
    return _with_values(dataset, kind, values.iloc[rows].rename(column))


def _times(text: pd.Series, dataset: FileDataset, column: str, options: ReadOptions) -> pd.Series:
    """Numbers or seconds, whichever more of the values are."""
    cells = pa.array(text, pa.string())
    orders = set(dataset.reading.day_first.values())  # of the file's other dates
    insist = options.day_first is not None
    order = orders.pop() if len(orders) == 1 and not insist else options.day_first
    dates = read_dates(cells, order, insist)
    numbers = numerals.to_numbers(cells, dataset.reading.decimal or _decimal_mark(text))
    times = min(numbers, dates.seconds, key=lambda values: np.isnan(values).sum())
    if times is dates.seconds and dates.unclear is not None:
        problem = "could have the day or the month first. Give --day-first or --month-first."
        _refuse(dataset, "time", column, f"has {text[dates.unclear][:40]!r}, which {problem}")
    if len(faulty := text[text.notna() & np.isnan(times)]):
        problem = "is no number or date like the others. Correct it, or name another column."
        _refuse(dataset, "time", column, f"has {faulty.iloc[0][:40]!r}, which {problem}")
    return pd.Series(times)


def _decimal_mark(text: pd.Series) -> str:
    """For a file whose features did not show one."""
    cells = pa.array(text, pa.string())
    return min(".,", key=lambda mark: np.isnan(numerals.to_numbers(cells, mark)).sum())


def _with_values(dataset: Dataset, kind: Kind, values: pd.Series) -> Dataset:
    # Groups are numbered as they appear, so that renaming them changes no result.
    codes, column = pd.factorize(values, sort=kind == "time")[0], str(values.name)
    if (gaps := codes < 0).any():
        problem = f"has no value in {gaps.sum():,} of {len(gaps):,} rows. Fill in or remove them."
        _refuse(dataset, kind, column, problem)
    return with_dependence(dataset, Dependence(kind, column, codes))


def _refuse(dataset: Dataset, kind: Kind, column: str, problem: str) -> NoReturn:
    raise InputError(f"{dataset.label}: --{kind} {column!r} {problem}")
