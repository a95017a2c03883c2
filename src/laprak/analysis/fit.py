"""Overfit or underfit, from the gap between training and held-out error."""

import numpy as np
import pandas as pd

from laprak.analysis.sampling import is_classes, is_imbalanced, target_values
from laprak.results.validation import Diagnosis, Fit, Measure

# A rule of our own: a gap counts from this share of the constant guess's error.
GAP_LIMIT = 0.25
# One-sided, 95%.
Z = 1.645


def measure_for(y: pd.Series) -> Measure:
    if not is_classes(y):
        return "rmse"
    return "balanced_error" if is_imbalanced(y) else "error"


def mean_loss(actual: np.ndarray, predicted: np.ndarray, measure: Measure) -> tuple[float, float]:
    """The error rate or the MSE, and its standard error."""
    if measure == "rmse":
        losses = (actual - predicted) ** 2
        return float(losses.mean()), float(losses.std() / np.sqrt(len(losses)))
    groups = np.unique(actual, return_inverse=True)[1] * (measure == "balanced_error")
    rows, wrong = np.bincount(groups), np.bincount(groups, actual != predicted)
    # A sample without mistakes does not make their rate certain.
    smoothed = (wrong + 0.5) / (rows + 1)
    error = np.sqrt((smoothed * (1 - smoothed) / rows).sum()) / len(rows)
    return float((wrong / rows).mean()), float(error)


def rmse_se(actual: np.ndarray, predicted: np.ndarray) -> float:
    mse, se = mean_loss(actual, predicted, "rmse")
    return se / (2 * mse**0.5) if mse else 0.0


def constant_guess(y: pd.Series) -> float:
    seen = target_values(y)
    return int(np.bincount(seen).argmax()) if is_classes(y) else float(seen.mean())


def _beats(actual: np.ndarray, ours: np.ndarray, guess: np.ndarray, measure: Measure) -> bool:
    """Row by row, since the guess's error varies with the sample too. Its balanced one does not."""
    if measure == "balanced_error":
        return True
    if measure == "rmse":
        leads = (actual - guess) ** 2 - (actual - ours) ** 2
    else:
        leads = (actual != guess).astype(float) - (actual != ours)
    return bool(leads.mean() > Z * leads.std() / np.sqrt(len(leads)))


def judge_fit(y_train: pd.Series, fitted: pd.Series, y: pd.Series, held_out: pd.Series) -> Fit:
    """`fitted` predicts the training rows; `held_out`, rows of `y` that the model had not seen."""
    measure, actual = measure_for(y_train), target_values(y[held_out.index])
    train = mean_loss(target_values(y_train), target_values(fitted), measure)[0]
    error, se = mean_loss(actual, target_values(held_out), measure)
    guess = np.full(len(actual), constant_guess(y_train))
    baseline = mean_loss(actual, guess, measure)[0]
    diagnosis = diagnose(train, error, Z * se, baseline)
    if diagnosis == "good" and not _beats(actual, target_values(held_out), guess, measure):
        diagnosis = "unclear"
    return Fit(
        measure=measure,
        rows=len(actual),
        train=train,
        held_out=error,
        margin=Z * se,
        baseline=baseline,
        limit=GAP_LIMIT,
        diagnosis=diagnosis,
    )


def diagnose(train: float, held_out: float, margin: float, baseline: float) -> Diagnosis:
    gap, limit = held_out - train, GAP_LIMIT * baseline
    if gap - margin > limit:
        return "overfit"
    if held_out + margin >= baseline:
        return "underfit" if train >= baseline - limit else "unclear"
    return "good" if gap + margin <= limit else "unclear"
