"""The package as users get it: installed outside the checkout, with no network and no mirror."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMMAND = "run circle liver --splits 5 --jobs 1 --fresh --format json"


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_wheel_and_a_git_url_run_circle_and_liver(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    site = tmp_path / "site"
    # The mirror stays the tests' empty one. Both installs have one path, and so compile once.
    env = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
    for source in (next(tmp_path.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        python("-m", "pip", "install", *offline, "--target", site, source)
        home = python("-c", "import sumsep_cli as s; print(s.__file__)", cwd=tmp_path, env=env)
        assert Path(home.strip()).is_relative_to(site)

        output = python(site / "bin" / "sumsep", *COMMAND.split(), cwd=tmp_path, env=env)
        circle, liver = json.loads(output)
        assert circle["mean"] < 6 and liver["mean"] < 38
        assert liver["published"]["mean"] == 26.63
        shutil.rmtree(site)
