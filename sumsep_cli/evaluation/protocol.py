"""The settings that say how a data set is cut into runs."""

from dataclasses import dataclass
from numbers import Integral

from sumsep_cli.errors import InputError, unknown_name

CHOICES = {
    "kind": ("cv", "splits", "official"),
    "missing": ("drop", "keep"),
    "scale": ("train", "all"),
}
LIMITS = {"repeats": (1, 1000), "folds": (2, 1000), "splits": (1, 100_000), "seed": (0, 2**32 - 1)}


@dataclass(frozen=True)
class Protocol:
    """How runs are made. `splits` keeps the first so many; run i never depends on how many."""

    kind: str = "cv"
    repeats: int = 10
    folds: int = 10
    splits: int | None = None
    seed: int = 0
    missing: str = "drop"
    scale: str = "train"
    raw: bool = False
    group: str | None = None  # a column; rows with one value in it stay in one fold
    time: str | None = None  # a column; each fold is tested on rows later than its training rows
    weight: str | None = None  # a column
    exposure: str | None = None  # a column

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                flag = "protocol" if name == "kind" else name
                raise unknown_name(f"value of --{flag}", getattr(self, name), choices)
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not (
                isinstance(value, Integral) and low <= int(value) <= high
            ):
                raise InputError(f"--{name} must be from {low} to {high:,}, not {value!r}.")
        for role, column in self.roles.items():
            if not column:
                raise InputError(f"--{role} needs the name of a column.")
            if self.kind == "official" and role != "time":
                raise InputError(f"Official splits take no --{role}. Use --protocol cv or splits.")
        if self.time and self.kind != "cv":
            raise InputError(f"--time makes its own folds. Leave out --protocol {self.kind}.")
        if self.time and self.repeats not in (1, Protocol.repeats):
            raise InputError("Folds in time cannot be repeated. Raise --folds, not --repeats.")

    @property
    def roles(self) -> dict[str, str]:
        """The columns that are set apart, by their flags."""
        named = {role: getattr(self, role) for role in ("time", "group", "weight", "exposure")}
        return {role: column for role, column in named.items() if column is not None}

    def __str__(self) -> str:
        """Words that differ whenever the splits or their preparation do."""
        design = {
            "cv": f"{self.repeats}×{self.folds}-fold cross-validation",
            "splits": "random splits",
            "official": "official splits",
        }[self.kind]
        parts = [
            f"{self.folds} folds forward in {self.time!r}" if self.time else design,
            self.group and f"grouped by {self.group!r}",
            self.weight and f"weighted by {self.weight!r}",
            self.exposure and f"per unit of {self.exposure!r}",
            self.splits and f"first {self.splits}",
            f"seed {self.seed}",
            self.missing != Protocol.missing and f"missing {self.missing}",
            self.scale != Protocol.scale and f"scale {self.scale}",
            self.raw and "raw",
        ]
        return ", ".join(str(part) for part in parts if part)
