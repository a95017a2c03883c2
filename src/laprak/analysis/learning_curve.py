"""Error against the number of training rows, and whether more of them would help."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from itertools import compress

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import BaseEstimator

from laprak.analysis.bagging import Bagging
from laprak.analysis.fit import constant_guess, mean_loss, measure_for
from laprak.analysis.sampling import stratified_order, target_values
from laprak.analysis.validation import Fold, Folds, unfitted_copy
from laprak.results.validation import LearningCurve, Measure

SHARES = np.array([0.125, 0.25, 0.5, 1.0])
# The curve's shape does not need every row.
MOST_ROWS = 20_000


def error_of(actual: np.ndarray, predicted: np.ndarray, measure: Measure) -> float:
    return mean_loss(actual, predicted, measure)[0] ** (0.5 if measure == "rmse" else 1)


def curve_rows(y: pd.Series, fitted: np.ndarray, seed: int) -> np.ndarray:
    """A fold's rows in the order that the growing subsets take them."""
    return fitted[stratified_order(y.iloc[fitted], seed)]


def learning_curve(
    model: BaseEstimator, folds: Folds, seed: int, most: Mapping[str, int], fewest: int = 0
) -> LearningCurve:
    """`most` caps an ensemble's size: the curve's shape does not need every member.

    It starts from `fewest` rows, where a model on fewer would mean nothing.
    """
    folds, y = folds.for_curve(seed), folds.y
    target, measure = target_values(y), measure_for(y)
    available = min(len(fitted) for fitted, _ in folds.splits)
    top = min(available, MOST_ROWS)
    start = min(fewest, 0.7 * top)
    wanted = np.geomspace(start, top, len(SHARES)) if start > SHARES[0] * top else top * SHARES
    sizes = sorted({max(round(size), 1) for size in wanted.tolist()})
    capped = {name: min(model.get_params()[name], size) for name, size in most.items()}
    recipe = unfitted_copy(model, is_kept=False).set_params(**capped)
    # laprak's own ensemble draws by the rows' order, which the curve changes.
    is_validated = top == available and not most and not isinstance(model, Bagging)

    def errors_of(fold: Fold) -> np.ndarray:
        order, actual = curve_rows(y, fold.fitted, seed), target[fold.held_out]
        errors = np.full((2, len(sizes)), np.nan)
        for step, size in enumerate(sizes):
            rows, known = order[:size], fold.validated if is_validated and size == top else None
            asked = np.concatenate([rows, fold.held_out])
            # A few rows can be too few for a sampler, or for the neighbours of a base estimator.
            with suppress(ValueError) if size < sizes[-1] else nullcontext():
                both = (
                    known.aggregate(fold.X.iloc[asked])
                    if known
                    else fold.predict(recipe, rows, asked)
                )
                predicted = target_values(both.values)
                errors[0, step] = error_of(target[rows], predicted[:size], measure)
                errors[1, step] = error_of(actual, predicted[size:], measure)
        return errors

    errors = np.stack(folds.map(errors_of), axis=1)
    baseline = [
        error_of(target[held_out], np.full(len(held_out), constant_guess(y.iloc[fitted])), measure)
        for fitted, held_out in folds.splits
    ]
    reached = ~np.isnan(errors).any(axis=(0, 1))
    (train, validation), sizes = errors[:, :, reached], list(compress(sizes, reached))
    curve, level = validation.mean(axis=0), float(np.mean(baseline))
    se = float(validation[:, -1].std(ddof=1) / np.sqrt(len(folds)))
    # Over the last two doublings and fold by fold, since one step alone is mostly noise.
    gains = validation[:, max(len(sizes) - 3, 0)] - validation[:, -1]
    margin = stats.t.ppf(0.95, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    last_gain = curve[:-1].min(initial=np.inf) - curve[-1]
    still_falling = gains.mean() > max(margin, 0.1 * curve[-1]) and last_gain > 0.05 * curve[-1]
    # One fold's outlier can widen that margin, while every step falls steeply.
    still_falling |= len(curve) == len(SHARES) and (curve[1:] < 0.8 * curve[:-1]).all()
    # Next to nothing is left to gain.
    still_falling &= curve[-1] > 0.02 * level
    return LearningCurve(
        measure=measure,
        nbagg=next(iter(capped.values()), None),
        folds=len(folds),
        sampled=available > MOST_ROWS,
        sizes=tuple(sizes),
        train_error=train.mean(axis=0).tolist(),
        validation_error=curve.tolist(),
        validation_se=se,
        baseline_error=level,
        still_falling=bool(still_falling),
    )
