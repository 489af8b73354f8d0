from itertools import product

from sumsep_cli.formulas import escape_formula, unescape_formula


def test_formulas_are_escaped_and_numbers_are_not():
    formulas = ["=1+1", "@x", "-1+2", " =x", "-ve", "\tx"]
    assert [escape_formula(text) for text in formulas] == [f"'{text}" for text in formulas]
    assert [escape_formula(c) for c in (-1, "+0.5", "-1e-3", "-")] == ["-1", "+0.5", "-1e-3", "-"]


def test_any_text_survives_a_round_trip():
    for letters in product(["", "'", "=", "-", " ", "\t", "1", "ve"], repeat=4):
        text = "".join(letters)
        assert unescape_formula(escape_formula(text)) == text


def test_other_apostrophes_are_kept():
    for text in ("'tis", "'90s", "'-1", "'"):
        assert unescape_formula(text) == text == escape_formula(text)
