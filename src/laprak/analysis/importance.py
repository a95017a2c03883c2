"""How much worse the model does on held-out rows when one predictor is shuffled."""

from typing import Literal

import numpy as np
import pandas as pd

from laprak.analysis.metrics import class_aucs, overall, regression_metrics
from laprak.analysis.probing import Model, shuffler
from laprak.analysis.progress import counted
from laprak.analysis.rng import Floats
from laprak.analysis.sampling import at_most_per_stratum, is_classes, target_values
from laprak.results.validation import Importance

REPEATS = 5
FEWEST_ROWS, MOST_ROWS = 200, 2_000
# Rows passed down a tree, in all; wide tables get fewer rows.
WORK = 20_000_000


def permutation_importance(model: Model, X: pd.DataFrame, y: pd.Series, seed: int) -> Importance:
    """The fall in AUC, or the rise in RMSE; in error, where the rows hold only one class."""
    measure: Literal["auc", "rmse", "error"] = "rmse"
    if is_classes(y):
        measure = "auc" if y.nunique() > 1 else "error"
    asked = shuffler(model, X)
    affordable = WORK // (X.shape[1] * REPEATS * asked.cost)
    rows = at_most_per_stratum(y, int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS)), seed)
    actual, rng = target_values(y)[rows], np.random.default_rng(seed)

    def loss(shares: Floats) -> float:
        if measure == "error":
            return float(np.mean(shares.argmax(axis=1) != actual))
        if measure == "auc":
            return -float(overall(class_aucs(actual, shares), None))
        return float(regression_metrics(actual, shares[:, 0])["rmse"])

    before, rises = loss(asked.outputs(rows, None, rows)), {}
    for name in counted(X.columns, X.shape[1], "predictor"):
        donors = np.concatenate([rng.choice(len(X), len(rows), False) for _ in range(REPEATS)])
        shares = np.split(asked.outputs(np.tile(rows, REPEATS), name, donors), REPEATS)
        rises[name] = np.array([loss(part) for part in shares]) - before
    ranked = sorted(rises, key=lambda name: -rises[name].mean())
    return Importance(
        measure=measure,
        rows=len(rows),
        repeats=REPEATS,
        mean={name: rises[name].mean() for name in ranked},
        sd={name: rises[name].std(ddof=1) for name in ranked},
    )
