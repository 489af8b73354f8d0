"""`auto` against its earlier releases."""

import json
import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Measurement
from benchmarks.real_tables import CLASSES, NUMBERS, TABARENA_DESIGN, has_classes, splits
from benchmarks.releases import LAST, ROOT, run, unpacked
from sumsep_cli.datasets.catalogue.tabarena import open_table

MOST_ACCURATE = "0f812e7"  # on classes
LOSSES = """
import json, pickle, sys
import numpy as np, sumsep_cli
from sklearn.metrics import log_loss
found = {}
for name, (has_classes, folds) in pickle.load(open(sys.argv[1], "rb")).items():
    kind = "SumSepClassifierCV" if has_classes else "SumSepRegressorCV"
    found[name] = 0
    for X, y, new, truth in folds:
        model = getattr(sumsep_cli, kind)(random_state=0).fit(X, y)
        found[name] += (
            log_loss(truth, model.predict_proba(new), labels=model.classes_)
            if has_classes
            else float(np.sqrt(np.mean((model.predict(new) - truth) ** 2)))
        )
print(json.dumps(found))
"""
# The better of two fits, as the first may compile.
SECONDS = """
import json, pickle, sys, time, timeit
import sumsep_cli
found = []
for has_classes, X, y in pickle.load(open(sys.argv[1], "rb")):
    kind = "SumSepClassifierCV" if has_classes else "SumSepRegressorCV"
    model = getattr(sumsep_cli, kind)(random_state=0, n_jobs=1)
    found.append(min(timeit.repeat(lambda: model.fit(X, y), "", time.process_time, 2, 1)))
print(json.dumps(found))
"""


def written(names, path: Path, most_folds: int | None = None) -> Path:
    """In types that every release can open."""
    tables = {
        name: (
            has_classes(name),
            [(a.X, a.task.y, b.X, b.task.y) for a, b in splits(name)][:most_folds],
        )
        for name in names
    }
    path.write_bytes(pickle.dumps(tables))
    return path


def first_fit(code: Path, table: Path, cache: Path) -> float:
    started = time.perf_counter()
    run(code, LOSSES, table, cache=cache)
    return time.perf_counter() - started


def accuracy(work: str, ours: dict, theirs: dict, release: str) -> Measurement:
    ratios = {name: ours[name] / theirs[name] for name in theirs}
    mean, worst = float(np.exp(np.log([*ratios.values()]).mean())), max(ratios, key=ratios.get)
    note = f"{mean - 1:+.2%}; at worst {ratios[worst] - 1:+.1%}, on {worst}"
    work = f"{work} on {len(ratios)} tables, as a geometric mean of ratios"
    return Measurement(work, mean, 1, "", release, 1, note)


def tabarena_time(released: Path, scratch: Path, cache: Path) -> Measurement:
    tables = []
    for dataset in map(open_table, TABARENA_DESIGN):
        table, [(train, _)] = dataset.table, dataset.official_splits
        tables.append((len(table.classes) > 0, table.X.iloc[train], table.y[train]))
    (path := scratch / "tabarena").write_bytes(pickle.dumps(tables))
    ours, theirs = (
        np.array(json.loads(run(code, SECONDS, path, cache=cache))) for code in (ROOT, released)
    )
    note = f"{np.median(ours / theirs):.2f} times its time on the median table"
    work = f"Fitting TabArena's {len(tables)} design tables"
    return Measurement(work, ours.sum(), theirs.sum(), "s", LAST, 1 / 1.5, note)


def measure() -> list[Measurement]:
    with TemporaryDirectory() as folder:
        scratch, lines = Path(folder), []
        codes = {commit: unpacked(commit, scratch) for commit in (LAST, MOST_ACCURATE)}
        cache = scratch / "cache"
        table = written(["credit_data"], scratch / "first", 1)  # which needs both solvers
        caches = scratch / "first cache", scratch / "second cache", cache
        turns = [[first_fit(code, table, own) for code in (ROOT, codes[LAST])] for own in caches]
        seconds = np.median(turns, axis=0).tolist()
        work = "The first fit of credit_data, with an empty cache"
        lines.append(Measurement(work, *seconds, "s", LAST, 1, "by the clock; the median of three"))
        lines.append(tabarena_time(codes[LAST], scratch, cache))
        contests = ("Log loss", CLASSES, [LAST, MOST_ACCURATE]), ("RMSE", NUMBERS, [LAST])
        for work, names, commits in contests:
            tables = written(names, scratch / work)
            ours, *theirs = (
                json.loads(run(code, LOSSES, tables, cache=cache))
                for code in (ROOT, *map(codes.get, commits))
            )
            lines += [accuracy(work, ours, *pair) for pair in zip(theirs, commits, strict=True)]
    return lines
