"""Small rules that look for faults of method. Each has a stable code."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis.encoding import Encoder, codes_among, frequent_levels, is_nominal
from laprak.analysis.fit import mean_loss
from laprak.analysis.intervals import auc_interval
from laprak.analysis.metrics import regression_metrics
from laprak.analysis.rng import Integers
from laprak.analysis.sampling import (
    IMBALANCE_LIMIT,
    at_most_per_stratum,
    class_balance,
    is_classes,
    is_imbalanced,
    strata,
    stratified_order,
    target_values,
)
from laprak.analysis.voting import Prediction
from laprak.results.validation import Check, Fit

# Above what strong honest predictors reach: Cell.size 0.93, the decisive House vote 0.97.
LEAKAGE_LIMIT = 0.975
LEAKAGE_ROWS = 4_000
FEWEST_TEST_POSITIVES = 30
# A row is a repeated record only if chance alone would not produce its twin.
CHANCE_TWINS, COMMON_TWINS = 1e-3, 0.05
MOST_GROUPS, FEWEST_IN_GROUP = 10, 10
REPEATED_SHARE = 0.02
SKILL_CONFIDENCE = 0.99


def _check(code: str, found: bool, **details: object) -> Check:
    return Check.model_validate({"code": code, "status": "found" if found else "clear", **details})


def _not_applicable(code: str) -> Check:
    return Check(code=code, status="not_applicable")


def imbalance(y: pd.Series) -> Check:
    if not is_classes(y):
        return _not_applicable("imbalance")
    return _check("imbalance", is_imbalanced(y), value=class_balance(y), limit=IMBALANCE_LIMIT)


def _cross_predicted(
    matrix: np.ndarray, target: np.ndarray, tree: Any, parts: np.ndarray
) -> np.ndarray:
    predicted = np.empty_like(target)
    for part in np.unique(parts):
        held = parts == part
        predicted[held] = tree.fit(matrix[~held], target[~held]).predict(matrix[held])
    return predicted


def _skill_alone(column: pd.Series, y: pd.Series, parts: np.ndarray) -> tuple[float, str]:
    """How well a tree on this one column predicts `y` across folds, and by what statistic."""
    if is_nominal(column):
        # A category that lies in one fold alone cannot be learned, and says nothing either way.
        codes = pd.factorize(column)[0]
        spread = pd.Series(parts).groupby(codes).transform("nunique").to_numpy() > 1
        if spread.mean() >= 0.5 and y[spread].nunique() >= min(y.nunique(), MOST_GROUPS):
            column, y, parts = column[spread], y[spread], parts[spread]
        levels = frequent_levels(column)
        matrix, leaves = codes_among(column, levels)[:, None], len(levels) + 1
    else:
        matrix, leaves = Encoder().fit_transform(column.to_frame()), 0
    target = target_values(y)
    if is_classes(y):
        most = max(leaves, y.nunique() + 1)
        tree = DecisionTreeClassifier(max_leaf_nodes=most, class_weight="balanced")
        predicted = _cross_predicted(matrix, target, tree, parts)
        return 1 - mean_loss(target, predicted, "balanced_error")[0], "balanced_accuracy"
    tree = DecisionTreeRegressor(max_leaf_nodes=max(leaves, 64))
    r2 = float(regression_metrics(target, _cross_predicted(matrix, target, tree, parts))["r2"])
    # A tree cannot follow a long tail, so a copy in other units shows in the ranks instead.
    ranks = 0.0 if leaves else pd.Series(matrix[:, 0]).corr(pd.Series(target), "spearman") ** 2
    return (ranks, "spearman") if ranks > r2 or np.isnan(r2) else (r2, "r2")


def _is_determined(column: pd.Series, y: pd.Series, parts: np.ndarray) -> bool:
    """Whether it is a grouping of the target, as "low weight" is of the weight."""
    known, counts = column.notna().to_numpy(), column.value_counts()
    counts = counts[counts > 0]
    if y.nunique() <= len(counts) or len(counts) > MOST_GROUPS or counts.min() < FEWEST_IN_GROUP:
        return False
    groups = column[known].astype("category")
    return _skill_alone(y[known], groups, parts[known])[0] >= LEAKAGE_LIMIT


def leakage(X: pd.DataFrame, y: pd.Series, seed: int) -> Check:
    """Names the predictors that determine the target or that it determines, else the strongest."""
    rows = at_most_per_stratum(y, LEAKAGE_ROWS, seed)
    X, y = X.iloc[rows], y.iloc[rows]
    order = stratified_order(y, seed)
    parts = np.empty(len(y), dtype=int)
    parts[order[np.argsort(strata(y)[order], kind="stable")]] = np.arange(len(y)) % 3
    skills = {name: _skill_alone(X[name], y, parts) for name in X if X[name].nunique() > 1}
    if not skills:
        return _not_applicable("leakage")
    ranked = sorted(skills, key=lambda name: -skills[name][0])
    leaking = [name for name in ranked if skills[name][0] >= LEAKAGE_LIMIT]
    determined = [n for n in ranked if n not in leaking and _is_determined(X[n], y, parts)]
    return _check(
        "leakage",
        bool(leaking or determined),
        columns=[*leaking, *determined] or ranked[:1],
        determined=determined,
        value=skills[ranked[0]][0],
        statistic=skills[ranked[0]][1],
        limit=LEAKAGE_LIMIT,
    )


def _chance_of_meeting(columns: list[pd.Series], groups: Integers, rows: Integers) -> np.ndarray:
    """That another row of its class has the same values, if the columns were unrelated there."""
    chance, others = np.ones(len(rows)), np.maximum(np.bincount(groups)[groups[rows]] - 1, 1)
    for column in columns:
        pairs = pd.factorize(column, use_na_sentinel=False)[0] * (groups.max() + 1) + groups
        # A row is no evidence that its own values are common.
        chance *= (np.bincount(pairs)[pairs[rows]] - 1) / others
    return chance


def repeated_records(X: pd.DataFrame, y: pd.Series, train_rows: pd.Index) -> Check:
    """Counts test rows that copy a training row, where the values are too rare for coincidence."""
    keys = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).to_numpy()
    is_train = X.index.isin(train_rows)
    asked = np.flatnonzero(~is_train)
    is_twin = np.isin(keys[asked], keys[is_train])
    twins, count, common = int(is_twin.sum()), 0, 0
    if twins:
        groups = strata(y)
        chance = _chance_of_meeting([*(X[name] for name in X), y], groups, asked)
        expected = is_train.sum() * chance[is_twin]
        count, common = int((expected < CHANCE_TWINS).sum()), int((expected > COMMON_TWINS).sum())
        # Each may be likely on its own, and yet all of them together too many.
        peers = np.bincount(groups, is_train)[groups[asked]]
        usual = np.mean(1 - (1 - chance) ** peers)
        common *= bool(twins <= stats.binom.ppf(0.99, len(asked), usual))
    limit = max(2, int(np.ceil(REPEATED_SHARE * (~is_train).sum())))
    check = _check(
        "repeated_records",
        count >= limit,
        value=count,
        limit=limit,
        equal_rows=twins,
        common_rows=common,
    )
    is_open = count < limit and common < twins
    return check.model_copy(update={"status": "undecided"}) if is_open else check


def few_test_positives(y_test: pd.Series) -> Check:
    """Of the smallest class, whether or not it is the positive one."""
    if not is_classes(y_test):
        return _not_applicable("few_test_positives")
    count = y_test.value_counts().min()
    return _check(
        "few_test_positives",
        count < FEWEST_TEST_POSITIVES,
        value=count,
        limit=FEWEST_TEST_POSITIVES,
    )


def no_better_than_baseline(y: pd.Series, held_out: Prediction, positive: str | None) -> Check:
    """Judged on every held-out prediction, and by AUC: accuracy hides skill on a rare class."""
    code, actual = "no_better_than_baseline", y[held_out.values.index]
    if held_out.shares is None:
        values = actual.to_numpy()
        if not values.var():
            return _not_applicable(code)
        missed, spread = (values - held_out.values.to_numpy()) ** 2, (values - values.mean()) ** 2
        ratio = missed.mean() / spread.mean()
        # The delta method, since both means vary.
        error = (missed - ratio * spread).std() / spread.mean() / np.sqrt(len(values))
        lowest_r2 = 1 - ratio - stats.norm.ppf((1 + SKILL_CONFIDENCE) / 2) * error
        return _check(code, lowest_r2 <= 0, value=lowest_r2, limit=0)
    auc = auc_interval(actual, held_out.shares, positive, SKILL_CONFIDENCE)
    if auc is None:
        return _not_applicable(code)
    return _check(code, auc.low <= 0.5, value=auc.low, limit=0.5)


def fit(judged: Fit) -> list[Check]:
    """Where the data cannot tell, only what the training error itself rules out is cleared."""
    over, under = (_check(code, judged.diagnosis == code) for code in ("overfit", "underfit"))
    if judged.diagnosis == "unclear":
        over = over.model_copy(update={"status": "undecided"})
    return [over, under]


def findings(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if check.status == "found"]
