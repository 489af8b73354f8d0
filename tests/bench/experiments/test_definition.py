import pytest

from sumsep_cli.bench.experiments.definition import PAPERS, load_experiment, shipped_experiments
from sumsep_cli.bench.experiments.plan import make_plan
from sumsep_cli.errors import InputError
from sumsep_cli.report.layouts import find_layout

SMALL = "datasets: [circle]\nmethods: [lda]\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)


@pytest.fixture
def plan_of(tmp_path):
    def plan(text, quick=False, name="trial"):
        (tmp_path / f"{name}.yaml").write_bytes(text.encode("latin-1"))
        return make_plan(load_experiment(str(tmp_path / f"{name}.yaml")), quick)

    return plan


def counts(plan):
    return {(block.part, block.dataset): block.methods for block in plan.blocks}


@pytest.mark.parametrize("name", sorted({*shipped_experiments(), *PAPERS}))
def test_shipped_experiments_are_valid(name):
    experiment = load_experiment(name)
    find_layout(experiment.definition.layout)
    assert experiment.name == name
    assert make_plan(experiment, quick=True).blocks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL + "baseline: true", "Did you mean 'baselines'"),
        (SMALL + "protocol: {fold: 3}", "at protocol: Unknown key 'fold'. Did you mean 'folds'"),
        (SMALL + "protocol: {folds: 1}", "folds must be from 2"),
        (SMALL + "quick: {methods: [ldaa]}", "Did you mean 'lda'"),
        (SMALL + "methods: [qda]", "line 3: 'methods' is given twice"),
        (SMALL + "parts: {main: {}}", "rename"),
        (SMALL + "parts: {../up: {}}", "pattern"),
        ("datasets: [circel]\nmethods: [lda]", "Did you mean 'circle'"),
        ("datasets: [circle, Circle]\nmethods: [lda]", "2 data sets are called"),
        ("datasets: [circle]\nmethods: [lda, lda]", "2 methods are called"),
        ("datasets: [circle]\nmethods: [{model: lda, gird: {}}]", "entry 1: .* mean 'grid'"),
        ("datasets: [circle]\nmethods: [{model: lda, splits: 0}]", "splits: .* greater"),
        ("datasets: [{name: a.csv, read: {seperator: x}}]\nmethods: [lda]", "mean 'separator'"),
        ("datasets: [circle]", "nothing to run"),
        ("methods: [lda]", "at datasets"),
        ("", "key: value"),
        ("datasets: [circle", "not valid YAML"),
        ("title: caf\xe9", "not valid YAML"),
        ("title: !!python/name:os.getcwd", "not valid YAML"),
        pytest.param(BOMB, "expands to more than", id="alias bomb"),
        pytest.param(MERGE_BOMB, "expands to more than", id="merge bomb"),
        pytest.param("a: &a [*a]", "expands to more than", id="cycle"),
        pytest.param("- " * 2000, "nested too deeply", id="deep"),
        pytest.param("#" * 300_000, "too long", id="long"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(plan_of, text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


def test_a_misspelt_experiment_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'modern'"):
        load_experiment("modren")


LIMITED = """
protocol: {splits: 8}
datasets: [circle, {name: liver, splits: 4}]
methods: [lda, {model: qda, splits: 6}]
parts:
  long: {protocol: {}, datasets: [liver], methods: [lda]}
  inherits: {datasets: [spirals]}
quick: {splits: 3, datasets: [liver], methods: [qda]}
"""


def test_the_lowest_limit_on_splits_counts_and_parts_inherit(plan_of):
    assert counts(plan_of(LIMITED)) == {
        ("main", "meyer/circle"): {"lda": 8, "qda": 6},
        ("main", "meyer/liver"): {"lda": 4, "qda": 4},
        ("long", "meyer/liver"): {"lda": 100},
        ("inherits", "meyer/spirals"): {"lda": 8, "qda": 6},
    }
    assert counts(plan_of(LIMITED, quick=True)) == {("main", "meyer/liver"): {"qda": 3}}


def test_an_edited_copy_does_not_take_a_shipped_experiments_folder(plan_of):
    assert plan_of(SMALL, name="table2").experiment.name == "table2-custom"
