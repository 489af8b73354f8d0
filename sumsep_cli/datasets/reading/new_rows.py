"""A user's file as rows for a model to predict, a block at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.columns.categories import UNSEEN, category_text, folded, match_categories, tidy
from sumsep_cli.columns.messages import listed, unseen_categories
from sumsep_cli.datasets.reading.cells import Cells, FileTable, no_rows
from sumsep_cli.datasets.reading.formats import read_table
from sumsep_cli.datasets.reading.labels import MAX_CLASSES, label_values
from sumsep_cli.datasets.reading.numerals import DecimalVote
from sumsep_cli.datasets.reading.opening import file_name, opened
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.datasets.reading.training_file import TrainingFile
from sumsep_cli.datasets.reading.user_files import says_total, text_frame, without_totals
from sumsep_cli.datasets.reading.values import ColumnReader, Distinct
from sumsep_cli.errors import InputError
from sumsep_cli.formulas import unescape_formula


class Feature(NamedTuple):
    """An input column of a model: numbers, unless it has categories or holds dates."""

    name: str
    categories: Sequence[str] | None = None
    is_date: bool = False
    day_first: bool | None = None
    used: bool = True


class Wanted(NamedTuple):
    """What to read from a file."""

    features: Sequence[Feature]
    training: TrainingFile = TrainingFile()
    unnamed: bool = False  # the model was fitted on an array, so columns go by position
    keep: Sequence[str] = ()  # columns to return as their text
    classes: Sequence[Any] | None = None  # if given, the labels are read too
    target: str | None = None  # their column, by default that of training
    written: bool = False  # whether to return the features as their text too


class NewRows(NamedTuple):
    """One block of a file."""

    X: pd.DataFrame  # the features that are used
    kept: pd.DataFrame
    y: np.ndarray | None  # each row's place among the classes; -1 where it has no label
    new_classes: tuple[str, ...]  # labels so far that the model lacks; they follow its own
    written: pd.DataFrame | None  # X as the file spells it; None also for a sparse file


def read_rows(
    path: Path, options: ReadOptions, wanted: Wanted, note: Callable[[str], object]
) -> Iterator[NewRows]:
    """Every row of data, in order. The notes for the user come after the last block."""
    options = wanted.training.apply_to(options)
    used = [feature for feature in wanted.features if feature.used]
    with opened(path) as plain:
        table = read_table(plain, options, [feature.name for feature in wanted.features])
        found, target = _find_columns(table, wanted)
        keep = table.find_all(wanted.keep)
        reader = _settled_reader(table, options, wanted.training, used, found)
        numeric = {found[f.name] for f in used if f.categories is None}
        spare = set(table.names).difference(found.values(), [target])
        unseen: Counter[str] = Counter()
        new_classes: list[str] = []
        n_rows, n_empty, first_empty = 0, 0, 0
        for cells in table.blocks():
            # The word Total in a column of numbers cannot be data.
            cells = without_totals(cells, says_total(cells, numeric), table)
            if not len(cells.places):
                continue
            columns = {f.name: _column(reader, cells, f, found[f.name], unseen) for f in used}
            X = pd.DataFrame(columns, pd.RangeIndex(len(cells.places)))
            if used and len(empty := cells.places[X.isna().all(axis=1)]):
                n_empty, first_empty = n_empty + len(empty), first_empty or empty[0]
            n_rows, like_totals = n_rows + len(X), cells.places[says_total(cells, spare)]
            y = _labels(reader, cells, target, wanted, new_classes) if target else None
            written = None
            if wanted.written and not table.sparse:
                written = text_frame(cells, [*found.values()]).set_axis([*found], axis=1)
            yield NewRows(X, text_frame(cells, keep), y, tuple(new_classes), written)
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
    for text in dict.fromkeys(table.notes + ([unseen_categories(unseen)] if unseen else [])):
        note(f"{file_name(path)}: {text}")


def _find_columns(table: FileTable, wanted: Wanted) -> tuple[dict[str, str], str | None]:
    """The file's column for each feature that is used, and its target if that is wanted."""
    training, names = wanted.training, [feature.name for feature in wanted.features]
    used = [feature.name for feature in wanted.features if feature.used]
    present, target = set(table.names), None
    if wanted.classes is not None and (table.has_names or wanted.target):
        target = table.find(wanted.target) if wanted.target else _usual_target(table, wanted)
    if table.sparse:
        shift = int(wanted.unnamed and "x0" not in present)  # as scikit-learn loads such a file
        found = {n: f"x{int(n[1:]) + shift}" for n in used if n[:1] == "x" and n[1:].isdecimal()}
    elif table.has_names and (not wanted.unnamed or present.issuperset(names)):
        found = {name: name for name in used if name in present}
    else:
        columns = [name for name in table.names if name not in table.unnamed]
        untargeted = [name for name in training.columns if name != training.target]
        for order in (names, training.columns, untargeted):
            places = columns if order is training.columns else [c for c in columns if c != target]
            if len(order) == len(places):
                found = dict(zip(order, places, strict=True))
                break
        else:
            raise _wrong_width(table, len(columns), len(names))
        cause = "the model's columns have no names" if table.has_names else "no header"
        table.notes.append(f"{cause}, so the columns are taken in the order of training.")
        if wanted.classes is not None and target is None:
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


def _usual_target(table: FileTable, wanted: Wanted) -> str:
    """That of training. A model from Python knows none, so it is the one column too many."""
    features = {table.match(feature.name) for feature in wanted.features}
    spare = [name for name in table.names if name not in features and name not in table.unnamed]
    name, knows_target = wanted.training.target, bool(wanted.training.columns)
    if (column := table.match(name)) in spare or table.target:
        return str(column if column in spare else table.target)
    if not knows_target and len(spare) == 1:
        table.notes.append(f"the classes are taken from column {spare[0]!r}.")
        return spare[0]
    cause = f"it has no column {name!r}" if knows_target else "the model does not know its target"
    raise InputError(f"{cause}. Name the column of the true classes with --target.")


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


def _settled_reader(
    table: FileTable,
    options: ReadOptions,
    training: TrainingFile,
    used: list[Feature],
    found: dict[str, str],
) -> ColumnReader:
    """Look ahead until the file shows how it writes numbers and dates, or else follow training."""
    reader, vote = ColumnReader(table, options), DecimalVote()
    numbers = [found[f.name] for f in used if f.categories is None and not f.is_date]
    dates = {found[f.name]: training.day_first.get(f.name, f.day_first) for f in used if f.is_date}
    for cells in () if table.sparse else table.blocks():
        texts = [name for name in (*numbers, *dates) if cells.columns[name].type == "string"]
        vote.count(cells, numbers)
        for name in dates:
            reader.find_date_order(cells, name)
        knows_mark = options.decimal or vote.winner or not numbers
        if not texts or (knows_mark and len(reader.day_first) == len(dates)):
            break
    reader.settle_decimal(vote, training.decimal)
    reader.day_first = {
        n: first for n, first in dates.items() if first is not None
    } | reader.day_first
    return reader


def _column(
    reader: ColumnReader, cells: Cells, feature: Feature, name: str, unseen: Counter[str]
) -> Any:
    if name not in cells.columns:  # of a sparse file
        return np.zeros(len(cells.places))
    if feature.is_date:
        return reader.dates(cells, reader.distinct(cells, name))
    if feature.categories is None:
        return reader.numbers(cells, name)
    values = reader.distinct(cells, name, feature.categories)
    places = _matched(values, feature.categories, reader.options)
    if count := int(values.counts[places == UNSEEN].sum()):
        unseen[feature.name] += count
    spellings = [
        feature.categories[place] if place != UNSEEN else text and tidy(text)
        for text, place in zip(values.text.to_pylist(), places.tolist(), strict=True)
    ]
    return pd.Categorical(spellings).take(values.rows)


def _matched(values: Distinct, known: Sequence[str], options: ReadOptions) -> np.ndarray:
    exact = set(known)
    texts = [
        t if t in exact else unescape_formula(t) for t in values.text.fill_null("").to_pylist()
    ]
    return np.where(values.present, match_categories(texts, known, not options.keep_case), UNSEEN)


def _labels(
    reader: ColumnReader, cells: Cells, name: str, wanted: Wanted, new_classes: list[str]
) -> np.ndarray:
    """Labels that are none of the model's classes are added to `new_classes`."""
    known = [category_text(label) for label in wanted.classes or ()]
    values = label_values(reader, cells, name, known)
    places = _matched(values, known, reader.options)
    key = tidy if reader.options.keep_case else folded
    for value in np.flatnonzero(values.present & (places == UNSEEN)):
        label, keys = tidy(unescape_formula(values.text[value].as_py())), [*map(key, new_classes)]
        if key(label) not in keys:
            new_classes.append(label)
        places[value] = len(known) + [*keys, key(label)].index(key(label))
        if len(new_classes) > MAX_CLASSES:
            raise InputError(
                f"column {name!r} has over {MAX_CLASSES} values that are none of the model's "
                f"classes ({listed(known)}). Name the column of the classes with --target."
            )
    return places[values.rows]
