"""Where the package's own files live, and how any file is written."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from platformdirs import user_cache_path

from sumsep_cli.errors import InputError

STANDARD_STREAM = "-"
_SIGNATURE_BYTES = 20_000
# Other programs would take a file with one of these names for a format that it does not hold.
_FORMAT_SUFFIXES = {
    *(".csv", ".tsv", ".json", ".jsonl", ".arff", ".svm", ".libsvm", ".html", ".xml"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".feather", ".arrow", ".sqlite"),
    *(".dta", ".sav", ".sas7bdat", ".rds", ".rdata", ".mat", ".h5", ".npy", ".npz"),
    *(".pkl", ".pickle", ".joblib", ".onnx", ".png", ".jpg", ".jpeg", ".svg", ".pdf"),
    *(".zip", ".gz", ".bz2", ".xz", ".zst"),
}


def shipped_folder(name: str) -> Path:
    """`data` or `experiments`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def cache_folder() -> Path:
    return Path(os.environ.get("SUMSEP_CACHE") or user_cache_path("sumsep"))


def check_writable(path: Path, *suffixes: str) -> None:
    """Refuse, before the work, an output that cannot be written or whose name would mislead.

    `suffixes` are those of the format that will be written, such as ".csv". A suffix that names
    no known format is accepted. Nothing is created or changed.
    """
    if str(path) == STANDARD_STREAM:
        return
    suffix = path.suffix.lower()
    if suffixes and suffix in _FORMAT_SUFFIXES and suffix not in suffixes:
        raise InputError(
            f"{path} would hold {suffixes[0][1:].upper()}, not {suffix[1:].upper()}. "
            f"End its name in {' or '.join(suffixes)}."
        )
    try:
        obstacle = _obstacle(path)
    except OSError as error:
        obstacle = str(error.strerror).lower()
    if obstacle:
        raise InputError(f"Cannot write {path}: {obstacle}. Choose another name or folder.")


def check_ours(path: Path, *signatures: bytes, remedy: str) -> None:
    """Refuse to replace a file that the user did not name, unless it has a mark of ours."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as stream:
            start = stream.read(_SIGNATURE_BYTES)
        if not any(signature in start for signature in signatures):
            raise InputError(f"{path} would be overwritten, and sumsep did not write it. {remedy}")


@contextmanager
def output_stream(path: Path) -> Iterator[BinaryIO]:
    """A binary stream to `path`, for output that arrives in blocks.

    An ordinary file is replaced in one step when the block ends without an error, and keeps its
    mode. A symbolic link is followed. A pipe, a device and `-`, which is standard output, are
    written directly.
    """
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with path.open("wb") if _is_written_in_place(path) else _replacement(path) as stream:
            yield stream
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(".part")):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write through `output_stream`, so that a crash or a full disk leaves the old file whole."""
    with output_stream(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def _is_written_in_place(path: Path) -> bool:
    """True of pipes and devices, and of a file whose folder allows no second file beside it."""
    return path.exists() and not (path.is_file() and os.access(_target(path).parent, os.W_OK))


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _obstacle(path: Path) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        path.stat()  # raises for a loop of links, or a name that is too long
    if path.is_dir():
        return "it is a folder"
    if path.exists():
        return None if os.access(path, os.W_OK) else "it is read-only"
    folder = next(parent for parent in _target(path).parents if parent.exists())
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"the folder {folder} is read-only"


@contextmanager
def _replacement(path: Path) -> Iterator[BinaryIO]:
    target = _target(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid4().hex}.part")
    try:
        with partial.open("wb") as stream:
            # Before any content, which may be private. Some file systems have no modes.
            with suppress(OSError):
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
