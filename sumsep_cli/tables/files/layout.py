"""Finds the table in the rows of a text file or a sheet: titles, header, body and footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from statistics import median_high

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.categories import folded
from sumsep_cli.tables.columns.numerals import is_missing, is_number
from sumsep_cli.tables.files.cells import (
    Cells,
    FileTable,
    Row,
    check_size,
    column_names,
    no_rows,
)
from sumsep_cli.tables.labelled import default_names
from sumsep_cli.tables.options import ReadOptions

HEAD_ROWS = 200
KIND_ROWS = 25  # enough to tell a column of numbers from one of text
_MOST_SUBHEADERS = 4
_CATEGORY_ROWS = 10  # in fewer, a value that occurs only once means nothing
_WORD_AMONG_NUMBERS, _TOO_UNLIKELY = 0.02, 0.001  # chances for a row of data

_RULE = re.compile(r"[-=+|: ]*(---|===)[-=+|: ]*")  # as databases and Markdown draw them
_REMARK = re.compile(r"(?i)^[(*#©†]|: |\b(rows?|records)\b|^(trailer|footer|eof)\b|\S( +\S+){4}")


@dataclass(frozen=True)
class TablePosition:
    """Where a table lies."""

    unit: str  # "line" or "row"
    start: int  # of the data
    names: list[str]
    first: list[str]  # the header's cells, or else those of the first row
    has_header: bool
    has_row_names: bool
    notes: list[str]
    sample: list[list[str]]  # the first rows of data
    every_row: bool  # whether a row that could be data is kept, though it reads like a remark

    def table(self, blocks: Callable[[], Iterator[Cells]]) -> FileTable:
        table = FileTable(self.names, blocks, self.unit, self.has_header, notes=self.notes)
        if self.has_header:
            table.unnamed = {
                n for n, c in zip(self.names, self.first, strict=True) if not c.strip()
            }
        if self.has_row_names:
            table.unused[self.names[0]] = "it holds R's row names"
        return table


def find_layout(
    rows: Iterable[Row],
    unit: str,
    options: ReadOptions,
    expected: Collection[str],
    every_row: bool,
    like_r: bool = False,
) -> TablePosition:
    """`expected` holds column names that the caller knows: they give the header away."""
    top = list(islice(dropwhile(lambda row: not _filled(row[1]), rows), HEAD_ROWS))
    head = [row for row in top if _filled(row[1])]
    if not head:
        raise InputError("it holds no rows.")
    check_size(1, max(len(cells) for _, cells in head))
    # A number could be data, so it counts as a name only together with all the others.
    known = {folded(name) for name in expected}
    if len(known) == 1 or not any(known <= set(map(folded, cells)) for _, cells in head[:10]):
        known = {name for name in known if not is_number(name)}

    titles = 0 if options.skip_rows is not None else _count_titles([c for _, c in head], known)
    (start, first), *below = head[titles:]
    notes = [f"the table starts at {unit} {start} (--skip-rows changes that)."] if titles else []
    first, body = [first[0].removeprefix("# "), *first[1:]], [cells for _, cells in below]
    if has_row_names := _lacks_name_for_row_names(first, body, like_r):
        first = ["", *first]
    has_header = _is_header(first, body, known) if options.header is None else options.header
    if has_header is None:
        raise InputError(
            f"cannot tell whether {unit} {start} ({', '.join(first[:4])[:60]!r}) holds names or "
            "data. Give --header or --no-header."
        )
    names = column_names(first) if has_header else default_names(len(first))
    data = [row for row in top if row[0] >= start + has_header]
    if has_header and options.header_rows:
        del data[: options.header_rows - 1]
    elif has_header and (count := _count_subheaders([cells for _, cells in data])):
        notes.append(f"the header takes {count + 1} {unit}s (--header-rows changes that).")
        del data[:count]
    if not data:
        raise no_rows()
    sample = [cells for _, cells in data if len(cells) >= len(first) and is_ordinary(cells)]
    is_next = len(first) == 1 and has_header and data[0] is below[0]  # after any blank lines
    start = start + 1 if is_next else data[0][0]
    layout = TablePosition(
        unit, start, names, first, has_header, has_row_names, notes, sample, every_row
    )
    list(Body(layout).data(data))  # a row that does not fit explains more than a missing column
    return layout


@dataclass
class Body:
    """One pass over the rows below the header, which sorts the data from the rest."""

    layout: TablePosition
    footnotes: list[Row] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    def data(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows of data, all as wide as the table."""
        first, width = self.layout.first, len(self.layout.first)
        used = max((n for n, cell in enumerate(first, 1) if cell.strip()), default=1)
        header = first[self.layout.has_row_names :] if self.layout.has_header else None

        def fits(cells: list[str]) -> bool:
            return len(cells) == width or (len(cells) >= used and not _filled(cells[width:]))

        for place, cells in rows:
            if not cells and width == 1:  # a gap, unless it ends the file
                self.footnotes.append((place, [""]))
                continue
            is_padded = fits(cells)
            if cells == header or _is_rule(cells) or (not is_padded and "".join(cells)[:1] == "#"):
                self.skipped.append(place)
            elif self._is_footnote(cells, is_padded):
                self.footnotes.append((place, cells))
            elif is_padded or _filled(cells):
                held, self.footnotes = self.footnotes, []  # data follows, so they were no footnotes
                for at, row in (*held, (place, cells)):
                    if fits(row):
                        yield at, row if len(row) == width else (row + [""] * width)[:width]
                    elif _filled(row):
                        raise self._ragged(at, row)

    def finish(self) -> None:
        footnotes = [place for place, cells in self.footnotes if _filled(cells)]
        if skipped := sorted(self.skipped + footnotes):
            more = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
            self.layout.notes.append(
                f"skipped {self.layout.unit} {skipped[0]}{more}: a comment, rule, footnote or "
                "repeated header."
            )

    def _is_footnote(self, cells: list[str], is_padded: bool) -> bool:
        if is_padded and is_ordinary(cells):
            return False
        texts = [(position, cell.strip()) for position, cell in enumerate(cells) if cell.strip()]
        if not texts or not _is_word(texts[0][1]):
            return not texts and bool(self.footnotes)
        if len(texts) == 1 and (self.footnotes or (not is_padded and cells[0].strip())):
            return True
        position, text = texts[0]
        column = list(_values(self.layout.sample, position))
        is_remark = _REMARK.search(text) and not any(map(_REMARK.search, column))
        is_remark = is_remark and not (is_padded and self.layout.every_row)
        return bool(is_remark or _is_among_figures(text, column))

    def _ragged(self, place: int, cells: list[str]) -> InputError:
        unit, width = self.layout.unit, len(self.layout.first)
        return InputError(
            f"{unit} {place} has {len(cells)} fields where the table has {width}. Complete or "
            "remove it, or quote the values that hold the separator; --separator and --skip-rows "
            "correct a wrong guess."
        )


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def _is_rule(cells: list[str]) -> bool:
    return bool(_RULE.fullmatch(" ".join(cells)))


def is_ordinary(cells: list[str]) -> bool:
    """Whether a row has too much in it to be a footnote or a rule."""
    return _filled(cells) >= min(2, len(cells)) and not _is_rule(cells)


def _is_among_figures(text: str, column: list[str]) -> bool:
    """Whether this is the only such word in a column of numbers, dates or times."""
    figures = [is_number(c) or bool(re.match(r" *\d+[-/.:]\d", c)) for c in (text, *column)]
    return not figures[0] and 2 * sum(figures) > len(column) and text not in column


def _count_subheaders(rows: list[list[str]]) -> int:
    """How many rows of units, questions or rules stand between the names and the data."""
    for count in range(min(_MOST_SUBHEADERS, len(rows)), 0, -1):
        above = [*filter(_filled, rows[: count - 1]), rows[count - 1]]
        if all(_is_rule(cells) or _is_unlike(cells, rows[count:]) for cells in above):
            return count
    return 0


def _is_unlike(cells: list[str], body: list[list[str]]) -> bool:
    """Whether a row has no value like those below it, in too many columns for that to be chance."""
    chance = 1.0
    for position, cell in ((n, cell) for n, cell in enumerate(cells) if not is_missing(cell)):
        column = list(_values(body, position))
        counts = Counter(map(folded, column))
        # A survey's tick box has its label above it, and that as its only value.
        if is_number(cell) or (folded(cell) in counts and len(counts) > 1):
            return False
        if _is_among_figures(cell, column[:KIND_ROWS]):
            chance *= _WORD_AMONG_NUMBERS
        elif folded(cell) not in counts and len(column) >= _CATEGORY_ROWS:
            # Good and Turing: new values are about as common as those that occur once.
            chance *= (list(counts.values()).count(1) + 1) / (len(column) + 1)
    return chance < _TOO_UNLIKELY


def _count_titles(head: list[list[str]], known: set[str]) -> int:
    """How many rows of titles and comments stand above the table."""
    typical = median_high(map(_filled, head))
    for index, cells in enumerate(head[:-1]):
        texts = [cell.strip() for cell in cells if cell.strip()]
        if any(folded(text) in known for text in texts):
            return index
        is_short = len(texts) < typical and _is_word(texts[0])
        following = head[index + 1]
        precedes_names = _filled(following) > len(texts) and not any(map(is_number, following))
        is_title = is_short and (2 * len(texts) <= typical or precedes_names)
        precedes_known = _is_word(texts[0]) and not known.isdisjoint(map(folded, following))
        is_comment = (texts[0].startswith("#") or precedes_known) and len(cells) != len(head[-1])
        # A row of data with many gaps is short too, but its first word recurs in its column.
        recurs = len(texts) > 1 and any(row[:1] == cells[:1] != [""] for row in head[index + 1 :])
        if recurs or not (is_title or is_comment):
            return index
    return len(head) - 1


def _lacks_name_for_row_names(first: list[str], body: list[list[str]], like_r: bool) -> bool:
    """As R's write.table saves a table. A decimal comma also gives each row one field too many."""
    one_short = len(first) > 1 and {len(cells) for cells in body} == {len(first) + 1}
    if not one_short or not all(map(_is_word, first)) or not any(row[-1].strip() for row in body):
        return False
    names = [cells[0] for cells in body]
    counted = names == [str(number) for number in range(1, len(body) + 1)]
    return counted or (len(set(names)) == len(body) > 1 and (like_r or all(map(_is_word, names))))


def _values(body: list[list[str]], position: int) -> Iterator[str]:
    return (row[position] for row in body if position < len(row) and not is_missing(row[position]))


def _is_header(first: list[str], body: list[list[str]], known: set[str]) -> bool | None:
    """Whether the first row holds names; None if the evidence is mixed."""
    names = [folded(cell) for cell in first if cell.strip()]
    if len(names) > 2 and names == [str(number) for number in range(len(names))]:
        return True  # as pandas names unnamed columns
    for position, cell in enumerate(first):
        if folded(cell) in known:
            column = [folded(value) for value in _values(body, position)]
            if 10 * column.count(folded(cell)) <= len(column) + 9:
                return True
    over_numbers, over_text = [], []
    for position, cell in enumerate(first):
        column = list(islice(_values(body, position), KIND_ROWS))
        if not column or is_missing(cell):
            continue
        if 2 * sum(map(is_number, column)) > len(column):
            over_numbers.append(_is_word(cell))
            continue
        column = [folded(value) for value in _values(body, position)]
        if 2 * len(set(column)) <= len(column):
            over_text.append(folded(cell) not in column)
    if over_numbers and all(over_numbers):
        return True
    votes = over_numbers + over_text
    if not votes:
        return not any(map(is_number, first))
    if all(votes):
        return True
    # One rare category proves nothing, but a word above numbers does.
    return None if any(over_numbers) or (over_text and all(over_text)) else False
