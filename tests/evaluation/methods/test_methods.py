import pytest

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method


def method(model="sumsep", grid=None, name=None, **params):
    return build_method(MethodSpec(model=model, name=name, params=params, grid=grid or {}))


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "sumsep-ll-local"),
        ({"loss": "hh", "reg": "global", "solver": "newton"}, "sumsep-hh-global"),
        ({"procedure": "gmp"}, "sumsep-ll-global-gmp"),
        ({"reg": "global", "solver": "lbfgs"}, "sumsep-ll-global-lbfgs"),
        ({"rank": 4, "grid": {"lam": ["1e-2", 1]}}, "sumsep-ll-local-lam=0.01,1-rank=4"),
        ({"model": "additive", "solver": "pegasos", "segments": 10}, "additive"),
        ({"model": "additive", "solver": "exact", "projection": "rand2"}, "additive-exact-rand2"),
        ({"model": "svm", "C": 1.0}, "svm-C=1.0"),
    ],
)
def test_a_name_shows_what_is_not_the_default(settings, name):
    assert method(**settings).name == name


def test_the_identity_follows_the_settings_and_not_the_spelling():
    assert method(loss="ll", reg="local", name="mine").identity == method().identity
    assert method(grid={"rank": [2]}).identity == method(rank=2).identity
    others = [
        method(),
        method(rank=2),
        method(grid={"rank": [2, 3]}),
        method(h=0.1),
        method("auto"),
    ]
    assert len({one.identity for one in others}) == len(others)


def test_fixed_parameters_leave_the_grid_and_given_values_replace_its_own():
    assert method("svm", C=1.0, grid={"gamma": [1, 2]}).grid(100, 5) == {"gamma": [1, 2]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "svn"}, "Did you mean 'svm'"),
        ({"rnak": 2}, "Did you mean 'rank'"),
        ({"model": "svm", "C": -1}, "'C' parameter"),
        ({"model": "nn", "grid": {"n_neighbors": [1, 0]}}, "n_neighbors"),
        ({"model": "qda", "ridge": -1}, "ridge"),
        ({"model": "lvq", "prototypes": 0}, "prototypes"),
        ({"grid": {"level": [2, 40]}}, "level"),
        ({"grid": {"rank": []}}, "a grid needs"),
        ({"grid": {"lam": [1] * 101, "h": [1] * 101}}, "10,000"),
        ({"rank": 2, "grid": {"rank": [1, 2]}}, "both fixed and in the grid"),
        ({"model": "imported"}, "needs its name"),
    ],
)
def test_a_bad_description_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        method(**settings)
