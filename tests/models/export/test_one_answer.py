"""A messy table gives one answer from the command, pandas, polars, ONNX and each database."""

import io
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sumsep_cli import load_model
from tests.onnx_runs import open_session, run
from tests.sql_runs import DATABASES, open_database
from tests.user_table import sumsep

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 150
MODELS = [
    "--model sumsep --rank 2 --level 2 --lam 0.0001",
    "--rank 2 --level 2",
    "--model sumsep --rank 3 --level 1 --lam 0.0001 --loss poisson --exposure years",
]
# As a careful user would declare them. All other columns are text.
TYPES = {
    "place": "INT", "real": "DOUBLE PRECISION", "score": "INT", "code": "DECIMAL(8,2)",
    "shift": "TIME", "opens": "TIME", "day": "DATE", "town": "CHAR(20)",
}  # fmt: skip


@pytest.fixture(scope="module", params=DATABASES)
def database(request):
    with open_database(request.param) as opened:
        yield opened


def messy_table(seed):
    random = np.random.default_rng(seed)

    def some(*choices):
        return random.choice(np.array(choices, object), N)

    def one(*choices):
        return choices[random.integers(len(choices))]

    def moments():
        return pd.to_datetime(random.integers(10**9, 17 * 10**8, N), unit="s")

    def amounts(form, most):
        return [form.format(x) for x in random.uniform(0, most, N)]

    columns = {
        "real": amounts("{:.6g}", 10.0 ** random.integers(-7, 6)),
        "score": some(-999, *range(12)),
        "gaps": some("NA", "n/a", "-", *(f" {k}.5" for k in range(30))),
        "money": amounts(one("${:,.2f}", "{:,.1f} €"), 9000),
        "share": amounts("{:.1f}%", 100),
        "power": amounts(one("{:.0f} bhp", "{:,.0f} kms"), 9000),
        "member": some(*one(("Yes", "No"), ("true", "false"), ("T", "F"))),
        "answer": some("Yes", "Yes", "yes", "No", " No ", "maybe", "NA"),
        "town": some(
            "New York", "New  York", "Zürich", normalize("NFD", "Zürich"), "ZÜRICH", "a,b"
        ),
        "code": some(1, 2, 30, 400),
        "shift": some("06:00", "14:00", "22:00"),
        "opens": moments().strftime("%H:%M:%S"),
        "wait": [f"{hours}:{hours % 60:02}:30" for hours in random.integers(90, size=N)],
        "day": moments().strftime("%Y-%m-%d"),
        "slashed": moments().strftime(one("%Y/%m/%d", "%d/%m/%Y %H:%M", "%d.%m.%Y")),
        "short": [f"{day.month}/{day.day}/{day.year}" for day in moments()],
        "zoned": moments().strftime("%Y-%m-%d %H:%M:%S" + one("+0530", " -04:00", "Z")),
    }
    table = pd.DataFrame(columns).astype(str)
    effects = [random.random(N)[pd.factorize(table[name], sort=True)[0]] for name in table]
    table = table.mask(random.random(table.shape) < 0.05, "")
    return table.assign(years=amounts("{:.2f}", 1), y=np.sum(effects, 0).round(3), place=range(N))


@pytest.fixture(scope="module", params=range(3))
def case(request, tmp_path_factory):
    """The file, the model, and what the command predicts."""
    folder = tmp_path_factory.mktemp("messy")
    table = messy_table(request.param)
    table.assign(years=table.years.replace("0.00", "1")).to_csv(folder / "t.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        flags = f"--na -999 --categorical code --ignore place {MODELS[request.param]}"
        sumsep(f"fit t.csv --target y --no-cv --jobs 1 -o m.json {flags}")
        printed = pd.read_csv(io.StringIO(sumsep("predict m.json t.csv").stdout)).prediction
    assert printed.nunique() > N / 2
    return folder / "t.csv", load_model(folder / "m.json"), printed.to_numpy()


def test_frames_and_onnx_give_the_commands_answer(case):
    path, model, expected = case
    model.to_onnx(path.with_suffix(".onnx"))
    session, text = (
        open_session(path.with_suffix(".onnx")),
        pd.read_csv(path, dtype=str, na_filter=False),
    )
    years = pd.read_csv(path).years.to_numpy() if model.loss == "poisson" else 1
    for frame in (pd.read_csv(path), text, pl.read_csv(path, infer_schema_length=None)):
        np.testing.assert_allclose(model.predict(frame) * years, expected, rtol=1e-5)
        np.testing.assert_allclose(session.run(None, model.onnx_inputs(frame))[0], expected, 1e-5)

    # The graph itself knows the spellings and the markers.
    feed = pd.DataFrame({name: values[:, 0] for name, values in model.onnx_inputs(text).items()})
    raw = {name: text[name] for name in ("member", "answer", "town", "code", "shift")}
    feed = feed.assign(**raw, score=pd.read_csv(path).score)
    np.testing.assert_allclose(run(session, feed)[0], expected, rtol=1e-5)


def test_a_database_gives_the_commands_answer(case, database):
    path, model, expected = case
    database.load_csv(
        path, TYPES | {"member": "BOOLEAN"} if database.dialect == "postgres" else TYPES
    )
    result = database.run(model.to_sql(dialect=database.dialect))
    found = result.astype({"place": int}).sort_values("place").prediction.astype(float)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("case", [0], indirect=True)
def test_what_a_query_cannot_read_is_null_and_never_another_number(case, database):
    path, model, _ = case
    strangers = {
        "real": ["1,5", "12,34.5", "1 234", "(5)", "5-", "1e400x", "0x10", "1.2.3", "+.5", "1,234"],
        "share": ["20", "20 %", "0"],
        "power": ["5 kW", "5"],
        "town": ["zürich", "NEW   YORK", "new\xa0york", "Oslo", "Ｎew York", "Åre", "NULL", "'a"],
        "code": ["01", "1,0", "2.000", "7", "-999.0"],
        "shift": ["6:00", "06:00:00.0", "07:00"],
        "opens": ["8:30 pm", "8h30", "8:61", "8:30", "1:23.5", "::"],
        "wait": ["1h 30m", "2 days", "-1 days +23:00:00", "P1D", "1 day, 2:00:00"],
        "day": ["5 May 2023", "20230505", "2023-5-7", "2023-05", "2023-05-07 8:30 pm", "soon"],
        "zoned": ["2023-05-07 08:30 IST", "2023-05-07T08:30:00.5+01", "2023-05-07 08:30 UTC"],
    }
    first = pd.read_csv(path, dtype=str, na_filter=False)[:1]
    rows = [first.assign(**{name: cell}) for name, cells in strangers.items() for cell in cells]
    table = pd.concat(rows, ignore_index=True)
    found = database.score(model.to_sql(dialect=database.dialect), table).prediction.astype(float)
    assert len(found) / 3 < found.count() < len(found)
    for row, number in found.dropna().items():
        assert model.predict(table[row : row + 1])[0] == pytest.approx(number), table.iloc[row]


def test_yes_no_and_a_marker_in_the_training_file(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(Path(__file__).parents[2] / "inputs" / "yes_no_and_999.csv")
    table.assign(place=table.index).to_csv("t.csv", index=False)
    sumsep("fit t.csv --target y --na -999 --ignore place --no-cv --jobs 1 -o m.json")
    database.load_csv(tmp_path / "t.csv", {"score": "INT", "place": "INT"})
    result = database.run(load_model("m.json").to_sql(dialect=database.dialect))
    found = result.astype({"place": int}).sort_values("place").prediction.to_numpy(float)
    assert abs(found - table.y).mean() < 1
    np.testing.assert_allclose(found, load_model("m.json").predict(table))
