"""Finds the table in the rows of a text file or a sheet: titles, header, body and footnotes."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, dropwhile, islice
from statistics import median_high

import pandas as pd

from sumsep_cli.datasets.dataset import default_names
from sumsep_cli.datasets.reading.cells import TEXT, Cells, check_size, column_names, folded
from sumsep_cli.datasets.reading.numerals import is_missing, is_number
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError

Row = tuple[int, list[str]]  # where it starts, and its cells

HEAD_ROWS = 200
KIND_ROWS = 25  # enough to tell a column of numbers from one of text
BLOCK_CELLS = 1_000_000


def arrange(
    rows: Iterable[Row], unit: str, options: ReadOptions, expected: Collection[str]
) -> Cells:
    """`expected` holds column names that the caller knows: they give the header away."""
    rows = dropwhile(lambda row: not _filled(row[1]), (row for row in rows if row[1]))
    first_rows = list(islice(rows, HEAD_ROWS))
    head = [row for row in first_rows if _filled(row[1])]
    if not head:
        raise InputError("it holds no rows.")
    check_size(1, max(len(cells) for _, cells in head))
    # A number could be data, so it counts as a name only together with all the others.
    known = {folded(name) for name in expected}
    if len(known) == 1 or not any(known <= set(map(folded, cells)) for _, cells in head[:10]):
        known = {name for name in known if not is_number(name)}
    notes: list[str] = []

    titles = 0 if options.skip_rows is not None else _count_titles([c for _, c in head], known)
    (start, first), *below = head[titles:]
    if titles:
        notes.append(f"the table starts at {unit} {start} (--skip-rows changes that).")
    if first[0].startswith("# "):  # as numpy.savetxt writes a header
        first = [first[0][2:], *first[1:]]
    body = [cells for _, cells in below]
    if _lacks_name_for_row_names(first, body):
        first = ["", *first]
    has_header = _is_header(first, body, known) if options.header is None else options.header
    if has_header is None:
        raise InputError(
            f"cannot tell whether {unit} {start} ({', '.join(first[:4])[:60]!r}) holds names or "
            "data. Give --header or --no-header."
        )

    names = column_names(first) if has_header else default_names(len(first))
    rows = (row for row in chain(first_rows, rows) if row[0] >= start + has_header)
    frame = _frame(_body(rows, first, has_header, unit, notes), names)
    if (place := _totals_row(frame)) is not None:
        frame = frame.drop(index=place)
        notes.append(f"skipped {unit} {place}: it holds totals.")
    if has_header:
        unnamed = [name for name, cell in zip(names, first, strict=True) if not cell.strip()]
        frame = frame.drop(columns=[n for n in unnamed if frame[n].str.strip().eq("").all()])
    else:
        notes.append(f"no header, so the columns are called x1 to x{len(names)}.")
    return Cells(frame, unit, has_header, notes=notes)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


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
        is_comment = texts[0].startswith("#") and len(cells) != len(head[-1])
        # A row of data with many gaps is short too, but its first word recurs in its column.
        recurs = len(texts) > 1 and any(row[:1] == cells[:1] != [""] for row in head[index + 1 :])
        if recurs or not (is_title or is_comment):
            return index
    return len(head) - 1


def _lacks_name_for_row_names(first: list[str], body: list[list[str]]) -> bool:
    """As R's write.table saves a table."""
    one_short = len(first) > 1 and {len(cells) for cells in body} == {len(first) + 1}
    if not one_short or not all(map(_is_word, first)) or not any(row[-1].strip() for row in body):
        return False
    row_names = [cells[0] for cells in body]
    counted = row_names == [str(number) for number in range(1, len(body) + 1)]
    return counted or (len(set(row_names)) == len(body) > 1 and all(map(_is_word, row_names)))


def _is_header(first: list[str], body: list[list[str]], known: set[str]) -> bool | None:
    """Whether the first row holds names; None if the evidence is mixed."""
    names = [folded(cell) for cell in first if cell.strip()]
    if len(names) > 2 and names == [str(number) for number in range(len(names))]:
        return True  # as pandas names unnamed columns
    over_numbers, over_text = [], []
    for position, cell in enumerate(first):
        column = [row[position] for row in body if position < len(row)]
        column = [value for value in column if not is_missing(value)]
        repeats = Counter(map(folded, column))
        if folded(cell) in known and 10 * repeats[folded(cell)] <= len(column) + 9:
            return True
        if not column or is_missing(cell):
            continue
        if 2 * sum(map(is_number, column[:KIND_ROWS])) > len(column[:KIND_ROWS]):
            over_numbers.append(_is_word(cell))
        elif 2 * len(repeats) <= len(column):
            over_text.append(folded(cell) not in repeats)
    if over_numbers and all(over_numbers):
        return True
    votes = over_numbers + over_text
    if not votes:
        return not any(map(is_number, first))
    if all(votes):
        return True
    # One rare category proves nothing, but a word above numbers does.
    return None if any(over_numbers) or (over_text and all(over_text)) else False


def _body(
    rows: Iterable[Row], first: list[str], has_header: bool, unit: str, notes: list[str]
) -> Iterator[Row]:
    """The rows of data, all as wide as the first row."""
    width = len(first)
    used = max(position for position, cell in enumerate(first, 1) if cell.strip())
    footnotes: list[Row] = []
    skipped: list[int] = []
    for row in rows:
        place, cells = row
        if has_header and cells == first:
            skipped.append(place)
        elif len(cells) == width or (len(cells) >= used and not _filled(cells[width:])):
            if footnotes:
                raise _ragged(footnotes[0], width, unit)
            yield row if len(cells) == width else (place, (cells + [""] * width)[:width])
        elif cells[0].startswith("#"):
            skipped.append(place)
        elif _filled(cells) == 1 and _is_word(cells[0]):
            footnotes.append(row)
        elif _filled(cells):
            raise _ragged(row, width, unit)
    if skipped := sorted(skipped + [place for place, _ in footnotes]):
        more = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        notes.append(f"skipped {unit} {skipped[0]}{more}: a comment, footnote or repeated header.")


def _totals_row(frame: pd.DataFrame) -> int | None:
    """The last row, if it starts with the word Total and no other row does."""
    filled = [(place, row) for place, row in frame.tail(5).iterrows() if _filled(list(row))]
    if len(filled) < 2:
        return None
    place, row = filled[-1]
    name, word = next((name, cell) for name, cell in row.items() if cell.strip())
    is_total = folded(word).rstrip(":") in ("total", "totals", "grand total", "sum")
    return place if is_total and frame[name].eq(word).sum() == 1 else None


def _ragged(row: Row, width: int, unit: str) -> InputError:
    return InputError(
        f"{unit} {row[0]} has {len(row[1])} fields where the table has {width}. Complete the "
        f"{unit} or quote the values that hold the separator; --separator and --skip-rows "
        "correct a wrong guess."
    )


def _frame(rows: Iterator[Row], names: list[str]) -> pd.DataFrame:
    """Built in blocks, since Arrow holds text in a fraction of the memory that Python needs."""
    blocks, n_rows = [], 0
    while block := list(islice(rows, BLOCK_CELLS // len(names))):
        n_rows += len(block)
        check_size(n_rows, len(names))
        places, cells = zip(*block, strict=True)
        blocks.append(pd.DataFrame(list(cells), list(places), names, dtype=TEXT))
    if not blocks:
        raise InputError("it has a header but no rows of data.")
    return pd.concat(blocks)
