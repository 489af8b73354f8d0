"""examples/meyer.R settles ties in selection as sumsep does."""

import subprocess

import numpy as np
import pytest

from sumsep_cli.tasks.predictions import Predictions
from tests.test_examples import ROOT, has_r_packages

SCRIPT = ROOT / "examples" / "meyer.R"
PROGRAM = """
source("meyer.R")
second <- c(TRUE, FALSE, TRUE, FALSE)
cat(OUTPUTS$probability$loss(c(0.9, 0.2, 0, 0.6), second), "")
cat(OUTPUTS$margin$loss(c(3, -1, 0.5, 0.2), second), "")
# The first three candidates make one error each, and the fourth has the least loss but makes two.
given <- list(c(.6, .4, .6, .9), c(.9, .1, .9, .9), c(.7, .3, .7, .9), c(.99, .01, .49, .51))
fixed <- method(function(x, y, i) function(x) given[[i]], list(i = 1:4), gives = "probability")
cat(select(fixed, matrix(1:16, 8), factor(rep(second, 2)), 1:8 > 4)$params$i)
"""


def test_the_losses_are_ours_and_decide_only_ties():
    if not has_r_packages(SCRIPT):
        pytest.skip("needs R, with the packages that meyer.R names")
    done = subprocess.run(
        ["Rscript", "-"],
        input=PROGRAM,
        cwd=SCRIPT.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    y, p = np.array([1, 0, 1, 0]), np.array([0.9, 0.2, 0, 0.6])
    by_probability = Predictions(y, probabilities=np.column_stack([1 - p, p])).loss(y)
    by_margin = Predictions.from_margins(np.array([3, -1, 0.5, 0.2])).loss(y)
    assert [*map(float, done.stdout.split())] == pytest.approx([by_probability, by_margin, 2], 1e-6)
