"""`help()` is enough: every parameter and fitted attribute is there, with its type and default."""

import ast
import inspect
import re

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, RandomProjection, SumSepClassifier


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", [SumSepClassifier, AdditiveClassifier, RandomProjection])
def test_parameters_and_attributes_are_documented(estimator):
    text = inspect.getdoc(estimator)
    documented = re.findall(r"^(\w+) : .+, default=(.+)$", text, re.MULTILINE)
    actual = [(p.name, p.default) for p in inspect.signature(estimator).parameters.values()]
    assert [(name, ast.literal_eval(default)) for name, default in documented] == actual
    fitted = estimator().fit(pd.DataFrame({"a": np.arange(20) % 7 / 3}), np.arange(20) % 2)
    attributes = {name for name in vars(fitted) if name.endswith("_") and name[0] != "_"}
    assert attributes <= set(re.findall(r"^(\w+_) : \S", text, re.MULTILINE))
