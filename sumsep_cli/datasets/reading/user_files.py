"""A user's file as a data set to learn from, or as rows for a model to predict."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from sumsep_cli.datasets.dataset import Dataset, Table
from sumsep_cli.datasets.reading.cells import Cells
from sumsep_cli.datasets.reading.formats import read_cells
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.datasets.reading.values import ColumnReader, LeftOut, present
from sumsep_cli.errors import InputError, unknown_name


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def open_file(path: Path, target: str | None, options: ReadOptions) -> Dataset:
    with _naming(path):
        cells = read_cells(path, options, [target] if target else [])
        target = _find_target(cells, target)
        categorical = cells.categorical | cells.find_all(options.categorical)
        ignored = cells.find_all(options.ignore)
        names = [name for name in cells.frame.columns if name != target and name not in ignored]
        _drop_unlabelled(cells, target, options)

        reader = ColumnReader(cells, options, [name for name in names if name not in categorical])
        y, classes = reader.labels(target, target in categorical)
        features = {}
        for name in names:
            try:
                features[name] = reader.feature(name, name in categorical)
            except LeftOut as reason:
                cells.notes.append(f"column {name!r} is left out: {reason}.")
        if not features:
            raise InputError(" ".join(["no column is left to learn from.", *cells.notes]))
    table = Table(pd.DataFrame(features).reset_index(drop=True), y, classes)
    return Dataset(
        path.name,
        path.name,
        table.digest(),
        table,
        target=target,
        file_columns=tuple(cells.frame.columns),
        notes=[f"{path.name}: {note}" for note in cells.notes],
    )


def _find_target(cells: Cells, target: str | None) -> str:
    columns = cells.frame.columns
    if len(columns) < 2:
        raise InputError("found only one column. If there are more, give their --separator.")
    if target := target or cells.target:
        return cells.find(target)
    shown = columns if len(columns) <= 12 else [*columns[:6], *columns[-6:]]
    raise InputError(
        f"name the column that holds the class with --target. Among the columns are "
        f"{', '.join(map(repr, shown))}."
    )


def _is_blank(frame: pd.DataFrame) -> pd.Series:
    blank = pd.Series(True, frame.index)
    for name in frame.columns:
        column = frame.loc[blank, name]
        blank[blank] = (column.isna() | column.astype(str).str.strip().eq("")).to_numpy(bool)
        if not blank.any():
            break
    return blank


def _drop_unlabelled(cells: Cells, target: str, options: ReadOptions) -> None:
    unlabelled = present(cells, target, options).isna()
    if unlabelled.all():
        raise InputError(f"no row has a value in the target {target!r}. Choose another --target.")
    blank = _is_blank(cells.frame[unlabelled])
    if len(places := blank.index[~blank]):
        cells.notes.append(
            f"left out {len(places):,} of {len(unlabelled) - blank.sum():,} rows with no value in "
            f"{target!r}, the first at {cells.unit} {places[0]}."
        )
    cells.frame = cells.frame[~unlabelled]


def read_features(
    path: Path,
    options: ReadOptions,
    features: Mapping[str, Sequence[str] | None],
    layouts: Sequence[Sequence[str]] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """Every row of a file, read as a model needs it, and notes for the user.

    `features` gives each column's categories, or None for numbers. A file with no header must be
    as wide as `features` or one of the `layouts`, whose names it then takes.
    """
    with _naming(path):
        cells = read_cells(path, options, features)
        if not cells.has_names:
            _name_by_position(cells, [list(features), *layouts])
        found = {name: _find_feature(cells, name, features) for name in features}
        numeric = [found[name] for name, categories in features.items() if categories is None]
        reader = ColumnReader(cells, options, numeric)
        columns = {
            name: reader.numbers(found[name])
            if categories is None
            else reader.known_categories(found[name], categories)
            for name, categories in features.items()
        }
    X = pd.DataFrame(columns)
    if len(empty := X.index[X.isna().all(axis=1)]):
        cells.notes.append(
            f"{len(empty):,} of {len(X):,} rows have no values, the first at {cells.unit} "
            f"{empty[0]}. They get a prediction too."
        )
    return X.reset_index(drop=True), [f"{path.name}: {note}" for note in cells.notes]


def _name_by_position(cells: Cells, layouts: Sequence[Sequence[str]]) -> None:
    width = cells.frame.shape[1]
    for names in layouts:
        if len(names) == width:
            cells.frame.columns = list(names)
            cells.notes[-1] = "no header, so the columns are taken in the order of training."
            return
    raise InputError(
        f"it has {width} columns and no header, but the model has {len(layouts[0])} features. "
        "Add a row of names, or give --header if there is one."
    )


def _find_feature(cells: Cells, name: str, features: Mapping[str, object]) -> str:
    column = cells.match(name)
    if column is not None and (column == name or column not in features):
        return column
    if cells.sparse and name[:1] == "x" and name[1:].isdecimal():
        cells.frame = cells.frame.assign(**{name: np.zeros(len(cells.frame))})
        return name
    spare = [column for column in cells.frame.columns if column not in features]
    nearest = str(unknown_name("column", name, spare)).removeprefix(f"Unknown column {name!r}.")
    raise InputError(f"the model needs the column {name!r}, which is missing. Add it.{nearest}")
