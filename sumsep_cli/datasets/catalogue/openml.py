"""Tables from OpenML, named `openml:ID`. Each is kept in the cache with its version and credit."""

import re
import warnings
from contextlib import suppress
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue import downloads
from sumsep_cli.datasets.catalogue.entries import Entry
from sumsep_cli.datasets.dataset import LabelledRows
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.files import cache_folder, write_atomically


def file_path(name: str) -> str:
    """The place of `openml:ID` in the cache and in a mirror."""
    return f"{name.replace(':', '/')}.parquet"


def fetch(name: str) -> bytes:
    """The table as Parquet, with the class last and OpenML's description in its metadata."""
    cached = cache_folder() / "data" / file_path(name)
    mirror = downloads.mirror()
    for path in [cached, *([mirror / file_path(name)] if isinstance(mirror, Path) else [])]:
        with suppress(OSError, ValueError):  # absent or damaged
            if pd.read_parquet(path, columns=[]).attrs:
                return path.read_bytes()
    if mirror:
        raise UnavailableError(
            f"Cannot get {name}: it is not in the cache, and SUMSEP_MIRROR replaces OpenML. Unset "
            f"that, or fill a mirror folder with `sumsep data fetch {name} --to FOLDER`."
        )
    content = _download(name).to_parquet()
    with suppress(OSError):  # the cache may be read-only
        write_atomically(cached, content)
    return content


def open_table(name: str) -> tuple[Entry, LabelledRows, str]:
    """The description of `openml:ID`, its rows, and the name of its class column."""
    frame = pd.read_parquet(BytesIO(fetch(name)))
    target = frame.columns[-1]
    table = LabelledRows.from_labels(frame.drop(columns=target), frame[target].astype(str))
    entry = Entry(
        name,
        rows=len(table.y),
        features=table.X.shape[1],
        classes=dict(zip(table.classes, np.bincount(table.y).tolist(), strict=True)),
        incomplete_rows=int(table.X.isna().any(axis=1).sum()),
        **frame.attrs,
    )
    return entry, table, target


def _download(name: str) -> pd.DataFrame:
    from sklearn.datasets import fetch_openml  # slow to import

    number = int(name.partition(":")[2])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of retries, and of what `_description` records
            found = fetch_openml(data_id=number, as_frame="auto", cache=False)
    except (OSError, HTTPException, EOFError) as error:
        raise UnavailableError(f"Cannot get {name} from OpenML ({error}). Try later.") from error
    except ValueError as error:
        raise InputError(
            f"Cannot read {name} ({error}). Check the number on the set's page at openml.org."
        ) from error

    if len(found.target_names) != 1:
        raise InputError(
            f"{name} has {len(found.target_names)} default targets on OpenML, and needs one. "
            "Save it as a file, and choose with --target."
        )
    labels = pd.Series(found.target)
    if pd.api.types.is_numeric_dtype(labels):
        raise InputError(f"The target of {name} is a number, not a class. Choose another set.")
    X = found.data
    if not isinstance(X, pd.DataFrame):  # a sparse set
        X = pd.DataFrame(X.toarray(), columns=found.feature_names)
    labelled = labels.notna().to_numpy()
    frame = pd.DataFrame({column: _typed(values[labelled]) for column, values in X.items()})
    frame[found.target_names[0]] = _typed(labels[labelled])
    frame.attrs = _description(number, found.details, int((~labelled).sum()))
    return frame.reset_index(drop=True)


def _typed(column: pd.Series) -> pd.Series:
    """As `LabelledRows` holds it: finite numbers, or categories of text in sorted order."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(np.float64).replace([np.inf, -np.inf], np.nan)
    return column.astype(object).map(str, na_action="ignore").astype("category")


def _description(number: int, details: dict[str, Any], n_unlabelled: int) -> dict[str, Any]:
    """The fields of an Entry that the rows do not give."""

    def text(key: str) -> str:
        value = details.get(key) or ""
        return re.sub(r"\s+", " ", ", ".join(value) if isinstance(value, list) else value)

    caveats = [text("error"), text("warning")]
    if details.get("status", "active") != "active":
        caveats.append("OpenML has deactivated this version. Look for a newer one.")
    if n_unlabelled:
        caveats.append(f"Left out {n_unlabelled:,} rows with no class.")
    credits = [
        *map(text, ("creator", "contributor", "citation")),
        f"https://www.openml.org/d/{number}",
    ]
    return {
        "about": f"{text('name')}, version {text('version')} on OpenML.",
        "licence": text("licence") or "unconfirmed",
        "credit": "; ".join(filter(None, credits)),
        "caveats": list(filter(None, caveats)),
    }
