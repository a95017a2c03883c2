"""One side of forests.py, in a process of its own: python forest.py laprak|intelex CASE."""

import json
import sys
import time

import numpy as np
import tables
from sklearn import metrics

CASES = {
    f"{rows:,} x 20, {name}": (make, rows, 20, options)
    for name, make, options in (
        ("two classes", tables.classes, {}),
        ("five classes", tables.classes, {"count": 5}),
        ("regression", tables.numbers, {}),
    )
    for rows in (5_000, 30_000, 100_000)
} | {"284,807 x 30, 0.2% positive": (tables.classes, 284_807, 30, {"rare": 0.002})}


def forest(side: str, is_regression: bool, seed: int):
    if side == "intelex":
        from sklearnex import ensemble

        kind = ensemble.RandomForestRegressor if is_regression else ensemble.RandomForestClassifier
        return kind(100, max_features=None, oob_score=True, n_jobs=-1, random_state=seed)
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    from laprak import Bagging

    return Bagging(
        (DecisionTreeRegressor if is_regression else DecisionTreeClassifier)(), 100, seed
    )


def measure(side: str, case: str, seed: int) -> dict[str, float]:
    make, rows, columns, options = CASES[case]
    X = make(rows, columns, seed=seed, **options)
    y, train = X.pop("y"), round(0.7 * rows)
    model = forest(side, make is tables.numbers, seed)
    started = time.perf_counter()
    model.fit(X[:train], y[:train])
    found = {"seconds": time.perf_counter() - started}
    X, y = X[train:], y[train:]
    if make is tables.numbers:
        return found | {"R²": metrics.r2_score(y, model.predict(X))}
    shares = model.predict_proba(X)
    auc = metrics.roc_auc_score(y, shares if y.nunique() > 2 else shares[:, 1], multi_class="ovr")
    return found | {"accuracy": metrics.accuracy_score(y, model.predict(X)), "AUC": auc}


if __name__ == "__main__":
    side, case = sys.argv[1:]
    # Loads either library's compiled code.
    measure(side, next(iter(CASES)), 0)
    # A small table's scores need more seeds to settle.
    runs = [measure(side, case, 11 + at) for at in range(max(150_000 // CASES[case][1], 3))]
    print(json.dumps({key: np.mean([run[key] for run in runs]) for key in runs[0]}))
