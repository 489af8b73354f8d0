"""The rules by which a column's values are read, which a model keeps for its new rows."""

from typing import NamedTuple

from sumsep_cli.tables.options import ReadOptions


class Rules(NamedTuple):
    """Pickles hold these by position, so new fields go last."""

    as_in_files: bool = False  # text is trimmed, NA is missing, and letter case may be ignored
    na: tuple[str, ...] = ()
    not_na: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()
    keep_case: bool = False
    na_strays: bool = False
    zone: str | None = None
    unit: str | None = None  # of numbers, such as "$", "%" or "bhp"
    minutes_first: bool = False  # whether 12:30 is minutes and seconds
    spellings: tuple[str, ...] = ()  # other spellings of categories or gaps that training showed
    may_be_seconds: bool = False  # of durations, which models before format 3 kept as numbers

    @property
    def ignores_case(self) -> bool:
        return self.as_in_files and not self.keep_case

    def with_flags(self, flags: ReadOptions, in_file: bool) -> "Rules":
        return self._replace(
            as_in_files=self.as_in_files or in_file,
            na=(*self.na, *flags.na),
            not_na=(*self.not_na, *flags.not_na),
            zero=(*self.zero, *flags.zero),
            keep_case=self.keep_case if flags.keep_case is None else flags.keep_case,
            na_strays=self.na_strays or flags.na_strays,
            zone=flags.zone or self.zone,
        )
