"""The manifest of exported splits, by which predictions made elsewhere find their runs."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from sumsep_cli.datasets.loading import is_file
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import Splits, open_for
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.options import ReadOptions

MANIFEST = "splits.json"
FORMAT = 1
SPLIT_FILES = "split-[0-9][0-9][0-9]*-t*.csv"


def split_file(index: int, part: str) -> str:
    return f"split-{index:03d}-{part}.csv"


def manifest(splits: Splits, source: str, options: ReadOptions) -> str:
    """`source` is the name or path by which the data set was opened."""
    dataset = splits.dataset
    content = {
        "format": FORMAT,
        "dataset": str(Path(source).absolute()) if is_file(source) else dataset.name,
        "target": dataset.target,
        "classes": dataset.classes,
        "read_options": asdict(options),
        "protocol": asdict(splits.protocol),
        "splits": [
            {
                "index": index,
                "group": splits.group(index),
                "key": splits.key(index),
                "train": split_file(index, "train"),
                "test": split_file(index, "test"),
            }
            for index in range(len(splits))
        ],
    }
    return json.dumps(content, indent=1) + "\n"


def holds_other_splits(folder: Path, splits: Splits) -> bool:
    """Whether the folder has an earlier export whose first split is not that of `splits`."""
    try:
        return json.loads((folder / MANIFEST).read_bytes())["splits"][0]["key"] != splits.key(0)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def group_by_manifest(given: Iterable[Path], exported: Path | None) -> dict[Path, list[Path]]:
    """Files of predictions, by the manifest of their splits. A folder means its CSV files.

    The manifest is `exported` or lies in it. By default it lies beside a file, or one folder up.
    """
    groups: dict[Path, dict[Path, Path]] = {}
    for path in given:
        folder = path if path.is_dir() else path.parent
        files = (
            sorted({*path.glob("*.csv")} - {*path.glob(SPLIT_FILES)}) if path.is_dir() else [path]
        )
        if not files:
            raise InputError(f"{path} holds no CSV file of predictions. Name the files.")
        places = [exported] if exported else [folder, folder.resolve().parent]
        candidates = [place / MANIFEST if place.is_dir() else place for place in places]
        found = next(filter(Path.exists, candidates), None)
        if found is None:
            raise InputError(
                f"There is no {candidates[0]}. Give --splits the folder that "
                "`sumsep data export --splits` wrote."
            )
        groups.setdefault(found.resolve(), {}).update({file.resolve(): file for file in files})
    return {found: list(files.values()) for found, files in groups.items()}


def reopen_splits(path: Path) -> Splits:
    """The splits that a manifest describes. They are refused if the data have changed since."""
    again = "Run `sumsep data export --splits` again."
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise InputError(
                f"{path} has format {content['format']}, and this version reads {FORMAT}. "
                "Upgrade sumsep."
            )
        protocol = Protocol(**content["protocol"])
        options = ReadOptions(**content["read_options"])
        source, target = str(content["dataset"]), str(content["target"])
        task = "classify" if content["classes"] else "regress"
        keys = [split["key"] for split in content["splits"]]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {again}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged or is not a list of splits. {again}") from None
    dataset = open_for(protocol, source, target, options, task)
    splits = Splits(dataset, protocol)
    if keys != [splits.key(index) for index in range(len(splits))]:
        raise InputError(f"{splits.dataset.name} has changed since {path} was written. {again}")
    return splits
