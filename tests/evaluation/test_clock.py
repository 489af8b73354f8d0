import time

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock
from sklearn.dummy import DummyClassifier

from sumsep_cli.bench.running import jobs
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.clock import compiler_time
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.protocol import Protocol


def test_loading_from_numbas_cache_counts_as_compiling():
    def double(x):
        return 2 * x

    numba.njit(cache=True)(double)(1)
    again, before = numba.njit(cache=True)(double), compiler_time()
    again(1)
    assert again.stats.cache_hits and compiler_time() > before
    loaded = compiler_time()
    again(2)
    assert compiler_time() == loaded


@pytest.mark.parametrize(("fitting", "expected"), [(0.25, 0.25), (8, 8.125)])
def test_a_runs_time_leaves_out_compiling_and_if_short_the_first_call(
    monkeypatch, fitting, expected
):
    now, cold = [0.0], [True]

    class Compiling(DummyClassifier):
        def fit(self, X, y):
            if cold:
                cold.clear()
                with global_compiler_lock, global_compiler_lock:
                    now[0] += 30
                now[0] += 0.125
            now[0] += fitting
            return super().fit(X, y)

    monkeypatch.setattr(time, "process_time", lambda: now[0])
    method = Method("compiling", "compiling", Family(Compiling), {}, {})
    splits = Splits(open_dataset("circle"), Protocol(splits=1))
    assert jobs.Job(splits, method, 0).run().seconds == pytest.approx(expected)
