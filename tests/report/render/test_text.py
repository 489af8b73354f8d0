import pytest
from markdown_it import MarkdownIt
from markupsafe import escape

from sumsep_cli.report.render import text
from sumsep_cli.report.render.figures import figure_bytes, new_figure


@pytest.mark.parametrize("name", ["<b>", "[red](x)", "a_b%", "_a_", "*a*", "`a`", "&amp;", "a\\|b"])
def test_markdown_shows_a_name_as_it_is(name):
    assert MarkdownIt().renderInline(text.markdown(name)) == escape(name)


def test_control_characters_are_spelt_out():
    assert text.plain("a\x1b[31m\nb") == r"a\x1b[31m\nb"


def test_a_plot_label_is_not_mathematics():
    figure = new_figure(2, 1)
    figure.suptitle(text.plot_text(r"$\nosuchsymbol$ 語"))
    assert figure_bytes(figure).startswith(b"\x89PNG")


def test_rounding_noise_changes_no_printed_digit():
    assert text.number(2.125 + 1e-13) == text.number(2.125 - 1e-13)
    assert text.number(-1e-5, signed=True) == "+0.00"
