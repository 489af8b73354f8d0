"""`make readme`: the README's tables, from the committed runs, and its picture of a card."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.bench.experiments.result import read_result
from sumsep_cli.report.tabarena import tabarena

ROOT = Path(__file__).parents[1]
VARIANTS = {
    "LL local": "sumsep-ll-local",
    "HH local": "sumsep-hh-local",
    "LL global": "sumsep-ll-global",
    "HH global": "sumsep-hh-global",
}
SETTINGS = {
    "auto": "**`auto`**",
    "auto-high": "**`auto`, high effort**",
    "auto-high-local": "**`auto`, high effort, local terms**",
}
IN_COLUMNS = "<style>body { max-width: none; columns: 3; font-size: 13px }</style>"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def garcke_table() -> str:
    runs = pd.concat(
        pd.read_csv(ROOT / f"results/{name}/runs.csv") for name in ("table2", "table3")
    )
    ours, rows = runs.groupby(["dataset", "method"])["error"].mean(), []
    for dataset, published in figures()["garcke"].items():
        cells = [f"{ours[dataset, m]:.2f} ({published[m]['mean']:.2f})" for m in VARIANTS.values()]
        rows.append([dataset.removeprefix("meyer/"), *cells])
    return markdown(["Data set", *VARIANTS], rows)


def tabarena_table() -> str:
    report_half, rows = tabarena(read_result(ROOT / "results/tabarena"))[0], []
    for entry, _, worst, mean, interval, _, seconds in report_half.rows:
        name = SETTINGS.get(entry, entry.removesuffix(", published").replace(" (default)", ""))
        rows.append([name, mean, interval, worst, seconds])
    return markdown(["Method", "Mean rank", "95% interval", "Worst", "Median seconds"], rows)


def draw_card(picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model, card = Path(folder, "liver.json"), Path(folder, "card.html")
        for command in ("fit", "liver", "-o", model), ("export", model, "-o", card):
            subprocess.run([sys.executable, "-m", "sumsep_cli", *command], check=True)
        card.write_text(card.read_text("utf-8") + IN_COLUMNS, "utf-8")
        flags = "--headless --no-sandbox --hide-scrollbars --disable-background-networking"
        shot = f"--screenshot={picture}", "--window-size=1800,1340", card.as_uri()
        subprocess.run(["chromium", *flags.split(), *shot], check=True, capture_output=True)


if __name__ == "__main__":
    text = (ROOT / "README.md").read_text("utf-8")
    for heading, table in ("Data set", garcke_table()), ("Method", tabarena_table()):
        text = re.sub(rf"(?m)^\| {heading} .*\n(\|.*\n)*", table, text)
    (ROOT / "README.md").write_text(text, "utf-8")
    draw_card(ROOT / "docs/card.png")
