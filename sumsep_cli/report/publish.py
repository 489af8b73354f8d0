"""The files of a report: each result's tables and figures, the claims, and the page."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sumsep_cli.bench.experiments.definition import PAPERS
from sumsep_cli.bench.experiments.result import Result, read_result, result_folders
from sumsep_cli.files import write_atomically
from sumsep_cli.report.agreement import agreement
from sumsep_cli.report.garcke.claims import claims
from sumsep_cli.report.layouts import find_layout
from sumsep_cli.report.render import text
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import figure_bytes
from sumsep_cli.report.render.page import page, without_images
from sumsep_cli.report.render.table import Table, to_csv, to_latex, to_markdown

PAGE, CLAIMS, README = "report.html", "claims.md", "README.md"
TABLE_FILES = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
PICTURE_FILES = ("png", "pdf")
# Only the pages of the first release lack this tag.
GENERATOR_TAG = '<meta name="generator" content="sumsep">'


@dataclass(frozen=True)
class Report:
    """Everything under one root, where each result has a folder of its name."""

    root: Path
    sections: list[tuple[Result, list[Exhibit]]]
    claims: list[Table]  # the totals of the verdicts, and Garcke's claims

    @classmethod
    def of(cls, root: Path, results: list[Result]) -> "Report":
        sections = [(result, find_layout(result.layout).render(result)) for result in results]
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
    def from_older_version(self) -> bool:
        """Whether the first release wrote the files, whose tables had other columns and rules."""
        path = self.root / PAGE
        html = path.read_text("utf-8", "replace") if path.is_file() else ""
        return "<title>sumsep report</title>" in html and GENERATOR_TAG not in html

    def locations(self, names: Collection[str]) -> str:
        folders = ", ".join(str(folder) for folder, _ in self._folders(names))
        return f"Tables and figures are in {folders}.\nThe page is {self.root / PAGE}."

    def texts(self, names: Collection[str]) -> dict[Path, str]:
        """The contents of the claims and of the named results' tables."""
        files = {self.root / CLAIMS: _markdown(self.claims)} if self.claims else {}
        for folder, exhibits in self._folders(names):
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

    def write(self, names: Collection[str]) -> None:
        """Write the named results' files, and the claims and the page for all."""
        files: dict[Path, str | bytes] = {**self.texts(names)}
        for path, picture in self.pictures(names).items():
            files[path] = (
                picture.png if path.suffix == ".png" else figure_bytes(picture.figure, "pdf")
            )
        files[self.root / PAGE] = page(self.sections, self.claims)
        for path, content in files.items():
            write_atomically(path, content)
        for folder, _ in self._folders(names):
            _remove_outdated(folder, files)

    def mismatches(self, names: Collection[str]) -> list[str]:
        """The files that differ from what the runs give. Pixels vary, so only text counts.

        The Markdown pages and their pictures must exist. The rest need not be committed, and is
        compared where it is found.
        """
        if self.from_older_version:
            return []
        expected = self.texts(names)
        if (self.root / PAGE).is_file():
            expected[self.root / PAGE] = page(self.sections, self.claims, images=False)
        problems = [
            f"{path} is missing"
            for path in [*expected, *self.pictures(names)]
            if (path.name in (README, CLAIMS) or path.suffix == ".png") and not path.is_file()
        ]
        return problems + [
            f"{path} does not follow from the runs"
            for path, content in expected.items()
            if path.is_file() and without_images(path.read_text("utf-8", "replace")) != content
        ]

    def printed(self, names: Collection[str]) -> list[Table]:
        exhibits = [exhibit for _, found in self._folders(names) for exhibit in found]
        return [one for one in exhibits if isinstance(one, Table) and not one.appendix]

    def _folders(self, names: Collection[str]) -> list[tuple[Path, list[Exhibit]]]:
        return [
            (self.root / one.name, exhibits) for one, exhibits in self.sections if one.name in names
        ]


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

    Only a name that exists in every one of our formats is ours; a user's own files stay.
    """
    for stem in {path.stem for path in folder.iterdir() if path.name.startswith(folder.name)}:
        for suffixes in (TABLE_FILES, PICTURE_FILES):
            paths = [folder / f"{stem}.{suffix}" for suffix in suffixes]
            if all(path.is_file() and path not in current for path in paths):
                for path in paths:
                    path.unlink()
