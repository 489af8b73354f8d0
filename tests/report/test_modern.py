import json
from dataclasses import replace

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.meyer_panel import ERRORS_FILE
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import shipped_folder
from sumsep_cli.report.modern import modern
from tests.made_up import result_of

MAIN = {"meyer/circle": {"auto": [1, 1], "svm": [2, 2]}}


def tables_of(parts, baselines=(), **block_changes):
    results = {part: result_of(errors) for part, errors in parts.items()}
    blocks = [
        replace(block, part=part, **block_changes)
        for part, result in results.items()
        for block in result.blocks
    ]
    runs = pd.concat(result.runs.assign(part=part) for part, result in results.items())
    whole = replace(results["main"], blocks=blocks, runs=runs, baselines=list(baselines))
    return {exhibit.name: exhibit for exhibit in modern(whole)}


def test_the_long_runs_and_the_held_out_sets_stand_apart():
    held_out = {"meyer/sonar": {"auto": [9, 9], "svm": [8, 8]}}
    ten = {"meyer/circle": {"auto": [1, 1, 4], "svm": [2, 2, 2]}}
    shown = tables_of({"main": MAIN, "held-out": held_out, "ten": ten})
    assert shown["trial"].rows[-2] == ["average", "", "5.00", "5.00"]
    assert shown["trial-held-out"].rows == [["sonar", "2", "9.00", "8.00"]]
    average = ["average", "", "2.00", "2.00", "-", "2.26", "2.22", "2.66"]
    assert shown["trial-ten"].rows[-1] == average


def test_the_best_baseline_is_chosen_on_each_set_among_those_that_finished():
    panel = {
        "meyer/circle": {"auto": [1, 1], "svm": [2, 2], "lda": [2, 2], "qda": [0, np.nan]},
        "meyer/liver": {"auto": [9, 9], "svm": [8, 8], "lda": [5, 7], "qda": [10, 10]},
    }
    shown = tables_of({"main": MAIN, "baselines": panel}, ["svm", "lda", "qda"])
    assert [row[:6] for row in shown["trial-baselines"].rows[:2]] == [
        ["circle", "2", "1.00", "2.00", "svm, lda", "1"],
        ["liver", "2", "9.00", "6.00", "lda", "3"],
    ]
    assert shown["trial-baselines"].rows[-1][:4] == ["average", "", "5.00", "4.00"]
    assert shown["trial"].header == ["data set", "runs", "auto", "svm"]


def test_the_best_method_in_r_is_shown_on_its_own_splits():
    recorded = json.loads((shipped_folder("data") / ERRORS_FILE).read_bytes())
    circle = recorded["datasets"]["meyer/circle"]
    errors = 100 * np.array(list(circle["misclassified"].values()), float) / circle["test_rows"]
    splits = {"digest": circle["digest"], "settings": Protocol()}
    shown = tables_of({"main": MAIN, "ten": MAIN}, **splits)
    assert shown["trial-ten"].rows[0][4] == f"{np.nanmin(errors.mean(axis=1)):.2f}"


def test_real_and_generated_sets_stand_apart_and_each_problem_counts_once():
    names = ["meyer/twonorm", "meyer/credit", "raetsch/twonorm", "raetsch/banana"]
    names += ["raetsch/german", "raetsch/heart"]
    shown = tables_of({"main": dict.fromkeys(names, MAIN["meyer/circle"])})
    listed = [
        [row[0] for row in shown[f"trial-{kind}"].rows[:-2]] for kind in ("real", "generated")
    ]
    assert listed == [["credit", "heart"], ["twonorm", "banana"]]
    assert shown["trial-real-pairs"].rows[0][2:5] == ["2", "0", "0"]
    assert len(shown["trial"].rows) == len(names) + 2
