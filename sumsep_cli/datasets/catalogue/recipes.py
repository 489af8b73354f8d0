"""Builds a catalogue entry's table from its source files."""

from io import BytesIO

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue.downloads import fetch
from sumsep_cli.datasets.catalogue.entries import OFFICIAL_FILE, Entry, SourceFile, sources
from sumsep_cli.tables.labelled import LabelledRows, default_names


def build_table(entry: Entry) -> LabelledRows:
    if entry.files[0].endswith(".mat"):
        arrays = _read_matlab(entry.sources[0])
        return LabelledRows.from_labels(arrays["data"], arrays["target"].ravel().astype(int))
    return _text_table(entry)


def official_table(entry: Entry) -> tuple[LabelledRows, list[tuple[np.ndarray, np.ndarray]]]:
    """Rätsch's own table, which holds each distinct row once, and the rows of his splits."""
    name = entry.name.partition("/")[2]
    fields = _read_matlab(sources()[OFFICIAL_FILE], name)[name][0, 0]
    train, test = (fields[part].astype(np.int64) - 1 for part in ("train", "test"))
    table = LabelledRows.from_labels(fields["x"], fields["t"].ravel().astype(int))
    return table, list(zip(train, test, strict=True))


def pooled_official_table(entry: Entry) -> LabelledRows:
    """The whole table, repeated rows included: both parts of one official split."""
    table, splits = official_table(entry)
    rows = np.sort(np.concatenate(splits[0]))
    return LabelledRows.from_labels(table.X.iloc[rows], table.labels[rows])


def _read_matlab(source: SourceFile, *names: str) -> dict[str, np.ndarray]:
    from scipy.io import loadmat  # slow to import, and few sets need it

    return loadmat(BytesIO(fetch(source)), variable_names=names or None)


def _text_table(entry: Entry) -> LabelledRows:
    cells = pd.concat([_read_text(fetch(source), entry) for source in entry.sources])
    cells = cells.reset_index(drop=True).rename(columns=lambda position: position + 1).apply(_typed)
    labels = cells.pop(entry.label_column or cells.shape[1])
    if labels.dtype == np.float64:
        labels = labels.astype(int)
    if entry.relabel:
        labels = labels.astype(str).map(entry.relabel)

    features = []
    for number, column in cells.drop(columns=list(entry.drop)).items():
        if number == entry.sequence_column:
            bases = column.str.strip()
            features += [bases.str[place].astype("category") for place in range(len(bases[0]))]
        elif number in entry.categorical:
            features.append(column.map("{:g}".format, na_action="ignore").astype("category"))
        else:
            features.append(column if column.dtype == np.float64 else column.astype("category"))
    names = entry.names or default_names(len(features))
    return LabelledRows.from_labels(pd.DataFrame(dict(zip(names, features, strict=True))), labels)


def _read_text(content: bytes, entry: Entry) -> pd.DataFrame:
    return pd.read_csv(
        BytesIO(content),
        sep="," if entry.separator == "comma" else r"\s+",
        header=None,
        skipinitialspace=True,
        na_values="?",
        keep_default_na=False,
        dtype=object,
    )


def _typed(column: pd.Series) -> pd.Series:
    """Python rounds correctly, whereas the last bit from pandas' parser depends on its version."""
    try:
        return column.astype(np.float64)
    except ValueError:
        return column.infer_objects()
