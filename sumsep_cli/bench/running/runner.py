"""Making the runs that a store lacks."""

import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from typing import Any

import numpy as np

from sumsep_cli.bench.running.jobs import Job, jobs_for
from sumsep_cli.bench.running.store import Store
from sumsep_cli.errors import UnavailableError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.workers import in_parallel
from sumsep_cli.progress import COMPILING

Pair = tuple[Splits, Method]


def run_missing(
    pairs: Iterable[Pair],
    store: Store,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Callable[[int, int], object] | None = None,
    note: Callable[[str], object] | None = None,
) -> int:
    """Make and store each run that is absent or failed (all, if `fresh`). Returns how many."""
    progress, note = progress or _ignore, note or _ignore
    wanted = {
        job.key: job
        for splits, method in pairs
        if not method.imported
        for job in jobs_for(splits, method)
    }
    store.adopt({key: former for key, job in wanted.items() if (former := job.former_key)})
    stored = set() if fresh else store.finished()
    # Ordered by split, which mixes slow and fast methods and so steadies the time estimate.
    missing = sorted(
        (job for key, job in wanted.items() if key not in stored), key=lambda job: job.index
    )
    if len(missing) < len(wanted):
        note(f"{len(wanted) - len(missing):,} of {len(wanted):,} runs are already stored.")
    if not missing:
        return 0

    compile_kernels(
        {(job.method.name, job.method.task): job.method for job in missing}.values(), note
    )
    progress(0, len(missing))
    failures: Counter[str] = Counter()
    try:
        with closing(_results([job.run for job in missing], jobs, scheduler)) as outcomes:
            for done, (position, outcome) in enumerate(outcomes, start=1):
                job = missing[position]
                store.save([(job.key, outcome)])
                if outcome.failure:
                    _note_failure(job, outcome.failure, failures, note)
                progress(done, len(missing))
    except KeyboardInterrupt:
        note("Finished runs are kept: repeat the command, without --fresh, to go on.")
        raise
    return len(missing)


def _results(
    tasks: list[Any], jobs: int | None, scheduler: str | None
) -> Generator[Any, None, None]:
    if not scheduler:
        return in_parallel(tasks, jobs)
    try:
        from sumsep_cli.bench.running.cluster import on_cluster
    except ImportError as error:
        raise UnavailableError(
            "--scheduler needs Dask. Install sumsep with its `dask` extra."
        ) from error
    return on_cluster(tasks, scheduler)


def compile_kernels(methods: Iterable[Method], note: Callable[[str], object]) -> None:
    """Try our own models on a few rows, so that workers find their kernels in the cache."""
    ours = [method for method in methods if method.family.native]
    if not ours:
        return
    from sumsep_cli.models.kernels.compiled import announce_compilation

    announce_compilation(lambda: note(COMPILING))
    if any(method.model == "auto" for method in ours):
        from sumsep_cli.models.auto.warm_up import load_kernels

        load_kernels()  # on a few rows it would use only one of its solvers
    X, y = np.random.default_rng(0).random((24, 3)), np.arange(24) % 2
    for method in ours:
        # More than one candidate, because fitting several at once uses other kernels.
        candidates = method.candidates(*X.shape)[:4]
        estimator = method.estimator(candidates[0], 0, prepared=True)
        if "max_sweeps" in estimator.get_params():  # SciPy's solvers are slow even here
            estimator.set_params(max_sweeps=1)
        # The runs themselves will record any failure or lack of convergence.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if method.family.shortcut:
                list(method.family.shortcut(estimator, candidates, X, y, X))
            estimator.fit(X, y).predict(X)


def _note_failure(
    job: Job, failure: str, failures: Counter[str], note: Callable[[str], object]
) -> None:
    """Only the first of each method on each set: the tables give the count."""
    subject = f"{job.method.name} failed on {job.splits.dataset.label}"
    failures[subject] += 1
    if failures[subject] == 1:
        note(f"{subject}, split {job.index}: {failure}")


def _ignore(*arguments: object) -> None:
    pass
