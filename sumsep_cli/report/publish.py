"""The files of a report: each result's tables and figures, the claims, and the page."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from sumsep_cli.bench.experiments.definition import PAPERS
from sumsep_cli.bench.experiments.result import Result, read_result, result_folders
from sumsep_cli.errors import InputError
from sumsep_cli.files import check_ours, write_atomically
from sumsep_cli.report.agreement import agreement
from sumsep_cli.report.comparison import comparison
from sumsep_cli.report.garcke.claims import claims
from sumsep_cli.report.layouts import find_layout
from sumsep_cli.report.names import ShortNames
from sumsep_cli.report.render import text
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.report.render.page import page, without_images
from sumsep_cli.report.render.table import Table, to_csv, to_latex, to_markdown
from sumsep_cli.tasks.metrics import METRICS, ranking_metrics

PAGE, CLAIMS, README = "report.html", "claims.md", "README.md"
TABLE_FILES = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
PICTURE_FILES = ("png", "pdf")
_ANOTHER_OUT = "Move that, or name another folder with --out."
# Raise it when a release changes the pages. `check` then skips those that older ones wrote.
PAGES = 2
# The other layouts are the papers' exhibits, which are all about the error.
LAYOUTS_FOR_ANY_METRIC = ("comparison", "descent", "modern")


@dataclass(frozen=True)
class Report:
    """Everything under one root, where each result has a folder of its name."""

    root: Path
    sections: list[tuple[Result, list[Exhibit]]]
    claims: list[Table]  # the totals of the verdicts, and Garcke's claims
    metric: str | None = None  # in place of each result's own

    @classmethod
    def of(cls, root: Path, results: list[Result]) -> "Report":
        sections = [(result, _exhibits(result)) for result in results]
        return cls(root, sections, [*agreement(results), *claims(results)])

    @classmethod
    def read(cls, root: Path) -> "Report":
        results = [read_result(folder) for folder in result_folders(root)]
        return cls.of(root, sorted(results, key=lambda result: _reading_order(result.name)))

    @property
    def results(self) -> list[Result]:
        return [result for result, _ in self.sections]

    @property
    def names(self) -> list[str]:
        return [result.name for result in self.results]

    @property
    def page(self) -> Path:
        return _page_path(self.root, self.metric)

    @cached_property
    def from_older_version(self) -> bool:
        """Whether some files differ from today's, and an older release may have written them."""
        older = [result.name for result in self.results if result.pages < PAGES]
        return bool(older and self._differences(older))

    def by(self, metric: str | None) -> "Report":
        """The same results ranked and tested by this metric, if one is given."""
        if metric is None:
            return self
        results = [one.by(metric) for one in self.results if METRICS[metric].task in one.tasks]
        return Report(self.root, [(one, _exhibits(one)) for one in results], [], metric)

    def locations(self, names: Collection[str]) -> str:
        folders = ", ".join(str(folder) for folder, _ in self._folders(names))
        return f"Tables and figures are in {folders}.\nThe page is {self.page}."

    def texts(self, names: Collection[str]) -> dict[Path, str]:
        """The contents of the claims and of the named results' tables."""
        files = {self.root / CLAIMS: _markdown(self.claims)} if self.claims else {}
        for folder, exhibits in self._folders(names):
            if self.metric is None:
                files[folder / README] = _markdown(exhibits)
            for table in (exhibit for exhibit in exhibits if isinstance(exhibit, Table)):
                for suffix, form in TABLE_FILES.items():
                    files[folder / f"{table.name}.{suffix}"] = form(table)
        return files

    def pictures(self, names: Collection[str]) -> dict[Path, Picture]:
        return {
            folder / f"{exhibit.name}.{suffix}": exhibit
            for folder, exhibits in self._folders(names)
            for exhibit in exhibits
            if isinstance(exhibit, Picture)
            for suffix in PICTURE_FILES
        }

    def write(self, names: Collection[str], metric: str | None = None) -> "Report":
        """Write the named results' files, and the claims and the page for all.

        The files of `metric` are added, and its report is returned. Those of any metric that was
        asked for before are renewed.
        """
        check_root(self.root)
        asked = [
            one for one in ranking_metrics() if one == metric or _page_path(self.root, one).exists()
        ]
        reports = {one: self.by(one) for one in (*asked, None)}
        files = {path: data for one in reports.values() for path, data in one._files(names).items()}
        for path, content in files.items():
            write_atomically(path, content)
        for folder, _ in self._folders(names):
            _remove_outdated(folder, files)
        return reports[metric]

    def _files(self, names: Collection[str]) -> dict[Path, str | bytes]:
        files: dict[Path, str | bytes] = {**self.texts(names)}
        for path, picture in self.pictures(names).items():
            files[path] = (
                picture.png if path.suffix == ".png" else figure_bytes(picture.figure, "pdf")
            )
        return files | {self.page: page(self.sections, self.claims)}

    def mismatches(self, names: Collection[str]) -> list[str]:
        """The files that differ from what the runs give. Pixels vary, so only text counts.

        The Markdown pages and their pictures must exist. The rest need not be committed, and is
        compared where it is found.
        """
        differences = self._differences(names)
        if self.from_older_version:
            newer = {self.root / result.name for result in self.results if result.pages >= PAGES}
            differences = {path: why for path, why in differences.items() if path.parent in newer}
        return [f"{path} {why}" for path, why in differences.items()]

    def _differences(self, names: Collection[str]) -> dict[Path, str]:
        expected = self.texts(names)
        if self.page.is_file():
            expected[self.page] = page(self.sections, self.claims, images=False)
        missing = {
            path: "is missing"
            for path in [*expected, *self.pictures(names)]
            if (path.name in (README, CLAIMS) or path.suffix == ".png") and not path.is_file()
        }
        return missing | {
            path: "does not follow from the runs"
            for path, content in expected.items()
            if path.is_file() and without_images(path.read_text("utf-8", "replace")) != content
        }

    def printed(self, names: Collection[str]) -> list[Table]:
        exhibits = [exhibit for _, found in self._folders(names) for exhibit in found]
        return [one for one in exhibits if isinstance(one, Table) and not one.appendix]

    def _folders(self, names: Collection[str]) -> list[tuple[Path, list[Exhibit]]]:
        return [
            (self.root / one.name, exhibits) for one, exhibits in self.sections if one.name in names
        ]


def check_root(root: Path) -> None:
    """Refuse a folder in which a page, or the claims, are the user's own."""
    pages = (_page_path(root, metric) for metric in (None, *ranking_metrics()))
    for path in pages:
        check_ours(path, b"<title>sumsep report</title>", remedy=_ANOTHER_OUT)
    headings = b"## Our mean errors against", b"## Garcke's claims"
    check_ours(root / CLAIMS, *headings, remedy=_ANOTHER_OUT)


def check_folder(folder: Path, mark: Path) -> None:
    """A folder with files in it is ours only if it has the `mark`."""
    if folder.exists() and not mark.is_file() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} holds files that sumsep did not write. {_ANOTHER_OUT}")


def _exhibits(result: Result) -> list[Exhibit]:
    suits = result.metric == result.by(None).metric or result.layout in LAYOUTS_FOR_ANY_METRIC
    exhibits = (find_layout(result.layout).render if suits else comparison)(result)
    names = ShortNames.of(result)
    return [names.in_table(one) if isinstance(one, Table) else one for one in exhibits]


def _page_path(root: Path, metric: str | None) -> Path:
    return root / (f"report-{metric}.html" if metric else PAGE)


def _reading_order(name: str) -> tuple[int, str]:
    return PAPERS.index(name) if name in PAPERS else len(PAPERS), name


def _markdown(exhibits: Collection[Exhibit]) -> str:
    return "\n".join(
        to_markdown(one)
        if isinstance(one, Table)
        else f"![]({quote(one.name)}.png)\n\n{text.markdown(one.title)}\n"
        for one in exhibits
    )


def _remove_outdated(folder: Path, current: Collection[Path]) -> None:
    """Delete tables and figures that the result no longer has.

    To spare a user's own files, a name is deleted only if it exists in all of our formats.
    """
    for stem in {path.stem for path in folder.iterdir() if path.name.startswith(folder.name)}:
        for suffixes in (TABLE_FILES, PICTURE_FILES):
            paths = [folder / f"{stem}.{suffix}" for suffix in suffixes]
            if all(path.is_file() and path not in current for path in paths):
                for path in paths:
                    path.unlink()
