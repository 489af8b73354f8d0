"""What a user can say about a file when it cannot be told from the file itself."""

import codecs
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import cast
from zoneinfo import ZoneInfo

from sumsep_cli.errors import InputError

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
SEPARATOR_NAMES |= dict.fromkeys(("ctrl-a", "^A", "\\x01", "\\001", "\\u0001"), "\x01")  # Hive's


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
    keep_case: bool | None = None
    not_na: tuple[str, ...] = ()  # usual markers of a missing value that are categories here
    day_first: bool | None = None  # the order in dates such as 03/04/2024
    year_first: bool = False  # for such as 24/04/03
    use: tuple[str, ...] = ()  # columns to keep though they look like ids
    header_rows: int | None = None
    zero: tuple[str, ...] = ()  # words for 0, such as nil
    na_strays: bool = False  # whether words among numbers or times are missing
    zone: str | None = None  # of the times whose own zone is not clear
    last_year: int | None = None  # that two digits can stand for
    text: tuple[str, ...] = ()  # columns whose words are inputs

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(
                f"--separator must be one character, tab, space or ctrl-a, not {self.separator!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError(f"--skip-rows must be 0 or more, not {self.skip_rows}.")
        if self.header_rows is not None and self.header_rows < 1:
            raise InputError(f"--header-rows must be 1 or more, not {self.header_rows}.")
        if self.last_year is not None and not 1100 <= self.last_year <= 9999:
            raise InputError(f"--last-year must have four digits, not {self.last_year}.")
        try:
            self.zone and time_zone(self.zone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"Unknown zone {self.zone!r}. Try one such as Asia/Kolkata, +05:30 or UTC."
            ) from None
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, UnicodeError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None

    @property
    def delimiter(self) -> str | None:
        return SEPARATOR_NAMES.get(self.separator or "", self.separator)


def time_zone(name: str) -> tzinfo:
    """From an offset or a name of the time zone database."""
    is_offset = name.startswith(("+", "-"))
    return cast(tzinfo, datetime.strptime(name, "%z").tzinfo) if is_offset else ZoneInfo(name)
