"""Calling tasks in this process, or in local worker processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from sumsep_cli.errors import UnavailableError

T = TypeVar("T")
RESTARTS = 2


def in_parallel(
    tasks: Sequence[Callable[[], T]], jobs: int | None = None
) -> Generator[tuple[int, T], None, None]:
    """Yield each task's position and result as it ends. Workers that die are replaced."""
    # loky replaces a worker whose memory has grown, between two tasks, and warns of it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pending = dict(enumerate(tasks))
    deaths = 0
    while pending:
        try:
            with _processes(min(jobs or cpu_count(), len(pending))):
                # No batches: tasks differ a thousandfold in length, and each is stored as it ends.
                parallel = Parallel(return_as="generator_unordered", batch_size=1)
                calls = [delayed(_numbered)(*item) for item in pending.items()]
                with _ignoring_ctrl_c():
                    results = parallel(calls)
                try:
                    for position, result in results:
                        del pending[position]
                        yield position, result
                finally:
                    # joblib would warn of the unfinished tasks.
                    with warnings.catch_warnings(action="ignore"):
                        results.close()
        except BrokenExecutor as error:
            deaths += 1
            if deaths > RESTARTS:
                raise UnavailableError(
                    f"Worker processes died {deaths} times: a method crashes, or memory is short. "
                    "Finished runs are kept. Try fewer --jobs, or leave that method out."
                ) from error


def _processes(jobs: int) -> AbstractContextManager[Any]:
    return parallel_config(
        "loky",
        n_jobs=jobs,
        inner_max_num_threads=1,
        max_nbytes=None,
        initializer=_follow_parent,
        initargs=(os.getpid(),),
    )


def _numbered(position: int, task: Callable[[], T]) -> tuple[int, T]:
    return position, task()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers started now inherit this, and so print no traceback if stopped while importing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        _wait_for_exit(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for_exit(parent: int) -> None:
    if sys.platform == "win32":
        # There getppid() never changes, and in a virtual environment it names a launcher.
        # loky gives a worker a handle of its parent on Windows only.
        process = multiprocessing.parent_process()
        (process.join if process and process.sentinel else threading.Event().wait)()
        return
    while os.getppid() == parent:
        time.sleep(0.5)
