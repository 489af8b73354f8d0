"""Write `fixtures/` by running the released version. The tests only read what it wrote.

    git worktree add ../released a66b8d5
    PYTHONPATH=../released python tests/released/make_fixtures.py

The pickles hold no pandas object, and of scikit-learn's classes only a Pipeline.
"""

import inspect
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sumsep_cli
from sumsep_cli import AdditiveClassifier, RandomProjection, SumSepClassifier, SumSepClassifierCV
from sumsep_cli.cli.main import main

FIXTURES = Path(__file__).resolve().with_name("fixtures")
RELEASED = Path(sumsep_cli.__file__).resolve().parents[1]
METHODS = ("fit", "predict", "predict_proba", "decision_function", "score", "transform")
RUNS = [
    "run liver --model sumsep --loss ll,hh --rank 2 --level 1 --splits 2",
    "run liver --model additive --splits 2",
    "run liver --model lda --splits 2",
]
FITS = {
    "auto": "--target three --model auto --rank 1 --level 1",
    "sumsep": "--target three --model sumsep --rank 2 --level 1",
    "hinge": "--target two --model sumsep --loss hh --rank 2 --level 1",
    "additive": "--target three --model additive --projection rand1 --components 3",
}
STUDY = """title: A small study
protocol: {repeats: 1, folds: 3}
datasets: [liver, cancer]
methods:
  - {model: sumsep, params: {rank: 1, level: 1}}
  - lda
"""


def write_json(name, content):
    (FIXTURES / name).write_text(json.dumps(content) + "\n", encoding="utf-8")


def write_tables():
    """Numbers, categories and gaps. The new rows go beyond the training range and categories."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(size=72), "b": rng.normal(size=72)}).round(2)
    table["colour"] = rng.choice(["red", "green", "blue"], 72)
    score = table.a * table.b + (table.colour == "red") + rng.normal(0, 0.3, 72)
    table["two"] = np.where(score > 0.3, "yes", "no")
    table["three"] = np.digitize(score, [0, 0.8])
    table.loc[::7, "b"], table.loc[::11, "colour"] = np.nan, None
    table.loc[61, "a"], table.loc[62, "colour"], table.loc[64, "a"] = 9, "pink", np.nan
    table[:60].to_csv(FIXTURES / "train.csv", index=False)
    table[60:].to_csv(FIXTURES / "new.csv", index=False)


def write_pickles():
    seeded = {"random_state": 0}
    estimators = {
        "sumsep": SumSepClassifier(2, 1, **seeded),
        "hinge": SumSepClassifier(2, 1, loss="hh", reg="product", knots="quantile", **seeded),
        "auto": SumSepClassifierCV(1, 1, **seeded),
        "additive": AdditiveClassifier(3, **seeded),
        "projected": AdditiveClassifier(
            3, projection="rand2", components=3, keep_original=True, **seeded
        ),
        "projection": RandomProjection("rand1", 3, keep_original=True, **seeded),
    }
    for name in ("sumsep", "auto", "additive"):
        steps = RandomProjection("rand1", 2, **seeded), estimators[name]
        estimators[f"pipeline-{name}"] = make_pipeline(*steps)
    train, new = (pd.read_csv(FIXTURES / f"{name}.csv") for name in ("train", "new"))
    inputs = {"two": lambda t: t[["a", "b"]].to_numpy(), "three": lambda t: t[["a", "b", "colour"]]}
    fitted, expected = {}, {}
    for name, estimator in estimators.items():
        for target, of in inputs.items():
            model = clone(estimator).fit(of(train), train[target].to_numpy())
            calls = [m for m in METHODS if m not in ("fit", "score") and hasattr(model, m)]
            fitted[f"{name}/{target}"] = model
            expected[f"{name}/{target}"] = {m: getattr(model, m)(of(new)).tolist() for m in calls}
    (FIXTURES / "estimators.pickle").write_bytes(pickle.dumps(fitted))
    joblib.dump(fitted, FIXTURES / "estimators.joblib")
    write_json("estimators.json", expected)


def write_interface():
    def signature(function):
        parameters = inspect.signature(function).parameters.values()
        return [[p.name, p.kind.name, repr(p.default)] for p in parameters]

    def options(command, path):
        for parameter in command.params:
            yield {
                "command": path,
                "names": parameter.opts + parameter.secondary_opts,
                "is_option": isinstance(parameter, click.Option),
                "is_flag": getattr(parameter, "is_flag", False),
                "multiple": parameter.multiple,
                "required": parameter.required,
                "choices": list(getattr(parameter.type, "choices", ())),
            }
        if isinstance(command, click.Group):
            for name in command.list_commands(None):
                yield from options(command.get_command(None, name), [*path, name])

    signatures = {}
    for name in sumsep_cli.__all__:
        public = getattr(sumsep_cli, name)
        signatures[name] = signature(public)
        for method in (*METHODS, "get_feature_names_out"):
            if hasattr(public, method):
                signatures[f"{name}.{method}"] = signature(getattr(public, method))
    write_json("interface.json", {"signatures": signatures, "options": list(options(main, []))})


def write_stored_files(work):
    def sumsep(command):
        arguments = [sys.executable, "-m", "sumsep_cli", *command.split()]
        env = os.environ | {"PYTHONPATH": str(RELEASED)}
        return subprocess.check_output(arguments, cwd=work, env=env, text=True)

    shutil.copy(FIXTURES / "new.csv", work)
    for name, flags in FITS.items():
        other = "two" if "three" in flags else "three"
        pd.read_csv(FIXTURES / "train.csv").drop(columns=other).to_csv(work / "t.csv", index=False)
        sumsep(f"fit t.csv {flags} --no-cv --jobs 1 -o model.json")
        shutil.copy(work / "model.json", FIXTURES / f"model-{name}.json")
        proba = "--proba" * (name in ("auto", "sumsep"))
        (FIXTURES / f"model-{name}.csv").write_text(sumsep(f"predict model.json new.csv {proba}"))

    write_json("runs.json", {r: json.loads(sumsep(f"{r} --jobs 1 --format json")) for r in RUNS})
    (work / "study.yaml").write_text(STUDY)
    sumsep("reproduce study.yaml --jobs 1")
    (FIXTURES / "results/study").mkdir(parents=True)
    for name in ("runs.sqlite", "study/runs.csv", "study/experiment.json"):
        shutil.copy(work / "results" / name, FIXTURES / "results" / name)
    (FIXTURES / "study.yaml").write_text(STUDY)
    (FIXTURES / "report.csv").write_text(sumsep("report --format csv"), encoding="utf-8")


if __name__ == "__main__":
    if not (RELEASED / "sumsep_cli/models/auto.py").exists():
        sys.exit("Put the released version on PYTHONPATH.")
    shutil.rmtree(FIXTURES, ignore_errors=True)
    FIXTURES.mkdir()
    write_tables()
    write_pickles()
    write_interface()
    with TemporaryDirectory() as folder:
        write_stored_files(Path(folder))
