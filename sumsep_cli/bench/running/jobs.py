"""One run: select parameters, refit on the whole training part, score once on the test part."""

import hashlib
import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from joblib import parallel_config
from threadpoolctl import ThreadpoolController

from sumsep_cli.bench.running.keys import method_key
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.errors import describe_failure
from sumsep_cli.evaluation.clock import compiler_time
from sumsep_cli.evaluation.dataset_splits import Split, Splits
from sumsep_cli.evaluation.fit_and_score import fit_and_score
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.search import Grid, Params

# Part of every run's key: raise it when selection or scoring changes for all methods.
REVISION = 1
# Besides the time that the clock leaves out, a kernel's first call costs some milliseconds. A run
# that made one is repeated if it is shorter than this.
REPEAT_UNDER_SECONDS = 1.0


@dataclass(frozen=True)
class Job:
    splits: Splits
    method: Method
    index: int

    @cached_property
    def key(self) -> str:
        method = method_key(self.method, self.splits.training_size(self.index))
        identity = f"{REVISION}\n{self.splits.key(self.index)}\n{method}"
        return hashlib.sha256(identity.encode()).hexdigest()[:32]

    @property
    def former_key(self) -> str | None:
        """The key that stores of the first release have for this run, if it differs."""
        if (former := self.method.family.former_revision) is None:
            return None
        family = replace(self.method.family, revision=former)
        return replace(self, method=replace(self.method, family=family)).key

    @property
    def grid(self) -> Grid:
        """What selection searches in this run."""
        return self.method.grid(*self.splits.training_size(self.index))

    @property
    def seed(self) -> int:
        """Of the holdout and of the estimator. Every method gets the same holdout."""
        state = np.random.SeedSequence([self.splits.protocol.seed, self.index]).generate_state(1)
        return int(state[0] >> 1)

    def run(self, chosen: Params | None = None) -> Outcome:
        """Make the run; with `chosen`, without selection. What a method raises is a failure."""
        try:
            split = self.splits[self.index]
            with self._isolation():
                before = compiler_time()
                outcome = self._run(split, chosen)
                if compiler_time() > before and outcome.seconds < REPEAT_UNDER_SECONDS:
                    outcome = self._run(self.splits[self.index], chosen)
                return outcome
        except (Exception, SystemExit) as error:
            return Outcome(failure=describe_failure(error))

    def fit(self, chosen: Params) -> tuple[Any, Split]:
        """The estimator fitted at `chosen`, and the split."""
        split = self.splits[self.index]
        with self._isolation():
            scored = fit_and_score(self.method, *split[1:], self.seed, chosen, calibrate=False)
        return scored.fit.estimator, split

    def _run(self, split: Split, chosen: Params | None) -> Outcome:
        scored = fit_and_score(self.method, split.train, split.test, self.seed, chosen)
        return Outcome.of(
            scored.measures,
            scored.fit.predictions,
            seconds=scored.seconds,
            converged=scored.fit.converged,
            params=json.dumps(scored.params, default=str),
            edge=" ".join(scored.choice.edges),
        )

    @contextmanager
    def _isolation(self) -> Iterator[None]:
        """One thread, and nothing on standard output, in whatever process."""
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
            self.method.family.make()  # imports its libraries, so that their threads are limited
            with _thread_pools(len(sys.modules)).limit(limits=1), parallel_config("sequential"):
                yield


def jobs_for(splits: Splits, method: Method) -> list[Job]:
    """A method's runs. One that cannot take a raw table gets the prepared form of the same rows."""
    takes = "if asked" if method.imported else method.family.takes_tables
    # TabArena hands its methods the tables as they are.
    raw = takes != "no" if splits.protocol.raw else takes == "yes" and splits.is_tabarenas
    splits = splits.variant(raw, method.point.train_size if method.point else None)
    method = replace(method.for_classes(splits.dataset.classes), seed=splits.protocol.seed)
    return [Job(splits, method, index) for index in range(len(splits))]


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Looking for the pools takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()
