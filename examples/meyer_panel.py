"""Runs meyer.R on Garcke's ten sets, and records its errors in data/meyer/errors.json.

python examples/meyer_panel.py [FOLDER]

It exports the splits into FOLDER (by default in sumsep's cache), runs R on them, imports the
predictions, and prints how they compare with the Python baselines and with Meyer's study. An
interrupted run resumes. Delete FOLDER after a change to meyer.R.
"""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.frames import stored_frame
from sumsep_cli.bench.running.export import MANIFEST, reopen_splits
from sumsep_cli.bench.running.protocols import Protocol
from sumsep_cli.bench.running.store import Store
from sumsep_cli.errors import InputError
from sumsep_cli.files import cache_folder, shipped_folder, write_atomically

HERE = Path(__file__).parent


def sumsep(*arguments):
    command = [sys.executable, "-m", "sumsep_cli", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def export(name, folder):
    """An export of today's splits is kept, with the predictions that were made on it."""
    with suppress(InputError):
        if (splits := reopen_splits(folder / MANIFEST)).protocol == Protocol():
            return splits
    shutil.rmtree(folder / "predictions", ignore_errors=True)
    sumsep("data", "export", name, "--splits", "-o", folder)
    return reopen_splits(folder / MANIFEST)


def run_in_r(root):
    names = meyer_panel.published_pairs()["dataset"].unique()
    folders = {name: root / name.removeprefix("meyer/") for name in names}
    splits = {name: export(name, folder) for name, folder in folders.items()}
    subprocess.run(["Rscript", HERE / "meyer.R", *folders.values()], check=True)
    predictions = [folder / "predictions" for folder in folders.values()]
    sumsep("import", *predictions, "--out", root)
    with Store(root) as store:
        runs = stored_frame(store)
    sets = [
        (splits[name], protocol, own)
        for (name, protocol), own in runs.groupby(["dataset", "protocol"], sort=False)
    ]
    lines = (predictions[0] / "versions.txt").read_text().splitlines()
    content = meyer_panel.errors_file(sets, dict(map(str.split, lines)))
    write_atomically(shipped_folder("data") / meyer_panel.ERRORS_FILE, content)
    return runs


def compare(r_runs):
    tables = [HERE.parent / "results" / name / "runs.csv" for name in ("table2", "table3")]
    python_runs = pd.concat(map(pd.read_csv, tables))
    panels = {"R": (r_runs, meyer_panel.R_NAMES), "Python": (python_runs, meyer_panel.PYTHON_NAMES)}
    means, shares = {}, {}
    for language, (runs, names) in panels.items():
        errors = runs.pivot_table("error", "method", "dataset", lambda e: e.mean(skipna=False))
        means[language] = errors.reindex(names.values()).set_axis(list(names))
        shares[language] = meyer_panel.pair_agreement(runs, names)
    print("Mean error of the Python baseline, less that of R's method")
    difference = (means["Python"] - means["R"]).dropna(axis="columns", how="all")
    print(difference.rename(columns=lambda name: name.removeprefix("meyer/")).round(2).to_string())
    print("\nMeyer's significant pairs that are in the same order")
    print(pd.concat(shares, axis="columns").round(1).to_string())


if __name__ == "__main__":
    if not shutil.which("Rscript"):
        sys.exit("This needs R, with the packages that meyer.R names.")
    compare(run_in_r(Path(sys.argv[1]) if sys.argv[1:] else cache_folder() / "meyer-panel"))
