"""What the commands print where the terminal or the machine falls short."""

import pytest
from click.testing import CliRunner

from sumsep_cli.cli.main import main
from tests.user_table import QUICK, patients, sumsep


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().rename(columns={"dose": "é剂量"}).to_csv("train.csv", index=False)


def test_standard_output_in_cp1252_escapes_what_it_cannot_show():
    command = f"fit train.csv --target outcome -o model.json --no-cv {QUICK}"
    result = CliRunner(charset="cp1252").invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 0 and "é\\u5242\\u91cf" in result.stdout


@pytest.mark.parametrize("detail", ["", "Unable to allocate 8 TiB"])
def test_running_out_of_memory_says_so(monkeypatch, detail):
    def exhausted(*arguments):
        raise MemoryError(detail)

    monkeypatch.setattr("sumsep_cli.SumSepClassifier.fit", exhausted)
    message = sumsep(f"fit train.csv --target outcome -o model.json {QUICK}", status=1).stderr
    assert "Error: Out of memory" in message and detail in message
