"""Writing to whatever a path names, and refusing a path before the work."""

import os
import stat
from pathlib import Path

import pytest

from sumsep_cli.errors import InputError
from sumsep_cli.files import check_writable, output_stream, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")
unprivileged = pytest.mark.skipif(
    os.name != "posix" or os.geteuid() == 0, reason="needs a user whom modes restrict"
)


def in_blocks(path, content):
    with output_stream(path) as stream:
        for character in content:
            stream.write(character.encode())


@pytest.fixture(params=[write_atomically, in_blocks])
def write(request):
    def checked(path, content):
        check_writable(path, ".csv")
        request.param(path, content)

    return checked


@posix
@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_followed(write, tmp_path, exists):
    target, link = tmp_path / "target", tmp_path / "link"
    if exists:
        target.write_text("old")
    link.symlink_to("target")
    write(link, "new")
    assert link.is_symlink() and target.read_text() == "new"


@posix
def test_a_file_keeps_its_mode_even_while_it_is_written(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    with output_stream(path) as stream:
        assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}
        stream.write(b"new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and path.read_text() == "new"


@posix
def test_a_pipe_is_written_through(write, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, "new")
        assert reader.read() == b"new" and pipe.is_fifo()


@posix
def test_a_device_is_written_through(write):
    reader, terminal = os.openpty()
    with os.fdopen(reader, "rb") as screen, os.fdopen(terminal, "wb"):
        write(Path(os.ttyname(terminal)), "new")
        assert screen.read(3) == b"new"


def test_a_dash_is_standard_output(write, tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    write(Path("-"), "né")
    assert capsysbinary.readouterr().out == "né".encode() and not list(tmp_path.iterdir())


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_half_way_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(type(failure)) as caught, output_stream(path) as stream:
        stream.write(b"half")
        raise failure
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
    assert getattr(caught.value, "filename", str(path)) == str(path)


@pytest.mark.parametrize("name", ["new/folder/a.CSV", "a.txt", "a", "run.2", "a" * 250])
def test_ordinary_names_are_accepted(write, tmp_path, name):
    check_writable(tmp_path / name, ".csv")
    assert not list(tmp_path.iterdir())
    write(tmp_path / name, "new")
    assert (tmp_path / name).read_text() == "new"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("out.xlsx", "would hold CSV, not XLSX. End its name in .csv"),
        ("out.csv.GZ", "not GZ"),
        (".", "is a folder"),
        ("file/out.csv", "is not a folder"),
        pytest.param("a" * 300, "too long", marks=posix, id="long"),
        pytest.param("file", "it is read-only", marks=unprivileged),
        pytest.param("locked/new/out.csv", "locked is read-only", marks=unprivileged),
    ],
)
def test_a_bad_output_is_refused_with_its_cause(tmp_path, name, cause):
    (tmp_path / "file").touch(0o400)
    (tmp_path / "locked").mkdir(0o500)
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name, ".csv")


@unprivileged
def test_a_writable_file_in_a_read_only_folder_is_written(write, tmp_path):
    (tmp_path / "out").write_text("older")
    tmp_path.chmod(0o500)
    write(tmp_path / "out", "new")
    tmp_path.chmod(0o700)
    assert (tmp_path / "out").read_text() == "new"
