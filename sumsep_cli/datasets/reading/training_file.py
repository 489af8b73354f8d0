"""What a saved model remembers of its training file, so that new files are read the same way."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.errors import InputError


@dataclass(frozen=True)
class TrainingFile:
    target: str = "class"
    columns: tuple[str, ...] = ()  # all of them, used or not
    na: tuple[str, ...] = ()
    keep_case: bool = False

    @classmethod
    def of(cls, dataset: Dataset, options: ReadOptions) -> Self:
        columns = dataset.file_columns or (*dataset.rows().X.columns, dataset.target)
        return cls(dataset.target, columns, options.na, options.keep_case)

    @classmethod
    def read(cls, saved: dict[str, Any], model_file: Path) -> Self:
        try:
            return TypeAdapter(cls).validate_python(saved)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise InputError(
                f"The model {model_file} is damaged: its {field!r} is not valid. Fit it again."
            ) from None

    @property
    def layouts(self) -> list[list[str]]:
        """The orders of columns that a file with no header may have."""
        return [list(self.columns), [name for name in self.columns if name != self.target]]

    def apply_to(self, options: ReadOptions) -> ReadOptions:
        keep_case = self.keep_case or options.keep_case
        return replace(options, na=self.na + options.na, keep_case=keep_case)
