"""joblib's Dask back end, set up for workers that come and go."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm import get_address_host_port
from joblib import parallel_config
from joblib._dask import DaskDistributedBackend

from sumsep_cli.errors import InputError, UnavailableError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
SMALLEST_QUEUE = 32


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Leaves work for workers that join later. At 1, joblib would not use the cluster."""
        return max(SMALLEST_QUEUE, sum(self.client.nthreads().values()))

    def submit(self, func: Any, callback: Any = None) -> Any:
        func.items = [(partial(_call, _code_digest(), call), *rest) for call, *rest in func.items]
        future = super().submit(func, callback)
        # joblib calls back only on success, and would wait for ever for a task that Dask gave up.
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise UnavailableError(
                "One run killed every worker that tried it: a method crashes, or memory is short. "
                "Finished runs are kept."
            )
        if isinstance(out, BaseException):
            raise UnavailableError(
                f"The cluster dropped a run ({getattr(out, 'reason', out)}). Finished runs are "
                "kept. Check that the scheduler is up, and that it and its workers have sumsep."
            )
        return super().retrieve_result_callback(out)


@contextmanager
def cluster_backend(address: str) -> Iterator[None]:
    # It would log a traceback for what is reported here in one message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # a client that fails on this does not close cleanly
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler needs an address like tcp://HOST:8786 ({error}).") from error
    except OSError as error:
        raise UnavailableError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UnavailableError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from error
        with parallel_config(_Backend(client=client)):
            yield


def _call(digest: str, call: Callable[[], Any]) -> Any:
    # Other code could give other results, which would be stored under this code's keys.
    if digest != _code_digest():
        raise UnavailableError(
            "A worker has another version of sumsep. Install this one there and restart it."
        )
    return call()


@cache
def _code_digest() -> str:
    package = Path(__file__).parents[2]
    parts = (package / name for name in ("bench", "datasets", "models"))
    files = sorted(path for part in parts for path in part.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
