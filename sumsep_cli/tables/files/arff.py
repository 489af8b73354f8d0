"""ARFF, as Weka and KEEL write it.

Neither SciPy nor liac-arff reads all of Weka's own files, and a CSV library knows neither two
kinds of quote in one row nor sparse rows. So one pattern cuts every line into its values.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.files.cells import Cells, FileTable, Row, column_names, in_blocks
from sumsep_cli.tables.files.opening import TextFile

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE = r"(?:[^\s,{}%\x1a\0]+|(?<=\d)%(?![ \t]*[^\W\d]))+"  # the sign in 5% starts no comment
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|{_BARE}")
_EMPTY_FIELD = re.compile(r"(^|,)\s*(?=,|$)")
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# A field of a Java pattern goes by its longest start that is listed: dd by d, and yyyy by yyy.
_JAVA_DATE = {
    "y": "%Y", "yy": "%y", "yyy": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j",
    "E": "%a", "EEEE": "%A", "H": "%H", "k": "%H", "h": "%I", "K": "%I", "a": "%p", "m": "%M",
    "s": "%S", "S": "%f", "z": "%z", "Z": "%z", "X": "%z",
}  # fmt: skip
_ZONE = re.compile(r"(?:GMT|UTC)?[+-]\d+(?::\d\d)?|(?<![A-Z])[A-Z]{1,5}(?![a-z])")


class _Attribute(NamedTuple):
    name: str
    is_number: bool = False
    values: list[str] | None = None
    date_format: str | None = None


def read_arff(text: TextFile) -> FileTable:
    attributes, roles = [], {}
    with text.open() as stream:
        for start, line in enumerate(stream, 1):
            keyword, *rest = _tokens(line) or [""]
            if (keyword := keyword.lower()) == "@data":
                break
            if keyword == "@attribute":
                attributes.append(_attribute(line, start))
            elif keyword.startswith(("@input", "@output")):  # KEEL's
                roles[keyword.rstrip("s")] = column_names([_unquoted(name) for name in rest])
            elif keyword not in ("", "@relation"):
                raise _invalid(start, "@attribute or @data is expected")
    names = column_names([attribute.name for attribute in attributes])
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    zeros = [repr(attribute.values[0]) if attribute.values else "0" for attribute in attributes]

    def rows() -> Iterator[Row]:
        with text.open() as stream:
            for place, line in islice(enumerate(stream, 1), start - 1, None):
                tokens = _tokens(line)[place == start :]  # a row may follow @data on its line
                if 0 < len(tokens) < len(names) and tokens[0] != "{" and place > start:
                    tokens = _tokens(_EMPTY_FIELD.sub(r"\1?", line.strip()))
                if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
                    del tokens[-3:]
                    if (note := "the rows' weights are not used.") not in table.notes:
                        table.notes.append(note)
                if tokens:
                    yield place, _dense(tokens, zeros, place)

    def blocks() -> Iterator[Cells]:
        for block in in_blocks(rows(), names):
            pairs = zip(names, attributes, strict=True)
            yield Cells({n: _column(block, n, attribute) for n, attribute in pairs}, block.places)

    target = (roles.get("@output") or names or [""])[-1]
    inputs = {*(roles.get("@input") or names), target}
    declared = {name for name, a in zip(names, attributes, strict=True) if a.values is not None}
    table = FileTable(names, blocks, "line", target=target, declared=declared)
    table.unused = {name: "it is not among the @inputs" for name in names if name not in inputs}
    return table


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", lambda escape: _unescaped(escape[1]), token[1:-1])


def _unescaped(code: str) -> str:
    if len(code) == 1:
        return _ESCAPES.get(code, code)
    return bytes.fromhex(code[1:]).decode("utf-16-be", "replace")


def _attribute(line: str, place: int) -> _Attribute:
    if not (found := _ATTRIBUTE.match(line)):
        raise _invalid(place, "an attribute needs a name and a type")
    name, kind = _unquoted(found[1]), found[2].lower()
    rest = [_unquoted(token) for token in _tokens(found[3]) if token != "}"]
    if kind == "{":
        return _Attribute(name, values=rest)
    if kind == "date" and rest:
        form = re.sub(r"'[^']*'|([a-zA-Z])\1*|%", _strptime_field, " ".join(rest))
        return _Attribute(name, date_format=form)
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise _invalid(place, f"the type {kind!r} cannot be read")
    return _Attribute(name, is_number=kind not in ("string", "date"))


def _strptime_field(field: re.Match[str]) -> str:
    if not field[1]:  # literal text, where '' is a quote
        return (field[0].strip("'") or "'").replace("%", "%%")
    starts = [start for start in _JAVA_DATE if field[0].startswith(start)]
    return _JAVA_DATE[max(starts, key=len)] if starts else field[0]


def _dense(tokens: list[str], zeros: list[str], place: int) -> list[str]:
    if tokens[0] != "{":
        if len(tokens) != len(zeros):
            raise _invalid(place, f"it has {len(tokens)} values for {len(zeros)} attributes")
        return tokens
    row = zeros.copy()
    try:
        for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[int(index)] = value
    except (ValueError, IndexError):
        raise _invalid(place, "a sparse row is {INDEX VALUE, ...}, counting from 0") from None
    return row


def _column(block: Cells, name: str, attribute: _Attribute) -> pa.ChunkedArray:
    tokens = block.columns[name].combine_chunks().dictionary_encode()
    values, declared = [], set(attribute.values or ())
    for token in tokens.dictionary.to_pylist():
        try:
            values.append(_value(token, attribute, declared))
        except ValueError:
            place = block.places[block.columns[name].index(token).as_py()]
            raise _invalid(place, f"{token[:40]!r} does not fit the attribute {name!r}") from None
    distinct = pa.array(values, pa.float64() if attribute.is_number else pa.string())
    return pa.chunked_array([distinct.take(tokens.indices)])


def _value(token: str, attribute: _Attribute, declared: set[str]) -> Any:
    if token in ("?", "<null>"):
        return None
    value = _unquoted(token) if token[0] in "'\"" else token
    if attribute.is_number:
        return float(value)
    if attribute.values is not None and value not in declared:
        raise ValueError(value)
    return _date(value, attribute.date_format) if attribute.date_format else value


def _date(value: str, form: str) -> str:
    """ISO 8601, and the zone as it is spelt. A value that does not fit is read like any text."""
    for zone in _ZONE.findall(value) if "%z" in form else [""]:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(value, form.replace("%z", zone))
            if "%y" in form and moment.year > datetime.now().year + 20:  # Java's rule
                moment = moment.replace(year=moment.year - 100)
            has_day = re.search("%[yYmbBdj]", form)
            return f"{(moment if has_day else moment.time()).isoformat()} {zone}".strip()
    return value


def _invalid(place: int, cause: str) -> InputError:
    return InputError(
        f"line {place} is not valid ARFF: {cause}. Correct it, or save the table as CSV."
    )
