"""A real Dask scheduler and two workers on loopback. The workers' folder has no probe.py."""

import json
import subprocess
from contextlib import suppress

import pytest

pytest.importorskip("distributed")

from sumsep_cli.bench.running import cluster
from sumsep_cli.errors import UnavailableError

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def start_cluster(bench):
    elsewhere = bench.folder / "elsewhere"
    elsewhere.mkdir()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    options = quiet | {"module": "dask", "cwd": elsewhere}
    contact = elsewhere / "scheduler.json"
    scheduler = bench.spawn(
        "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", str(contact), **options
    )

    def address():
        with suppress(OSError, ValueError):
            return json.loads(contact.read_text())["address"]

    bench.wait_until(address)
    worker = ("worker", address(), *LOOPBACK, "--nthreads", "1", "--no-nanny")
    workers = [bench.spawn(*worker, "--local-directory", ".", **options) for _ in range(2)]
    return address(), scheduler, workers


@pytest.mark.slow
def test_a_cluster_gives_the_local_errors_and_survives_its_faults(bench):
    address, scheduler, workers = start_cluster(bench)
    flags = ("--scheduler", address, "--model", "lvq")
    process = bench.start_and_stall("--scheduler", address)
    assert set(bench.held()) == {worker.pid for worker in workers}
    probe = bench.folder / "probe.py"
    source = probe.read_text()
    probe.unlink()
    workers[0].kill()
    bench.release()
    output, _ = bench.finish(process)
    assert {threads for _, threads in bench.fits()} == {1}
    probe.write_text(source)
    assert bench.figures(output) == bench.undisturbed()

    # The remaining worker has imported the old class, and must take up the edited one.
    probe.write_text(source.replace("X[:, 0]", "X[:, 1]"))
    fits = len(bench.fits())
    edited = bench.here(*flags)
    assert {pid for pid, _ in bench.fits()[fits:]} == {workers[1].pid}
    assert edited == bench.undisturbed("--model", "lvq")
    assert edited["probe:Probe"] != bench.figures(output)["probe:Probe"]

    # A study, with every setting that travels with a run.
    rows = (f"{n % 30},{n * 7 % 11},{n * 5 % 13},{'ab'[n % 30 % 2]}\n" for n in range(120))
    (bench.folder / "visits.csv").write_text("person,u,v,class\n" + "".join(rows))
    with pytest.MonkeyPatch.context() as patch:
        study = "run visits.csv --target class --group person --splits 2 --model nn --vary p=1,2"
        study += " --train-size 30,60 --inner cv --select-by logloss --format json"
        patch.setattr(bench, "command", study.split())
        remote = bench.here("--scheduler", address)
        assert len(remote) == 4 and remote == bench.undisturbed()

    # The scheduler goes away in the middle of a run.
    kept, fits = bench.stored(), len(bench.fits())
    (bench.folder / "hold").touch()
    patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    process = bench.start(*flags, "--fresh", env=patience)
    bench.wait_until(lambda: len(bench.fits()) > fits)
    scheduler.kill()
    _, notes = bench.finish(process, status=1)
    assert "Finished runs are kept" in notes and bench.stored() == kept


def test_a_worker_with_other_code_refuses_its_runs():
    assert cluster._call(cluster._code_digest(), lambda: 5) == 5
    with pytest.raises(UnavailableError, match="another version"):
        cluster._call("another digest", lambda: 5)


def test_the_same_code_has_one_digest_whatever_its_line_ends(tmp_path):
    digests = []
    for name, code in (("unix", b"a = 1\n"), ("windows", b"a = 1\r\n"), ("other", b"a = 2\n")):
        (tmp_path / name / "bench").mkdir(parents=True)
        (tmp_path / name / "bench/module.py").write_bytes(code)
        digests.append(cluster._code_digest(tmp_path / name))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("module", ["columns/dates.py", "errors.py", "new_layer/part/module.py"])
def test_the_digest_covers_every_module(tmp_path, module):
    digests = set()
    for version in ("a = 1", "a = 2"):
        (tmp_path / version / module).parent.mkdir(parents=True)
        (tmp_path / version / module).write_text(version)
        digests.add(cluster._code_digest(tmp_path / version))
    assert len(digests) == 2
