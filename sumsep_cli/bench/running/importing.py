"""Reading predictions that were made elsewhere on exported splits."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.metrics import auc
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.splitting.splits import Splits
from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.formulas import unescape_formula

REQUIRED = ("split", "row", "prediction")
SEPARATORS = ",;\t "
MISSING = ("", "NA", "NaN", "nan")
# Enough for probabilities that were printed with two decimals.
ROUNDING = 0.005
NO_PREDICTIONS = Outcome(failure="every imported prediction for this split is missing")
_UNKNOWN_CLASS, _NO_CLASS = -1, -2


def read_outcomes(
    paths: Sequence[Path], splits: Splits, method: str | None = None
) -> dict[str, dict[int, Outcome]]:
    """The outcome of each method on each split. A split must have all its test rows, once each.

    The files' column `method` names the methods, unless `method` is given.
    """
    classes = splits.dataset.classes
    tables = [_read_file(path, classes, method) for path in paths]
    cells = pd.concat(tables, keys=list(map(str, paths))).fillna("")
    values = _numbers(cells, splits).assign(
        method=cells["method"], prediction=_class_codes(cells["prediction"], classes)
    )

    @cache
    def truth(index: int) -> np.ndarray:
        table, _, test = splits.rows(index)
        return table.y[test]

    outcomes: dict[str, dict[int, Outcome]] = {}
    for (name, index), rows in values.groupby(["method", "split"], sort=False):
        outcomes.setdefault(name, {})[int(index)] = _outcome(rows, truth(int(index)), classes)
    return outcomes


def _read_file(path: Path, classes: tuple[Any, ...], method: str | None) -> pd.DataFrame:
    try:
        cells = _read_cells(path, classes)
        cells = cells.rename(columns=_probability_columns(cells.columns, classes))
        if method:
            cells["method"] = method
        elif "method" not in cells or (cells["method"].str.strip() == "").any():
            raise InputError("give --method NAME, or name every row's method in a column `method`.")
        if "score" in cells and len(classes) > 2:
            raise InputError("`score` is for two classes. Give a column p_CLASS for each class.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return cells


def _read_cells(path: Path, classes: tuple[Any, ...]) -> pd.DataFrame:
    """The columns that have a meaning, as text, indexed by their line in the file."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        separator = max(
            SEPARATORS, key=lambda mark: len({*REQUIRED} & {*_header(lines[0], mark, classes)})
        )
        records = list(csv.reader(lines[1:], delimiter=separator, skipinitialspace=True))
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"not a CSV file in UTF-8 ({error}).") from None
    header = _header(lines[0], separator, classes)
    for name in REQUIRED:
        if name not in header:
            raise InputError(
                f"there is no column {name!r}. The first line must name {', '.join(REQUIRED)}, "
                "separated by commas."
            )
    filled = {line: record for line, record in enumerate(records, 2) if "".join(record).strip()}
    if not filled:
        raise InputError("there are no predictions below the first line.")
    # R's write.table puts row names first, and gives them no place in the header.
    if all(len(record) == len(header) + 1 and record[-1] for record in filled.values()):
        header.insert(0, "")
    for line, record in filled.items():
        if any(record[len(header) :]):
            raise InputError(f"line {line} has more values than the first line has names.")
    cells = pd.DataFrame(filled.values(), index=list(filled), dtype=object)
    known = (*REQUIRED, "method", "seconds", "score")
    used = {at: name for at, name in enumerate(header) if name in known or name.startswith("p_")}
    if len(set(used.values())) < len(used):
        raise InputError("the first line names a column twice. Remove one.")
    return cells.reindex(columns=list(used)).rename(columns=used)


def _header(line: str, separator: str, classes: tuple[Any, ...]) -> list[str]:
    """The names in lower case, except for the class in the name of a probability column."""
    labels = set(map(str, classes))

    def proper(name: str) -> str:
        spelt_otherwise = name[:2] in ("P_", "p ", "P ") and name[2:] in labels
        return f"p_{name[2:]}" if name[:2] == "p_" or spelt_otherwise else name.lower()

    names = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [proper(name.strip()) for name in names]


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
    limits |= {name: (0, 1, "a number from 0 to 1") for name in cells if name.startswith("p_")}
    values = pd.DataFrame(index=cells.index)
    for name in cells.columns.intersection(list(limits)):
        low, high, expected = limits[name]
        places, texts = pd.factorize(cells[name])
        texts = texts.str.strip()
        numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
        valid = np.isfinite(numbers) & (low <= numbers) & (numbers <= high)
        valid = (
            valid & (numbers.round() == numbers)
            if name in REQUIRED
            else valid | texts.isin(MISSING)
        )
        if not valid.all():
            _refuse(cells[name], valid[places], expected)
        values[name] = numbers[places]
    return values


def _class_codes(column: pd.Series, classes: tuple[Any, ...]) -> np.ndarray:
    places, texts = pd.factorize(column)
    names = [str(label) for label in classes]
    codes = np.array([_class_code(text, names) for text in texts])[places]
    if (codes == _UNKNOWN_CLASS).any():
        expected = f"one of the classes: {', '.join(names[:10])}"
        if all(text.isdecimal() for text in texts):
            expected += ". In R, write a factor's labels, not its codes (cbind gives the codes)"
        _refuse(column, codes != _UNKNOWN_CLASS, expected)
    return codes


def _class_code(text: str, names: list[str]) -> int:
    """Allows for the export's guard against formulas, for 1.0 in place of 1, and for TRUE."""
    for form in (unescape_formula(text), text, unescape_formula(text.strip())):
        if form in names:
            return names.index(form)
    if text.strip() in MISSING:
        return _NO_CLASS
    for code, name in enumerate(names):
        with suppress(ValueError):
            if name.casefold() == text.strip().casefold() or float(name) == float(text):
                return code
    return _UNKNOWN_CLASS


def _refuse(column: pd.Series, valid: np.ndarray, expected: str) -> NoReturn:
    at = int(valid.argmin())
    raise InputError(
        f"{_place(column, at)}: {column.name} is {column.iloc[at]!r}, and must be {expected}."
    )


def _place(rows: pd.Series | pd.DataFrame, at: int) -> str:
    return "{}: line {}".format(*rows.index[at])


def _outcome(rows: pd.DataFrame, y: np.ndarray, classes: tuple[Any, ...]) -> Outcome:
    """`rows` are those of one method on one split."""
    labels = rows["prediction"].to_numpy()
    if (labels == _NO_CLASS).all():
        return NO_PREDICTIONS
    order = _test_order(rows, len(y))
    given = {"prediction": labels != _NO_CLASS}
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
    probabilities = _probabilities(rows, classes)
    if probabilities is not None:
        probabilities = probabilities[order]
    elif "score" in given and given["score"].all():
        details["auc"] = auc(y, np.outer(rows["score"].to_numpy()[order], [-1, 1]))
    return Outcome.measured(y, labels[order], probabilities, **details)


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
