"""What a user can say about a file when it cannot be told from the file itself."""

import codecs
from dataclasses import dataclass

from sumsep_cli.errors import InputError

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    """None and empty mean: find out from the file. Each field has a flag of the same name."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    na: tuple[str, ...] = ()  # further markers of a missing value
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    keep_case: bool = False
    not_na: tuple[str, ...] = ()  # usual markers of a missing value that are categories here
    day_first: bool | None = None  # the order in dates such as 03/04/2024
    year_first: bool = False  # for such as 24/04/03
    use: tuple[str, ...] = ()  # columns to keep though they look like ids
    header_rows: int | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(
                f"--separator must be one character, tab or space, not {self.separator!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError(f"--skip-rows must be 0 or more, not {self.skip_rows}.")
        if self.header_rows is not None and self.header_rows < 1:
            raise InputError(f"--header-rows must be 1 or more, not {self.header_rows}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, UnicodeError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None

    @property
    def delimiter(self) -> str | None:
        return SEPARATOR_NAMES.get(self.separator or "", self.separator)
