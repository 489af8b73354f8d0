"""Meyer's 17 methods as R runs them on our splits, and how a panel agrees with his own study."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.errors import UnavailableError
from sumsep_cli.evaluation import dataset_splits as splitting
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import shipped_folder

ERRORS_FILE = "meyer/errors.json"
PAIRS_FILE = "meyer/pairs.csv"
OVERALL = "all"
# Meyer's name for each method, and the Python baseline of its family.
PYTHON_NAMES = {
    "svm": "svm",
    "rpart": "tree",
    "lda": "lda",
    "qda": "qda",
    "nnet": "nnet",
    "glm": "glm",
    "multinom": "multinom",
    "knn": "nn",
    "lvq": "lvq",
    "fda.mars": "fda",
    "fda.bruto": "fda",
    "mda.mars": "mda",
    "mda.bruto": "mda",
    "bagging": "bagging",
    "dbagging": "dbagg",
    "randomForest": "rforest",
    "mart": "mart",
}
R_NAMES = {name: f"r-{name}" for name in PYTHON_NAMES}
# It is recorded beside the panel, and is no part of it.
DEFAULT_LVQ = "r-lvq.default"


@cache
def _recorded() -> dict[str, Any]:
    return json.loads((shipped_folder("data") / ERRORS_FILE).read_bytes())


def r_versions() -> dict[str, str]:
    """The version of R, and of each package, that made the recorded errors."""
    return _recorded()["versions"]


def recorded_splits() -> dict[str, tuple[str, Protocol]]:
    """By data set, the digest and the protocol of the recorded errors."""
    return {
        name: (one["digest"], Protocol(**one["protocol"]))
        for name, one in _recorded()["datasets"].items()
    }


def mismatch(dataset: str, digest: str, protocol: Protocol) -> str | None:
    """Why the recorded errors are not from these splits; None if they are.

    The arguments are a set's full name, its digest and its protocol, as a result records
    them, so the data need not be at hand.
    """
    record = _recorded()["datasets"].get(dataset)
    if record is None:
        return f"Meyer's methods were not run in R on {dataset}"
    recorded = Protocol(**record["protocol"])
    # An experiment gives the number of runs even when it makes them all.
    if protocol not in (recorded, replace(recorded, splits=len(record["test_rows"]))):
        return f"Meyer's methods were run in R on other splits ({recorded})"
    if (record["digest"], _recorded()["protocol_revision"]) != (digest, splitting.REVISION):
        return f"Meyer's methods were run in R on another version of {dataset} or of its splits"
    return None


def r_runs(dataset: str, digest: str, protocol: Protocol, extras: bool = False) -> pd.DataFrame:
    """A row for each run, with dataset, method, split, group, error (in percent) and failure.

    The arguments are those of `mismatch`. Errors from other splits are refused. `extras` adds
    the recorded methods that are not among the 17.
    """
    if reason := mismatch(dataset, digest, protocol):
        raise UnavailableError(f"{reason}. `python examples/meyer_panel.py` runs them again.")
    record = _recorded()["datasets"][dataset]
    frames = []
    for method, counts in record["misclassified"].items():
        if not extras and method not in R_NAMES.values():
            continue
        errors = 100 * np.array(counts, dtype=float) / record["test_rows"]
        columns = {"dataset": dataset, "method": method, "split": np.arange(len(errors))}
        failure = np.where(np.isnan(errors), "R could not fit the method", "")
        frames.append(
            pd.DataFrame(columns).assign(group=record["groups"], error=errors, failure=failure)
        )
    return pd.concat(frames, ignore_index=True)


def published_pairs() -> pd.DataFrame:
    """The pairs that differed at the 5% level in Meyer's study: dataset, better and worse."""
    return pd.read_csv(shipped_folder("data") / PAIRS_FILE, comment="#")


def pair_agreement(runs: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """How many of the published pairs a panel's mean errors put in the same order.

    `runs` has the columns dataset, method and error, and `names` is `R_NAMES` or `PYTHON_NAMES`.
    The result has a row for each set and a last one, `OVERALL`, with the columns pairs, agreed and
    share (in percent). A tie is no agreement. A pair is left out if one of its methods is absent
    or has a failed run, or if the panel has one method for both.
    """
    means = runs.groupby(["dataset", "method"])["error"].agg(
        lambda errors: errors.mean(skipna=False)
    )
    pairs = published_pairs()
    pairs = pairs.assign(better=pairs["better"].map(names), worse=pairs["worse"].map(names))

    def mean_of(side: str) -> np.ndarray:
        return means.reindex(pd.MultiIndex.from_frame(pairs[["dataset", side]])).to_numpy()

    # Rounded, so that the order of a sum cannot break a tie.
    pairs["lead"] = (mean_of("worse") - mean_of("better")).round(9)
    compared = pairs[pairs["lead"].notna() & (pairs["better"] != pairs["worse"])]
    agreed = (compared["lead"] > 0).groupby(compared["dataset"], sort=False)
    counts = agreed.agg(pairs="size", agreed="sum")
    counts.loc[OVERALL] = counts.sum()
    return counts.assign(share=100 * counts["agreed"] / counts["pairs"])


def errors_file(
    sets: Iterable[tuple[splitting.Splits, pd.DataFrame]], versions: dict[str, str]
) -> str:
    """The text of `ERRORS_FILE`, from each set's splits and runs."""
    records = {}
    for splits, runs in sets:
        indices = range(len(splits))
        sizes = np.array([len(splits.rows(index)[2]) for index in indices])
        errors = runs.pivot(index="split", columns="method", values="error").loc[indices]
        records[splits.dataset.name] = {
            "digest": splits.dataset.digest,
            "protocol": {
                k: v for k, v in vars(splits.protocol).items() if v != getattr(Protocol, k)
            },
            "groups": [splits.group(index) for index in indices],
            "test_rows": sizes.tolist(),
            "misclassified": {
                name: [None if np.isnan(n) else round(n) for n in errors[name] * sizes / 100]
                for name in (*R_NAMES.values(), DEFAULT_LVQ)
                if name in errors
            },
        }
    content = {"versions": versions, "protocol_revision": splitting.REVISION, "datasets": records}
    # One line for each list.
    return (
        re.sub(
            r"\[[^\]]*\]", lambda match: "".join(match[0].split()), json.dumps(content, indent=1)
        )
        + "\n"
    )
