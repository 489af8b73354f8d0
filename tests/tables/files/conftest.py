import pytest

from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.tables.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "table.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, target="outcome", **options: open_dataset(
        write(content), target, ReadOptions(**options)
    )
