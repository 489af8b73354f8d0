"""Calling tasks on a Dask cluster whose workers may come and go."""

import hashlib
import json
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, as_completed
from distributed.comm import get_address_host_port

from sumsep_cli.errors import InputError, UnavailableError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
# Each task carries its data, so only some are sent ahead: enough for workers that join later.
SMALLEST_QUEUE, TASKS_PER_THREAD = 64, 2


def on_cluster(
    tasks: Sequence[Callable[[], Any]], address: str
) -> Generator[tuple[int, Any], None, None]:
    """Yield each task's position and result as it ends."""
    with _connect(address) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UnavailableError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from error
        try:
            yield from _results(client, tasks)
        except UnavailableError:
            raise
        except KilledWorker as error:
            raise UnavailableError(
                "One run killed every worker that tried it: a method crashes, or memory is short. "
                "Finished runs are kept."
            ) from error
        # A run records its own exceptions, so any that arrives here is the cluster's.
        except (Exception, CancelledError) as error:
            raise UnavailableError(
                f"The cluster dropped a run ({getattr(error, 'reason', error)}). Finished runs are "
                "kept. Check that the scheduler is up, and that it and its workers have sumsep."
            ) from error


def _connect(address: str) -> Client:
    # It would log a traceback for what is reported here in one message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # a client that fails on this does not close cleanly
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler needs an address like tcp://HOST:8786 ({error}).") from error
    except OSError as error:
        raise UnavailableError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error


def _results(client: Client, tasks: Sequence[Callable[[], Any]]) -> Iterator[tuple[int, Any]]:
    waiting = enumerate(tasks)
    positions: dict[Any, int] = {}
    running = as_completed(loop=client.loop)

    def send_more() -> None:
        queue = max(SMALLEST_QUEUE, TASKS_PER_THREAD * sum(client.nthreads().values()))
        for position, task in islice(waiting, max(0, queue - len(positions))):
            # As a partial, so that Dask does not search the task for its own objects.
            call = partial(_call, _code_digest(), task)
            future = client.submit(call, key=f"sumsep-{uuid4().hex}")
            positions[future] = position
            running.add(future)

    send_more()
    for finished in running.batches():
        for future in finished:
            yield positions.pop(future), future.result()
        send_more()


def _call(digest: str, call: Callable[[], Any]) -> Any:
    # Other code could give other results, which would be stored under this code's keys.
    if digest != _code_digest():
        raise UnavailableError(
            "A worker has another version of sumsep. Install this one there and restart it."
        )
    return call()


@cache
def _code_digest(package: Path = Path(__file__).parents[2]) -> str:
    """Of every module, so that none that a run uses can be missed. The same on every system."""
    paths = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    modules = [(name, paths[name].read_text(encoding="utf-8")) for name in sorted(paths)]
    return hashlib.sha256(json.dumps(modules).encode()).hexdigest()
