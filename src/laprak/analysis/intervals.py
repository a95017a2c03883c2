"""95% intervals that keep their coverage on few rows; tests/test_intervals.py simulates them."""

from collections.abc import Iterator, Sequence
from math import lgamma

import numpy as np
import pandas as pd
from scipy import optimize, stats

from laprak.analysis import metrics
from laprak.analysis.rng import Floats
from laprak.analysis.sampling import target_values
from laprak.analysis.voting import Prediction
from laprak.results.model import ClassScores
from laprak.results.validation import Interval

CONFIDENCE = 0.95
TAILS = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
RESAMPLES = 2_000
BATCH_CELLS = 2_000_000
# From here on, resampling only finds the normal quantiles again.
MOST_RESAMPLED_ROWS = 2_000
MOST_WIDENING = 3

Bounds = tuple[float, float, float]


def batches(rows: int) -> Iterator[int]:
    size = max(BATCH_CELLS // rows, 1)
    for start in range(0, RESAMPLES, size):
        yield min(size, RESAMPLES - start)


def exact(successes: int, trials: int) -> Bounds:
    """The estimate with Clopper and Pearson's bounds. Without trials, anything is possible."""
    low = stats.beta.ppf(TAILS[0], successes, trials - successes + 1) if successes else 0
    high = stats.beta.ppf(TAILS[1], successes + 1, trials - successes) if successes < trials else 1
    return successes / max(trials, 1), float(low), float(high)


def _mean_of(parts: Sequence[Bounds]) -> Bounds:
    """Zou and Donner's way to combine the distances to each part's bounds."""
    estimate, low, high = np.transpose(parts)
    below, above = (np.linalg.norm(gap) / len(parts) for gap in (estimate - low, high - estimate))
    return float(estimate.mean()), float(estimate.mean() - below), float(estimate.mean() + above)


def _newcombe(auc: float, members: int, others: int, z: float) -> Bounds:
    """Every AUC from which the observed one lies within z of that AUC's own standard errors."""
    half = (members + others) / 2 - 1

    def excess(value: float) -> float:
        shape = 1 + half * ((1 - value) / (2 - value) + value / (1 + value))
        return (auc - value) ** 2 - z**2 * value * (1 - value) * shape / (members * others)

    inside = float(np.clip(auc, 1e-9, 1 - 1e-9))
    low, high = (
        optimize.brentq(excess, inside, end) if excess(inside) < 0 < excess(end) else end
        for end in (0.0, 1.0)
    )
    return auc, low, high


def auc_interval(
    y: pd.Series, shares: pd.DataFrame, positive: str | None, confidence: float = CONFIDENCE
) -> Interval | None:
    """Each bound is the wider of DeLong's and Newcombe's; for many classes, of the mean AUC."""
    actual, z = target_values(y), stats.norm.ppf((1 + confidence) / 2)
    codes = np.unique(actual)
    if len(codes) < 2:
        return None
    if positive is not None:
        codes = np.array([metrics.positive_code(y, positive)])
    parts, influence = [], np.zeros(len(y))
    for code in codes:
        inside = actual == code
        placed = metrics.placements(inside, shares.iloc[:, code].to_numpy())
        parts.append(_newcombe(placed[inside].mean(), int(inside.sum()), int((~inside).sum()), z))
        size = np.where(inside, inside.sum(), (~inside).sum())
        influence += (placed - parts[-1][0]) / np.sqrt(size * np.maximum(size - 1, 1)) / len(codes)
    (auc, low, high), margin = _mean_of(parts), z * np.linalg.norm(influence)
    low, high = np.clip([min(low, auc - margin), max(high, auc + margin)], 0, 1)
    # So few rows fall into a perfect order too often by chance.
    log_orders = lgamma(len(y) + 1) - sum(lgamma(rows + 1) for rows in np.bincount(actual))
    if np.exp(-log_orders) > (1 - confidence) / 2:
        low = min(low, 0.5)
    return Interval(estimate=auc, low=low, high=high, method="delong")


def class_intervals(scores: ClassScores, code: int | None, seed: int) -> dict[str, Interval | None]:
    confusion, estimates = np.array(scores.confusion), metrics.headline(scores)
    tp, actual, called = np.diagonal(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    others, either = confusion.sum() - actual, actual + called - tp
    # Successes, trials, and the classes that count.
    counts = {
        "precision": (tp, called, either > 0),
        "recall": (tp, actual, actual > 0),
        "specificity": (others - called + tp, others, others > 0),
        "f1": (tp, either, either > 0),
    }
    _, low, high = exact(tp.sum(), confusion.sum())
    found = {"accuracy": Interval(estimate=scores.accuracy, low=low, high=high, method="exact")}
    resampled = {} if code is not None else _resampled_rates(confusion, seed)
    for name, (successes, trials, counted) in counts.items():
        if (estimate := estimates[name]) is None:
            continue
        chosen = np.flatnonzero(counted) if code is None else [code]
        parts = np.array([exact(successes[at], trials[at]) for at in chosen])
        # F1 rises with the share of hits among the rows that are, or are called, that class.
        _, low, high = _mean_of(list(2 * parts / (1 + parts) if name == "f1" else parts))
        if code is None:
            # One mistake counts against two classes, which resampling takes into account.
            bounds = np.nanquantile(resampled[name], TAILS)
            low, high = min(low, bounds[0]), max(high, bounds[1])
        found[name] = Interval(
            estimate=estimate,
            low=max(low, 0),
            high=min(high, 1),
            method="combined" if code is None else "exact",
        )
    return {name: found.get(name) for name in ("accuracy", *counts)}


def _resampled_rates(confusion: np.ndarray, seed: int) -> dict[str, Floats]:
    """Within each class, so that no resample loses one."""
    sizes = confusion.sum(axis=1)
    chances = confusion / np.maximum(sizes, 1)[:, None]
    drawn = np.random.default_rng(seed).multinomial(sizes, chances, (RESAMPLES, len(sizes)))
    return metrics.overall_rates(drawn, None)


def _ratio_bounds(above: Floats, below: Floats, seed: int) -> Floats:
    """The bootstrap-t of the logarithm of one mean over another."""

    def log_ratio(top: Floats, bottom: Floats) -> tuple[Floats, Floats]:
        means = [part.mean(axis=-1, keepdims=True) for part in (top, bottom)]
        error = (top / means[0] - bottom / means[1]).std(axis=-1) / np.sqrt(top.shape[-1])
        return np.log(means[0] / means[1])[..., 0], error

    rows, rng, quantiles = len(above), np.random.default_rng(seed), stats.norm.ppf(TAILS)
    with np.errstate(all="ignore"):
        centre, error = log_ratio(above, below)
        if rows <= MOST_RESAMPLED_ROWS and error > 0:
            drawn = (rng.integers(rows, size=(count, rows)) for count in batches(rows))
            again = np.hstack([log_ratio(above[chosen], below[chosen]) for chosen in drawn])
            pivots = (again[0] - centre) / again[1]
            pivots = pivots[np.isfinite(pivots)]
            # On few rows it is never narrower than Student's.
            usual = stats.t.ppf(TAILS, rows - 1)
            seen = np.quantile(pivots, TAILS) if len(pivots) else usual
            # A resample without the one large error has next to no spread, and an absurd pivot.
            quantiles = usual * np.clip(seen / usual, 1, MOST_WIDENING)
        return np.exp(centre - quantiles[::-1] * np.nan_to_num(error))


def regression_intervals(y: Floats, predicted: Floats, seed: int) -> dict[str, Interval | None]:
    estimates, error, ones = (
        metrics.regression_metrics(y, predicted),
        np.abs(y - predicted),
        np.ones(len(y)),
    )
    mse = _ratio_bounds(error**2, ones, seed)
    unexplained = _ratio_bounds(error**2, (y - y.mean()) ** 2, seed)
    # Few rows often miss the rare large errors, and so do their resamples.
    freedom = len(y) ** 2 / (len(y) + 25)
    reach = freedom / stats.chi2.ppf(TAILS[0], freedom)
    mse[1] = max(mse[1], reach * estimates["mse"])
    unexplained[1] = max(unexplained[1], reach * (1 - estimates["r2"]))
    bounds = {
        "mae": _ratio_bounds(error, ones, seed),
        "mse": mse,
        "rmse": np.sqrt(mse),
        "r2": 1 - unexplained[::-1],
        "mape": _ratio_bounds(metrics.ratio(error, np.abs(y)), ones, seed),
    }
    return {
        name: Interval(estimate=float(estimates[name]), low=low, high=high, method="bootstrap")
        if np.isfinite([estimates[name], low, high]).all()
        else None
        for name, (low, high) in bounds.items()
    }


def intervals(
    y: pd.Series, prediction: Prediction, positive: str | None, seed: int
) -> dict[str, Interval | None]:
    scores = metrics.score(y, prediction, positive)
    if not isinstance(scores, ClassScores):
        return regression_intervals(y.to_numpy(), prediction.values.to_numpy(), seed)
    assert prediction.shares is not None
    found = class_intervals(scores, metrics.positive_code(y, positive), seed)
    return found | {"auc": auc_interval(y, prediction.shares, positive)}
