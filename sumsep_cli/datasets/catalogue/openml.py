"""Tables from OpenML, named `openml:ID`. Each is kept in the cache with its version and credit."""

import hashlib
import json
import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.datasets.catalogue import downloads
from sumsep_cli.datasets.catalogue.entries import Entry
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.files import cache_folder, write_atomically
from sumsep_cli.tables.columns.categories import tidy
from sumsep_cli.tables.columns.kinds import CLOCK, DATE
from sumsep_cli.tables.columns.typer import kind_of
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.files import opening
from sumsep_cli.tables.files.arff import read_arff
from sumsep_cli.tables.labelled import LabelledRows, holds_times, is_categorical
from sumsep_cli.tables.options import ReadOptions

API = "https://www.openml.org/api/v1/json"
_ERROR_STATUS = 412  # with which OpenML sends its own errors, each with a code
# An unknown, private or fileless set, and an unknown task. Others, such as overload, may pass.
_REFUSALS = ("111", "112", "113", "151")


def file_path(name: str) -> str:
    """The place of `openml:ID` in the cache and in a mirror."""
    return f"{name.replace(':', '/')}.parquet"


def fetch(name: str) -> bytes:
    """The table as Parquet, with the target last and OpenML's description in its metadata."""
    cached = cache_folder() / "data" / file_path(name)
    mirror = downloads.mirror()
    for path in [cached, *([mirror / file_path(name)] if isinstance(mirror, Path) else [])]:
        with suppress(OSError, ValueError):  # absent or damaged
            # Copies without an MD5 are from a reader that could give a sparse set wrong labels.
            facts = pd.read_parquet(path, columns=[]).attrs
            if "md5" in facts or (facts and mirror):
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
    """The description of `openml:ID`, its rows, and the name of its target."""
    frame = pd.read_parquet(BytesIO(fetch(name)))
    target, facts = frame.columns[-1], frame.attrs
    frame.attrs = {}
    table = labelled_rows(frame, target)
    entry = Entry(
        name,
        rows=len(table.y),
        features=table.X.shape[1],
        classes={label: int((table.y == code).sum()) for code, label in enumerate(table.classes)},
        incomplete_rows=int(table.X.isna().any(axis=1).sum()),
        **{key: value for key, value in facts.items() if key != "md5"},
    )
    return entry, table, target


def labelled_rows(frame: pd.DataFrame, target: str) -> LabelledRows:
    """A target that is declared as categories gives classes, and any other a number."""
    X, y = frame.drop(columns=target), frame[target]
    if is_categorical(y):
        return LabelledRows.from_labels(X, y.astype(str))
    return LabelledRows(X, y.to_numpy(float), ())


def task_table(name: str, task: int) -> tuple[pd.DataFrame, str, np.ndarray]:
    """A task's table, its target, and whether each row is tested in its very first fold."""
    try:
        inputs = {one["name"]: one for one in _ask(name, f"task/{task}", "task", "input")["input"]}
        source = inputs["source_data"]["data_set"]
        address = inputs["estimation_procedure"]["estimation_procedure"]["data_splits_url"]
        frame, _ = _table(name, int(source["data_set_id"]), source["target_feature"])
        splits = _read(downloads.download([address], lambda _: None, opening.MAX_BYTES), set())
        first = splits.query("type == 'TEST' and repeat == 0 and fold == 0")
    except downloads.DownloadFailed as error:
        raise UnavailableError(f"Cannot get {name} from OpenML ({error}). Try later.") from None
    except (KeyError, TypeError, NameError) as error:
        raise UnavailableError(f"OpenML's task {task}, for {name}, lacks {error}.") from None
    return frame, source["target_feature"], np.isin(np.arange(len(frame)), first["rowid"])


def _table(
    name: str, number: int, target: str | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """All rows, with the target last, and OpenML's description."""
    details = _ask(name, f"data/{number}", "data_set_description", "url", "md5_checksum")
    target = target or _target(name, details)
    unused = [*_listed(details, "row_id_attribute"), *_listed(details, "ignore_attribute")]
    content = _arff(name, details)
    try:
        frame = _read(content, set(unused) - {target})
    except InputError as error:
        raise InputError(f"Cannot read {name}, from {details['url']}: {error}") from None
    if target not in frame or holds_times(frame[target]):
        problem = "a time" if target in frame else "no column of its file"
        raise InputError(f"The target of {name}, {target!r}, is {problem}. Choose another set.")
    return frame[[*frame.columns.drop(target), target]], details


def _download(name: str) -> pd.DataFrame:
    number = int(name.partition(":")[2])
    try:
        frame, details = _table(name, number)
    except downloads.DownloadFailed as error:
        raise UnavailableError(f"Cannot get {name} from OpenML ({error}). Try later.") from None
    table = frame.dropna(subset=frame.columns[-1]).copy()
    for column in table.select_dtypes("category"):
        table[column] = table[column].cat.remove_unused_categories()
    table.attrs = _description(number, details, len(frame) - len(table))
    return table.reset_index(drop=True)


def _ask(name: str, path: str, key: str, *needed: str) -> dict[str, Any]:
    """The part `key` of OpenML's reply, which must have the `needed` fields."""

    def fault(content: bytes) -> str | None:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            reply = json.loads(content)
            if error := reply.get("error"):
                return None if str(error["code"]) in _REFUSALS else error["message"]
            if {*needed} <= reply[key].keys():
                return None
        return "the reply is cut short, or is not OpenML's"

    address = f"{API}/{path}"
    reply = json.loads(downloads.download([address], fault, downloads.MAX_BYTES, _ERROR_STATUS))
    if error := reply.get("error"):
        raise InputError(
            f"OpenML does not give out {name}: {error['message']}. Check the number on the set's "
            "page at openml.org."
        )
    return dict(reply[key])


def _listed(details: dict[str, Any], key: str) -> list[str]:
    """OpenML gives several names as a list or with commas between them, at times in quotes."""
    names = details.get(key) or []
    return [
        tidy(name.strip('" ')) for name in (names.split(",") if isinstance(names, str) else names)
    ]


def _target(name: str, details: dict[str, Any]) -> str:
    if len(targets := _listed(details, "default_target_attribute")) != 1:
        raise InputError(
            f"{name} has {len(targets)} default targets on OpenML, and needs one. Save "
            f"{details['url']} as a file, and choose with --target."
        )
    return targets[0]


def _arff(name: str, details: dict[str, Any]) -> bytes:
    def fault(content: bytes) -> str | None:
        if len(content) > opening.MAX_BYTES:
            raise InputError(f"{name} is above {opening.MAX_BYTES / 1e9:g} GB. Choose another set.")
        md5 = hashlib.md5(content, usedforsecurity=False).hexdigest()
        return None if md5 == details["md5_checksum"] else "not the published MD5"

    return downloads.download([details["url"]], fault, opening.MAX_BYTES)


def _read(content: bytes, unused: set[str]) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "table.arff")).write_bytes(content)
        table = read_arff(opening.decoded(path, None))
        cells = table.whole()
    used = [name for name in table.names if name not in unused]
    columns = (table.values(cells, name, table.reading(ReadOptions())) for name in used)
    return pd.DataFrame({values.name: _typed(values) for values in columns})


def _typed(values: Values) -> Any:
    """Finite numbers, dates, or categories as they are spelt. Unlike a user's file, a benchmark
    keeps every column."""
    if not values.is_text:
        return values.array.to_pandas().replace([np.inf, -np.inf], np.nan)
    if (kind := kind_of(values)) in (DATE, CLOCK):
        with suppress(InputError):
            return kind.to_pandas(*kind.learn(values))
    return values.array.to_pandas().astype("category")


def _description(number: int, details: dict[str, Any], n_unlabelled: int) -> dict[str, Any]:
    """The fields of an Entry that the rows do not give."""

    def text(key: str) -> str:
        value = details.get(key) or ""
        return re.sub(r"\s+", " ", ", ".join(value) if isinstance(value, list) else value)

    caveats = [text("error"), text("warning")]
    if (status := details.get("status", "active")) == "deactivated":
        caveats.append("OpenML has deactivated this version. Look for a newer one.")
    elif status != "active":
        caveats.append(f"Its status on OpenML is {status}, so it may still change.")
    if n_unlabelled:
        caveats.append(f"Left out {n_unlabelled:,} rows with no target.")
    credits = [
        *map(text, ("creator", "contributor", "citation")),
        f"https://www.openml.org/d/{number}",
    ]
    return {
        "about": f"{text('name')}, version {text('version')} on OpenML.",
        "licence": text("licence") or "unconfirmed",
        "credit": "; ".join(filter(None, credits)),
        "caveats": list(filter(None, caveats)),
        "md5": details["md5_checksum"],
    }
