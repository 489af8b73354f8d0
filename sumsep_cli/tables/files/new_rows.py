"""A user's file as rows for a model to predict, a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.errors import InputError
from sumsep_cli.formulas import unescape_formula
from sumsep_cli.tables.columns.categories import UNSEEN, category_text, folded, tidy
from sumsep_cli.tables.columns.column import Column, input_columns, needed_inputs
from sumsep_cli.tables.columns.drift import Drift, Importances
from sumsep_cli.tables.columns.kinds import CATEGORY, NUMBER, TEXT
from sumsep_cli.tables.columns.messages import listed, one_note
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.typer import survey
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.files.cells import Cells, FileTable, no_rows
from sumsep_cli.tables.files.formats import read_table
from sumsep_cli.tables.files.labels import MAX_CLASSES, label_text, refuse_possible_zeros
from sumsep_cli.tables.files.opening import file_name, opened
from sumsep_cli.tables.files.totals import says_total, without_totals
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tables.options import ReadOptions


class RowsRequest(NamedTuple):
    """What to read from a file."""

    features: Sequence[Column]  # the model's
    training: TrainingFile = TrainingFile()
    unnamed: bool = False  # the model was fitted on an array, so columns go by position
    keep: Sequence[str] = ()  # columns to return as their text
    classes: Sequence[Any] | None = None  # if given, the labels are read too
    target: str | None = None  # their column, by default that of training
    written: bool = False  # whether to return the features as their text too
    numeric_target: bool = False  # whether to read the target as numbers
    numbers: Sequence[str] = ()  # further columns to read as numbers if the file has them
    importances: Importances | None = None  # if given, the rows are compared with training
    durations: bool = False  # whether the target is one


class NewRows(NamedTuple):
    """One block of a file."""

    X: pd.DataFrame  # the features that are used
    kept: pd.DataFrame
    y: np.ndarray | None  # each row's place among the classes; -1 or NaN where it has no label
    new_classes: tuple[str, ...]  # labels so far that the model lacks; they follow its own
    written: pd.DataFrame | None  # X as the file spells it; None also for a sparse file
    numbers: dict[str, np.ndarray]
    places: np.ndarray
    unit: str

    def place(self, row: int) -> str:
        """Such as "line 7"."""
        return f"{self.unit} {self.places[row]}"


def read_rows(
    path: Path, options: ReadOptions, wanted: RowsRequest, note: Callable[[str], object]
) -> Iterator[NewRows]:
    """Every row of data, in order. The notes for the user come after the last block."""
    inputs, needed = input_columns(wanted.features), needed_inputs(wanted.features)
    names, used = [column.name for column in inputs], [inputs[i] for i in needed]
    with opened(path) as plain:
        table = read_table(plain, options, names, every_row=True)
        found, target = _find_columns(table, wanted, names, [column.name for column in used])
        keep, further = table.find_all(wanted.keep), _further_columns(table, wanted)
        trained = {name: wanted.training.weight_column(name) for name in further.values()}
        if target:
            trained[target] = _target_column(wanted)
        trained |= {found[column.name]: column for column in used}
        reader, drift = _Reader(table, table.reading(options), trained), Drift(inputs, needed)
        numeric = [found[column.name] for column in used if column.kind not in (CATEGORY, TEXT)]
        spare = set(table.names).difference(found.values(), [target])
        new_classes: list[str] = []
        n_rows, n_empty, first_empty = 0, 0, 0
        for cells in table.blocks():
            # The word Total in a column of numbers cannot be data.
            cells = without_totals(cells, says_total(cells, numeric), table)
            if not len(cells.places):
                continue
            values = reader.surveyed(cells)
            matrix = np.zeros((len(cells.places), len(used)), order="F")
            for k, column in enumerate(used):
                if found[column.name] in values:  # a sparse file may lack it
                    matrix[:, k] = column.kind.read(values[found[column.name]])
            drift.add(matrix)
            columns = {
                column.name: column.kind.for_frame(
                    values.get(found[column.name]), numbers, column._asdict()
                )
                for column, numbers in zip(used, matrix.T, strict=True)
            }
            X = pd.DataFrame(columns, pd.RangeIndex(len(matrix)))
            if used and len(empty := cells.places[np.isnan(matrix).all(axis=1)]):
                n_empty, first_empty = n_empty + len(empty), first_empty or empty[0]
            n_rows, like_totals = n_rows + len(X), cells.places[says_total(cells, spare)]
            y = _targets(values[target], new_classes) if target else None
            written = None
            if wanted.written and not table.sparse:
                written = cells.text_frame([*found.values()]).set_axis([*found], axis=1)
            numbers = {role: NUMBER.read(values[name]) for role, name in further.items()}
            place = cells.places, table.unit
            yield NewRows(
                X, cells.text_frame(keep), y, tuple(new_classes), written, numbers, *place
            )
        if not n_rows:
            raise no_rows()
    if n_empty:
        table.notes.append(
            f"{n_empty:,} of {n_rows:,} rows have no values, the first at {table.unit} "
            f"{first_empty}. They get a prediction too."
        )
    if len(like_totals):
        table.notes.append(
            f"{table.unit} {like_totals[-1]} could be a row of totals. It gets a prediction too."
        )
    remarks = reader.reading.notes() + (
        drift.notes(wanted.importances) if wanted.importances else []
    )
    for text in dict.fromkeys(table.notes + ([one_note(remarks)] if remarks else [])):
        note(f"{file_name(path)}: {text}")


def _find_columns(
    table: FileTable, wanted: RowsRequest, names: list[str], used: list[str]
) -> tuple[dict[str, str], str | None]:
    """The file's column for each feature that is used, and its target if that is wanted."""
    training, present, target = wanted.training, set(table.names), None
    labelled = wanted.classes is not None or wanted.numeric_target
    if labelled and (table.has_names or wanted.target):
        target = (
            table.find(wanted.target) if wanted.target else _usual_target(table, training, names)
        )
    if table.sparse:
        shift = int(wanted.unnamed and "x0" not in present)  # as scikit-learn loads such a file
        found = {n: f"x{int(n[1:]) + shift}" for n in used if n[:1] == "x" and n[1:].isdecimal()}
    elif table.has_names and (not wanted.unnamed or present.issuperset(names)):
        found = {name: name for name in used if name in present}
    else:
        columns = [name for name in table.names if name not in table.unnamed]
        for order in (names, training.columns, training.untargeted):
            places = columns if order is training.columns else [c for c in columns if c != target]
            if len(order) == len(places):
                found = dict(zip(order, places, strict=True))
                break
        else:
            raise _wrong_width(table, len(columns), len(names))
        cause = "the model's columns have no names" if table.has_names else "no header"
        table.notes.append(f"{cause}, so the columns are taken in the order of training.")
        if labelled and target is None:
            target = table.find(found.get(training.target, training.target))
    for name in used:
        if name not in found and (column := table.match(name)) and column not in names:
            found[name] = column
    if absent := [name for name in used if name not in found]:
        near = get_close_matches(absent[0], present.difference(found.values()), n=1, cutoff=0.5)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        if absent[1:]:
            raise InputError(
                f"the model needs the columns {listed([*map(repr, absent)])}, which are missing. "
                "Add them."
            )
        raise InputError(
            f"the model needs the column {absent[0]!r}, which is missing. Add it.{hint}"
        )
    return found, target


def _further_columns(table: FileTable, wanted: RowsRequest) -> dict[str, str]:
    """Those of `wanted.numbers` that the file has: by name, by number, or as in training."""
    numbered = {str(number): name for number, name in enumerate(table.names, 1)}
    found = {name: table.match(name) or numbered.get(name) for name in wanted.numbers}
    for order in (wanted.training.columns, wanted.training.untargeted):
        if not table.has_names and len(order) == len(table.names):
            found |= {name: table.names[order.index(name)] for name in found if name in order}
    return {name: column for name, column in found.items() if column}


def _usual_target(table: FileTable, training: TrainingFile, names: list[str]) -> str:
    """That of training. A model from Python knows none, so it is the one column too many."""
    features = set(map(table.match, names))
    spare = [name for name in table.names if name not in features and name not in table.unnamed]
    name, knows_target = training.target, bool(training.columns)
    if (column := table.match(name)) in spare or table.target:
        return str(column if column in spare else table.target)
    if not knows_target and len(spare) == 1:
        table.notes.append(f"the true values are taken from column {spare[0]!r}.")
        return spare[0]
    cause = f"it has no column {name!r}" if knows_target else "the model does not know its target"
    raise InputError(f"{cause}. Name the column of the true values with --target.")


def _wrong_width(table: FileTable, n_columns: int, n_features: int) -> InputError:
    if table.has_names:
        return InputError(
            f"it has {n_columns} columns, but the model was fitted on {n_features} without names. "
            "Give just those, in the order of training."
        )
    return InputError(
        f"it has {n_columns} columns and no header, but the model has {n_features} features. "
        "Add a row of names, or give --header if there is one."
    )


@dataclass
class _Reader:
    table: FileTable
    reading: Reading
    trained: dict[str, Column]  # by the file's names
    has_looked_ahead: bool = False

    def surveyed(self, cells: Cells) -> dict[str, Values]:
        """A block's columns. If it leaves a decimal mark or date order open, later rows may not."""
        values = self._values(cells)
        if not survey(values.values()) and not self.has_looked_ahead:
            self.has_looked_ahead = True
            for block in self.table.blocks():
                survey(self._values(block).values())
        return values

    def _values(self, cells: Cells) -> dict[str, Values]:
        present = (name for name in self.trained if name in cells.columns)
        return {n: self.table.values(cells, n, self.reading, self.trained[n]) for n in present}


def _target_column(wanted: RowsRequest) -> Column:
    column = wanted.training.target_column
    if wanted.classes is not None:
        return column._replace(categories=tuple(map(category_text, wanted.classes)))
    return column._replace(time_type="duration") if wanted.durations else column


def _targets(values: Values, new_classes: list[str]) -> np.ndarray:
    assert values.trained
    refuse_possible_zeros(values, kind := values.trained.kind)
    return _labels(values, new_classes) if kind is CATEGORY else kind.read(values)


def _labels(values: Values, new_classes: list[str]) -> np.ndarray:
    """Labels that are none of the model's classes are added to `new_classes`."""
    name, known = values.name, values.known
    places = CATEGORY.match(values, label_text(values))
    key = folded if values.rules.ignores_case else tidy
    for value in np.flatnonzero(places == UNSEEN):
        label, keys = tidy(unescape_formula(values.text[value].as_py())), [*map(key, new_classes)]
        if key(label) not in keys:
            new_classes.append(label)
        places[value] = len(known) + [*keys, key(label)].index(key(label))
        if len(new_classes) > MAX_CLASSES:
            raise InputError(
                f"column {name!r} has over {MAX_CLASSES} values that are none of the model's "
                f"classes ({listed(known)}). Name the column of the classes with --target."
            )
    return np.nan_to_num(places, nan=-1).astype(np.int64)[values.rows]
