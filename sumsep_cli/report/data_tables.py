"""Describes data sets: the catalogue, one of its entries, and the columns of a table."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue import entries as catalogue
from sumsep_cli.datasets.catalogue.entries import Entry
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import plain
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tables.labelled import is_categorical, kind_of, numbers_of
from sumsep_cli.tasks.metrics import METRICS


def catalogue_table() -> Table:
    header = ["name", "source", "licence", "rows", "features", "classes"]
    table = Table("datasets", "Data sets", header, labels=3)
    for entry in catalogue.entries().values():
        counts = (entry.rows, entry.features, len(entry.classes) or 2)
        table.add(entry.name, entry.availability, entry.licence, *map(str, counts))
    return table


def entry_text(entry: Entry) -> str:
    """All that the catalogue knows of a set."""
    incomplete = (
        f" ({entry.incomplete_rows:,} with missing values)" if entry.incomplete_rows else ""
    )
    facts = [
        ("About", entry.about),
        ("Size", f"{entry.rows:,} rows{incomplete}, {entry.features} features"),
        ("Classes", ", ".join(f"{name} ({count:,})" for name, count in entry.classes.items())),
        (
            "Splits",
            f"{entry.splits} with {entry.train_rows:,} training rows" if entry.train_rows else "",
        ),
        ("Recipe", " ".join(_recipe(entry))),
        ("Licence", entry.licence),
        ("Credit", entry.credit),
        *(("Caveat", caveat) for caveat in entry.caveats),
    ]
    original = [catalogue.sources()[entry.equals]] if entry.equals else []
    for source in entry.sources + original:
        facts += [
            ("Equals" if source in original else "File", source.path),
            ("SHA-256", source.sha256),
        ]
        facts += [("Address", url) for url in source.urls]
    wrapper = textwrap.TextWrapper(
        100, " " * 9, " " * 9, break_long_words=False, break_on_hyphens=False
    )
    lines = [f"{title:9}{wrapper.fill(plain(fact)).lstrip()}" for title, fact in facts if fact]
    return "\n".join([entry.name, "", *lines, ""])


def _recipe(entry: Entry) -> Iterator[str]:
    if entry.generator:
        yield "Generated for each run."
    elif catalogue.is_openml(entry.name):
        yield "The target is OpenML's default one. Columns that it marks to ignore are left out."
    elif isinstance(entry, catalogue.ArenaEntry):
        yield f"The target is {entry.target}, and TabArena's metric {METRICS[entry.metric].word}."
        yield f"It is in the {entry.half} half."
    elif entry.origin:
        yield f"Shipped with the package. Made from {entry.origin}"
    elif entry.files[0].endswith(".mat"):
        yield "The arrays `data` and `target` of a MATLAB file."
    else:
        column = f"column {entry.label_column}" if entry.label_column else "the last column"
        yield f"The class is {column}."
        if entry.relabel:
            yield f"It is renamed: {', '.join(f'{a} to {b}' for a, b in entry.relabel.items())}."
        if entry.drop:
            yield f"Columns left out: {', '.join(map(str, entry.drop))}."
        if entry.sequence_column:
            yield f"Each letter of column {entry.sequence_column} is a feature."
        if entry.categorical:
            yield f"Numbers read as categories: columns {', '.join(map(str, entry.categorical))}."


def columns_table(dataset: Dataset) -> Table:
    """How each column was read."""
    rows = dataset.rows()
    title = f"{dataset.label}: {len(rows.y):,} rows"
    table = Table("columns", title, ["column", "read as", "values", "missing"], labels=3)
    for name, column in rows.X.items():
        is_text = dataset.file is not None and name in dataset.file.texts
        read_as = ("text", "its words") if is_text else _kind_and_values(column)
        table.add(name, *read_as, f"{column.isna().sum():,}")
    for name in dataset.file_columns:
        if name != dataset.target and name not in rows.X.columns:
            table.add(name, "left out")
    if rows.classes:
        counts = zip(rows.classes, np.bincount(rows.y), strict=True)
        values = _listed([f"{_short(label)} ({n:,})" for label, n in counts], 40)
    else:
        values = _kind_and_values(pd.Series(rows.y))[1]
    table.add(dataset.target, "target", values)
    return table


def _kind_and_values(column: pd.Series) -> tuple[str, str]:
    if is_categorical(column):
        values = _listed(column.cat.categories.tolist())
        n_values = column.nunique(dropna=False)
        return "category", values + " (constant)" * (n_values == 1)
    kind, numbers = kind_of(column), numbers_of(column)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    values = "none" if np.isnan(low) else f"{kind.label(low)} to {kind.label(high)}"
    is_constant = np.isnan(low) or (low == high and not column.hasnans)
    return kind.name, values + " (constant)" * bool(is_constant)


def _short(value: object, width: int = 24) -> str:
    text = plain(value)
    return text if len(text) <= width else f"{text[: width - 3]}..."


def _listed(values: list[str], width: int = 24) -> str:
    return listed([_short(value, width) for value in values])
