"""Running benchmarks part by part, and writing the page that shows what each part last measured."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import Measurement
from sumsep_cli.bench.experiments.provenance import provenance
from sumsep_cli.errors import UnavailableError
from sumsep_cli.files import write_atomically
from sumsep_cli.report.render.table import Table, to_markdown, to_terminal
from sumsep_cli.report.render.text import significant

RESULTS = Path(__file__).with_name("results")


def run_parts(stored: Path, parts: Mapping[str, Callable[[], list]]) -> dict[str, Any]:
    """Run the parts that the command line names, or all. Each is stored as soon as it ends."""
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    for name in names:
        print(f"Measuring {name}", file=sys.stderr, flush=True)
        started = time.perf_counter()
        try:
            rows = [asdict(row) if is_dataclass(row) else row._asdict() for row in parts[name]()]
        except UnavailableError as error:
            sys.exit(f"Error: {error}")
        origin = provenance("", [0], time.perf_counter() - started, 0)
        found = json.loads(stored.read_text(encoding="utf-8")) if stored.exists() else {}
        found[name] = {key: origin[key] for key in ("hardware", "versions", "wall_seconds")}
        found[name]["rows"] = rows
        write_atomically(stored, json.dumps(found, indent=1, default=lambda v: v.item()) + "\n")
    return {name: found[name] for name in parts if name in found}


def measurements(found: Mapping[str, Any], but: str) -> list[Measurement]:
    return [Measurement(**row) for name in found if name != but for row in found[name]["rows"]]


def speed_table(lines: Iterable[Measurement]) -> Table:
    header = ["Work", "Peer", "Note", "Ours", "Peer's", "Ratio", "Target", "Met"]
    table = Table("speed", "Speed and memory beside a peer", header, labels=3)
    for m in lines:
        sizes = (f"{significant(value)} {m.unit}" for value in (m.ours, m.peer))
        verdict = f"{m.ratio:#.3g}".rstrip("."), f"{m.target:.3g}", "yes" if m.met else "NO"
        table.add(m.work.replace("`", ""), m.peer_name, m.note, *sizes, *verdict)
    table.notes.append("The ratio is the peer's figure over ours; the target is its least value.")
    return table


def write_page(
    path: Path,
    title: str,
    command: str,
    found: Mapping[str, Any],
    tables: list[Table],
    end: str = "",
) -> None:
    """Parts that ran on another machine, or with other versions, are named with theirs."""
    setups: dict[str, list[str]] = {}
    for name, part in found.items():
        versions = ", ".join(
            f"{package} {version}" for package, version in part["versions"].items()
        )
        setups.setdefault(f"{part['hardware']}, with {versions}", []).append(name)
    where = "; ".join(
        f"on {setup}" + (f" ({', '.join(names)})" if len(setups) > 1 else "")
        for setup, names in setups.items()
    )
    seconds = sum(part["wall_seconds"] for part in found.values())
    intro = f"# {title}\n\nWritten by `{command}` in {seconds:.0f} s {where}.\n"
    write_atomically(path, "\n".join([intro, *map(to_markdown, tables), end]).rstrip() + "\n")
    print(*map(to_terminal, tables), sep="\n")
