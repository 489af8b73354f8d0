"""Write a release's fixtures by running that release. The tests only read what it wrote.

    git worktree add ../released 66528c8  # or an earlier release
    PYTHONPATH=../released python tests/released/make_fixtures.py

The pickles hold no pandas object, and of scikit-learn's classes only a Pipeline.
"""

import inspect
import json
import pickle
import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from cases import FIRST, FOLDERS, PREDICTING, THIRD, observed, table, typed
from click.testing import CliRunner
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sumsep_cli
from sumsep_cli import AdditiveClassifier, RandomProjection, SumSepClassifier, SumSepClassifierCV
from sumsep_cli.cli.main import main

RELEASED = Path(sumsep_cli.__file__).resolve().parents[1]
RELEASE = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=RELEASED, text=True)[:7]
FIXTURES = FOLDERS[RELEASE]
EXPLAINING = ("explain", "explain_classes", "interactions")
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
if RELEASE != FIRST:
    OWN = "train.csv --target two --ignore three --missing keep --model additive --folds 2"
    RUNS += [
        "run liver --model lda --model svm --inner cv --select-by logloss --splits 1",
        "run circle --loss ll --rank 1 --lam 0.01 --vary level=1,2 --train-size 30 --splits 2",
        f"run {OWN} --repeats 1 --group site",
        f"run {OWN} --time a",
    ]
    STUDY = STUDY.replace("cancer", "{name: train.csv, target: two, read: {ignore: [three]}}")
# Models of the later releases' own file formats and flags, and the commands that use them.
ONE_FIT = "--model sumsep --rank 2 --level 1 --lam 0.001 --jobs 1 --format json"
SCRIPTS = [
    f"fit train.parquet --target three {ONE_FIT} --folds 2 -o model-parquet.json",
    "predict model-parquet.json new.parquet --proba",
    "evaluate model-parquet.json new.parquet --format json",
    f"fit train-eu.csv --target two --ignore three --na -9 --keep-case --positive no {ONE_FIT} "
    "--categorical visits --group site --folds 2 -o model-eu.json",
    "predict model-eu.json new-eu.csv --proba --threshold 0.3 --keep id --explain 2",
    "evaluate model-eu.json new-eu.csv --threshold 0.3 --format json",
    "predict python-sumsep-typed.json new.parquet --proba",
    "predict python-auto-text.json new.csv --proba",
]
if RELEASE == THIRD:
    NUMBER = "--ignore two --task regress --rank 2 --level 1 --folds 2 --jobs 1 --format json"
    SCRIPTS += [
        f"fit train.csv --target three {NUMBER} --loss poisson --exposure years -o model-rate.json",
        "predict model-rate.json new.csv --explain 2",
        "evaluate model-rate.json new.csv --format json",
        f"fit train.csv --target three {NUMBER} --increasing a --weight years -o model-mean.json",
        "predict model-mean.json new.csv",
        "predict python-mean-number.json new.parquet",
    ]


def write_json(name, content):
    (FIXTURES / name).write_text(json.dumps(content) + "\n", encoding="utf-8")


def write_tables():
    """Numbers, categories and gaps. The new rows go beyond the training range and categories."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.normal(size=72), "b": rng.normal(size=72)}).round(2)
    rows["colour"] = rng.choice(["red", "green", "blue"], 72)
    score = rows.a * rows.b + (rows.colour == "red") + rng.normal(0, 0.3, 72)
    rows["two"] = np.where(score > 0.3, "yes", "no")
    rows["three"] = np.digitize(score, [0, 0.8])
    rows.loc[::7, "b"], rows.loc[::11, "colour"] = np.nan, None
    rows.loc[61, "a"], rows.loc[62, "colour"], rows.loc[64, "a"] = 9, "pink", np.nan
    if RELEASE != FIRST:
        rows = rows.assign(**more_columns(rows.three, rng))
    if RELEASE == THIRD:
        rows["years"] = rng.uniform(0.1, 1, 72).round(2)
    for name, part in {"train": rows[:60], "new": rows[60:]}.items():
        part.to_csv(FIXTURES / f"{name}.csv", index=False)
        if RELEASE != FIRST:
            typed(part).assign(three=part.three).to_parquet(
                FIXTURES / f"{name}.parquet", index=False
            )
            european = {"sep": ";", "decimal": ",", "na_rep": "-9", "encoding": "cp1252"}
            part = part.replace("green", "grün")
            part.to_csv(FIXTURES / f"{name}-eu.csv", index=False, **european)


def more_columns(classes, rng):
    """Dates, durations, clock times and ids. Each bears on the class, so that models keep it."""

    def drawn(largest):
        return (largest * (classes + 2 * rng.random(72)) / 4).astype(int)

    start, gaps = pd.Timestamp("2023-01-01"), rng.random((3, 72)) < 0.06
    seen = start + pd.to_timedelta(drawn(500_000), unit="min")
    return {
        "id": [f"C{number:04}" for number in rng.permutation(72)],
        "site": rng.choice(list("ABCDEFGH"), 72),
        "day": (start + pd.to_timedelta(drawn(700), unit="D")).dt.strftime("%Y-%m-%d"),
        "seen": seen.dt.strftime("%d/%m/%Y %H:%M").mask(gaps[0]),
        "wait": drawn(200_000).mask(gaps[1]),
        "shift": np.array(["06:00", "14:00", "22:00"])[drawn(3)],
        "member": drawn(2) > 0,
        "visits": drawn(5).astype("Int64").mask(gaps[2]),
    }


def estimators():
    """Each under the name of its case and of its kind of table."""
    seeded = {"random_state": 0}
    models = {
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
        models[f"pipeline-{name}"] = make_pipeline(
            RandomProjection("rand1", 2, **seeded), models[name]
        )
    names = [f"{name}/{kind}" for name in models for kind in ("two", "three")]
    if RELEASE != FIRST:
        models["shared"] = SumSepClassifier(2, 1, solver="adam", class_weight={0: 2}, **seeded)
        names = [
            *(f"{name}/typed" for name in models if name in ("sumsep", "auto", "additive")),
            *(f"{name}/text" for name in ("hinge", "auto", "projected", "projection")),
            *(f"{name}/two" for name in ("sumsep", "auto", "additive", "projection")),
            *("shared/sparse", "auto/sparse", "projected/three", "pipeline-sumsep/three"),
        ]
    if RELEASE == THIRD:
        regressor = sumsep_cli.SumSepRegressorCV
        models["mean"] = regressor(rank=1, level=1, monotonic_cst={"a": 1}, **seeded)
        models["rate"] = regressor("poisson", rank=1, level=1, **seeded)
        names += ["mean/number", "rate/number"]
    return {name: clone(models[name.split("/")[0]]) for name in names}


def public_names(model):
    """Its methods that give values and, after the first release, its documented attributes."""
    names = list(PREDICTING)
    if RELEASE != FIRST and "Pipeline" not in repr(model):
        documented = inspect.getdoc(model).partition("\nAttributes\n")[2]
        names += ["get_feature_names_out", *re.findall(r"(?m)^(\w+_) : ", documented)]
        names += EXPLAINING if hasattr(model, "feature_importances_") else ()
    return [name for name in names if hasattr(model, name)]


def write_estimators():
    fitted, expected, reloaded = estimators(), {}, {}
    for name, model in fitted.items():
        case, kind = name.split("/")
        model.fit(*table(RELEASE, "train.csv", kind))
        X = table(RELEASE, "new.csv", kind)[0]
        expected[name] = observed(model, X, public_names(model))
        if RELEASE != FIRST and hasattr(model, "save") and kind != "two":
            model.save(path := FIXTURES / f"python-{case}-{kind}.json")
            reloaded[name] = public_names(sumsep_cli.load_model(path))
    (FIXTURES / "estimators.pickle").write_bytes(pickle.dumps(fitted))
    joblib.dump(fitted, FIXTURES / "estimators.joblib", compress=3 * (RELEASE != FIRST))
    write_json("estimators.json", expected)
    if reloaded:
        write_json("saved.json", reloaded)


def sumsep(command):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def keep(*patterns):
    for path in (path for pattern in patterns for path in Path().glob(pattern)):
        (FIXTURES / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, FIXTURES / path)


def write_model_files():
    for name, flags in FITS.items():
        other = "two" if "three" in flags else "three"
        pd.read_csv("train.csv").drop(columns=other).to_csv("t.csv", index=False)
        sumsep(f"fit t.csv {flags} --no-cv --jobs 1 -o model-{name}.json")
        proba = "--proba" * (name in ("auto", "sumsep"))
        Path(f"model-{name}.csv").write_text(sumsep(f"predict model-{name}.json new.csv {proba}"))
    if RELEASE != FIRST:
        write_json("scripts.json", {command: sumsep(command) for command in SCRIPTS})
    keep("model-*")


def write_results():
    write_json("runs.json", {r: json.loads(sumsep(f"{r} --jobs 1 --format json")) for r in RUNS})
    Path("study.yaml").write_text(STUDY)
    sumsep("reproduce study.yaml --jobs 1")
    Path("report.csv").write_text(sumsep("report --format csv"), encoding="utf-8")
    keep("study.yaml", "report.csv", "results/runs.sqlite")
    keep("results/study/runs.csv", "results/study/experiment.json", "results/study/inputs/*")
    if RELEASE != FIRST:
        sumsep("data export liver --splits 1 -o splits")
        keep("splits/splits.json")


if __name__ == "__main__":
    shutil.rmtree(FIXTURES, ignore_errors=True)
    FIXTURES.mkdir()
    write_tables()
    write_estimators()
    with TemporaryDirectory() as folder, chdir(shutil.copytree(FIXTURES, Path(folder, "work"))):
        write_model_files()
        write_results()
