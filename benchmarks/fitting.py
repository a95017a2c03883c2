"""Large sweeps, against three BaggingClassifier fits on all cores."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import tables
from measure import LAPRAK, Row, run, speedup, timed
from sklearn.ensemble import BaggingClassifier
from sklearn.metrics import average_precision_score, roc_auc_score

from laprak.analysis.bagging import Bagging
from laprak.analysis.sampling import split_rows
from laprak.analysis.trees import base_tree
from laprak.execution.cache import Cache
from laprak.execution.handover import ListMemory

SIZES = (25, 50, 100)


def _sweeps(table: pd.DataFrame, folder: Path) -> tuple[float, float, dict[str, tuple]]:
    X, y = table.drop(columns="y"), table["y"].astype("category")
    train, test = split_rows(y, 0.7, 234)
    X_train, y_train, cache = X.loc[train], y[train], Cache(folder / "trees", "")
    with cache.opened():
        tree, memory = base_tree("binary", "standard", X_train), ListMemory(cache)
        ours, our_models = timed(
            lambda: [Bagging(tree, size, memory=memory).fit(X_train, y_train) for size in SIZES]
        )
    theirs, their_models = timed(
        lambda: [
            BaggingClassifier(n_estimators=size, n_jobs=-1, random_state=234).fit(X_train, y_train)
            for size in SIZES
        ]
    )
    shares = [models[-1].predict_proba(X.loc[test])[:, 1] for models in (our_models, their_models)]
    metrics = {"AUC": roc_auc_score, "average precision": average_precision_score}
    scores = {name: tuple(f(y[test], one) for one in shares) for name, f in metrics.items()}
    return ours, theirs, scores


def _score_row(name: str, ours: float, theirs: float, slack: float) -> Row:
    target = f"within {slack}" if slack else "no worse"
    against, met = f"scikit-learn: {theirs:.4f}", ours >= theirs - slack
    return Row(f"… its test {name}", f"{ours:.4f}", against, f"{ours - theirs:+.4f}", target, met)


def balanced(folder: Path) -> Iterator[Row]:
    ours, theirs, scores = _sweeps(tables.classes(100_000, 20), folder)
    yield speedup("25, 50 and 100 trees, 100,000 x 20", ours, "scikit-learn", theirs, 4)
    yield _score_row("AUC", *scores["AUC"], 0.002)


def rare(folder: Path) -> Iterator[Row]:
    table = tables.classes(284_807, 30, rare=0.002)
    ours, theirs, scores = _sweeps(table, folder)
    yield speedup(
        "25, 50 and 100 trees, 284,807 x 30, 0.2% positive", ours, "scikit-learn", theirs, 20
    )
    for name, pair in scores.items():
        yield _score_row(name, *pair, 0)
    table.to_csv(folder / "rare.csv", index=False)
    cost = run([*LAPRAK, "--data", "rare.csv", "--target", "y"], folder, memory=True)
    yield speedup("… the whole default report", cost.seconds, "scikit-learn's fits", theirs, 5)
    yield Row(
        "… its memory", f"{cost.megabytes:.0f} MB", target="3,000 MB", met=cost.megabytes < 3000
    )
