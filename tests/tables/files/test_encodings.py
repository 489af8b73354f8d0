"""The encoding of a table is found, although most of the table is numbers."""

import pytest

from sumsep_cli.errors import InputError
from sumsep_cli.tables.files import opening

WESTERN = ["Zürich", "café", "€12", "£5", "20°C", "µg", "Größe", "São Paulo", "it’s", "Ørsted"]
OTHERS = {
    "cp1251": ["Москва", "мужской", "женский"],
    "koi8-r": ["Москва", "мужской", "женский"],
    "cp866": ["Москва", "мужской", "женский"],
    "cp1253": ["Αθήνα", "ναι", "όχι"],
    "cp1255": ["ירושלים", "חיפה", "גיל"],
    "cp1256": ["القاهرة", "نعم", "العمر"],
    "cp874": ["กรุงเทพ", "ชาย", "หญิง"],
    "gbk": ["北京", "上海", "广州市"],
    "big5": ["台北", "高雄", "年齡"],
    "cp932": ["東京都", "男性です", "カテゴリ", "ありがとう"],
    "euc-jp": ["東京都", "男性です", "カテゴリ", "ありがとう"],
    "cp949": ["서울", "부산", "남자"],
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Detectors that score the text take these for another encoding.
DENSE = [["É", "Ü"], ["£5k", "£7k"], ["à", "é"], ["½", "¼"], ["Größe", "ação"]]


def table(words):
    """The first name starts like a bitmap."""
    rows = (f"{20 + i % 97 / 7:.4f},{i * 37 % 1000},{w},{i % 2}\n" for i, w in enumerate(words))
    return "BMI,visits,word,outcome\n" + "".join(rows)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((encoding, words * 20) for encoding in ("utf-8", "cp1252") for words in DENSE),
        *(("utf-8", words * 20) for words in (["✓", "✗"], ["≥5", "≤3"], ["Ž", "Ř"], ["😀", "👍"])),
        *((encoding, ["a", "b"] * 20) for encoding in UNICODE),
        *((encoding, ["北京", "Москва", "Zürich"] * 10) for encoding in UNICODE),
        *((e, ["plain"] * 30 + [word]) for word in WESTERN for e in ("utf-8", "cp1252")),
        ("iso2022-jp", ["plain"] * 30 + ["東京都"]),
        ("iso2022-kr", ["plain"] * 30 + ["서울"]),
        *(("cp1252", ["plain", word] * 20) for word in WESTERN),
        *((encoding, ["plain"] * 9000 + ["Zürich"]) for encoding in ("utf-8", "cp1252")),
        *((encoding, ["北京"] * 30_000) for encoding in UNICODE),
    ],
    ids=lambda value: value if isinstance(value, str) else f"{len(value)} {value[-1]}",
)
def test_words_are_read_as_written_and_a_guess_is_noted(read, encoding, words):
    dataset = read(table(words).encode(encoding))
    assert dataset.table.X.word.tolist() == words
    assert any("--encoding" in note for note in dataset.notes) == (encoding not in UNICODE)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "word", ["plain", "Zürich", "<meta charset=latin-1>", "<meta charset=utf-8>"]
)
@pytest.mark.parametrize("name", ["MZ", "ID3", "OTTO", "½", "ÅÄÖ"])
def test_text_that_resembles_a_signature_or_a_declaration_is_text(read, name, word, encoding):
    X = read(table([word, "é"] * 5).replace("BMI", name).encode(encoding)).table.X
    assert (X.columns[0], X.word[0], X.word[1]) == (name, word, "é")


@pytest.mark.parametrize("encoding", OTHERS)
def test_another_encoding_is_never_misread_in_silence_and_is_read_when_named(read, encoding):
    words = OTHERS[encoding] * 10
    content = table(words).encode(encoding)
    try:
        said = " ".join(read(content).notes)
    except InputError as error:
        said = str(error)
    assert "--encoding" in said
    assert read(content, encoding=encoding).table.X.word.tolist() == words


@pytest.mark.parametrize("encoding", UNICODE)
def test_the_part_that_decides_may_end_inside_a_character(write, monkeypatch, encoding):
    content = table(["北😀é"] * 30)
    for size in range(40, 160, 4):
        monkeypatch.setattr(opening, "DECODED_BYTES", size)
        with opening.decoded(write(content.encode(encoding)), None).open() as stream:
            assert stream.read() == content


def test_windows_letters_beyond_that_part_are_refused_with_the_flag(read, monkeypatch):
    monkeypatch.setattr(opening, "DECODED_BYTES", 40)
    with pytest.raises(InputError, match=r"line 11 is not valid utf-8.*--encoding, such as cp1252"):
        read(table(["plain"] * 9 + ["Zürich"]).encode("cp1252"))


@pytest.mark.parametrize("end", [b"\x1a", b"\0", b"\0" * 99])
@pytest.mark.parametrize("word", ["Zürich", "Bern"])
def test_marks_after_the_end_are_ignored(read, word, end):
    assert read(table([word] * 4).encode("cp1252") + end).table.X.word.tolist() == [word] * 4


def test_a_named_encoding_is_used_and_checked(read):
    content = table(["plain", "Łódź"] * 2).encode("cp1250")
    dataset = read(content, encoding="cp1250")
    assert (dataset.table.X.word[1], dataset.notes) == ("Łódź", [])
    with pytest.raises(InputError, match=r"line 3 is not valid utf-8.*--encoding"):
        read(content, encoding="utf-8")
