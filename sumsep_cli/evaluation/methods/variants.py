"""From the flags of `sumsep run` to the methods that they describe."""

from collections.abc import Callable, Collection, Iterable

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.evaluation.methods.family import PROBE_SIZES, Family
from sumsep_cli.evaluation.methods.method import (
    IMPORTED,
    Method,
    MethodSpec,
    build_method,
    find_family,
    panel_methods,
)
from sumsep_cli.evaluation.methods.native import VARIANTS
from sumsep_cli.evaluation.methods.studies import first_values, varied_methods
from sumsep_cli.evaluation.search import PAPERS_TUNING, Grid, Params, Tuning, candidates_of
from sumsep_cli.tasks.task import TaskName


def methods_from_flags(
    models: Iterable[str],
    flags: Grid,
    params: Params,
    grid: Grid,
    *,
    baselines: bool,
    imported: Collection[str],
    note: Callable[[str], object],
    tuning: Tuning = PAPERS_TUNING,
    vary: Grid | None = None,
    task: TaskName = "classify",
) -> list[Method]:
    """Each setting goes to the models that have it; the named `flags` only to our own.

    A list of variants (see `VARIANTS`) or in `vary` gives a method for each value; any other list
    is a grid.
    """
    models, vary = list(dict.fromkeys(models)), vary or {}
    if twice := sorted(vary.keys() & {*flags, *params, *grid}):
        raise InputError(f"{twice[0]} is set twice, by --vary and by another flag. Keep one.")
    required = params | first_values(vary)
    families = {
        name: find_family(name, params=required, task=task)
        for name in models
        if name not in imported
    }
    known = {name: set(family.make().get_params()) for name, family in families.items()}
    flagged = {name: known[name] & set(flags) if families[name].native else set() for name in known}
    _check_all_used(flags, params | grid | vary, flagged, known)

    methods = []
    for model in models:
        if model in imported:
            methods.append(build_method(MethodSpec(model=IMPORTED, name=model), task=task))
            continue
        lists = {name: values for name, values in flags.items() if name in flagged[model]}
        variants = {name: lists.pop(name) for name in VARIANTS if name in lists}
        fixed = {name: value for name, value in params.items() if name in known[model]}
        lists |= {name: values for name, values in grid.items() if name in known[model]}
        spec = MethodSpec(model=model, params=fixed, grid=lists, **vars(tuning))
        varied = {name: values for name, values in vary.items() if name in known[model]}
        methods += _valid_variants(spec, variants, varied, task, note)
    for flag, names in (("--grid", grid), ("--param", params)):
        for name in names:
            _note_replaced_grids(
                flag, name, {m: f for m, f in families.items() if name in known[m]}, note
            )
    if baselines:
        methods += panel_methods(tuning, task)
    return list({method.name: method for method in methods}.values())


def _note_replaced_grids(
    flag: str, name: str, having: dict[str, Family], note: Callable[[str], object]
) -> None:
    """A setting meant for one model can weaken another that has a parameter of that name."""
    replaced = [
        model
        for model, family in having.items()
        if any(name in family.grid({}, *size) for size in PROBE_SIZES)
    ]
    if replaced and len(having) > 1:
        note(
            f"{flag} {name} goes to {' and '.join(having)}, and so replaces the default grid of "
            f"{name} in {' and '.join(replaced)}. An experiment file gives each method its own."
        )


def _check_all_used(
    flags: Grid, settings: Params, flagged: dict[str, set[str]], known: dict[str, set[str]]
) -> None:
    models = ", ".join(known) or "an imported method"
    for name in flags:
        if name in settings:
            raise InputError(f"{name} is set twice, by --{name} and by --param or --grid.")
        if not any(name in names for names in flagged.values()):
            raise InputError(
                f"--{name} does not apply to {models}. Choose another --model, or set a "
                "parameter with --param NAME=VALUE."
            )
    available = set().union(*known.values())
    for name in settings:
        if name not in available:
            raise unknown_name(f"parameter of {models}", name, sorted(available))


def _valid_variants(
    spec: MethodSpec, variants: Grid, vary: Grid, task: TaskName, note: Callable[[str], object]
) -> list[Method]:
    methods, refusals = [], {}
    for variant in candidates_of(variants):
        try:
            methods += varied_methods(
                spec.model_copy(update={"params": spec.params | variant}), vary, task=task
            )
        except InputError as error:
            refusals[" ".join(f"--{name} {value}" for name, value in variant.items())] = error
    if not methods:
        raise next(iter(refusals.values()))
    for flags, refusal in refusals.items():
        note(f"Skipped {flags}. {refusal}")
    return methods
