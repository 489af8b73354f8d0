"""What can happen to a long command, with real processes."""

import os
import resource
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

import sumsep_cli
from sumsep_cli.errors import UnavailableError
from sumsep_cli.evaluation.workers import in_parallel
from sumsep_cli.files import shipped_folder

MANY_THREADS = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "2")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_two_jobs_and_another_order_give_the_errors_of_one_job_on_one_thread_each(bench):
    process = bench.start("--model", "lvq", "--model", "dbagg", "--jobs", "2", env=MANY_THREADS)
    output, _ = bench.finish(process)
    assert process.pid not in dict(bench.fits())
    assert bench.figures(output) == bench.undisturbed("--model", "dbagg", "--model", "lvq")
    assert {threads for _, threads in bench.fits()} == {1}
    assert len(set(bench.figures(output)["probe:Probe"]["errors"])) > 10


@pytest.mark.parametrize("fault", ["ctrl-c", "kill -9"])
@pytest.mark.slow
def test_a_stopped_command_keeps_its_runs_and_resumes(bench, fault):
    process = bench.start_and_stall("--jobs", "2")
    kept = bench.stored()
    if fault == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
        _, notes = bench.finish(process, status=1)
        assert "repeat the command" in notes
    else:
        process.kill()
    bench.wait_until(lambda: all(map(is_gone, bench.held())))
    bench.release()

    fits = len(bench.fits())
    resumed = bench.here()
    assert kept >= 5 and len(bench.fits()) - fits == 20 - kept
    assert resumed == bench.undisturbed()


@pytest.mark.slow
def test_a_killed_worker_is_replaced(bench):
    process = bench.start_and_stall("--jobs", "2")
    os.kill(bench.held()[0], signal.SIGKILL)
    bench.release()
    output, _ = bench.finish(process)
    assert bench.figures(output) == bench.undisturbed()


def test_a_task_that_keeps_crashing_its_worker_is_given_up():
    with pytest.raises(UnavailableError, match="Worker processes died"):
        list(in_parallel([partial(os._exit, 1)] * 2, jobs=2))


def test_a_full_disk_loses_no_finished_run(bench):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    # Without bytecode, since Python would leave a truncated cache file at the limit.
    options = {"preexec_fn": limit_file_size, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    _, notes = bench.finish(bench.start("--jobs", "1", **options), status=1)
    assert "disk has room" in notes
    kept, fits = bench.stored(), len(bench.fits())
    assert 0 < kept == fits - 1
    resumed = bench.here()
    assert len(bench.fits()) - fits == 20 - kept
    assert resumed == bench.undisturbed()


@pytest.mark.slow
def test_two_commands_share_a_new_store(bench):
    (bench.folder / "hold").touch()
    first = bench.start("--jobs", "1", "--model", "lda")
    second = bench.start("--jobs", "1", "--model", "qda")
    bench.wait_until(lambda: len(bench.held()) == 2)  # so both are in the middle of their runs
    bench.release()
    figures = bench.figures(bench.finish(first)[0]) | bench.figures(bench.finish(second)[0])
    assert figures == bench.undisturbed("--model", "lda", "--model", "qda")
    with closing(sqlite3.connect(bench.folder / "results" / "runs.sqlite")) as store:
        for table in ("runs", "outputs"):
            assert store.execute(f"SELECT count(*) FROM {table}").fetchone() == (60,)


@pytest.mark.slow
def test_a_cold_cache_is_filled_once_by_the_parent(bench):
    env = {"NUMBA_CACHE_DIR": str(bench.folder / "numba"), "NUMBA_DEBUG_CACHE": "1"}
    command = ("run", "circle", "--splits", "4", "--rank", "2", "--level", "2", "--jobs", "2")
    output, notes = bench.finish(bench.spawn(*command, env=env | {"PYTHONUNBUFFERED": "1"}))
    assert notes.count("Compiling") == 1
    # A run's standard output is sent to standard error, so this tells workers from the parent.
    assert "data saved" in output and "data loaded" in notes and "data saved" not in notes


@pytest.mark.slow
def test_a_damaged_cache_and_a_read_only_install_and_home_still_run(bench):
    install = bench.folder / "install" / "sumsep_cli"
    expected = bench.undisturbed("--model", "additive")  # which leaves a cache to be copied
    ignored = shutil.ignore_patterns("*.pyc")
    shutil.copytree(Path(sumsep_cli.__file__).parent, install, ignore=ignored)
    for name in ("data", "experiments"):
        shutil.copytree(shipped_folder(name), install / name, dirs_exist_ok=True)
    # A file in the place of each folder stops even root from writing there.
    (home := bench.folder / "home").touch()
    unwritable = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "SUMSEP_CACHE"], str(home))
    env = unwritable | {"PYTHONPATH": str(install.parent), "NUMBA_CACHE_DIR": ""}

    def run():
        process = bench.start("--model", "additive", "--jobs", "1", "--fresh", env=env)
        output, notes = bench.finish(process)
        assert "Compiling" in notes
        return bench.figures(output)

    cached = list(install.rglob("*.nb[ic]"))
    assert cached
    for path in cached:
        path.write_bytes(path.read_bytes()[:50])
    assert run() == expected

    for folder in list(install.rglob("__pycache__")):
        shutil.rmtree(folder)
    for module in list(install.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    assert run() == expected


@pytest.mark.slow
def test_a_worker_that_is_renewed_for_its_memory_goes_unnoticed(recwarn):
    def grow():
        sys.__dict__.setdefault("ballast", []).append(b"x" * 350_000_000)
        time.sleep(1.1)  # loky looks at a worker's memory once a second
        return os.getpid()

    workers = [pid for _, pid in in_parallel([grow] * 5, jobs=2)]
    assert len(workers) == 5 and len(set(workers)) > 2
    assert not recwarn
