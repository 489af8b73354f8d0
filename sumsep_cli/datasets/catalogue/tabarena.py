"""TabArena's tables with their first split, from a mirror or else from OpenML's tasks."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue import downloads, openml
from sumsep_cli.datasets.catalogue.entries import tabarena_entries
from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import cache_folder, write_atomically

FOLD = "tabarena_fold"  # 0 for a test row of the split that has published results
MIRROR, OPENML = "mirror", "OpenML"


def file_path(name: str) -> str:
    return f"{name}.parquet"


def fetch(name: str) -> bytes:
    """The table as Parquet. One that came from OpenML says so in its metadata."""
    if place := downloads.mirror():
        return _from_mirror(name, place)
    cached = cache_folder() / "data" / file_path(name)
    with suppress(OSError, ValueError):  # absent or damaged
        pd.read_parquet(cached, columns=[FOLD])
        return cached.read_bytes()
    entry = tabarena_entries()[name]
    frame, target, is_test = openml.task_table(name, entry.openml_task)
    frame = frame.rename(columns={target: entry.target}).assign(**{FOLD: np.where(is_test, 0, 1)})
    frame.attrs = {"source": OPENML}
    content = frame.to_parquet()
    with suppress(OSError):  # the cache may be read-only
        write_atomically(cached, content)
    return content


def open_table(name: str) -> Dataset:
    entry, content = tabarena_entries()[name], fetch(name)
    try:
        frame = pd.read_parquet(BytesIO(content))
        is_test, y = frame.pop(FOLD).to_numpy() == 0, frame.pop(entry.target)
    except (ValueError, KeyError) as error:
        raise UnavailableError(f"Cannot read {file_path(name)}: {error}. Fetch it again.") from None
    source = frame.attrs.pop("source", MIRROR)
    if frame.shape != (entry.rows, entry.features) or not 0 < is_test.mean() < 1:
        raise UnavailableError(
            f"{name} from {source} is not TabArena's table, which has {entry.rows:,} rows, "
            f"{entry.features} features and a test fold."
        )
    numbers = frame.select_dtypes("number")
    frame = frame.astype({c: float if c in numbers else "category" for c in frame})
    frame[entry.target] = y.astype(float if entry.metric == "rmse" else "category")
    table, split = openml.labelled_rows(frame, entry.target), (~is_test, is_test)
    train, test = map(np.flatnonzero, split)
    known = {"target": entry.target, "official_splits": [(train, test)], "source": source}
    return Dataset(name, name, table.digest(), table, **known)


def _from_mirror(name: str, place: Path | str) -> bytes:
    try:
        if isinstance(place, Path):
            return (place / file_path(name)).read_bytes()
        address = f"{place.rstrip('/')}/{file_path(name)}"
        return downloads.download([address], lambda _: None, downloads.MAX_BYTES)
    except (OSError, downloads.DownloadFailed):
        raise UnavailableError(
            f"Cannot get {name}: the mirror has no {file_path(name)}, and SUMSEP_MIRROR replaces "
            f"OpenML. Unset that, or fill the mirror with `sumsep data fetch {name} --to FOLDER`."
        ) from None
