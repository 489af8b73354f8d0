"""Real databases that take a frame as a table, and run an exported query on it."""

import csv
import getpass
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

POSTGRES_TYPES = {
    pa.types.is_boolean: "BOOLEAN",
    pa.types.is_integer: "BIGINT",
    pa.types.is_floating: "DOUBLE PRECISION",
    pa.types.is_duration: "INTERVAL",
    pa.types.is_time: "TIME",
    pa.types.is_date: "DATE",
    lambda kind: pa.types.is_timestamp(kind) and kind.tz: "TIMESTAMPTZ",
    pa.types.is_timestamp: "TIMESTAMP",
    lambda kind: True: "TEXT",
}

MYSQL_TYPES = {
    "INTERVAL": "DOUBLE",
    "TIME": "TIME(6)",
    "TIMESTAMPTZ": "TEXT",
    "TIMESTAMP": "DATETIME(6)",
}
SERVERS = pytest.mark.skipif(
    not os.environ.get("SUMSEP_TEST_DATABASES"), reason="needs a server: run make test-databases"
)
DATABASES = ["duckdb", "sqlite", *(pytest.param(n, marks=SERVERS) for n in ("postgres", "mysql"))]


def postgres_type(field):
    return next(name for fits, name in POSTGRES_TYPES.items() if fits(field.type))


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def run(self, query):
        cursor = self.connection.execute(query)
        cursor = self.connection if self.dialect == "mysql" else cursor
        rows = list(cursor.fetchall())
        return pd.DataFrame(rows, columns=[entry[0] for entry in cursor.description])

    def store(self, frame, name="data"):
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        table = pa.Table.from_pandas(frame, preserve_index=False)
        getattr(self, f"_store_in_{self.dialect}")(table, quoted(name))

    def score(self, query, frame, name="data"):
        """The query's result, in the order of the frame."""
        self.store(frame.assign(row_place=range(len(frame))), name)
        result = self.run(query).sort_values("row_place")
        assert result.pop("row_place").tolist() == list(range(len(frame)))
        return result.reset_index(drop=True)

    def load_csv(self, path, types):
        """As the engine's own loader does. Servers do not guess, so they are given `types`."""
        self.connection.execute("DROP TABLE IF EXISTS data")
        if self.dialect == "duckdb":
            self.connection.execute("CREATE TABLE data AS FROM read_csv(?)", [str(path)])
            return
        with path.open(newline="", encoding="utf-8") as file:
            names, *rows = csv.reader(file)
        kinds = [types.get(name, "TEXT") if self.dialect != "sqlite" else "TEXT" for name in names]
        columns = ", ".join(f"{quoted(n)} {kind}" for n, kind in zip(names, kinds, strict=True))
        self.connection.execute(f"CREATE TABLE data ({columns})")
        if self.dialect == "sqlite":  # its shell's .import keeps every cell as text
            marks = ", ".join("?" * len(names))
            self.connection.executemany(f"INSERT INTO data VALUES ({marks})", rows)
        elif self.dialect == "postgres":
            with self.connection.cursor().copy("COPY data FROM STDIN CSV HEADER") as copy:
                copy.write(path.read_bytes())
        else:  # an empty field would become 0
            cells = [f"@c{k}" for k in range(len(names))]
            gaps = [f"{quoted(n)} = NULLIF({c}, '')" for n, c in zip(names, cells, strict=True)]
            self.connection.execute(
                "LOAD DATA LOCAL INFILE %s INTO TABLE data CHARACTER SET utf8mb4 FIELDS TERMINATED "
                f"BY ',' OPTIONALLY ENCLOSED BY '\"' IGNORE 1 LINES ({', '.join(cells)}) "
                f"SET {', '.join(gaps)}",
                [str(path)],
            )

    def _store_in_mysql(self, table, name):
        def type_of(field):
            kind = postgres_type(field)
            return MYSQL_TYPES.get(kind, kind)

        def stored(cell):
            if hasattr(cell, "total_seconds"):
                return cell.total_seconds()
            return cell.isoformat() if getattr(cell, "tzinfo", None) else cell

        columns = [f"{quoted(field.name)} {type_of(field)}" for field in table.schema]
        self.connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        rows = [[stored(cell) for cell in row.values()] for row in table.to_pylist()]
        marks = ", ".join(["%s"] * table.num_columns)
        self.connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)

    def _store_in_duckdb(self, table, name):
        self.connection.register("incoming", table)
        self.connection.execute(f"CREATE TABLE {name} AS SELECT * FROM incoming")

    def _store_in_sqlite(self, table, name):
        def stored(cell):
            if hasattr(cell, "total_seconds"):
                return cell.total_seconds()
            return cell.isoformat() if hasattr(cell, "isoformat") else cell

        self.connection.execute(
            f"CREATE TABLE {name} ({', '.join(map(quoted, table.column_names))})"
        )
        rows = [[stored(cell) for cell in row.values()] for row in table.to_pylist()]
        marks = ", ".join("?" * table.num_columns)
        self.connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)

    def _store_in_postgres(self, table, name):
        columns = [f"{quoted(field.name)} {postgres_type(field)}" for field in table.schema]
        self.connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        with self.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in table.to_pylist():
                copy.write_row(list(row.values()))


@contextmanager
def open_database(dialect):
    """Sessions are in a zone other than UTC, on which no result may depend."""
    if dialect == "postgres":
        import psycopg

        with (
            postgres_server() as folder,
            psycopg.connect(
                host=folder, port=5432, user="sumsep", dbname="postgres", autocommit=True
            ) as connection,
        ):
            connection.execute("SET TimeZone = 'Asia/Tokyo'")
            yield Database(dialect, connection)
    elif dialect == "mysql":
        with mariadb_server() as connection:
            yield Database(dialect, connection)
    elif dialect == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.execute("SET TimeZone = 'Asia/Tokyo'")
            yield Database(dialect, connection)
    else:
        with closing(sqlite3.connect(":memory:")) as connection:
            yield Database(dialect, connection)


@contextmanager
def postgres_server():
    """A new server that listens only on a socket in its own folder, which it yields."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    if not initdb:
        raise RuntimeError("PostgreSQL's initdb is not on the PATH. Install PostgreSQL.")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root

    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        call("initdb", "--username=sumsep", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        options = f"-c listen_addresses='' -k {folder} -p 5432"
        call("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield folder
        finally:
            call("pg_ctl", "stop", "--wait", "--mode=immediate")


@contextmanager
def mariadb_server():
    """The same for MariaDB. It yields a cursor."""
    import pymysql

    if not (server := shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")):
        raise RuntimeError("MariaDB's mariadbd is not on the PATH. Install MariaDB.")
    with TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        options = [f"--datadir={folder}", f"--socket={socket}", f"--user={getpass.getuser()}"]
        options += ["--skip-networking", "--skip-grant-tables", "--character-set-server=utf8mb4"]
        with subprocess.Popen(
            [server, "--no-defaults", *options], stderr=subprocess.DEVNULL
        ) as run:
            try:
                while not socket.exists() and run.poll() is None:
                    time.sleep(0.1)
                with pymysql.connect(unix_socket=str(socket), local_infile=True) as connection:
                    cursor = connection.cursor()
                    cursor.execute("CREATE DATABASE main")
                    cursor.execute("USE main")
                    # The quotes are for `quoted`. An exported query needs no setting.
                    cursor.execute("SET time_zone = '+09:00', sql_mode = 'ANSI_QUOTES,TRADITIONAL'")
                    yield cursor
            finally:
                run.kill()
