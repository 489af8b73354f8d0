"""Short names of methods for tables and pictures. JSON and CSV keep the full ones."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.evaluation.methods.method import Method, StudyPoint
from sumsep_cli.evaluation.search import PAPERS_TUNING, Tuning, usual_tuning
from sumsep_cli.report.render.table import Table
from sumsep_cli.tasks.metrics import METRICS

_CLASS = re.compile(r"^[^\s:=]+:(\w+)")
_SETTING = re.compile(rf"-\w+=.+?(?=-\w+=|-(?:cv|random\d+|{'|'.join(METRICS)})\b|$)")
_GRID = re.compile(r"-\w+=[^\[{,]+(?:,|\.\.)[^\[{]+")
_INNER = {"holdout": "one holdout", "cv": "four folds"}


@dataclass(frozen=True)
class ShortNames:
    """Without a class's module, a grid's values, and the settings and tuning that methods share."""

    short: Mapping[str, str] = field(default_factory=dict)  # by full name
    settings: tuple[str, ...] = ()  # of all methods, as in "-rank=2"
    tuning: Tuning = PAPERS_TUNING  # of most methods that have a grid
    tunings: Mapping[str, Tuning] = field(default_factory=dict)  # of each method that has one
    spelt_out: Mapping[str, list[str]] = field(default_factory=dict)  # notes, by full name

    @classmethod
    def of(cls, result: Result) -> "ShortNames":
        return shorten(result.methods, result.tunings, result.points, result.self_tuned)

    def __call__(self, name: str) -> str:
        return self.short.get(name, name)

    def caption(self, title: str, methods: Iterable[str]) -> str:
        """The title, followed by what the short names of these methods no longer say."""
        methods = [name for name in dict.fromkeys(methods) if name in self.short]
        sentences = []
        if self.settings and methods:
            sentences.append(f"All have {', '.join(one[1:] for one in self.settings)}")
        tunings = {name: self.tunings[name] for name in methods if name in self.tunings}
        if self.tuning.changed and self.tuning in tunings.values():
            how = f"on {_INNER[self.tuning.inner]} by {METRICS[self.tuning.select_by].word}"
            if self.tuning.candidates:
                how += f", among at most {self.tuning.candidates:,} random candidates"
            others = [self(name) for name, own in tunings.items() if own != self.tuning]
            but = f", except for {', '.join(others)}" if others else ""
            sentences.append(f"Grids are selected {how}{but}")
        if not sentences:
            return title
        stop = "." if title.endswith(".") else ""
        return ". ".join(filter(None, [title.removesuffix("."), *sentences])) + stop

    def in_table(self, table: Table) -> Table:
        cells = [cell for row in (table.header, *table.rows) for cell in row]
        methods = list(dict.fromkeys(name for cell in cells for name in self._named_in(cell)))
        header, *rows = (list(map(self._in_cell, row)) for row in (table.header, *table.rows))
        spelt_out = dict.fromkeys(note for name in methods for note in self.spelt_out[name])
        for_paper = table.for_paper
        return replace(
            table,
            title=self.caption(table.title, methods),
            header=header,
            rows=rows,
            notes=[*table.notes, *([f"{'; '.join(spelt_out)}."] if spelt_out else [])],
            for_paper=(lambda: self.in_table(for_paper())) if for_paper else None,
            for_csv=table.for_csv or table,
        )

    def _named_in(self, cell: str) -> list[str]:
        """The method that a cell names, or the several that it lists."""
        names = [cell] if cell in self.short else cell.split(", ")
        return names if all(name in self.short for name in names) else []

    def _in_cell(self, cell: str) -> str:
        return type(cell)(", ".join(map(self, self._named_in(cell))) or cell)


def names_of(methods: Collection[Method]) -> ShortNames:
    tunings = {method.name: method.tuning for method in methods if method.has_grid}
    points = {method.name: method.point for method in methods if method.point}
    self_tuned = {method.name for method in methods if method.tunes_itself}
    return shorten(dict.fromkeys(method.name for method in methods), tunings, points, self_tuned)


def shorten(
    methods: Iterable[str],
    tunings: Mapping[str, Tuning],
    points: Mapping[str, StudyPoint],
    self_tuned: Collection[str] = (),
) -> ShortNames:
    """`tunings` holds the methods that have a grid. Names that would coincide stay longer."""
    methods = list(methods)
    tuning = usual_tuning(tunings[name] for name in methods if name in tunings) or PAPERS_TUNING
    # A study's tables and curves also show its methods without their sizes and varied values.
    stems = {
        stem: name
        for name, point in points.items()
        for stem in (point.of, point.curve(name))
        if name in methods
    }
    tunings = {**{s: tunings[name] for s, name in stems.items() if name in tunings}, **tunings}
    names = list(dict.fromkeys([*methods, *stems]))
    each = [_SETTING.findall(name) for name in names]
    shared = [one for one in each[0] if all(one in found for found in each)] if names[1:] else []
    settings = tuple(one for one in shared if not _GRID.fullmatch(one))

    suffix = "".join(f"-{word}" for word in tuning.words)
    plain = {name: _without(name, settings) for name in names}
    for name in (name for name in names if tunings.get(name) == tuning):
        plain[name] = re.sub(rf"{suffix}(?=-\w+=|$)", "", plain[name])
    plain = _distinct(plain, {name: name for name in names})
    classes = _distinct({name: _CLASS.sub(r"\1", text) for name, text in plain.items()}, plain)
    grids = {name: list(filter(_GRID.fullmatch, _SETTING.findall(name))) for name in names}
    short = _distinct({name: _without(classes[name], grids[name]) for name in names}, classes)

    spelt_out: dict[str, list[str]] = {name: [] for name in names}
    for name, notes in spelt_out.items():
        if classes[name] != plain[name] and (match := _CLASS.match(name)):
            notes.append(f"{match[1]} is {match[0]}")
        source = stems.get(name, name)
        if source in self_tuned:
            notes.append(f"{short[name]} tunes itself, on folds and candidates of its own")
        stem = short[points[source].of if source in points else name]
        for grid in grids[name] if short[name] != classes[name] else ():
            parameter, _, values = grid[1:].partition("=")
            notes.append(f"{stem} selects {parameter} from {values.replace(',', ', ')}")
    return ShortNames(short, settings, tuning, tunings, spelt_out)


def _without(name: str, settings: Collection[str]) -> str:
    return _SETTING.sub(lambda match: "" if match[0] in settings else match[0], name)


def _distinct(shorter: Mapping[str, str], longer: Mapping[str, str]) -> dict[str, str]:
    counts, taken = Counter(shorter.values()), set(longer.values())
    return {
        name: text if counts[text] == 1 and text not in taken else longer[name]
        for name, text in shorter.items()
    }
