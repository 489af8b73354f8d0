import json

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from sumsep_cli.bench.experiments.cell_settings import settings_of
from sumsep_cli.bench.experiments.definition import load_experiment
from sumsep_cli.bench.experiments.plan import make_plan
from sumsep_cli.bench.running.jobs import Job
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.fit_and_score import Part, select
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import Tuning, badness
from sumsep_cli.tasks.calibration import Sigmoid
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task

EQUAL = Tuning("cv", "logloss")
TREE = "sklearn.tree:DecisionTreeClassifier"


@pytest.fixture(scope="module")
def liver():
    return Splits(open_dataset("liver"), Protocol(seed=1))


@pytest.mark.parametrize(
    ("select_by", "scoring"), [("error", "accuracy"), ("logloss", "neg_log_loss")]
)
def test_four_folds_choose_what_a_grid_search_chooses(liver, select_by, scoring):
    # Folds of one size, on which the mean of the folds is that of the rows.
    X, y = liver[0].train.X[:300], liver[0].train.task.y[:300]
    grid = {"max_depth": [1, 2, 4, 8], "min_samples_leaf": [10, 25]}
    method = build_method(MethodSpec(model=TREE, grid=grid), tuning=Tuning("cv", select_by))
    folds = StratifiedKFold(4, shuffle=True, random_state=3)
    found = GridSearchCV(method.estimator({}, 3), grid, cv=folds, scoring=scoring).fit(X, y)
    position = found.cv_results_["params"].index(select(method, Part(X, Task(y, (0, 1))), 3).params)
    assert found.cv_results_["mean_test_score"][position] == pytest.approx(found.best_score_)


def calibrated_loss(y, predictions):
    return badness(Task(y, (0, 1)), predictions, "logloss")[0]


def test_margins_of_noise_cannot_beat_the_prior_by_their_calibration():
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    noise = [Predictions.from_margins(rng.normal(size=20)) for _ in range(30)]
    on_own_rows = [Sigmoid.fit(one.margins, y)(one.margins)[np.arange(20), y] for one in noise]
    assert -np.log(on_own_rows).mean() < np.log(2) < np.mean([calibrated_loss(y, s) for s in noise])


@pytest.mark.parametrize("select_by", ["error", "logloss"])
def test_margins_selected_by_their_calibrated_loss_predict_by_it(select_by):
    # So small a C ranks the rows well, but puts them all on one side of zero.
    spec = MethodSpec(model="sklearn.svm:SVC", grid={"C": [1e-4, 1e-3]})
    method = build_method(spec, tuning=Tuning("cv", select_by))
    job = Job(Splits(open_dataset("cancer"), Protocol(seed=1)), method, 0)
    outcome = job.run()
    assert outcome.measures["auc"] > 0.95
    assert (
        outcome.measures["error"] < 10 if select_by == "logloss" else outcome.measures["error"] > 30
    )
    assert job.run(json.loads(outcome.params)).measures["error"] == outcome.measures["error"]


def test_the_scale_of_margins_does_not_count():
    y = np.arange(60) % 2
    margins = y + np.random.default_rng(0).normal(size=60)
    small, large = (calibrated_loss(y, Predictions.from_margins(k * margins)) for k in (1e-3, 1e3))
    assert small == pytest.approx(large)


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ({"model": "svm"}, "svm-cv-logloss"),
        ({"model": "svm", "select_by": "error"}, "svm-cv"),
        ({"model": "sumsep", "inner": "holdout"}, "sumsep-ll-local-logloss"),
        ({"model": "auto"}, "auto"),
        ({"model": "lda"}, "lda"),
        ({"model": "svm", "params": {"C": 1.0, "gamma": 0.1}}, "svm-C=1.0-gamma=0.1"),
    ],
)
def test_name_key_and_record_change_only_if_there_is_something_to_select(liver, spec, name):
    usual = build_method(MethodSpec(model=spec["model"], params=spec.get("params", {})))
    tuned = build_method(MethodSpec(**spec), tuning=EQUAL)
    assert tuned.name == name
    same = name == usual.name
    assert (Job(liver, tuned, 0).key == Job(liver, usual, 0).key) == same
    assert (
        settings_of("", liver, tuned).selection == settings_of("", liver, usual).selection
    ) == same


@pytest.mark.parametrize("model", ["svm", "sumsep", "mart"])
def test_a_class_of_one_row_does_not_stop_the_folds(model):
    y = np.repeat([0, 1, 2], [12, 1, 12])
    X = y[:, None] + np.random.default_rng(0).normal(size=(25, 3))
    params = {"svm": {"gamma": 0.1}, "mart": {"n_estimators": 5}}.get(model, {})
    method = build_method(MethodSpec(model=model, params=params), tuning=EQUAL)
    chosen = select(method, Part(X, Task(y, (0, 1, 2))), 0).params
    assert all(chosen[name] in values for name, values in method.grid(*X.shape).items())


def test_an_experiment_sets_the_tuning_for_all_and_for_one(tmp_path):
    methods = ["auto", "svm", {"model": "nn", "inner": "holdout"}]
    study = {"datasets": ["liver"], "methods": methods, "inner": "cv", "select_by": "logloss"}
    study |= {"protocol": {"splits": 1}, "parts": {"usual": {"inner": "holdout"}}}
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    main, usual = make_plan(load_experiment("study.yaml", tmp_path)).blocks
    assert list(main.methods) == ["auto", "svm-cv-logloss", "nn-logloss"]
    assert list(usual.methods) == ["auto", "svm-logloss", "nn-logloss"]
