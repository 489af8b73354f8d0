"""Reading predictions that were made elsewhere on exported splits."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.tables.columns import numerals
from sumsep_cli.tables.columns.categories import UNSEEN, match_categories
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import CATEGORY
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.files.cells import no_rows
from sumsep_cli.tables.files.formats import read_table
from sumsep_cli.tables.files.opening import opened
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.metrics import METRICS, measure
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task

REQUIRED = ("split", "row", "prediction")
# Enough for probabilities that were printed with two decimals.
ROUNDING = 0.005
NO_PREDICTIONS = Outcome(failure="every imported prediction for this split is missing")


def read_outcomes(
    paths: Sequence[Path], splits: Splits, method: str | None = None
) -> dict[str, dict[int, Outcome]]:
    """The outcome of each method on each split. A split must have all its test rows, once each.

    The files' column `method` names the methods, unless `method` is given.
    """
    classes = splits.dataset.classes
    tables = [_read_file(path, classes, method) for path in paths]
    cells = pd.concat(tables, keys=list(map(str, paths))).fillna("")
    values = _numbers(cells, splits).assign(method=cells["method"])
    if classes:
        values["prediction"] = _class_codes(cells["prediction"], classes)

    @cache
    def truth(index: int) -> Task:
        table, _, test = splits.rows(index)
        return table.task.take(test)

    outcomes: dict[str, dict[int, Outcome]] = {}
    for (name, index), rows in values.groupby(["method", "split"], sort=False):
        outcomes.setdefault(name, {})[int(index)] = _outcome(rows, truth(int(index)))
    return outcomes


def _read_file(path: Path, classes: tuple[Any, ...], method: str | None) -> pd.DataFrame:
    """The columns that have a meaning, as text, indexed by their line in the file."""
    with opened(path) as plain:
        cells = _read_cells(plain, classes)
        cells = cells.rename(columns=_probability_columns(cells.columns, classes))
        if method:
            cells["method"] = method
        elif "method" not in cells or (cells["method"].str.strip() == "").any():
            raise InputError("give --method NAME, or name every row's method in a column `method`.")
        if "score" in cells and len(classes) > 2:
            raise InputError("`score` is for two classes. Give a column p_CLASS for each class.")
    return cells


def _read_cells(path: Path, classes: tuple[Any, ...]) -> pd.DataFrame:
    table = read_table(path, ReadOptions(header=True, header_rows=1), REQUIRED)
    known, labels = (*REQUIRED, "method", "seconds", "score"), [*map(str, classes)]
    names = {name: _proper_name(name, labels) for name in table.names}
    used = {name: proper for name, proper in names.items() if proper in known or proper[:2] == "p_"}
    for name in REQUIRED:
        if name not in used.values():
            raise InputError(
                f"there is no column {name!r}. The first line must name {', '.join(REQUIRED)}, "
                "separated by commas."
            )
    if len(set(used.values())) < len(used):
        raise InputError("the first line names a column twice. Remove one.")
    cells = table.whole()
    text = cells.text_frame([*used]).set_axis(cells.places).rename(columns=used)
    if not (filled := (text != "").any(axis=1)).any():
        raise no_rows()
    return text[filled]


def _proper_name(name: str, labels: list[str]) -> str:
    """In lower case, except for the class in the name of a probability column."""
    [place] = match_categories([name[2:]], labels, ignore_case=True)
    if name[:2].lower() in ("p_", "p ") and place != UNSEEN:
        return f"p_{labels[place]}"
    return f"p_{name[2:]}" if name[:2].lower() == "p_" else name.lower()


def _probability_columns(columns: pd.Index, classes: tuple[Any, ...]) -> dict[str, str]:
    """The proper name of each. There is one for each class or none; of two, either will do."""
    expected = [f"p_{label}" for label in classes]
    proper = {}
    for name in columns[columns.str.startswith("p_")]:
        # R's data.frame() turns the punctuation in a name into points: p_-1 becomes p_.1.
        alike = [other for other in expected if re.sub(r"[^\w.]", ".", other) == name]
        if name not in expected and (len(alike) != 1 or alike[0] in columns):
            raise unknown_name("probability column", name, expected)
        proper[name] = name if name in expected else alike[0]
    if proper and len(classes) > 2 and (absent := sorted({*expected} - {*proper.values()})):
        raise InputError(f"the column {absent[0]!r} is missing. Give one for each class, or none.")
    return proper


def _numbers(cells: pd.DataFrame, splits: Splits) -> pd.DataFrame:
    """The numeric columns. In the optional ones, a missing value is NaN."""
    limits: dict[str, tuple[float, float, str]] = {
        "split": (0, len(splits) - 1, f"the number in a file's name, from 0 to {len(splits) - 1}"),
        "row": (0, np.inf, "a whole number from 0"),
        "seconds": (0, np.inf, "a number from 0"),
        "score": (-np.inf, np.inf, "a number"),
    }
    if not splits.dataset.classes:
        limits["prediction"] = limits.pop("score")
    limits |= {name: (0, 1, "a number from 0 to 1") for name in cells if name.startswith("p_")}
    values = pd.DataFrame(index=cells.index)
    for name in cells.columns.intersection(list(limits)):
        low, high, expected = limits[name]
        column = _values(cells[name].str.replace(",", "."))  # no number here has thousands
        numbers = numerals.to_numbers(column.bare, ".")
        valid = np.isfinite(numbers) & (low <= numbers) & (numbers <= high)
        if name in ("split", "row"):
            valid &= numbers.round() == numbers
        else:
            valid |= np.asarray(column.bare.is_null())
        if not valid[column.rows].all():
            _refuse(cells[name], valid[column.rows], expected)
        values[name] = numbers[column.rows]
    return values


def _values(column: pd.Series, trained: Column | None = None) -> Values:
    text = pa.chunked_array([pa.array(column.to_numpy(object), pa.string())])
    return Values(str(column.name), text, Reading(unit="line"), trained=trained)


def _class_codes(column: pd.Series, classes: tuple[Any, ...]) -> np.ndarray:
    names = [str(label) for label in classes]
    codes = CATEGORY.read(_values(column, Column("", categories=tuple(names))))
    if (codes == UNSEEN).any():
        expected = f"one of the classes: {', '.join(names[:10])}"
        if column.str.isdecimal().all():
            expected += ". In R, write a factor's labels, not its codes (cbind gives the codes)"
        _refuse(column, codes != UNSEEN, expected)
    return codes


def _refuse(column: pd.Series, valid: np.ndarray, expected: str) -> NoReturn:
    at = int(valid.argmin())
    raise InputError(
        f"{_place(column, at)}: {column.name} is {column.iloc[at]!r}, and must be {expected}."
    )


def _place(rows: pd.Series | pd.DataFrame, at: int) -> str:
    return "{}: line {}".format(*rows.index[at])


def _outcome(rows: pd.DataFrame, task: Task) -> Outcome:
    """`rows` are those of one method on one split."""
    labels = rows["prediction"].to_numpy()
    if np.isnan(labels).all():
        return NO_PREDICTIONS
    order = _test_order(rows, len(task))
    given = {"prediction": ~np.isnan(labels)}
    given |= {
        name: rows[name].notna().to_numpy() for name in rows if name[:2] == "p_" or name == "score"
    }
    for name, present in given.items():
        if present.any() and not present.all():
            raise InputError(
                f"{_place(rows, int(present.argmin()))}: {name} is missing. Give it for every row "
                "of a split, or for none."
            )
    details = {"seconds": float(rows["seconds"].max())} if "seconds" in rows else {}
    if not task.classes:
        return Outcome.of(measure(task, said := Predictions(labels[order])), said, **details)
    said = Predictions(labels.astype(int), _probabilities(rows, task.classes)).take(order)
    measures = measure(task, said)
    if said.probabilities is None and "score" in given and given["score"].all():
        margins = Predictions.from_margins(rows["score"].to_numpy()[order])
        measures["auc"] = METRICS["auc"](task, margins)
    return Outcome.of(measures, said, **details)


def _test_order(rows: pd.DataFrame, n_rows: int) -> np.ndarray:
    """Sorts the rows as in the test file. As all must be there, they may count from 0 or from 1."""
    numbers = rows["row"].to_numpy()
    order, first = numbers.argsort(), numbers.min()
    if first > 1 or not np.array_equal(numbers[order], first + np.arange(n_rows)):
        hint = "`row` is the position in the test file."
        if len(numbers) > n_rows and len(numbers) % n_rows == 0:
            hint = "For several methods, name them in a column `method` and leave out --method."
        raise InputError(
            f"{rows.index[0][0]}: split {rows['split'].iloc[0]:g} needs each row from 0 to "
            f"{n_rows - 1} (or from 1 to {n_rows}) once, and has {len(numbers)} numbered from "
            f"{first:g} to {numbers.max():g}. {hint}"
        )
    return order


def _probabilities(rows: pd.DataFrame, classes: tuple[Any, ...]) -> np.ndarray | None:
    absent = np.full(len(rows), np.nan)
    given = np.column_stack([rows.get(f"p_{label}", absent) for label in classes])
    if np.isnan(given).all():
        return None
    full = np.where(np.isnan(given), 1 - given[:, ::-1] if len(classes) == 2 else 0, given)
    sums = full.sum(axis=1)
    worst = int(np.abs(sums - 1).argmax())
    if abs(sums[worst] - 1) > ROUNDING * len(classes) + 1e-9:
        raise InputError(
            f"{_place(rows, worst)}: the probabilities add up to {sums[worst]:g}, not to 1."
        )
    return full / sums[:, None]
