"""A user's file as a data set to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns import ids
from sumsep_cli.tables.columns.kinds import CATEGORY
from sumsep_cli.tables.columns.messages import left_out
from sumsep_cli.tables.columns.typer import Typed, record, survey, type_column
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.files.cells import Cells, FileTable
from sumsep_cli.tables.files.formats import read_table
from sumsep_cli.tables.files.labels import label_text, read_target
from sumsep_cli.tables.files.opening import check_bytes, file_name, opened
from sumsep_cli.tables.files.options import ReadOptions
from sumsep_cli.tables.files.totals import holds_totals, without_totals
from sumsep_cli.tables.files.training_file import TrainingFile, UserFile
from sumsep_cli.tables.files.values import FileColumns, text_frame
from sumsep_cli.tables.labelled import LabelledRows


def open_file(
    path: Path,
    target: str | None,
    options: ReadOptions,
    aside: Sequence[str] = (),
    task: str | None = None,
) -> UserFile:
    """The labelled rows of a file. The columns `aside` are no features, and stay as text."""
    with opened(path) as plain:
        check_bytes(plain.stat().st_size)
        table = read_table(plain, options, [target] if target else [])
        target = _find_target(table, target)
        categorical, use = table.find_all(options.categorical), table.find_all(options.use)
        aside = table.find_all(aside)
        skipped = {target, *aside, *table.find_all(options.ignore)}
        cells = table.whole()
        blank = {name for name in table.unnamed if not _filled(cells, name).any()}
        columns = tuple(name for name in table.names if name not in blank)
        names = [name for name in columns if name not in skipped]
        if not table.has_names:
            table.notes.append(f"no header, so the columns are called x1 to x{len(columns)}.")

        reader = FileColumns(table, options)
        typed = [n for n in names if n not in {*categorical, *table.declared, *table.unused}]
        others = sorted({*columns} - {*typed, *categorical, *table.declared})
        survey(reader.each(cells, typed), reader.each(cells, others))
        decimal = reader.style.shown_decimal
        totals = holds_totals(cells, columns, decimal or ".")
        cells = _labelled(without_totals(cells, totals, table), target, reader)
        is_class = target in categorical or target in table.declared
        y, classes = read_target(reader.values(cells, target), is_class, task)
        set_aside = text_frame(cells, aside)
        named_ids = [n for n in columns if n not in (target, *aside) and ids.has_id_name(n)]
        repeated = [values.name for values in reader.each(cells, named_ids) if _repeats(values)]
        X = _features(cells, names, categorical, use, reader, repeated)
        notes = table.notes + reader.style.notes()
        if X.empty:
            raise InputError(" ".join(["no column is left to learn from.", *notes]))
    rows, name = LabelledRows(X, y, classes), file_name(path)
    if decimal is None and any(column in X for column in reader.style.doubtful):
        decimal = table.decimal
    reading = TrainingFile(
        target, columns, options.na, options.keep_case, options.not_na, cast(Any, decimal)
    )
    return UserFile(
        name,
        rows,
        reading,
        [f"{name}: {note}" for note in notes],
        aside=set_aside,
        wanted=tuple(use),
        repeated_ids=tuple(dict.fromkeys(repeated)),
        style=reader.style,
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


def _labelled(cells: Cells, target: str, reader: FileColumns) -> Cells:
    labels = reader.values(cells, target)
    labelled = np.asarray(label_text(labels).is_valid())[labels.rows]
    if labelled.all():
        return cells
    if not labelled.any():
        raise InputError(f"no row has a value in the target {target!r}. Choose another --target.")
    CATEGORY.note_markers(labels)
    rest = cells.where(~labelled)
    places = rest.places[np.any([_filled(rest, name) for name in rest.columns], axis=0)]
    if len(places):
        reader.table.notes.append(
            f"left out {len(places):,} of {labelled.sum() + len(places):,} rows with no value in "
            f"{target!r}, the first at {reader.table.unit} {places[0]}."
        )
    mask = pa.array(labelled)
    for name, column in cells.columns.items():  # in place, or the text would be held twice
        cells.columns[name] = column.filter(mask)
    return cells._replace(places=cells.places[labelled])


def _features(
    cells: Cells,
    names: list[str],
    categorical: list[str],
    use: list[str],
    reader: FileColumns,
    repeated: list[str],
) -> pd.DataFrame:
    """The columns that are of use. Ids that are left out and repeat are added to `repeated`."""
    features, spellings, reasons, usable = {}, {}, {}, []
    for name in names:
        values = reader.values(cells, name)
        del cells.columns[name]
        if name in reader.table.unused and name not in use:
            reasons[name] = reader.table.unused[name]
            continue
        if name in categorical:
            numbers, facts = CATEGORY.learn(values)
            reason = CATEGORY.why_useless(replace(values, declared=True), numbers)
            typed = Typed(CATEGORY, numbers, facts, reason)
        else:
            typed = type_column(values)
        if np.isnan(typed.numbers).all():
            reasons[name] = "it is empty"
        elif typed.why_useless and name not in use:
            reasons[name] = typed.why_useless
            usable.append(name)
            repeated += [name] if typed.kind is CATEGORY and _repeats(values) else []
        else:
            features[name] = typed.kind.to_pandas(typed.numbers, typed.facts)
            spellings[name] = typed.spelling | {"use": True}  # the commands judge their files
        del values, typed
        if len(cells.places) > 100_000:  # the numbers take the place of the text
            pa.default_memory_pool().release_unused()
    if reasons:
        reader.table.notes.append(left_out(reasons, f"give --use {usable[0]!r}" if usable else ""))
    X = pd.DataFrame(features, copy=False)
    record(X, spellings)
    return X
