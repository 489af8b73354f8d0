"""The SQLite file that keeps every finished run.

`runs.sqlite` has the application id 0x53534550, and its format, 2, as its `user_version`.

A run's **key** is a hash of the data set's name and digest; of the split, with its seed,
preparation, groups, times, weights and exposures, and training size; and of the method, with its
model, parameters, revision and selection, and the grid that it searches in that run. The revision
is a number that is raised when a model's results change. For a user's class it is a hash of the
source, whatever its line ends. A method's name is not part of the key, and neither are the versions
of libraries.

**The table runs** has a row for each `key`.

A metric gets its column when a run first has it, and is NULL for runs of the other task.

`error`, `balanced`
    The error rate, and the mean of the classes' error rates, in percent.
`logloss`
    In nats, with probabilities of at least 1e-15; NULL without scores.
`auc`
    With several classes, the mean of each against the rest; NULL without scores, or with one class
    in the test part.
`rmse`, `mae`, `r2`
    For a number.
`seconds`
    The CPU time of selection, the final fit and prediction, without loading or compiling kernels.
`converged`
    1 if the final fit converged.
`params`, `edge`
    The selected parameters as JSON, and those at an end of a grid of three or more numbers, such
    as "C:high gamma:low".
`failure`
    Empty, or what the method raised. The measures are then NULL.

**The table outputs** has two NumPy .npy arrays for each `key`.

`predictions`
    A number or a class code for each test row. A code is a position in the sorted classes.
`scores`
    For each test row, the float32 probability of every class but the first; NULL if there are none.

**The table series** has what `sumsep run` and `sumsep import` were asked for, which is what
`sumsep report` shows in own/. A new version of a method or of a file replaces the series of the old
one, whose runs stay stored.

`dataset`, `method`, `protocol`
    Their names.
`digest`, `identity`
    The versions of the data and of the method.
`imported`
    1 if the runs came from `sumsep import`.
`test_to_train`
    Test rows per training row, for the corrected t-test; 0 for independent draws.
`runs`
    A JSON list of [split, group, key].
`settings`
    JSON: the `protocol` as values, the `task`, the data's `source`, any `train_size`, and whether
    the method `tunes_itself`.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from sumsep_cli.bench.running.migrations import series_settings
from sumsep_cli.bench.running.outcome import DETAILS, Outcome
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tasks.task import TaskName

FILE_NAME = "runs.sqlite"
FORMAT = 2
APPLICATION_ID = int.from_bytes(b"SSEP")
LOCK_SECONDS = 120
_FIRST_METRICS = ("error", "balanced", "logloss", "auc")  # which every store has
_NEEDS_LOCKS = "as on some NFS and Lustre mounts: give --out a folder on a local disk."

# The arrays have a table of their own, so that reading every run's figures stays quick.
SCHEMA = (
    """CREATE TABLE runs (
        key TEXT PRIMARY KEY, error REAL, balanced REAL, logloss REAL, auc REAL, seconds REAL,
        converged INTEGER NOT NULL, params TEXT NOT NULL, edge TEXT NOT NULL, failure TEXT NOT NULL
    ) WITHOUT ROWID""",
    "CREATE TABLE outputs (key TEXT PRIMARY KEY, predictions BLOB, scores BLOB)",
    """CREATE TABLE series (
        dataset TEXT, method TEXT, protocol TEXT, digest TEXT NOT NULL, identity TEXT NOT NULL,
        imported INTEGER NOT NULL, test_to_train REAL NOT NULL, runs TEXT NOT NULL, settings TEXT,
        PRIMARY KEY (dataset, method, protocol)
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class Series(NamedTuple):
    """The runs of one method on one data set under one protocol."""

    dataset: str
    method: str
    protocol: Protocol
    digest: str  # of the data
    identity: str  # of the method
    imported: bool
    test_to_train: float
    runs: list[tuple[int, int, str]]  # split, group, key
    task: TaskName = "classify"
    source: str = ""
    train_size: int | None = None
    tunes_itself: bool = False


_IN_SETTINGS = Series._fields[Series._fields.index("task") :]


class Store:
    """`runs.sqlite` in a folder. Several commands may use one store at the same time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give --out a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with self._explaining_errors():
            # The default journal, since a write-ahead log does not work on network file systems.
            self._db = sqlite3.connect(self.path, timeout=LOCK_SECONDS, isolation_level=None)
        try:
            self._create_if_empty()
            self._verify()
        except BaseException:
            self._db.close()
            raise

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE_NAME).is_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    def save(self, outcomes: Iterable[tuple[str, Outcome]]) -> None:
        """Store runs under their keys: all of them, or none."""
        with self._writing():
            for key, outcome in outcomes:
                self._replace("runs", {"key": key, **outcome.figures})
                arrays = [_packed(outcome.predictions), _packed(outcome.scores)]
                self._db.execute("REPLACE INTO outputs VALUES (?, ?, ?)", [key, *arrays])

    def adopt(self, former_keys: Mapping[str, str]) -> None:
        """Copy runs from their former keys to their present ones, where those have none."""
        if not former_keys:
            return
        with self._writing():
            for table in ("runs", "outputs"):
                columns = self._columns(table)[1:]
                self._db.executemany(
                    f"INSERT OR IGNORE INTO {table} "
                    f"SELECT ?, {', '.join(columns)} FROM {table} WHERE key = ?",
                    former_keys.items(),
                )

    def finished(self) -> set[str]:
        """The keys of the runs that need not be made again. Failed runs are not among them."""
        return {key for (key,) in self._read("SELECT key FROM runs WHERE failure = ''")}

    def figures(self, keys: list[str]) -> dict[str, dict[str, Any]]:
        """For each of the keys that is stored, its row of the table `runs`."""
        rows = self._rows("runs", "WHERE key IN (SELECT value FROM json_each(?))", json.dumps(keys))
        return {row.pop("key"): row for row in rows}

    def register(self, series: Iterable[Series]) -> None:
        """Name some runs, so that they can be reported without their data or their method.

        Series of older versions of the method or the data are removed, so no report mixes them.
        """
        every = list(series)
        with self._writing():
            methods = {(one.method, one.task): one.identity for one in every}
            data = {(one.dataset, str(one.protocol)): one.digest for one in every}
            for old in self.series():
                is_outdated = methods.get((old.method, old.task), old.identity) != old.identity
                if (
                    is_outdated
                    or data.get((old.dataset, str(old.protocol)), old.digest) != old.digest
                ):
                    self._db.execute(
                        "DELETE FROM series WHERE dataset = ? AND method = ? AND protocol = ?",
                        (old.dataset, old.method, str(old.protocol)),
                    )
            for one in every:
                row = one._asdict() | {"protocol": str(one.protocol), "runs": json.dumps(one.runs)}
                settings = {name: row.pop(name) for name in _IN_SETTINGS}
                settings["protocol"] = asdict(one.protocol)
                self._replace("series", row | {"settings": json.dumps(settings)})

    def series(self) -> list[Series]:
        found = []
        for row in self._rows("series", "ORDER BY rowid"):
            text = row.pop("settings", None)
            row |= json.loads(text) if text else series_settings(row)
            row |= {"protocol": Protocol(**row["protocol"]), "runs": json.loads(row["runs"])}
            found.append(Series(**row))
        return found

    def _columns(self, table: str) -> list[str]:
        return [name for (name,) in self._read("SELECT name FROM pragma_table_info(?)", table)]

    def _rows(self, table: str, clause: str, *values: object) -> list[dict[str, Any]]:
        names = self._columns(table)
        rows = self._read(f"SELECT {', '.join(names)} FROM {table} {clause}", *values)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _replace(self, table: str, row: dict[str, Any]) -> None:
        present = self._columns(table)
        for name in (name for name in row if name not in present):
            self._db.execute(f"ALTER TABLE {table} ADD COLUMN {name}")
            self._db.execute(f"PRAGMA user_version = {FORMAT}")
        marks = ", ".join("?" * len(row))
        self._db.execute(
            f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
        )

    def _create_if_empty(self) -> None:
        if self._read("PRAGMA page_count") != [(0,)] or self.path.stat().st_size:
            return
        with self._writing():
            # Another command may have created it while this one waited for the lock.
            if not self._read("SELECT name FROM sqlite_master"):
                for statement in SCHEMA:
                    self._db.execute(statement)

    def _verify(self) -> None:
        if self._read("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise self._refusal("is not a sumsep run store")
        [(version,)] = self._read("PRAGMA user_version")
        if version > FORMAT:
            raise InputError(
                f"{self.path} has the newer format {version}; this sumsep reads format {FORMAT}. "
                "Upgrade sumsep, or choose another folder with --out."
            )
        tables = {name for (name,) in self._read("SELECT name FROM sqlite_master")}
        complete = {"outputs", "series"} <= tables and {"key", *_FIRST_METRICS, *DETAILS} <= {
            *self._columns("runs")
        }
        if not complete or self._read("PRAGMA quick_check") != [("ok",)]:
            raise self._refusal("is damaged")

    def _refusal(self, fault: str) -> InputError:
        return InputError(
            f"{self.path} {fault}. Move it away, or choose another folder with --out."
        )

    def _read(self, query: str, *values: object) -> list[tuple]:
        with self._explaining_errors():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._explaining_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._refusal("is damaged or is not a sumsep run store") from error
            raise UnavailableError(
                f"Cannot use {self.path}: {error}. Finished runs are kept. "
                + _remedy(error.sqlite_errorname)
            ) from error


def _remedy(code: str) -> str:
    if code.startswith("SQLITE_IOERR") and code.endswith("LOCK"):
        return f"Its file system cannot lock files, {_NEEDS_LOCKS}"
    if code.startswith("SQLITE_BUSY"):  # what SQLite makes of ENOLCK, too
        return (
            "Either another program holds its lock: end that, and repeat the command. Or its file "
            f"system cannot lock files, {_NEEDS_LOCKS}"
        )
    return "Check that the disk has room and the folder is writable, then repeat the command."


def imported_methods(folder: Path) -> set[str]:
    if not Store.exists(folder):
        return set()
    with Store(folder) as store:
        return {series.method for series in store.series() if series.imported}


def _packed(array: np.ndarray | None) -> bytes | None:
    if array is None:
        return None
    buffer = BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
