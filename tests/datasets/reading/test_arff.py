"""ARFF is read as Weka and KEEL read it."""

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
