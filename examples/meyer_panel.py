"""Runs meyer.R on Garcke's ten sets, and records its errors in data/meyer/errors.json.

python examples/meyer_panel.py [FOLDER] [--splits N] [--only METHOD]...

It exports the splits into FOLDER (by default in sumsep's cache), runs R on them, and imports
the predictions. An interrupted run resumes. Delete FOLDER after a change to meyer.R.
With --only, the other methods keep their recorded errors.
"""

import argparse
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.frames import stored_frame
from sumsep_cli.bench.running.export import MANIFEST, holds_other_splits, reopen_splits
from sumsep_cli.bench.running.store import Store
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import cache_folder, shipped_folder, write_atomically

HERE = Path(__file__).parent


def sumsep(*arguments):
    command = [sys.executable, "-m", "sumsep_cli", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def export(name, folder, protocol):
    """Predictions that were made on today's splits are kept."""
    splits = Splits(open_dataset(name), protocol)
    if holds_other_splits(folder, splits):
        shutil.rmtree(folder / "predictions", ignore_errors=True)
    with suppress(InputError):
        if reopen_splits(folder / MANIFEST).protocol == protocol:
            return splits
    sumsep("data", "export", name, "-o", folder, f"--splits={protocol.splits or 'all'}")
    return splits


def with_recorded(runs, splits):
    recorded = meyer_panel.r_runs(
        splits.dataset.name, splits.dataset.digest, splits.protocol, extras=True
    )
    return pd.concat([runs, recorded[~recorded["method"].isin(runs["method"])]])


def run_in_r(root, protocol, only):
    names = meyer_panel.published_pairs()["dataset"].unique()
    folders = {name: root / name.removeprefix("meyer/") for name in names}
    splits = {name: export(name, folder, protocol) for name, folder in folders.items()}
    methods = only or [*meyer_panel.R_NAMES, meyer_panel.DEFAULT_LVQ.removeprefix("r-")]
    flags = [f"--only={method}" for method in methods]
    subprocess.run(["Rscript", HERE / "meyer.R", *folders.values(), *flags], check=True)
    predictions = [folder / "predictions" for folder in folders.values()]
    with TemporaryDirectory() as results:
        sumsep("import", *predictions, "--out", results)
        with Store(Path(results)) as store:
            runs = stored_frame(store)
    sets = [
        (splits[name], with_recorded(own, splits[name]) if only else own)
        for name, own in runs.groupby("dataset", sort=False)
    ]
    lines = (predictions[0] / "versions.txt").read_text().splitlines()
    content = meyer_panel.errors_file(sets, dict(map(str.split, lines)))
    write_atomically(shipped_folder("data") / meyer_panel.ERRORS_FILE, content)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=cache_folder() / "meyer-panel")
    parser.add_argument("--splits", type=int, metavar="N", help="only the first N of the 100 runs")
    parser.add_argument("--only", action="append", metavar="METHOD", help="such as svm")
    arguments = parser.parse_args()
    if not shutil.which("Rscript"):
        sys.exit("This needs R, with the packages that meyer.R names.")
    run_in_r(arguments.folder, Protocol(splits=arguments.splits), arguments.only)
    print("Recorded. `sumsep report` brings the pages in results/ up to date.")
