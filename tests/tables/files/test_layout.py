"""What tools put below the header and after the table, and how they escape quotes."""

import csv
import io

import openpyxl
import pandas as pd
import pytest

from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError
from sumsep_cli.tables.files import delimited
from sumsep_cli.tables.options import ReadOptions
from tests.user_table import QUICK, sumsep

ROWS = [[f"{i * 7 % 11}.5", str(i % 4), "xyz"[i % 3], ["no", "yes"][i % 2]] for i in range(36)]
NAMES = ["score", "party", "region", "outcome"]


def text(rows, separator=","):
    csv.writer(buffer := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_rows(dataset):
    table = dataset.table
    assert list(table.X) == NAMES[:3]
    return [
        [str(score), f"{party:.0f}", region, label]
        for (score, party, region), label in zip(table.X.to_numpy(), table.labels, strict=True)
    ]


BELOW = {
    "Qualtrics": [
        ["How far did you come?", "How many came?", "From where?", "Will you return?"],
        [f'{{"ImportId":"QID{number}"}}' for number in range(4)],
    ],
    "SurveyMonkey": [["Open-Ended Response", "Response", "Response", "Response"]],
    "units": [["km", "persons", "", ""]],
    "units and dashes": [["[km]", "-", "(name)", "(y/n)"]],
    "types": [["float64", "int64", "string", "string"]],
    "Orange": [["continuous", "continuous", "discrete", "discrete"], ["", "", "meta", "class"]],
    "HXL tags": [["#value", "#affected", "#adm1", "#status"]],
    "USGS widths": [["14n", "3n", "5s", "5s"]],
    "units below a gap": [[""] * 4, ["km", "persons", "", ""]],
    "sqlcmd": [["-----", "-----", "------", "-------"]],
    "units above a rule": [["km", "persons", "", ""], ["---"] * 4],
}
AFTER = {
    "psql": [["(36 rows)"]],
    "sqlcmd": [[], ["(36 rows affected)"], [], ["Completion time: 2024-03-15T14:05:00"]],
    "Oracle": [[], ["36 rows selected."]],
    "padded": [["Source: our survey", "", "", ""]],
    "padded below gaps": [[""] * 4, ["Data from our survey", "", "", ""], ["Draft", "", "", ""]],
    "padded, then gaps": [["Confidential", "", "", ""], [""] * 4],
    "indented": [["", "", "Note: provisional", ""]],
    "with a comma": [["Generated on Jan 5", " 2024"]],
    "a trailer record": [["TRAILER", "36"]],
    "a rule": [["-----"] * 4],
}


@pytest.mark.parametrize("save", [text, workbook])
@pytest.mark.parametrize("tool", BELOW)
def test_rows_below_the_header_are_skipped_with_a_note(read, tool, save):
    dataset = read(save([NAMES, *BELOW[tool], *ROWS]))
    assert as_rows(dataset) == ROWS
    [note] = dataset.notes
    assert f"the header takes {len(BELOW[tool]) + 1} " in note and "--header-rows" in note


@pytest.mark.parametrize("tool", AFTER)
def test_rows_after_the_table_are_skipped_with_a_note(read, tool):
    dataset = read(text([NAMES, *ROWS, *AFTER[tool]]))
    assert as_rows(dataset) == ROWS
    [note] = dataset.notes
    assert "footnote" in note


@pytest.mark.parametrize("save", [text, workbook])
def test_a_padded_footnote_below_the_classes_is_no_class(read, save):
    rows = [row[::-1] for row in (NAMES, *ROWS)]
    assert read(save([*rows, ["Source: our survey", "", "", ""]])).classes == ("no", "yes")


def test_tables_as_databases_and_markdown_draw_them(read):
    lines = [" | ".join(row) for row in (NAMES, *ROWS)]
    psql = [lines[0], "------+-------+--------+--------", *lines[1:], "(36 rows)"]
    header, *body = (f"| {line} |" for line in lines)
    box = "+-------+-------+--------+---------+"
    mysql = [box, header, box, *body, box, "36 rows in set (0.00 sec)"]
    for drawn in (psql, mysql, [header, "|---:|---:|:---|---|", *body]):
        assert as_rows(read("\n".join(drawn))) == ROWS


def test_a_logger_writes_a_wide_title_and_two_rows_below_the_names(read):
    title = ["TOA5", "station", "CR1000", "1234", "OS 32", "program", "1", "Table1"]
    rows = [title, NAMES, ["km", "RN", "", ""], ["Avg", "Tot", "Smp", "Smp"], *ROWS]
    assert as_rows(read(text(rows))) == ROWS


def test_a_second_header_above_categories_alone_is_no_class(read):
    rows = [[region, "Tea" * (party == "1"), label] for _, party, region, label in ROWS]
    content = text([["Region?", "Drinks?", "outcome"], ["Response", "Tea", "Response"], *rows])
    dataset = read(content)
    assert dataset.classes == ("no", "yes") and len(dataset.table.y) == len(ROWS)


@pytest.mark.parametrize(
    "rows",
    [
        [["w", "rare", "no"], *(["x", "usual", label] for *_, label in ROWS)],
        [["w", "", ""], *(["xy"[i % 2], "a", "no"] for i in range(36))],
        [["w", "rare", "odd"], *[["x", "usual", "no"]] * 5],
        [[f"name {i}", f"town {i}", f"note {i}"] for i in range(36)],
        [*(["xy"[i % 2], "a", "no"] for i in range(36)), ["Tom", "", ""]],
        [*([f"see: {i}", "a", "no"] for i in range(36)), ["see: more", "", ""]],
        [["x", "a", "no"], ["Part two: the north", "", ""], ["y", "a", "no"]],
    ],
    ids=["shares a value", "one cell", "few rows", "all new", "gaps", "remarks", "amid the data"],
)
def test_unusual_rows_of_data_are_kept(write, rows):
    text_file = delimited.TextFile(write(text([["a", "b", "c"], *rows])), "utf-8")
    cells = delimited.read_delimited(text_file, delimited.ReadOptions(), ["a"]).whole()
    assert [*map(list, zip(*(c.to_pylist() for c in cells.columns.values()), strict=True))] == rows


SIZES = pd.DataFrame({"a": [i * 7 % 11 / 4 for i in range(30)], "outcome": [0, 1, 1] * 10})


@pytest.mark.parametrize(
    "summary",
    [
        SIZES.describe(),
        SIZES.agg(["mean"]).round(2).set_axis(["Average:"]),
        SIZES.agg(["sum", "mean", "std"]).round(1).set_axis(["Total", "MEAN", "Std. Dev."]),
    ],
    ids=["describe", "average", "rounded"],
)
def test_rows_that_summarise_the_others_are_skipped(read, summary):
    dataset = read(pd.concat([SIZES.rename("P{}".format), summary]).to_csv(index_label="id"))
    assert dataset.table.X.a.tolist() == SIZES.a.tolist() and dataset.classes == (0, 1)
    assert "line 32" in dataset.notes[0] and "totals or averages" in dataset.notes[0]


@pytest.mark.parametrize(("first", "last"), [("Ann", "Max,1"), ("average", "average,2")])
def test_a_name_or_a_category_is_no_summary(read, first, last):
    assert len(read(f"k,a,outcome\n{first},1,x\nBob,3,y\nCy,2,y\n{last},x\n").table.y) == 4


def test_the_flag_overrules_the_guess(read):
    assert as_rows(read(text([NAMES, ["1", "2", "x", "no"], *ROWS]), header_rows=2)) == ROWS
    with pytest.raises(InputError, match="line 2, column 'score': 'km'"):
        read(text([NAMES, ["km", "persons", "w", "z"], *ROWS, ["1", "2", "w", "z"]]), header_rows=1)


def test_predictions_stay_in_line_with_the_rows_of_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clean.csv").write_text(text([NAMES, *ROWS]))
    sumsep(f"fit clean.csv --target outcome {QUICK} --no-cv -o model.json")
    expected = sumsep("predict model.json clean.csv --proba").stdout.splitlines()[:4]
    rows = [NAMES, *BELOW["Qualtrics"], *ROWS[:3], *AFTER["padded"]]
    (tmp_path / "new.csv").write_text(text(row[:3] for row in rows))
    assert sumsep("predict model.json new.csv --proba").stdout.splitlines() == expected


def escaped(parts, separator=",", quoting=csv.QUOTE_NONNUMERIC):
    """With backslashes, as Spark and MySQL write."""
    buffer = io.StringIO()
    writer = csv.writer(
        buffer, delimiter=separator, quoting=quoting, doublequote=False, escapechar="\\"
    )
    writer.writerow(["score", "part", "outcome"])
    writer.writerows([i % 7, part, "ny"[i % 2]] for i, part in enumerate(parts))
    return buffer.getvalue()


PARTS = ['1" pipe, steel', '12", steel', '5"', '"a" or "b"', '{"k":"v","n":1}', 'C:\\dir\\ "x"']


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("part", PARTS)
def test_quotes_escaped_by_backslashes(read, part, separator):
    for parts in ([part] * 6, ["plain", part, "plain"] * 2):
        assert read(escaped(parts, separator)).table.X.part.tolist() == parts


@pytest.mark.parametrize("part", [*PARTS, "C:\\dir\\", 'a\\"b', 'a\\",b'])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_backslashes_in_a_standard_file_stay(read, part, quoting):
    parts = [part, "plain"] * 3
    frame = pd.DataFrame({"part": parts, "score": range(6), "outcome": [*"ny"] * 3})
    assert read(frame.to_csv(index=False, quoting=quoting)).table.X.part.tolist() == parts


def test_a_value_with_escaped_quotes_may_span_lines(read):
    content = "score,part,outcome\n" + '1,"a\n\\"b\\"",n\n2,"\\"c\\"\nd",y\n' * 2
    assert read(content).table.X.part.tolist() == ['a "b"', '"c" d'] * 2


def test_mysql_escapes_separators_and_line_ends_and_keeps_its_null(read):
    content = escaped(["a,b", "NULL", "c\nd", "a,b"], quoting=csv.QUOTE_NONE)
    part = read(content.replace("NULL", "\\N")).table.X.part
    assert part.isna().tolist() == [False, True, False, False]
    assert part.dropna().tolist() == ["a,b", "c d", "a,b"]


def test_escapes_and_footnotes_that_come_in_a_later_block(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 300)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 1)
    parts = ["plain"] * 300 + ['1" pipe', "C:\\dir"] * 30
    assert read(escaped(parts) + "Source: us,,\n" * 60).table.X.part.tolist() == parts


@pytest.mark.parametrize("last", ["45,,90", "45,All,90", ",,90"])
def test_sums_without_a_title_are_no_row_of_a_regression(write, last):
    rows = "x,ward,y\n" + "".join(f"{k},{'ab'[k % 2]},{2 * k}\n" for k in range(10))

    def read(text):
        return open_dataset(write(text), "y", ReadOptions(), task="regress")

    dataset = read(rows + last)
    assert dataset.table.y.tolist() == [*range(0, 20, 2)] and "line 12: totals" in dataset.notes[0]
    assert read(rows + last.replace("90", "91")).table.y[-1] == 91


def test_a_column_that_doubles_has_no_sum(read):
    doses = [1, 1, 2, 4, 8, 16]
    rows = "".join(f"{dose},{'ab'[k % 2]}\n" for k, dose in enumerate(doses))
    assert read(f"dose,outcome\n{rows}").table.X.dose.tolist() == doses


def test_a_unit_above_the_target_alone_is_refused_with_the_flag(read):
    with pytest.raises(InputError, match=r"'EUR' is the only label.*--header-rows"):
        read("x,outcome\n,EUR\n" + "".join(f"{k % 7},{k % 3}\n" for k in range(30)))
