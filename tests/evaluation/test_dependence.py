import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import BaseEstimator, ClassifierMixin

from sumsep_cli.bench.running.jobs import Job, jobs_for
from sumsep_cli.cli.main import main
from sumsep_cli.evaluation.dataset_splits import Splits, open_as_read, open_for
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import Tuning

NEAREST = "--target churn --model nn --param n_neighbors=1 --folds 3 --repeats 1"


@pytest.fixture
def customers(tmp_path, monkeypatch):
    """Eight monthly rows each, whose class is a coin flip per customer."""
    rng = np.random.default_rng(0)
    who, month = np.repeat(np.arange(40), 8), np.tile(np.arange(8), 40)
    frame = pd.DataFrame(
        {
            "customer_id": [f"c{number:03d}" for number in who],
            "seen": [f"15.{number + 1:02d}.2024" for number in month],
            "who": who + 0.5,
            "when": month + 0.5,
            "spend": rng.random(40)[who] + rng.normal(0, 1e-4, 320),
            "churn": np.where(rng.permutation(40) < 16, "yes", "no")[who],
        }
    ).sample(frac=1, random_state=0)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("customers.csv", index=False)
    return frame


def run(flags, file="customers.csv"):
    return CliRunner().invoke(main, f"run {file} {flags} --jobs 1 --format json")


def splits_of(file="customers.csv", **settings):
    protocol = Protocol(**settings)
    return Splits(open_as_read(protocol, file, "churn"), protocol)


class Spy(ClassifierMixin, BaseEstimator):
    """Records the columns `who` and `when` of the rows that each fit trains on and scores."""

    calls = []  # noqa: RUF012

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y, groups=None, times=None):
        self.given_ = X, times if groups is None else groups
        return self

    def predict(self, X):
        self.calls.append((*self.given_, X))
        return np.zeros(len(X), int)


@pytest.mark.parametrize(("inner", "fits"), [("holdout", 3), ("cv", 9)])
@pytest.mark.parametrize(
    "settings", [{"group": "customer_id"}, {"group": "1", "kind": "splits"}, {"time": "seen"}]
)
def test_every_split_keeps_groups_apart_or_runs_forward(customers, settings, inner, fits):
    splits = splits_of(folds=3, raw=True, **settings)
    family = Family(Spy, takes_tables="yes")
    Spy.calls.clear()
    method = Method("spy", "spy", family, {}, {"knob": [0, 1]}, Tuning(inner))
    assert Job(splits, method, 2).run().failure == ""
    assert len(Spy.calls) == fits
    for train, codes, scored in Spy.calls:
        if "time" in settings:
            assert train["when"].max() < scored["when"].min() and "seen" in train
            assert list(codes) == list(train["when"] - 0.5)
        else:
            assert not set(train["who"]) & set(scored["who"]) and "customer_id" not in train
            assert list(pd.factorize(codes)[0]) == list(pd.factorize(train["who"])[0])


def test_grouped_folds_are_stratified_partitions_that_differ_by_repeat(customers):
    splits = splits_of(group="customer_id", folds=4, repeats=2)
    tests = [splits.rows(index)[2] for index in range(8)]
    assert sorted(np.concatenate(tests[:4])) == list(range(320))
    assert {splits.dataset.table.y[rows].mean() for rows in tests} == {0.4}
    assert len({tuple(rows) for rows in tests}) == 8


def test_the_test_is_corrected_and_the_key_is_new(customers):
    designs = [{}, {"group": "who"}, {"group": "when"}, {"time": "when"}]
    every = [splits_of(folds=3, **settings) for settings in designs]
    assert len({splits.key(0) for splits in every}) == 4
    # In time: two months after two, four and six.
    ratios = [1 / 2, 1 / 2, 1 / 2, (1 + 1 / 2 + 1 / 3) / 3]
    assert [splits.test_to_train for splits in every] == pytest.approx(ratios)


def test_new_customers_are_not_flattered(customers):
    plain = run(f"{NEAREST} --ignore customer_id,seen,when --use who")
    grouped = run(f"{NEAREST} --ignore seen,when --group customer_id")
    assert json.loads(plain.stdout)[0]["mean"] < 1 and json.loads(grouped.stdout)[0]["mean"] > 25
    assert "Give --group 'customer_id'" in run(NEAREST).stderr


def test_auto_tunes_itself_on_the_groups(customers):
    from sumsep_cli.evaluation.methods.method import MethodSpec, build_method

    splits = splits_of(group="customer_id", folds=4)
    fitted, _ = jobs_for(splits, build_method(MethodSpec(model="auto")))[0].fit({})
    assert fitted.cv_error_ > 0.2


def test_copies_are_noted(customers):
    pd.concat([customers[["spend", "when", "churn"]]] * 2).to_csv("twice.csv", index=False)
    assert "320 of 640 rows are copies" in run(NEAREST, "twice.csv").stderr
    assert "copies" not in run(NEAREST).stderr


@pytest.mark.parametrize(
    "spell",
    [
        lambda month: f"2024-{month + 5:02d}-01",
        lambda month: f"{month + 5}/15/2024",
        lambda month: f"{month + 5}",
        lambda month: f" {month + 5}.5",
        lambda month: f"2024-05-01 {month + 5}:00",
    ],
)
def test_times_are_ordered_by_value_in_any_spelling(customers, spell):
    months = (customers["when"] - 0.5).astype(int)
    customers.assign(seen=months.map(spell)).to_csv("spelt.csv", index=False)
    dataset = open_as_read(Protocol(time="seen"), "spelt.csv", "churn")
    assert list(dataset.task().times) == list(months)


def test_typed_dates_and_untidy_ids_give_the_same_splits(customers):
    ids = customers["customer_id"]
    untidy = customers.assign(
        seen=pd.to_datetime(customers["seen"], dayfirst=True),
        customer_id=ids.where(customers["when"] > 4, " " + ids.str.upper()),
    )
    untidy.to_parquet("untidy.parquet", index=False)
    for protocol in (Protocol(time="seen"), Protocol(group="customer_id")):
        one, other = (
            open_as_read(protocol, f, "churn") for f in ("customers.csv", "untidy.parquet")
        )
        assert pd.DataFrame(one.roles).equals(pd.DataFrame(other.roles))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--group custmer_id", "customer_id"),
        ("--group who --time who", "different columns"),
        ("--group churn", "is the target"),
        ("--group who,when", "several columns"),
        ("--group when --folds 9", "has 8 groups, and 9 folds need 9"),
        ("--time when --folds 7", "has 8 times, and 7 folds need 9"),
        ("--time customer_id", "no number or date"),
        ("--time when --protocol splits", "makes its own folds"),
        ("--time when --repeats 3", "cannot be repeated"),
        ("--group customer_id --na c001", "no value in 8 of 320 rows"),
        ("--time late --folds 2", "only class 'no' to train on"),
    ],
)
def test_a_wrong_column_is_refused_before_any_run(customers, tmp_path, flags, message):
    late = customers["when"] + 10 * (customers["churn"] == "yes")
    customers.assign(late=late).to_csv("customers.csv", index=False)
    result = run(f"--target churn --model lda --use customer_id {flags}")
    assert result.exit_code == 2 and message in " ".join(result.stderr.split())
    assert not (tmp_path / "results").exists()


def test_a_column_of_a_catalogue_set_can_hold_the_groups():
    name = open_for(Protocol(), "liver").table.X.columns[0]
    protocol = Protocol(group=name)
    assert Splits(open_for(protocol, "liver"), protocol)[0].train.X.shape[1] == 5


def test_class_weights_are_given_by_label(customers):
    customers.assign(churn=customers["churn"].map({"no": 1, "yes": 2})).to_csv(
        "12.csv", index=False
    )
    weighed = """--model multinom --param C=0.01 --param 'class_weight={"1":1000}'"""
    result = run(f"--target churn --folds 4 --repeats 1 --use who {weighed}", "12.csv")
    assert json.loads(result.stdout)[0]["mean"] == 40
