"""Text, time, intervals and the model card, through the commands."""

import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifierCV
from sumsep_cli.report.publish import Report
from sumsep_cli.report.render.page import page
from tests.made_up import result_of
from tests.models.auto.test_text import reviews
from tests.user_table import sumsep

RELEASED = Path(__file__).parents[1] / "released"
HOSTILE = "<script>alert(1)</script>$x^$"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(table, flags="", status=0):
    table.to_csv("t.csv", index=False)
    return sumsep(f"fit t.csv --target y --jobs 1 -o m.json {flags}", status)


def predicted(flags="", file="t.csv"):
    return pd.read_csv(io.StringIO(sumsep(f"predict m.json {file} {flags}").stdout))


def card(model="m.json"):
    sumsep(f"export {model} -o card.html")
    return Path("card.html").read_text(encoding="utf-8")


def test_text_is_named_by_the_note_learned_and_explained():
    X, mood, _ = reviews(0)
    table = X.assign(y=np.array(["no", "yes"])[mood])
    assert "--text 'review'" in fit(table, "--no-cv --rank 1").stderr
    assert json.loads(fit(table, "--text review --folds 2 --format json").stdout)["error"] < 3
    found = predicted("--explain 1")
    assert found.value_1.str.contains("superb").tolist() == (mood == 1).tolist()
    assert "words and pairs of words" in card()
    sumsep("plot m.json")
    assert "cannot hold the words" in sumsep("export m.json -o m.sql", 2).stderr
    assert "--text is for auto" in fit(table, "--text review --model sumsep", 2).stderr
    assert "another flag names" in fit(table, "--text review --ignore review", 2).stderr


def test_a_file_of_a_date_and_a_number_is_forecast():
    dates = pd.date_range("2010", periods=132, freq="MS")
    y = 50 + np.arange(132) + 8 * (dates.month == 7) + np.random.default_rng(0).normal(size=132)
    table = pd.DataFrame({"day": dates, "y": y.round(2)})
    assert "on later values of 'day'" in fit(table[:120], "--time day --folds 2").stdout
    table[120:].to_csv("new.csv", index=False)
    assert abs(predicted(file="new.csv").prediction - y[120:]).mean() < 4
    assert "no column is left" in fit(table, "--time day --ignore day", 2).stderr


def test_intervals_are_predicted_and_judged():
    size, noise = np.random.default_rng(0).normal(size=(2, 500))
    table = pd.DataFrame({"size": size, "y": (y := size + noise), "years": 0.5})
    fit(table, "--no-cv --ignore years")
    found = predicted("--interval 0.8")
    inside = ((found.low <= y) & (y <= found.high)).mean()
    judged = json.loads(sumsep("evaluate m.json t.csv --interval 0.8 --format json").stdout)
    assert [*found] == ["prediction", "low", "high"] and inside == pytest.approx(0.8, abs=0.06)
    assert judged["coverage"] == pytest.approx(inside)
    assert "Coverage of the 90% intervals" in sumsep("evaluate m.json t.csv").stdout
    fit(table.assign(y=abs(y).round()), "--no-cv --loss poisson --exposure years")
    for model in ("m.json", RELEASED / "fixtures-66528c8/model-mean.json"):
        assert "keeps no residuals" in sumsep(f"predict {model} t.csv --interval 0.9", 2).stderr


def test_effort_and_local_terms_are_flags():
    table = reviews(0)[0][["size"]][:60].assign(y=lambda t: t["size"] > 0)
    assert "holds the training rows" in fit(table, "--no-cv --effort high --local-terms").stderr
    params = json.loads(Path("m.json").read_text())["params"]
    assert (params["effort"], params["local_terms"]) == ("high", True)
    assert "cannot hold with" in fit(table, "--local-terms --increasing size", 2).stderr


def fit_patients():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": rng.random(300).round(6), "age": rng.integers(20, 80, 300)})
    table[HOSTILE] = rng.choice(["<b>x</b>", "y & z"], 300)
    risk = 4 * table.dose * (table.age > 50) + (table[HOSTILE] == "y & z") + rng.normal(size=300)
    table = table.assign(
        id=[f"P{k:04}" for k in range(300)], mail="x", y=np.where(risk > 2, "ill", "well")
    )
    return table, fit(table, "--folds 2 --ignore mail --na -999 --increasing dose").stdout


def test_the_card_says_what_fit_did_and_holds_no_row():
    table, printed = fit_patients()
    html, [headline] = card(), [line for line in printed.splitlines() if "validated" in line]
    for part in (headline, "like an id", "--ignore names it", "missing: -999", "never falls as"):
        assert part in html
    assert "held-out rows in groups" in html and "scikit-learn" in html and "bands of" in html
    assert html.count("<script") == 1 and "<b>x" not in html and "&lt;b&gt;x" in html
    assert "P0007" not in html and sum(str(dose) in html for dose in table.dose) <= 2  # the range


@pytest.mark.parametrize("name", ["fixtures/model-hinge", "fixtures-66528c8/model-rate"])
def test_a_released_model_has_a_card(name):
    assert "holds no estimate" in card(RELEASED / f"{name}.json")


@pytest.mark.parametrize(
    "model", [SumSepClassifierCV(), AdditiveClassifier(projection="rand1", components=2)]
)
def test_a_model_from_python_has_a_card(model):
    X = np.random.default_rng(0).random((60, 2))
    model.fit(X, X[:, 0] > 0.5).save("m.json")
    assert "data:image/png" in card()


@pytest.fixture
def browser(tmp_path):
    found = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not all(found):
        pytest.skip("needs Chromium and its driver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = found[0]
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = (
        "headless disable-gpu no-first-run disable-background-networking disable-component-update"
    )
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [
        *flags.split(),
        f"user-data-dir={tmp_path / 'profile'}",
        *["no-sandbox"] * is_root,
    ]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(found[1])) as opened:
        yield opened


def test_both_pages_open_sort_and_print_in_a_browser(browser, tmp_path):
    fit_patients()
    card()
    row = {HOSTILE: [9, 8], "lda": [1, 2], "qda": [5, 4]}
    report = Report.of(tmp_path, [result_of({"meyer/circle": row, "meyer/liver": row})])
    Path("report.html").write_text(page(report.sections, report.claims), encoding="utf-8")
    for name in ("report.html", "card.html"):
        browser.get((tmp_path / name).as_uri())
        assert HOSTILE in browser.find_element("tag name", "body").text
        sizes = browser.execute_script("return [...document.images].map(i => i.naturalWidth)")
        assert sizes and all(sizes) and not browser.get_log("browser")
        assert not browser.execute_script("return performance.getEntriesByType('resource')")
        browser.find_element("css selector", "th button").click()
        assert browser.find_elements("css selector", "th[aria-sort]")

    paper = {"width": 700, "height": 1000, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", paper)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 700
    assert len(browser.print_page()) > 10_000
