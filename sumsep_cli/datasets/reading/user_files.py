"""A user's file as a data set to learn from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.columns import ids
from sumsep_cli.columns.dates import looks_like_date
from sumsep_cli.columns.messages import left_out
from sumsep_cli.datasets.dataset import LabelledRows
from sumsep_cli.datasets.reading import numerals
from sumsep_cli.datasets.reading.cells import Cells, FileTable
from sumsep_cli.datasets.reading.formats import read_table
from sumsep_cli.datasets.reading.labels import label_values, read_labels
from sumsep_cli.datasets.reading.opening import check_bytes, file_name, opened
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.datasets.reading.training_file import FileDataset, TrainingFile
from sumsep_cli.datasets.reading.values import ColumnReader, LeftOut, original_text
from sumsep_cli.errors import InputError

_TOTAL = re.compile(
    r"(?i)\b(totals?|totale|totaal|sums?|suma|summe|somme|gesamt|overall|итого|合计|合計|总计)\b"
)
_FOOT_ROWS = 5  # a row of totals may have footnotes below it


def open_file(
    path: Path, target: str | None, options: ReadOptions, aside: Sequence[str] = ()
) -> FileDataset:
    """The labelled rows of a file. The columns `aside` are no features, and stay as text."""
    with opened(path) as plain:
        check_bytes(plain.stat().st_size)
        table = read_table(plain, options, [target] if target else [])
        target = _find_target(table, target)
        categorical = table.declared.union(table.find_all(options.categorical))
        aside = table.find_all(aside)
        skipped = {target, *aside, *table.find_all(options.ignore)}
        cells = table.whole()
        blank = {name for name in table.unnamed if not _filled(cells, name).any()}
        columns = tuple(name for name in table.names if name not in blank)
        names = [name for name in columns if name not in skipped]
        if not table.has_names:
            table.notes.append(f"no header, so the columns are called x1 to x{len(columns)}.")

        reader, vote = ColumnReader(table, options), numerals.DecimalVote()
        vote.count(cells, (n for n in names if n not in categorical and n not in table.unused))
        reader.settle_decimal(vote)
        decimal = reader.decimal or "."
        totals = [row for row in says_total(cells, columns) if _holds_sums(cells, row, decimal)]
        cells = _labelled(without_totals(cells, totals, table), target, reader)
        y, classes = read_labels(reader, cells, target, target in categorical)
        set_aside = text_frame(cells, aside)
        repeated = [
            *_repeated_ids(cells, (n for n in columns if n not in (target, *aside)), reader)
        ]
        features = _features(cells, names, categorical, reader)
        notes = table.notes + reader.notes()
        if not features:
            raise InputError(" ".join(["no column is left to learn from.", *notes]))
    rows, name = LabelledRows(pd.DataFrame(features, copy=False), y, classes), file_name(path)
    reading = TrainingFile(
        target, columns, options.na, options.keep_case, options.not_na,
        cast(Any, reader.decimal), reader.day_first,
    )  # fmt: skip
    return FileDataset(
        name,
        name,
        rows.digest(),
        rows,
        target=target,
        file_columns=columns,
        notes=[f"{name}: {note}" for note in notes],
        reading=reading,
        aside=set_aside,
        repeated_ids=tuple(dict.fromkeys(repeated + reader.repeated_ids)),
    )


def text_frame(cells: Cells, names: Sequence[str]) -> pd.DataFrame:
    """These columns as the file spells them, so that 00007 stays so."""
    columns = {name: original_text(cells, name).fill_null("").to_pandas() for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(len(cells.places)))


def says_total(cells: Cells, names: Iterable[str]) -> list[int]:
    """Those of the last rows that have a word such as Total in one of these columns."""
    rows = range(len(cells.places))[-_FOOT_ROWS:]
    texts = (cells.columns[name] for name in names if name in cells.columns)
    feet = [column[rows.start :].to_pylist() for column in texts if column.type == pa.string()]
    return [row for row, *words in zip(rows, *feet, strict=True) if any(map(_is_total, words))]


def _is_total(cell: str | None) -> bool:
    return bool(cell and _TOTAL.search(cell))


def without_totals(cells: Cells, rows: list[int], table: FileTable) -> Cells:
    table.notes += [f"skipped {table.unit} {cells.places[row]}: it holds totals." for row in rows]
    return cells.where(~np.isin(np.arange(len(cells.places)), rows)) if rows else cells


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


def _holds_sums(cells: Cells, row: int, decimal: str) -> bool:
    """Whether each number in this row is the sum of those above it, which may be rounded."""
    totals = []
    for column in (column for column in cells.columns.values() if column.type == pa.string()):
        if numerals.is_number(column[row].as_py() or ""):
            *above, total = numerals.to_numbers(column[: row + 1], decimal)
            if not np.isclose(np.nansum(above), total, rtol=1e-3):
                return False
            totals.append(total)
    return row >= 2 and any(totals)


def _repeated_ids(cells: Cells, names: Iterable[str], reader: ColumnReader) -> Iterator[str]:
    """The columns named like an id that have many values, some of them in several rows."""
    for name in filter(ids.has_id_name, names):
        if cells.columns[name].type in (pa.string(), pa.float64()):
            counts = reader.distinct(cells, name).counts
            if counts.max() > 1 and np.count_nonzero(counts) >= ids.FEWEST_IDS:
                yield name


def _labelled(cells: Cells, target: str, reader: ColumnReader) -> Cells:
    labels = label_values(reader, cells, target)
    labelled = labels.present[labels.rows]
    if labelled.all():
        return cells
    if not labelled.any():
        raise InputError(f"no row has a value in the target {target!r}. Choose another --target.")
    reader.note_markers(cells, labels)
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
    cells: Cells, names: list[str], categorical: set[str], reader: ColumnReader
) -> dict[str, Any]:
    for name in names:  # one column of dates may show the order of day and month for all
        start = cells.columns[name][:10].to_pylist()
        if any(isinstance(cell, str) and looks_like_date(cell) for cell in start):
            reader.find_date_order(cells, name)
    features, reasons = {}, {}
    for name in names:
        try:
            if name in reader.table.unused:
                raise LeftOut(reader.table.unused[name])
            features[name] = reader.feature(cells, name, name in categorical)
        except LeftOut as reason:
            reasons[name] = str(reason)
        del cells.columns[name]
        if len(cells.places) > 100_000:  # the numbers take the place of the text
            pa.default_memory_pool().release_unused()
    if reasons:
        reader.table.notes.append(left_out(reasons))
    return features
