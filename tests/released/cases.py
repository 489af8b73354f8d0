"""The tables that the released estimators are given, and what a program can see of them.

`make_fixtures.py` uses this with a released version, and the tests with today's.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

FIRST, SECOND, THIRD = "a66b8d5", "0f812e7", "66528c8"
FOLDERS = {
    FIRST: Path(__file__).resolve().with_name("fixtures"),
    **{one: Path(__file__).resolve().with_name(f"fixtures-{one}") for one in (SECOND, THIRD)},
}
PREDICTING = ("predict", "predict_proba", "decision_function", "transform")
COLUMN_FIELDS = ("name", "low", "high", "categories", "has_missing")


def typed(rows):
    """A column of each type that a frame can hold."""
    seen = pd.to_datetime(rows.seen, format="%d/%m/%Y %H:%M")
    return rows[["id", "a", "b", "shift", "member"]].assign(
        colour=rows.colour.astype("category"),
        day=pd.to_datetime(rows.day),
        seen=seen.dt.tz_localize("+09:00"),
        wait=pd.to_timedelta(rows.wait, unit="s"),
        visits=rows.visits.astype("Int64"),
    )


def table(release, file, kind):
    """X and y, in one of the forms that users give."""
    rows = pd.read_csv(FOLDERS[release] / file)
    match kind:
        case "two":
            return rows[["a", "b"]].to_numpy(), rows.two.to_numpy()
        case "three":
            return rows[["a", "b", "colour"]], rows.three.to_numpy()
        case "typed":
            return typed(rows), rows.three.to_numpy()
        case "number":
            return typed(rows), (rows.three + rows.visits.fillna(0)).to_numpy()
        case "text":
            return rows[["a", "colour", "day", "seen", "shift"]], (rows.two == "yes").to_numpy()
        case "sparse":
            return csr_array(rows[["a", "b"]].clip(lower=0).fillna(0)), rows.three.to_numpy()


def observed(model, X, names):
    """The results of these methods and the values of these attributes, as JSON can hold them."""
    views = {name: lambda method: method(X) for name in PREDICTING} | {
        "explain": lambda method: method(X[:5]).to_dict("list"),
        "explain_classes": lambda method: method(X[:2]).to_numpy(),
        "interactions": lambda method: method(top=2).to_dict("list"),
        "get_feature_names_out": lambda method: method(),
        "columns_": lambda columns: [[getattr(c, f) for f in COLUMN_FIELDS] for c in columns],
        # Their classes are not public.
        **dict.fromkeys(["expansion_", "encoding_", "projector_"], lambda part: part is not None),
    }
    return {name: _plain(views.get(name, _plain)(getattr(model, name))) for name in names}


def _plain(value):
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
