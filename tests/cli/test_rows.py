"""The commands on weights, exposures, totals, and tables that could flatter an estimate."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepRegressorCV, load_model
from tests.user_table import sumsep

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(table, flags="", status=0):
    if isinstance(table, str):
        shutil.copy(INPUTS / f"{table}.csv", "t.csv")
    else:
        table.to_csv("t.csv", index=False)
    return sumsep(f"fit t.csv --target y --jobs 1 -o m.json {flags}", status)


def estimate(table, flags=""):
    return json.loads(fit(table, f"{flags} --format json").stdout)


def predicted(flags=""):
    return pd.read_csv(io.StringIO(sumsep(f"predict m.json t.csv {flags}").stdout))


def noise(n_rows, seed=0, number=False):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((n_rows, 3)).round(4), columns=[*"abc"])
    return table.assign(y=rng.normal(size=n_rows) if number else rng.choice(["p", "q"], n_rows))


def test_a_frequency_table_gives_the_model_and_the_estimate_of_its_cases():
    found = estimate("frequencies", "--weight count --cv-predictions cv.csv")
    table, ours = pd.read_csv("t.csv"), predicted("--proba").p_yes
    judged = json.loads(sumsep("evaluate m.json t.csv --format json").stdout)
    assert found["rows"] == len(pd.read_csv("cv.csv")) == len(table)
    [run] = json.loads(
        sumsep(
            "run t.csv --target y --weight count --model auto --splits 2 --metric auc --jobs 1 "
            "--format json"
        ).stdout
    )

    cases = table.loc[table.index.repeat(table.pop("count"))]
    expected = estimate(cases)
    assert abs(ours - load_model("m.json").predict_proba(table)[:, 1]).max() < 0.06
    for one in (found, judged):
        assert one["auc"] == pytest.approx(expected["auc"], abs=0.015) and one["auc"] > 0.75
        assert one["error"] == pytest.approx(expected["error"], abs=1.5)
    assert run["mean"] == pytest.approx(expected["auc"], abs=0.05)


def test_the_largest_exposure_is_kept_and_the_others_keep_their_rates():
    fit("large_exposure", "--loss poisson --exposure people --no-cv")
    table, amounts = pd.read_csv("t.csv"), predicted().prediction
    totals = amounts.groupby(table.kind).sum() / table.groupby("kind").y.sum()
    assert amounts.sum() == pytest.approx(table.y.sum(), rel=0.02) and abs(totals - 1).max() < 0.08


def test_a_large_loss_is_kept_with_a_note_that_names_its_line():
    table = noise(200, number=True)
    table["y"] = np.where(table.index == 5, 4e6, 2000 + 100 * table.y)
    assert "line 7: the target 4,000,000 lies far" in fit(table, "--no-cv").stderr
    assert predicted().prediction.sum() == pytest.approx(table.y.sum(), rel=0.02)


def test_claims_on_policies_of_one_day_do_not_move_the_effect():
    shown = fit("short_exposures", "--loss poisson --exposure years --folds 2").stdout
    assert all(text in shown for text in ("Predicted over observed", "Gini", "equal exposure"))
    table, ends = pd.read_csv("t.csv"), pd.DataFrame({"a": [0.1, 0.9], "b": 0.0})
    assert len(usual := table[(table.years > 0.01) | (table.y == 0)]) == len(table) - 3

    def effect(rows):
        models = (SumSepRegressorCV("poisson", random_state=seed) for seed in range(4))
        fits = (m.fit(rows[["a", "b"]], rows.y / rows.years, rows.years) for m in models)
        return np.mean([np.diff(np.log(model.predict(ends))) for model in fits])

    assert effect(table) == pytest.approx(effect(usual), rel=0.05)
    judged = json.loads(sumsep("evaluate m.json t.csv --format json").stdout)
    assert judged["predicted_over_observed"] == pytest.approx(1, abs=0.02) and judged["gini"] > 0.2


def test_an_exposure_of_zero_has_no_weight_and_takes_no_claim():
    table = pd.read_csv(INPUTS / "short_exposures.csv")[3:300].reset_index(drop=True)
    table.loc[:4, ["years", "y"]] = 0
    assert estimate(table, "--loss poisson --exposure years --folds 2")["rows"] == len(table) - 5
    assert (predicted().prediction == 0).tolist() == (table.years == 0).tolist()
    assert sumsep("evaluate m.json t.csv").stdout.startswith("Test Poisson")
    table.loc[2, "y"] = 1
    assert "line 4: the exposure 'years' is 0" in fit(table, "--exposure years", 2).stderr


def test_a_quantile_per_unit_of_exposure_is_refused():
    assert "--exposure" in fit("short_exposures", "--exposure years --quantile 0.9", 2).stderr


@pytest.mark.parametrize("flags", ["", "--quantile 0.1", "--model sumsep"])
def test_prices_are_never_negative_and_add_up(flags):
    fit("skewed_prices", f"--no-cv {flags}")
    rows = predicted("--explain 2")
    assert rows.prediction.min() >= 0
    if "quantile" not in flags:
        assert rows.prediction.sum() == pytest.approx(pd.read_csv("t.csv").y.sum(), rel=0.02)


@pytest.mark.parametrize("name", ["PatientNumber", "key", "Fallnummer"])
def test_a_counter_in_a_file_sorted_by_class_is_refused(name):
    table = noise(200).sort_values("y").assign(**{name: 5000 + 3 * np.arange(200)})
    refusal = fit(table, status=2).stderr
    assert f"--use {name!r}" in refusal and f"--ignore {name!r}" in refusal
    assert estimate(table, f"--ignore {name} --folds 2")["error"] > 35
    assert estimate(table, f"--use {name} --folds 2")["error"] < 5


@pytest.mark.parametrize("name", ["length", "Snelheid", "Chlorid", "resid", "NO", "id_score"])
def test_a_measurement_is_never_dropped_for_its_name_or_its_order(name):
    noise(60).assign(**{name: np.arange(1, 61)}).to_csv("t.csv", index=False)
    assert "left out" not in sumsep("data show t.csv --target y").stdout


@pytest.mark.parametrize("spell", ["c{}", "{}", "user{}@example.com"])
@pytest.mark.parametrize("number", [False, True])
def test_customers_with_one_target_each_are_refused(spell, number):
    who = np.random.default_rng(1).permutation(80).repeat(5)
    table = noise(400).assign(
        customer=[*map(spell.format, who)], y=noise(80, 2, number).y[who].values
    )
    refusal = fit(table, status=2).stderr
    assert all(f"--{flag} 'customer'" in refusal for flag in ("group", "use", "ignore"))
    found = estimate(table, "--group customer --folds 2")
    assert found["r2"] < 0.1 if number else found["auc"] < 0.62
    assert "example.com" not in Path("m.json").read_text()


def test_postcodes_and_a_rounded_cause_just_work():
    table = noise(600, number=True)
    codes = np.arange(600) % 60
    table = table.assign(postcode=[f"N{c}" for c in codes], y=table.y + 3 * np.sin(codes**2))
    assert estimate(table, "--folds 2")["r2"] > 0.6
    table = table.assign(a=table.a.round(2), y=table.a.round(2) > 0.5)
    assert estimate(table, "--folds 2")["error"] < 5


def copied(form, number):
    rng, table = np.random.default_rng(5), noise(150, number=number)
    table = table.loc[table.index.repeat(4)].reset_index(drop=True)
    if form == "timestamp":
        table["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(1e7, size=600), "s")
    elif form == "batch":
        table["batch"] = [*"wxyz"] * 150
    elif form == "replicates":
        table["y"] += rng.normal(0, 0.2, 600)
    elif form == "--group when":
        table["when"] = np.arange(600) // 2
    elif form != "plain":
        table["when"] = rng.integers(40, size=600)
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "form", ["timestamp", "batch", "replicates", "--group when", "--time when"]
)
def test_copies_of_noise_do_not_flatter(form):
    table = copied(form, number=True)
    assert estimate(table, "--folds 3 " + form * form.startswith("--"))["r2"] < 0.1


@pytest.mark.parametrize("levels", [3, 5])
@pytest.mark.parametrize("exactly", [False, True])
def test_an_oversampled_class_of_noise_does_not_flatter(levels, exactly):
    rng = np.random.default_rng(6)
    table = pd.DataFrame(rng.choice([*"vwxyz"][:levels], (530, 4)), columns=[*"abcd"])
    rare = np.arange(30).repeat(16) if exactly else rng.integers(30, size=500)
    table = pd.concat([table[30:].assign(y="no"), table.loc[rare].assign(y="yes")])
    assert estimate(table, "--folds 3")["auc"] < 0.65


def test_run_keeps_the_copies_of_a_file_together():
    copied("plain", number=False).to_csv("t.csv", index=False)
    done = sumsep("run t.csv --target y --model nn --repeats 1 --folds 3 --jobs 1 --format json")
    assert json.loads(done.stdout)[0]["mean"] > 38 and "Copies share a fold" in done.stderr
