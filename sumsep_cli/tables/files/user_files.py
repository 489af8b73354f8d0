"""A user's file as a data set to learn from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns import ids
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import CATEGORY, DURATION, TEXT, Kind
from sumsep_cli.tables.columns.messages import left_out
from sumsep_cli.tables.columns.typer import Typed, record, survey, type_column
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.files.cells import Cells, FileTable
from sumsep_cli.tables.files.formats import read_table
from sumsep_cli.tables.files.labels import (
    label_text,
    read_classes,
    refuse_possible_zeros,
    target_kind,
)
from sumsep_cli.tables.files.letter_case import refuse_telling_case
from sumsep_cli.tables.files.opening import check_bytes, file_name, opened
from sumsep_cli.tables.files.totals import holds_totals, without_totals
from sumsep_cli.tables.files.training_file import TrainingFile, UserFile
from sumsep_cli.tables.labelled import LabelledRows
from sumsep_cli.tables.options import ReadOptions


def open_file(
    path: Path,
    target: str | None,
    options: ReadOptions,
    aside: Sequence[str] = (),
    task: str | None = None,
    time: str | None = None,
) -> UserFile:
    """The labelled rows of a file. The columns `aside` stay text; only `time` is a feature."""
    with opened(path) as plain:
        check_bytes(plain.stat().st_size)
        table = read_table(plain, options, [target] if target else [])
        target = _find_target(table, target)
        categorical, use = table.find_all(options.categorical), table.find_all(options.use)
        aside, times = table.find_all(aside), table.find_all([time] if time else [])
        text, ignored = table.find_all(options.text), table.find_all(options.ignore)
        skipped = {target, *set(aside).difference(times), *ignored}
        if clashes := [name for name in text if name in {*skipped, *times, *categorical}]:
            raise InputError(f"another flag names the column {clashes[0]!r} of --text. Keep one.")
        use += times + text
        cells = table.whole()
        blank = {name for name in table.unnamed if not _filled(cells, name).any()}
        columns = tuple(name for name in table.names if name not in blank)
        names = [name for name in columns if name not in skipped]
        if not table.has_names:
            table.notes.append(f"no header, so the columns are called x1 to x{len(columns)}.")

        reading = table.reading(options)
        values = partial(table.values, reading=reading)
        is_class = target in categorical or target in table.declared
        kind = target_kind(values(cells, target), is_class, task)
        untyped = {
            *categorical,
            *text,
            *table.declared,
            *table.unused,
            *[target] * (kind is CATEGORY),
        }
        survey(values(cells, name) for name in (*names, *aside, target) if name not in untyped)
        mark: Any = options.decimal or reading.marks.tie_break()
        totals = max((holds_totals(cells, columns, one) for one in mark or ".,"), key=len)
        cells = without_totals(cells, totals, table)
        cells, y, classes, target_column = _labelled(table, cells, values(cells, target), kind)
        set_aside = cells.text_frame(aside)
        named_ids = [n for n in columns if n not in (target, *aside) and ids.has_id_name(n)]
        repeated = [name for name in named_ids if _repeats(values(cells, name))]
        outcomes = y if classes else y > np.median(y)
        kinds = dict.fromkeys(categorical, CATEGORY) | dict.fromkeys(text, TEXT)
        taken = _taken(cells, names, values)
        X, reasons = _features(table, taken, kinds, use, outcomes, repeated)
        reasons |= dict.fromkeys(ignored, "--ignore names it")
        notes = table.notes + reading.notes()
        if X.empty:
            raise InputError(" ".join(["no column is left to learn from.", *notes]))
    return UserFile(
        file_name(path),
        LabelledRows(X, y, classes),
        TrainingFile(
            target,
            columns,
            target_column._replace(decimal=target_column.decimal or mark),
            left_out=reasons,
        ),
        [f"{file_name(path)}: {note}" for note in notes],
        aside=set_aside,
        wanted=tuple(use),
        texts=tuple(name for name in text if name in X),
        repeated_ids=tuple(dict.fromkeys(repeated)),
        reading=reading,
        places=cells.places,
    )


def _find_target(table: FileTable, target: str | None) -> str:
    names = table.names
    if len(names) < 2:
        raise InputError("found only one column. If there are more, give their --separator.")
    if target := target or table.target:
        return table.find(target)
    shown = names if len(names) <= 12 else [*names[:6], *names[-6:]]
    raise InputError(
        f"name the column that holds the class with --target. Among the columns are "
        f"{', '.join(map(repr, shown))}."
    )


def _filled(cells: Cells, name: str) -> np.ndarray:
    column = cells.columns[name]
    if column.type != pa.string():
        return column.is_valid().to_numpy()
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").fill_null(False).to_numpy()


def _repeats(values: Values) -> bool:
    """Whether the column has many values, some of them in several rows."""
    if pa.types.is_nested(values.array.type):
        return False
    counts = values.counts(values.text)
    return bool(counts.max() > 1 and np.count_nonzero(counts) >= ids.FEWEST_IDS)


def _labelled(
    table: FileTable, cells: Cells, labels: Values, kind: Kind
) -> tuple[Cells, np.ndarray, tuple, Column]:
    """The rows that have a target, those targets, any classes, and how the column was read."""
    refuse_possible_zeros(labels, kind)
    column = Column(labels.name, rules=labels.rules)
    if kind is CATEGORY:
        labelled = np.asarray(label_text(labels).is_valid())[labels.rows]
    else:
        y, fields = kind.learn(labels)
        labelled, column = ~np.isnan(y), column._replace(**fields)
    if not labelled.any():
        raise InputError(
            f"no row has a value in the target {labels.name!r}. Choose another --target."
        )
    if not labelled.all():
        CATEGORY.note_markers(labels)
        cells = _without_rows(table, cells, labelled, labels.name)
    if kind is CATEGORY:
        return cells, *read_classes(table.values(cells, labels.name, labels.reading)), column
    if kind is DURATION:
        table.notes.append(f"the target {labels.name!r} is a duration, and is measured in seconds.")
    return cells, y[labelled], (), column


def _without_rows(table: FileTable, cells: Cells, kept: np.ndarray, target: str) -> Cells:
    rest = cells.where(~kept)
    places = rest.places[np.any([_filled(rest, name) for name in rest.columns], axis=0)]
    if len(places):
        table.notes.append(
            f"left out {len(places):,} of {kept.sum() + len(places):,} rows with no value in "
            f"{target!r}, the first at {table.unit} {places[0]}."
        )
    mask = pa.array(kept)
    for name, column in cells.columns.items():  # in place, or the text would be held twice
        cells.columns[name] = column.filter(mask)
    return cells._replace(places=cells.places[kept])


def _taken(cells: Cells, names: list[str], values: Callable[..., Values]) -> Iterator[Values]:
    """Each column in turn. Its numbers take the place of its text in memory."""
    for name in names:
        yield values(cells, name)
        del cells.columns[name]
        if len(cells.places) > 100_000:
            pa.default_memory_pool().release_unused()


def _features(
    table: FileTable,
    columns: Iterator[Values],
    kinds: Mapping[str, Kind],
    use: list[str],
    outcomes: np.ndarray,
    repeated: list[str],
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns that are of use, and why the others are not. `kinds` are the user's.

    Ids that are left out and repeat are added to `repeated`.
    """
    features, fields, reasons, usable = {}, {}, {}, list[str]()
    for values in columns:
        if (name := values.name) in table.unused and name not in use:
            reasons[name] = table.unused[name]
            continue
        if kinds.get(name) is TEXT:
            typed = Typed(TEXT, TEXT.read(values), {"rules": values.rules}, None)
        elif name in kinds:
            numbers, own = CATEGORY.learn(values)
            reason = CATEGORY.why_useless(replace(values, declared=True), numbers)
            typed = Typed(CATEGORY, numbers, own, reason)
        else:
            typed = type_column(values)
        if np.isnan(typed.numbers).all():
            reasons[name] = "it is empty"
        elif typed.why_useless and name not in use:
            reasons[name] = typed.why_useless
            usable.insert(0 if typed.why_useless == ids.FREE_TEXT else len(usable), name)
            repeated += [name] if typed.kind is CATEGORY and _repeats(values) else []
        else:
            may_be_merged = typed.kind is CATEGORY and typed.fields["rules"].spellings
            if may_be_merged and values.reading.flags.keep_case is None:
                refuse_telling_case(values, typed.numbers, outcomes)
            features[name] = typed.kind.for_frame(values, typed.numbers, typed.fields)
            fields[name] = typed.fields
    if reasons:
        is_text = usable and reasons[usable[0]] == ids.FREE_TEXT
        flag = "`sumsep fit` the flag --text" if is_text else "--use"
        table.notes.append(left_out(reasons, f"give {flag} {usable[0]!r}" if usable else ""))
    X = pd.DataFrame(features, copy=False)
    record(X, fields)
    return X, reasons
