import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sumsep_cli"
# Each may import those before it.
LAYERS = ["tables", "tasks", "datasets", "models", "evaluation", "bench", "report", "workflows"]
MODEL_LAYERS = [
    *("kernels", "threads", "monitor", "stored_arrays", "inputs", "objectives", "separable"),
    *(
        "additive",
        "local_terms",
        "intervals",
        "fitted",
        "explain",
        "auto",
        "saving",
        "export",
        "estimators",
    ),
]
SHARED = {"errors", "files", "formulas", "old_pickles", "progress"}


def imported_names(part):
    for path in [*part.rglob("*.py"), *part.parent.glob(f"{part.name}.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_only_the_command_line_prints(layer):
    names = set(imported_names(PACKAGE / layer))
    layers = {name.split(".")[1] for name in names if name.startswith("sumsep_cli.")}
    assert layer in layers and layers <= {*LAYERS[: LAYERS.index(layer) + 1], *SHARED}
    assert not [name for name in names if name.startswith(("click", "rich.console"))]


def test_imports_run_one_way_among_the_models():
    parts = {path.stem for path in (PACKAGE / "models").iterdir() if path.name[0] != "_"}
    assert parts == set(MODEL_LAYERS)
    for place, part in enumerate(MODEL_LAYERS):
        names = imported_names(PACKAGE / "models" / part)
        used = {name.split(".")[2] for name in names if name.startswith("sumsep_cli.models.")}
        assert used <= set(MODEL_LAYERS[: place + 1]), part


def modules_after(script, folder=None):
    script += "; import sys; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], text=True, cwd=folder).split()


def test_the_command_line_starts_without_the_numerical_libraries():
    loaded = modules_after("import sumsep_cli.cli.main")
    assert "click" in loaded and not {"numpy", "pandas", "numba"} & set(loaded)


def test_fit_evaluate_and_predict_need_nothing_of_a_study(tmp_path):
    commands = [
        "data export liver -o liver.csv",
        "fit liver.csv --target class --folds 2 --jobs 1 -o model.json",
        "evaluate model.json liver.csv",
        "predict model.json liver.csv",
    ]
    calls = (f"main({command.split()}, standalone_mode=False)" for command in commands)
    loaded = modules_after("from sumsep_cli.cli.main import main; " + "; ".join(calls), tmp_path)
    assert "sumsep_cli.evaluation.fit_and_score" in loaded and "sumsep_cli.bench" not in loaded
