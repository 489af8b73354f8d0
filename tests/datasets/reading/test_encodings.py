"""The encoding of a table is found, although most of the table is numbers."""

import pytest

from sumsep_cli.errors import InputError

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


def table(words):
    """The first name starts like a bitmap."""
    rows = (f"{20 + i % 97 / 7:.4f},{i * 37 % 1000},{w},{i % 2}\n" for i, w in enumerate(words))
    return "BMI,visits,word,outcome\n" + "".join(rows)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((encoding, words * 10) for encoding, words in OTHERS.items()),
        *((encoding, ["a", "b"] * 20) for encoding in UNICODE),
        *((encoding, ["北京", "Москва", "Zürich"] * 10) for encoding in UNICODE),
        *((e, ["plain"] * 30 + [word]) for word in WESTERN for e in ("utf-8", "cp1252")),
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


@pytest.mark.parametrize("encoding", ["cp1251", "cp1253", "gbk", "cp932", "cp949"])
def test_one_name_above_rows_of_numbers_shows_the_encoding(read, encoding):
    name = OTHERS[encoding][0]
    content = f"BMI,{name},outcome\n" + "20.5,3,1\n21.5,4,0\n" * 250
    assert list(read(content.encode(encoding)).table.X) == ["BMI", name]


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
