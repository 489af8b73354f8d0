"""What each column of a file is taken to be."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sumsep_cli.errors import InputError
from sumsep_cli.tables.files import delimited
from sumsep_cli.tables.files.user_files import open_file
from sumsep_cli.tables.options import ReadOptions

BASE = pd.DataFrame({"a": np.arange(24) % 5 + 0.5, "outcome": ["p", "q"] * 12})
DAYS = pd.date_range("2023-01-03 14:30", periods=24, freq="5D")


def text(**columns):
    return BASE.assign(**columns).to_csv(index=False)


@pytest.mark.parametrize("name", ["...1", "rownames", "Obs", "PatientID"])
def test_a_row_number_is_left_out(read, name):
    dataset = read(text(**{name: range(1, 25)}))
    assert list(dataset.table.X) == ["a"]
    assert f"{name!r} is left out: it numbers the rows" in dataset.notes[0]


@pytest.mark.parametrize("word", ["€5", "aБcД", "×§¶©®±°", "ａｂ", "👩‍🔧"])
def test_valid_utf8_is_read_as_such_however_odd(read, word):
    dataset = read(text(k=[word, "foo"] * 12))
    assert dataset.table.X.k[0] == word and not dataset.notes


def test_one_note_covers_all_columns_that_are_left_out(read):
    [note] = read(text(**{f"e{i}": "" for i in range(40)}, id=range(24))).notes
    assert "41 columns are left out: 'e0'" in note and "35 more (it is empty); 'id'" in note


@pytest.mark.parametrize("marker", [".", "#NULL!", "#DIV/0!", ".a", "-"])
def test_a_marker_in_the_target_is_no_class(read, marker):
    dataset = read(text(outcome=[0, 1, marker] * 8))
    assert dataset.classes == (0, 1) and len(dataset.table.y) == 16
    assert "left out 8 of 24 rows" in dataset.notes[0]


def test_a_flag_keeps_the_category_na(read):
    content = text(region=["NA", "EU", ""] * 8, b=["NA", 1, 2] * 8)
    dataset = read(content)
    assert dataset.table.X.region.count() == 8
    assert "'NA' is read as missing in 'region' (--not-na 'NA'" in dataset.notes[0]
    kept = read(text(region=["NA", "EU", ""] * 8, b=["NA", *range(50, 73)]), not_na=("NA",))
    assert kept.table.X.region.value_counts().to_dict() == {"EU": 8, "NA": 8}
    assert kept.table.X.b.count() == 23 and not kept.notes


def test_a_last_row_called_total_is_dropped_only_if_it_holds_the_sums(read):
    content = "name,a,outcome\nx,1,p\ny,2,q\nx,4,p\ny,8,q\nTotal,{},q\n"
    assert read(content.format(9)).table.X.a.tolist() == [1, 2, 4, 8, 9]
    assert read(content.format(15)).table.X.a.tolist() == [1, 2, 4, 8]


def test_many_codes_are_used_when_named(read):
    codes = pd.DataFrame({"code": np.arange(3300) % 3000, "outcome": ["p", "q"] * 1650})
    X = read(codes.to_csv(index=False), categorical=("code",)).table.X
    assert len(X.code.cat.categories) == 3000


@pytest.mark.parametrize("form", ["%d%b%Y", "%d-%b-%y", "%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d"])
def test_dates_are_features(read, form):
    X = read(text(seen=["NA", "-", *DAYS[2:].strftime(form)])).table.X
    assert X.seen.tolist() == [pd.NaT, pd.NaT, *DAYS[2:].normalize()]


def test_an_unclear_order_of_day_and_month_is_not_guessed(read):
    unclear = ["03/04/2024", "05/04/2024"] * 12
    with pytest.raises(InputError, match=r"line 2, column 'seen'.*--day-first or --month-first"):
        read(text(seen=unclear))
    assert read(text(seen=unclear), day_first=False).table.X.seen[0].month == 3
    assert read(text(seen=unclear), day_first=True).table.X.seen[0].month == 4
    assert read(text(seen=unclear, born="25/12/1990")).table.X.seen[0].month == 4


@pytest.mark.parametrize("stray", ["soon", "2023-02-30"])
def test_a_stray_value_among_dates_is_refused(read, stray):
    with pytest.raises(InputError, match=f"line 25, column 'seen': '{stray}' is not a date"):
        read(text(seen=[*DAYS[1:].astype(str), stray]))


def test_a_merged_cell_fills_its_range_but_a_title_does_not(read):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    rows = [["Survey"], ["city", "a", "b", "outcome"], ["Rome", 1, 2, "p"], [None, 3, None, "q"]]
    for row in [*rows, ["Oslo", 5, 6, "p"], [None, 7, 8, "q"]]:
        book.active.append(row)
    for cells in ("A1:D1", "A3:A4", "A5:A6", "B4:C4"):
        book.active.merge_cells(cells)
    book.save(buffer)
    assert read(buffer.getvalue()).table.X.to_dict("list") == {
        "city": ["Rome", "Rome", "Oslo", "Oslo"], "a": [1, 3, 5, 7], "b": [2, 3, 6, 8],
    }  # fmt: skip


def test_parquet_keeps_the_categories_that_it_declares(read):
    buffer = io.BytesIO()
    BASE.assign(k=pd.Categorical(["NA", "a", "A"] * 8), nested=[[1]] * 24).to_parquet(buffer)
    X = read(buffer.getvalue(), ignore=("nested",)).table.X
    assert X.k.tolist() == ["NA", "a", "A"] * 8
    with pytest.raises(InputError, match="'nested' holds list"):
        read(buffer.getvalue())


@pytest.mark.parametrize(
    "content", ["0\tqid:1\t1:0\t2:3\n1\tqid:1\t1:1\n", "0.0e+00 2:3\n1.0e+00 1:1\n"]
)
def test_spellings_of_libsvm(read, content):
    table = read(content, None).table
    assert table.X.to_numpy().tolist() == [[0, 3], [1, 0]] and table.classes == (0, 1)


def test_columns_set_aside_keep_their_text(write):
    path = write(text(who=[f"{i // 2:05}" for i in range(24)], outcome=["p", "q", ""] * 8))
    dataset = open_file(path, "outcome", ReadOptions(), aside=["WHO"])
    assert list(dataset.rows.X) == ["a"]
    assert dataset.aside.who[:3].tolist() == ["00000", "00000", "00001"]
    assert len(dataset.aside) == 16


@pytest.mark.parametrize("size", [1, 30, 100])
def test_the_size_of_a_block_changes_nothing(read, monkeypatch, size):
    content = text(k=["one\n\nline", "x", "y", "z"] * 6).replace("\n2.5", "\n\n# note\n2.5")
    expected = read(content).digest
    monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    assert read(content).digest == expected
    with pytest.raises(InputError, match=f"line {content.count(chr(10)) + 1}, column 'a'"):
        read(content + "oops,p,x")
