import json

import numpy as np
import pandas as pd
import pytest

from sumsep_cli.bench.analysis import meyer_panel
from sumsep_cli.bench.analysis.frames import series_of
from sumsep_cli.bench.analysis.meyer_panel import OVERALL, PYTHON_NAMES, R_NAMES, pair_agreement
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import UnavailableError
from sumsep_cli.evaluation import dataset_splits as splitting
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import PANELS, MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol

RECORDED = list(meyer_panel._recorded()["datasets"])
LDA = build_method(MethodSpec(model="lda"))


def recorded_splits(name):
    """Today's splits, as many as are recorded, and the arguments that identify them."""
    count = len(meyer_panel._recorded()["datasets"][name]["test_rows"])
    protocol = Protocol(splits=count if count < 100 else None)
    splits = splitting.Splits(open_dataset(name), protocol)
    return splits, (name, splits.dataset.digest, series_of(splits, LDA).protocol)


def test_the_names_cover_both_panels_and_the_published_pairs():
    pairs = meyer_panel.published_pairs()
    assert {*pairs.better, *pairs.worse} == set(R_NAMES) and len(R_NAMES) == 17
    assert set(PYTHON_NAMES.values()) == set(PANELS["classify"])
    assert set(pairs.dataset) == set(RECORDED) and pairs.dataset.nunique() == 10
    assert {"R", "e1071", "mda"} <= meyer_panel.r_versions().keys()


@pytest.mark.parametrize("name", RECORDED)
def test_the_recorded_errors_belong_to_todays_splits(name, request):
    """LDA has no settings, so ours errs on the same rows as R's only if the splits are the same."""
    if name == "meyer/diabetis":
        request.getfixturevalue("mirror")
    splits, identity = recorded_splits(name)
    runs = meyer_panel.r_runs(*identity)
    assert runs.groupby("method").size().to_dict() == dict.fromkeys(R_NAMES.values(), len(splits))
    jobs = jobs_for(splits, LDA)[::11]
    theirs = runs[runs.method == "r-lda"].error.iloc[::11]
    apart = np.abs([job.run().measures["error"] for job in jobs] - theirs)
    # The two can put a row on the boundary on different sides, as in liver's last run.
    assert (apart > 0.5).sum() <= 1
    assert apart.max() <= max(0.6, 100 / len(splits.rows(len(splits) - 1)[2])) + 1e-9


def test_errors_from_other_splits_are_refused(monkeypatch):
    _, (name, digest, protocol) = recorded_splits("meyer/liver")
    assert "not run in R" in meyer_panel.mismatch("meyer/sonar", digest, protocol)
    assert "other splits" in meyer_panel.mismatch(name, digest, Protocol(seed=1))
    assert "another version" in meyer_panel.mismatch(name, digest[::-1], protocol)
    monkeypatch.setattr(splitting, "REVISION", splitting.REVISION + 1)
    with pytest.raises(UnavailableError, match="another version"):
        meyer_panel.r_runs(name, digest, protocol)


def test_writing_the_loaded_runs_gives_the_record_back():
    splits, identity = recorded_splits("meyer/ionosphere")
    runs = meyer_panel.r_runs(*identity, extras=True)
    assert (runs[runs.method == "r-qda"].failure != "").all()
    written = json.loads(meyer_panel.errors_file([(Splits(splits.dataset, Protocol()), runs)], {}))
    assert written["datasets"][identity[0]] == meyer_panel._recorded()["datasets"][identity[0]]


def test_agreement_counts_only_the_pairs_that_a_panel_can_order(monkeypatch):
    pairs = [
        ("a", "svm", "lda"),  # agrees
        ("a", "knn", "svm"),  # does not
        ("a", "glm", "lda"),  # a tie
        ("a", "fda.mars", "fda.bruto"),  # one method in Python
        ("a", "svm", "qda"),  # a failed run
        ("a", "svm", "lvq"),  # absent
        ("b", "lda", "svm"),
    ]
    published = pd.DataFrame(pairs, columns=["dataset", "better", "worse"])
    monkeypatch.setattr(meyer_panel, "published_pairs", lambda: published)
    errors = {
        "svm": [1, 2],
        "lda": [5, 3],
        "nn": [2, 2],
        "glm": [4, 4],
        "fda": [1],
        "qda": [9, None],
    }
    rows = [("a", method, error) for method in errors for error in errors[method]]
    rows += [("b", "lda", 1), ("b", "svm", 2)]
    runs = pd.DataFrame(rows, columns=["dataset", "method", "error"])
    table = pair_agreement(runs, PYTHON_NAMES)
    assert table.loc[["a", "b"], ["pairs", "agreed"]].to_numpy().tolist() == [[3, 1], [1, 1]]
    assert table.loc[OVERALL].tolist() == [4, 2, 50]
