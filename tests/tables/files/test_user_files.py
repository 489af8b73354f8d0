"""One table, saved in the ways that people save tables, must always read the same."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.files import cells, opening
from sumsep_cli.tables.files.new_rows import RowsRequest, read_rows
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tables.options import ReadOptions

FRAME = pd.DataFrame(
    {
        "age": [31.0, 45, 27, 60, 52, 38, 41, 29] * 2,
        "income": [1234.5, 22000.25, np.nan, 870.75, 1.125, -45.5, 31000.5, 0.1] * 2,
        "city": ["Zürich", "New York", "Paris", "Zürich"] * 4,
        "outcome": ["yes", "no", "no", "yes"] * 4,
    }
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
ARFF = (
    "% a comment\n@RELATION t\n@attribute age integer\n@attribute\tincome real\n"
    "@attribute city {Zürich, 'New York', Paris}\n@attribute outcome {yes,no}\n@data\n"
    + BODY.replace(",,", ",?,").replace("New York", "'New York'")
)


def saved(method, frame=FRAME, **options):
    buffer = io.BytesIO()
    getattr(frame, method)(buffer, **options)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_income(spell):
    return FRAME.assign(income=FRAME.income.map(spell, na_action="ignore")).to_csv(index=False)


def read_features(path, names):
    training = TrainingFile("outcome", (*names, "outcome"))
    wanted = RowsRequest([Column(name, 0, 1) for name in names], training)
    return pd.concat(rows.X for rows in read_rows(path, ReadOptions(), wanted, print))


def assert_is_the_table(dataset):
    table = dataset.table
    assert table.X["age"].tolist() == FRAME.age.tolist()
    np.testing.assert_array_equal(table.X["income"], FRAME.income)
    assert table.X["city"].tolist() == FRAME.city.tolist()
    assert table.labels.tolist() == FRAME.outcome.tolist()
    assert table.X.shape == (16, 3)


ORDINARY = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="NA").replace(".0 ", "   "),
    "decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands points": GERMAN.replace("22000", "22.000").replace("1234", "1.234"),
    "thousands commas": with_income("{:,}".format),
    "currency": with_income("${:,}".format),
    "accountants' minus": CLEAN.replace("-45.5", "(45.5)"),
    "typographic minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("870.75", "８７０．７５"),
    "exponents": with_income("{:.10E}".format),
    "Excel's hint": "sep=;\n" + GERMAN,
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "padding": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "titles": "Survey of 2024, wave 2\nExported by us\n\n" + CLEAN,
    "padded titles": "Survey,,,\nDate,2024-01-05,,\n,,,\n" + CLEAN,
    "a date as the title": "2024-01-05\n" + CLEAN,
    "two padded files joined": (CLEAN.replace(ROWS[0], ROWS[0] + HEADER)).replace(",", ", "),
    "full-width letters": CLEAN.replace("Paris", "Ｐａｒｉｓ", 1),
    "comments": "# a, b, c, d, e\n" + HEADER + "# more\n" + BODY,
    "blank rows": "\n" + HEADER + "\n,,,\n" + BODY + ",,,\n  \n",
    "footnote": CLEAN + "\nSource: our survey\n",
    "total": CLEAN + "Total,55000,,\n",
    "two files joined": HEADER + "".join(ROWS[:8]) + HEADER + "".join(ROWS[8:]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + BODY.replace("\n", ",\n"),
    "pandas index": FRAME.to_csv(),
    "R row names": HEADER + "".join(f'"{i}",{row}' for i, row in enumerate(ROWS, 1)),
    "numeric id": FRAME.assign(patient_id=range(500, 516)).to_csv(index=False),
    "letter case": CLEAN.replace(",yes", ", YES", 2).replace("Paris", "paris", 1),
    **{f"missing as {m}": CLEAN.replace(",,", f",{m},") for m in ["NA", "?", "null", "#N/A", "-"]},
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"d/": "", "d/t.csv": CLEAN, "__MACOSX/._t.csv": "x", "README.txt": "x"}),
    "gzip in a zip": zipped({"t.csv.gz": gzip.compress(CLEAN.encode()), "codebook.pdf": "x"}),
    **{m: CLEAN.replace(",,", f",{m},") for m in ["#NV", "#SPILL!", "1.#QNAN", "Err:502"]},
    "zipped Excel": zipped({"t.xlsx": saved("to_excel", index=False)}),
    "R row names of a subset": HEADER.replace(",", " ")
    + FRAME.set_axis(range(90, 10, -5)).to_csv(sep=" ", header=False, na_rep="NA"),
    "totals with a class": CLEAN + f"Total,{FRAME.income.sum():.1f},,all\n",
    "padded quotes": FRAME.to_csv(index=False, quoting=1).replace(",", " , "),
    "end-of-file mark": CLEAN + "\x1a",
    "Excel": saved("to_excel", index=False),
    "OpenDocument": saved("to_excel", index=False, engine="odf"),
    "Excel with margins": saved("to_excel", index=False, startrow=2, startcol=1),
    "Parquet": saved("to_parquet"),
    "Parquet with types": saved(
        "to_parquet",
        FRAME.astype({"age": "int8", "income": "float32", "city": "category"}).set_axis([7] * 16),
    ),
    "ARFF": ARFF,
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_reads_like_the_clean_one(read, form):
    dataset = read(ORDINARY[form])
    assert_is_the_table(dataset)
    assert dataset.digest == read(CLEAN).digest


@pytest.mark.parametrize("content", [BODY, GERMAN.partition("\n")[2], "A title\n" + BODY])
def test_a_file_without_a_header_keeps_its_first_row(read, content):
    dataset = read(content, "4")
    assert list(dataset.table.X) == ["x1", "x2", "x3"]
    assert dataset.digest == read(CLEAN).digest
    assert "no header" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("content", "target", "n_rows"),
    [
        ("a,x,p\nb,y,q\n" * 4, "3", 8),
        ("u,v,w\n" + "a,x,p\nb,y,q\n" * 4, "3", 8),
        ("0,1,2\n" + "5,6,0\n7,8,1\n" * 4, "2", 8),
        ("0,1,y\n" + "5,6,0\n7,8,1\n" * 4, "y", 8),
        ("2019,2020,y\n" + "5,6,a\n7,8,b\n" * 4, "y", 8),
        ("a,,,p\n" + "a,1,2,p\nb,3,4,q\n" * 4, "4", 9),
    ],
)
def test_names_are_told_from_data(read, content, target, n_rows):
    assert len(read(content, target).table.y) == n_rows


def two_sheets():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        FRAME.head(4).to_excel(writer, sheet_name="old", index=False)
        FRAME.to_excel(writer, sheet_name="new", index=False)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "flag", "options"),
    [
        (two_sheets(), "--sheet", {"sheet": "new"}),
        (CLEAN.replace(",,", ",unknown,"), "--na", {"na": ("unknown",)}),
        (CLEAN.replace(",", ":"), "--separator", {"separator": ":"}),
        ("1,2\n" + CLEAN, "--skip-rows", {"skip_rows": 1}),
    ],
    ids=lambda value: value if str(value).startswith("--") else "",
)
def test_a_refusal_names_the_flag_that_settles_it(read, content, flag, options):
    with pytest.raises(InputError, match=flag):
        read(content)
    assert_is_the_table(read(content, **options))


@pytest.mark.parametrize("value", ["1.234", "1,234"])
def test_a_mark_that_could_be_decimal_or_thousands_is_not_guessed(read, value):
    content = f"a;outcome\n{value};x\n7;y\n"
    with pytest.raises(InputError, match=f"line 2, column 'a': '{value}'.*--decimal"):
        read(content)
    values = {mark: read(content, decimal=mark).table.X["a"][0] for mark in ".,"}
    assert values.pop(value[1]) == 1.234
    assert list(values.values()) == [1234]


def test_an_unclear_first_row_is_not_guessed(read):
    content = "size,2020,kind\n" + "5,6,a\n7,8,b\n" * 4
    with pytest.raises(InputError, match="--header or --no-header"):
        read(content, "3")
    assert list(read(content, "3", header=True).table.X) == ["size", "2020"]


def one_column(values):
    return pd.DataFrame({"a": range(len(values)), "outcome": values}).to_csv(index=False)


REFUSED = {
    "line 5, column 'income': 'oops'": CLEAN.replace("870.75", "oops", 1),
    "line 7, column 'income': 'oops'": "Title\n\n" + CLEAN.replace("870.75", "oops", 1),
    "line 6, column 'income': 'oops'": CLEAN.replace("870.75", "oops", 1).replace(
        "New York", '"New\nYork"'
    ),
    "line 5, column 'income': '-inf' is infinite": CLEAN.replace("870.75", "-inf"),
    "line 5, column 'income': '1e999' is infinite": CLEAN.replace("870.75", "1e999"),
    "row 1, column 'age': 'inf' is infinite": saved("to_parquet", FRAME.assign(age=np.inf)),
    "line 5, column 'income': '870,75'": CLEAN.replace("870.75", '"870,75"', 1),
    "line 3, column 'age': 'years'": HEADER + ROWS[0] + "years,EUR,-,no\n" + BODY,
    "line 5 has 5 fields": CLEAN.replace("870.75", "870,75", 1),
    "line 17 has 2 fields": CLEAN[:-14],
    "line 3 has an unclosed": CLEAN.replace("New York", '"New York', 1),
    "2 columns are named 'age'": CLEAN.replace("income", "age"),
    "Did you mean 'outcomes'": CLEAN.replace("outcome", "outcomes"),
    "only one class": CLEAN.replace("yes", "no"),
    "the limit is 100": one_column([f"c{i // 2}" for i in range(202)]),
    "line 4, column 'outcome': 'l'": one_column([0, 1, "l", 0, 1]),
    "no column is left": FRAME[["outcome"]].assign(a="").to_csv(index=False),
    "no rows": "",
    "no rows of data": HEADER,
    "holds a NUL byte": bytes(range(128)),
    "JSON": FRAME.to_json(orient="records"),
    "gzip file is damaged": ORDINARY["gzip"][:-9],
    "lzma file is damaged": ORDINARY["xz"][:-9],
    "bz2 file is damaged": ORDINARY["bzip2"][:-9],
    "holds 2 files": zipped({"a.csv": CLEAN, "b.csv": CLEAN}),
    "line 3 holds a NUL": CLEAN.replace("New York", "New\0York", 1),
    "line 18, column 'age': 'Total'": CLEAN + "Total,5,Paris,no\n",
    "Parquet file is damaged": ORDINARY["Parquet"][:-9],
    "damaged or protected workbook": ORDINARY["Excel"][:900],
    "not valid ARFF": ARFF.replace("Paris,no", "Rome,no"),
    "not valid LIBSVM": "1 1:2 2:3\n-1 2:x\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_file_is_refused_with_the_cause(read, message):
    with pytest.raises(InputError, match=rf"table\.dat: .*{re.escape(message)}"):
        read(REFUSED[message])


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (opening, "MAX_BYTES", CLEAN),
        (opening, "MAX_BYTES", gzip.compress(b"0" * 5000)),
        (cells, "MAX_CELLS", CLEAN),
        (cells, "MAX_CELLS", ORDINARY["Parquet"]),
        (cells, "MAX_CELLS", ORDINARY["Excel"]),
        (cells, "MAX_CELLS", ARFF),
        (cells, "MAX_COLUMNS", "1 2000000000:1\n"),
        (cells, "MAX_COLUMNS", "a," * 70),
    ],
    ids=range(8),
)
def test_limits_on_size(read, monkeypatch, module, limit, content):
    monkeypatch.setattr(module, limit, 60)
    with pytest.raises(InputError, match="the limit"):
        read(content)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["-1", "+1", "1", "-1.0"], (-1, 1)),
        (["0.000000000000000000e+00", "1.000000000000000000e+00"], (0, 1)),
        (["10", "9"], (9, 10)),
        (["01", "02"], ("01", "02")),
        (["0.5", "1.5"], ("0.5", "1.5")),
        (["True", "False"], ("False", "True")),
        (["+", "-"], ("+", "-")),
        (["none", "mild"], ("mild", "none")),
        (["Yes", "Yes", "yes ", "no"], ("no", "Yes")),
    ],
)
def test_labels_stay_the_users_own(read, labels, classes):
    assert read(one_column(labels * 2)).classes == classes


def test_rows_without_a_label_are_left_out_with_a_note(read):
    dataset = read(CLEAN.replace("Paris,no", "Paris,?"))
    assert len(dataset.table.y) == 12
    assert (
        "left out 4 of 16 rows with no value in 'outcome', the first at line 4" in dataset.notes[0]
    )


def test_an_id_is_left_out_with_a_note(read):
    dataset = read(FRAME.assign(name=[f"P{i}" for i in [0, *range(15)]]).to_csv(index=False))
    assert_is_the_table(dataset)
    assert "column 'name' is left out" in dataset.notes[0]


def test_codes_mixed_with_words_are_categories(read):
    X = read(FRAME.assign(doors=["2", "3", "4", "5more"] * 4).to_csv(index=False)).table.X
    assert X["doors"].cat.categories.tolist() == ["2", "3", "4", "5more"]


def test_flags_about_columns(read):
    content = "zip,genes,a,b,c,outcome\n" + "01,Aa,1,1,-999.0,x\n1,aa,2,2,12%,y\n" * 2
    options = {"categorical": ("ZIP",), "ignore": ("a,4",), "keep_case": True, "na": ("-999",)}
    X = read(content, **options).table.X
    assert X.fillna({"c": 7}).head(2).to_dict("list") == {
        "zip": ["01", "1"],
        "genes": ["Aa", "aa"],
        "c": [7, 0.12],
    }


@pytest.mark.parametrize("options", [{"separator": ";;"}, {"decimal": ";"}, {"encoding": "hex"}])
def test_bad_flags_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("footer", "n_rows"),
    [
        (",9,Total\n", 3),
        ("Grand total,9,all\nSource: us,,\n", 3),
        ("合计,9,合计\n", 3),
        ("Total,8,x\n", 4),
    ],
)
def test_a_row_of_totals_is_dropped_only_if_it_holds_the_sums(read, footer, n_rows):
    assert len(read("k,a,outcome\np,2,x\nq,3,y\np,4,x\n" + footer).table.y) == n_rows


def test_a_quoted_value_keeps_its_spaces_in_an_irregular_file(read):
    X = read('k,outcome\n"5"" , wide" ,x\nb,y\nSource: us\n').table.X
    assert X.k.tolist() == ['5" , wide', "b"]


def test_a_header_of_merged_rows_and_durations_in_a_sheet(read):
    workbook = openpyxl.Workbook()
    for row in [["wait", "size", "outcome"], [None, "cm", None]]:
        workbook.active.append(row)
    for hours in range(4):
        workbook.active.append([timedelta(hours=10 * hours), hours + 0.5, "xy"[hours % 2]])
    workbook.active.merge_cells("A1:A2")
    workbook.active.merge_cells("C1:C2")
    workbook.save(buffer := io.BytesIO())
    assert read(buffer.getvalue()).table.X.to_dict("list") == {
        "wait": [timedelta(hours=hours) for hours in (0, 10, 20, 30)],
        "size": [0.5, 1.5, 2.5, 3.5],
    }


def test_ids_that_repeat_are_named(read):
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(60) // 5,
            "name": [f"P{i}" for i in [0, *range(59)]],
            "row_id": range(60),
            "type_id": [1, 2, 3] * 20,
            "outcome": ["x", "y"] * 30,
        }
    )
    for ignore in ((), ("customer_id",)):
        assert read(frame.to_csv(index=False), ignore=ignore).file.repeated_ids == (
            "customer_id",
            "name",
        )


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("45366\n25569.75", ["2024-03-15", "1970-01-01 18:00"]),
        ("20240315\n19991231", ["2024-03-15", "1999-12-31"]),
        ("2024-03-14\n45366", ["2024-03-14", "2024-03-15"]),
        ("19797\n19798", None),
        ("1710460800\n45366", None),
    ],
)
def test_numbers_in_a_models_date_column(write, cells, days):
    wanted, notes = RowsRequest([Column("seen", 0, 1, date_part="time")]), []
    rows = read_rows(write(f"seen\n{cells}\n"), ReadOptions(), wanted, notes.append)
    if days is None:
        with pytest.raises(InputError, match=r"line 2, column 'seen'.*a number, not a date"):
            list(rows)
        return
    [block] = rows
    assert block.X.seen.tolist() == [*map(pd.Timestamp, days)]
    assert any("serial" in note for note in notes) == ("45366" in cells)


@pytest.mark.parametrize(("start", "noted"), [(45366, True), (3000, False), (51000, False)])
def test_numbers_that_could_be_serial_dates_stay_numbers_with_a_note(read, start, noted):
    days = [start + step for step in (40, 0, 300, 7)]
    dataset = read(pd.DataFrame({"seen": days, "outcome": [*"abab"]}).to_csv(index=False))
    assert dataset.table.X.seen.tolist() == days
    assert any("serial dates" in note for note in dataset.notes) == noted


@pytest.mark.parametrize("last", ["Total", "Tom"])
def test_a_new_row_that_could_hold_totals_is_kept_with_a_note(write, last):
    path, notes = write(f"name,size\nAnn,1\nBob,2\n{last},3\n"), []
    [block] = read_rows(path, ReadOptions(), RowsRequest([Column("size", 0, 1)]), notes.append)
    assert block.X["size"].tolist() == [1, 2, 3]
    assert any("line 4 could be a row of totals" in note for note in notes) == (last == "Total")


def test_arff_declares_its_categories_and_its_target(read):
    content = "@relation t\n@attribute a {1,2}\n@attribute b integer\n@attribute d date\n"
    content += "@attribute c {p,q}\n@data\n1,0.5,2020-01-01,p\n2,3,2020-01-02,q\n"
    days = list(pd.date_range("2020-01-01", periods=2))
    assert read(content, None).table.X.to_dict("list") == {
        "a": ["1", "2"],
        "b": [0.5, 3],
        "d": days,
    }


def test_libsvm_leaves_zeros_out(read, write):
    table = read("+1 1:0.5 3:2 # note\n-1 2:1e-1\n\x1a", None).table
    assert table.X.to_dict("list") == {"x1": [0.5, 0], "x2": [0, 0.1], "x3": [2, 0]}
    assert table.labels.tolist() == [1, -1]
    X = read_features(write("0 2:4\n"), list(table.X))
    assert X.to_numpy().tolist() == [[0, 4, 0]]


@pytest.mark.parametrize(
    ("content", "features", "rows"),
    [
        ("id,a\np,1\nq,2\nTotal,3\n", ["a"], [[1], [2], [3]]),
        ("a,b\n1,5\n2,6\nTotal,11\n", ["a", "b"], [[1, 5], [2, 6]]),
        ("id,a\ntotal,1\nq,2\ntotal,3\n", ["a"], [[1], [2], [3]]),
        ("2020,2019\n1,2\n", ["2019", "2020"], [[2, 1]]),
        ("1,,yes\n2,,no\n", ["a", "b"], [[1, -9], [2, -9]]),
        ('a\n1\n""\n3\n', ["a"], [[1], [-9], [3]]),
        ("A ,b\n1,2\n,\n3,4\n", ["a", "b"], [[1, 2], [-9, -9], [3, 4]]),
    ],
)
def test_rows_to_predict_stay_in_line(write, content, features, rows):
    X = read_features(write(content), features)
    assert X.fillna(-9).to_numpy().tolist() == rows


def test_a_missing_file_or_target_is_refused(read, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        open_dataset(str(tmp_path / "absent.csv"), "y")
    with pytest.raises(InputError, match=r"--target.*'outcome'"):
        read(CLEAN, None)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    form=st.sampled_from(["clean", "decimal commas", "spaces", "titles", "ARFF"]),
    start=st.integers(0, 200),
    length=st.integers(0, 400),
    noise=st.text(',;\t "\n#?-.0e{}@%é', max_size=6),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, form, start, length, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    text = ORDINARY[form]
    path.write_bytes((text[:start] + noise + text[start + length :]).encode())
    try:
        table = open_dataset(path, "outcome").table
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert len(table.X) == len(table.y) > 1
        assert not np.isinf(table.X.select_dtypes("number")).any(axis=None)
