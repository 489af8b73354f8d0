"""ARFF is read as Weka and KEEL read it."""

from datetime import time

import pandas as pd
import pytest

from sumsep_cli.errors import InputError

HEADER = "@relation r\n@attribute a numeric\n@attribute k {x,y}\n@attribute class {n,p}\n@data\n"
DATA = "0,x,n\n2.5,y,p\n"
PLAIN = HEADER + DATA


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", " % it's a note, {really}\n"),
        HEADER + DATA.replace(",", "\t"),
        HEADER + DATA.replace(",", " "),
        HEADER + DATA.replace("\n", ",\n").replace(",", " , "),
        HEADER + DATA.replace("\n", ",{3}\n"),
        HEADER + "0,'x',\"n\"\n\n% note\n'2.5',y,p",
        HEADER + "{}\n{0 2.5, 1 y, 2 'p'}, {2}\n",
        PLAIN + "\x1a",
        PLAIN.replace("@data\n", "@data "),
        PLAIN.replace(",y,", ",'\\u0079',"),
        PLAIN.replace("numeric", "REAL [0, 20]"),
        PLAIN.replace("numeric", "integer[0,5]").replace(" {", "{"),
        PLAIN.replace("@attribute ", "  @ATTRIBUTE\t").replace("\n", "\r\n"),
        "@relation r\n@attribute class {n,p}\n@attribute a real\n@attribute b real\n"
        "@attribute k {x,y}\n@inputs a, k\n@outputs class\n@data\nn,0,<null>,x\np,2.5,1,y\n",
    ],
)
def test_spellings_of_one_table(read, content):
    table = read(content, None).table
    assert table.X.to_dict("list") == {"a": [0, 2.5], "k": ["x", "y"]}
    assert table.labels.tolist() == ["n", "p"]


def test_an_empty_field_is_missing_and_a_percentage_is_no_comment(read):
    X = read(HEADER.replace("x,y", "5%,y") + ",5%,n\n1,y,p% note\n", None).table.X
    assert X.fillna({"a": -9}).to_dict("list") == {"a": [-9, 1], "k": ["5%", "y"]}


def test_what_is_declared_is_kept(read):
    content = (
        "@relation r\n@attribute 'due date band' {1,2,3}\n"
        '@attribute "when it" DATE "dd/MM/yyyy \'at\' HH:mm"\n'
        "@attribute k {NA,'?','it\\'s, 5%'}\n@attribute class {b,B,NA}\n@data\n"
        "1,'01/02/2020 at 10:00',NA,b\n2,?,'?',B\n3,?,'it\\'s, 5%',NA\n3,?,?,b\n"
    )
    table = read(content, None).table
    assert table.X["due date band"].tolist() == ["1", "2", "3", "3"]
    assert table.X["when it"][0] == pd.Timestamp("2020-02-01 10:00")
    assert table.X.k.dropna().tolist() == ["NA", "?", "it's, 5%"]
    assert table.labels.tolist() == ["b", "B", "NA", "b"]


@pytest.mark.parametrize(
    ("form", "value", "moment"),
    [
        ("d/M/yyyy h:mm a", "3/4/2021 2:05 PM", "2021-04-03 14:05"),
        ("M/d/y h:m:s a", "3/4/2021 12:5:7 AM", "2021-03-04 00:05:07"),
        ("yyyy-D", "2020-60", "2020-02-29"),
        ("yyyyDDD kk:mm", "2021032 07:30", "2021-02-01 07:30"),
        ("yyyyMMddHHmmss.S", "20210403140507.250", "2021-04-03 14:05:07.25"),
        ("dd.MM.yyyy HH:mm z", "03.04.2021 22:00 PST", "2021-04-04 06:00Z"),
        ("dd.MM.yyyy HH:mm zzz", "03.04.2021 22:00 GMT+01:00", "2021-04-03 21:00Z"),
        ("EEE MMM dd HH:mm:ss z yyyy", "Sat Apr 03 22:00:00 EST 2021", "2021-04-04 03:00Z"),
        ("dd-MM-yyyy hh:mm a z", "03-04-2021 10:00 PM UTC", "2021-04-03 22:00Z"),
        ("dd-MM-yyyy'T'HH:mmZ", "03-04-2021T22:00-0530", "2021-04-04 03:30Z"),
        ("dd-MM-yyyy'T'HH:mmX", "03-04-2021T22:00+02", "2021-04-03 20:00Z"),
        ("yyyy-MM-dd'T'HH:mmXXX", "2021-04-03T22:00Z", "2021-04-03 22:00Z"),
        ("EEEE, d MMMM ''yy", "Saturday, 3 April '21", "2021-04-03"),
        ("dd-MM-yy", "15-09-65", "1965-09-15"),
    ],
)
def test_dates_are_read_as_declared(read, form, value, moment):
    header = HEADER.replace("numeric", f'date "{form}"')
    assert read(f'{header}"{value}",x,n\n?,y,p\n', None).table.X.a[0] == pd.Timestamp(moment)


def test_a_format_without_a_day_gives_times_of_day(read):
    header = HEADER.replace("numeric", "date 'hh.mm a'")
    X = read(f"{header}'02.05 PM',x,n\n'12.30 AM',y,p\n", None).table.X
    assert X.a.tolist() == [time(14, 5), time(0, 30)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "1,z,n\n", "line 8 .*'z' does not fit the attribute 'k'"),
        (PLAIN + "one,x,n\n", "line 8 .*'one' does not fit the attribute 'a'"),
        (PLAIN + "1,x\n", "line 8 .*2 values for 3 attributes"),
        (PLAIN + "{7 1}\n", "line 8 .*sparse row"),
        (PLAIN.replace("numeric", "relational"), "line 2 .*'relational'"),
        (HEADER, "no rows of data"),
    ],
)
def test_a_fault_is_refused_by_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, None)
