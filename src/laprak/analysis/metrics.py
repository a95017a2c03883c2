"""Scores of a prediction. What has no value is None, never 0."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laprak.analysis.rng import Floats
from laprak.analysis.sampling import is_classes, target_values
from laprak.analysis.voting import Prediction
from laprak.results.model import ClassScores, RegressionScores, Scores


def defined(value: float | np.floating | Floats) -> float | None:
    return float(value) if np.isfinite(value) else None


def ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    return above / np.where(below == 0, np.nan, below)


def class_rates(confusion: np.ndarray) -> dict[str, Floats]:
    """Each class against the rest, for one confusion matrix or a stack of them."""
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    actual, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    others = actual.sum(axis=-1, keepdims=True) - actual
    return {
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, actual),
        "specificity": ratio(others - (predicted - hits), others),
        "f1": ratio(2 * hits, actual + predicted),
    }


def overall(by_class: Floats, positive: int | None) -> Floats:
    """The positive class's value, or the mean over the classes that have one."""
    if positive is not None:
        return by_class[..., positive]
    return ratio(np.nansum(by_class, axis=-1), np.isfinite(by_class).sum(axis=-1))


def overall_rates(confusion: np.ndarray, positive: int | None) -> dict[str, Floats]:
    rates = class_rates(confusion)
    if positive is None:
        # As in scikit-learn. Leaving such a class out would reward never predicting it.
        never_predicted = np.isnan(rates["precision"]) & ~np.isnan(rates["recall"])
        rates["precision"] = np.where(never_predicted, 0, rates["precision"])
    return {name: overall(values, positive) for name, values in rates.items()}


def placements(is_member: NDArray[np.bool_], shares: Floats) -> Floats:
    """For each row, the share of the other group that it is ranked correctly against.

    Their mean over either group is the AUC, and their variances give DeLong's interval.
    """
    levels, level = np.unique(shares, return_inverse=True)
    inside = np.bincount(level[is_member], minlength=len(levels))
    outside = np.bincount(level[~is_member], minlength=len(levels))
    beaten = ratio(outside.cumsum() - outside / 2, outside.sum())
    above = 1 - ratio(inside.cumsum() - inside / 2, inside.sum())
    return np.where(is_member, beaten[level], above[level])


def class_aucs(actual: np.ndarray, shares: Floats) -> Floats:
    aucs = np.full(shares.shape[1], np.nan)
    for code in np.unique(actual):
        aucs[code] = placements(actual == code, shares[:, code])[actual == code].mean()
    return aucs


def positive_code(y: pd.Series, positive: str | None) -> int | None:
    return None if positive is None else y.cat.categories.get_loc(positive)


def score(y: pd.Series, prediction: Prediction, positive: str | None = None) -> Scores:
    if not is_classes(y):
        values = regression_metrics(y.to_numpy(), prediction.values.to_numpy())
        return RegressionScores.model_validate({key: defined(v) for key, v in values.items()})
    assert prediction.shares is not None
    labels, actual = y.cat.categories, target_values(y).astype(np.intp)
    pairs = actual * len(labels) + target_values(prediction.values)
    confusion = np.bincount(pairs, minlength=len(labels) ** 2).reshape(len(labels), -1)
    rates = class_rates(confusion) | {"auc": class_aucs(actual, prediction.shares.to_numpy())}
    code = positive_code(y, positive)
    return ClassScores(
        accuracy=np.trace(confusion) / len(y),
        confusion=tuple(map(tuple, confusion.tolist())),
        per_class={
            str(label): {name: defined(values[at]) for name, values in rates.items()}
            for at, label in enumerate(labels)
        },
        auc=defined(overall(rates["auc"], code)),
        **{name: defined(value) for name, value in overall_rates(confusion, code).items()},
    )


def regression_metrics(actual: Floats, predicted: Floats) -> dict[str, Floats]:
    """Along the last axis. MAPE is a fraction."""
    error = np.abs(actual - predicted)
    mse = (error**2).mean(axis=-1)
    varies = np.ptp(actual, axis=-1) > 0
    return {
        "mae": error.mean(axis=-1),
        "mse": mse,
        "rmse": np.sqrt(mse),
        "r2": 1 - ratio(mse, actual.var(axis=-1) * varies),
        "mape": ratio(error, np.abs(actual)).mean(axis=-1),
    }


def headline(scores: Scores) -> dict[str, float | None]:
    """The scores that are single numbers."""
    return scores.model_dump(exclude={"confusion", "per_class"})
