"""A user's table and the commands on it, for the tests of fit, evaluate, predict and plot."""

import io

import numpy as np
import pandas as pd
from click.testing import CliRunner

from sumsep_cli.cli.main import main

QUICK = "--model sumsep --rank 2 --level 1 --lam 0.001 --jobs 1"


def sumsep(arguments, status=0):
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def patients(n_rows=80):
    """The outcome follows from the dose and the ward."""
    random = np.random.default_rng(1)
    dose = random.uniform(0, 1, n_rows).round(4)
    ward = random.choice(["01", "02", "x"], n_rows)
    age = random.integers(20, 80, n_rows)
    outcome = np.where(dose + 0.4 * (ward == "01") > 0.6, "well", "ill")
    return pd.DataFrame({"dose": dose, "ward": ward, "age": age, "outcome": outcome})


def noisy_patients(n_rows=80):
    """The same, with one outcome in seven reversed, so that a model makes both kinds of error."""
    table = patients(n_rows)
    reverse = table.outcome.map({"ill": "well", "well": "ill"})
    return table.assign(outcome=table.outcome.mask(table.index % 7 == 0, reverse))


def fit(table, flags=f"{QUICK} --no-cv", status=0):
    table.to_csv("train.csv", index=False)
    return sumsep(f"fit train.csv --target outcome -o model.json {flags}", status)


def predict(table, flags=""):
    """The predictions, with the labels as text, and the notes."""
    table.to_csv("new.csv", index=False)
    result = sumsep(f"predict model.json new.csv {flags}")
    return pd.read_csv(io.StringIO(result.stdout), dtype={"prediction": str}), result.stderr
