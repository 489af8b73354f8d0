"""Reading predictions that were made elsewhere on exported splits."""

import csv
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.metrics import auc
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.protocols import Splits
from sumsep_cli.errors import InputError, unknown_name

REQUIRED = ("split", "row", "prediction")
# Enough for probabilities that were printed with two decimals.
ROUNDING = 0.005


def read_outcomes(path: Path, splits: Splits) -> dict[int, Outcome]:
    """The outcome of each split in the file. A split must have all its test rows, once each."""
    try:
        table = _read_table(path)
        values = _checked_values(table, splits)
        return {
            int(index): _outcome(rows, int(index), splits)
            for index, rows in values.groupby("split")
        }
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_table(path: Path) -> pd.DataFrame:
    """Every cell as text, indexed by its line in the file."""
    try:
        table = pd.read_csv(
            path,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            index_col=False,
            encoding="utf-8-sig",
        )
    except (ValueError, csv.Error) as error:
        raise InputError(f"not a CSV file in UTF-8 ({str(error).strip()}).") from None
    table.columns = table.columns.str.strip()
    for name in REQUIRED:
        if name not in table:
            raise InputError(
                f"there is no column {name!r}. The first line must name {', '.join(REQUIRED)}, "
                "separated by commas."
            )
    table = table.set_axis(table.index + 2)
    table = table[(table != "").any(axis=1)]
    if table.empty:
        raise InputError("there are no predictions below the first line.")
    return table


def _checked_values(table: pd.DataFrame, splits: Splits) -> pd.DataFrame:
    classes = splits.dataset.classes
    limits: dict[str, tuple[float, float]] = {"split": (0, len(splits) - 1), "row": (0, np.inf)}
    limits |= dict.fromkeys(_probability_columns(table, classes), (0, 1))
    if "seconds" in table:
        limits["seconds"] = (0, np.inf)
    if "score" in table:
        if len(classes) > 2:
            raise InputError("`score` is for two classes. Give a column p_CLASS for each class.")
        limits["score"] = (-np.inf, np.inf)

    values = table[list(limits)].apply(pd.to_numeric, errors="coerce")
    for name, (low, high) in limits.items():
        valid = np.isfinite(values[name]) & values[name].between(low, high)
        if whole := name in REQUIRED:
            valid &= values[name] % 1 == 0
        span = f" from {low}" * bool(np.isfinite(low)) + f" to {high}" * bool(np.isfinite(high))
        if not valid.all():
            _refuse(table[name], valid, f"a {'whole ' * whole}number{span}")

    codes = {text: _class_code(text, classes) for text in table["prediction"].unique()}
    values["prediction"] = table["prediction"].map(codes)
    if (values["prediction"] < 0).any():
        names = ", ".join(map(str, classes[:10]))
        _refuse(table["prediction"], values["prediction"] >= 0, f"one of the classes: {names}")
    return values


def _probability_columns(table: pd.DataFrame, classes: tuple[Any, ...]) -> list[str]:
    """One for each class or none; of two classes, either will do."""
    expected = [f"p_{label}" for label in classes]
    given = [name for name in table.columns if name.startswith("p_")]
    for name in given:
        if name not in expected:
            raise unknown_name("probability column", name, expected)
    if given and len(classes) > 2 and (absent := sorted(set(expected) - set(given))):
        raise InputError(f"the column {absent[0]!r} is missing. Give one for each class, or none.")
    return given


def _class_code(text: str, classes: tuple[Any, ...]) -> int:
    """Allows for the export's guard against formulas, for 1.0 in place of 1, and for TRUE."""
    names = [str(label) for label in classes]
    for form in (text, text.strip().removeprefix("'")):
        if form in names:
            return names.index(form)
    for code, name in enumerate(names):
        with suppress(ValueError):
            if name.casefold() == text.strip().casefold() or float(name) == float(text):
                return code
    return -1


def _refuse(column: pd.Series, valid: pd.Series, expected: str) -> NoReturn:
    line = valid.idxmin()
    raise InputError(f"line {line}: {column.name} is {column[line]!r}, and must be {expected}.")


def _outcome(rows: pd.DataFrame, index: int, splits: Splits) -> Outcome:
    table, _, test = splits.rows(index)
    y = table.y[test]
    rows = rows.sort_values("row")
    if not np.array_equal(rows["row"], np.arange(len(y))):
        raise InputError(
            f"split {index} needs each row from 0 to {len(y) - 1} once, and has {len(rows)} "
            f"numbered from {rows['row'].min():g} to {rows['row'].max():g}. `row` is the position "
            "in the test file, counted from 0."
        )
    details = {}
    if "seconds" in rows:
        details["seconds"] = float(rows["seconds"].max())
    probabilities = _probabilities(rows, splits.dataset.classes)
    if probabilities is None and "score" in rows:
        details["auc"] = auc(y, np.outer(rows["score"], [-1, 1]))
    return Outcome.measured(y, rows["prediction"].to_numpy(int), probabilities, **details)


def _probabilities(rows: pd.DataFrame, classes: tuple[Any, ...]) -> np.ndarray | None:
    given = rows.reindex(columns=[f"p_{label}" for label in classes]).to_numpy(float)
    if np.isnan(given).all():
        return None
    full = np.where(np.isnan(given), 1 - given[:, ::-1], given)
    sums = full.sum(axis=1)
    worst = np.abs(sums - 1).argmax()
    if abs(sums[worst] - 1) > ROUNDING * len(classes) + 1e-9:
        raise InputError(
            f"line {rows.index[worst]}: the probabilities add up to {sums[worst]:g}, not to 1."
        )
    return full / sums[:, None]
