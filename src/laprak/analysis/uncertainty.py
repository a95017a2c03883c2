"""Whether two models really differ on the test rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from laprak.analysis.intervals import CONFIDENCE, RESAMPLES, batches, intervals
from laprak.analysis.sampling import is_classes, target_values
from laprak.analysis.voting import Prediction
from laprak.results.validation import PairedTest, Uncertainty


def paired_test(
    y: pd.Series, chosen: pd.Series, other: pd.Series, against: str, seed: int
) -> PairedTest:
    """McNemar's exact test for classes; a sign-flip test of the squared errors for numbers."""
    actual, ours, theirs = (target_values(values) for values in (y, chosen, other))
    if is_classes(y):
        wins = int(((ours == actual) & (theirs != actual)).sum())
        losses = int(((ours != actual) & (theirs == actual)).sum())
        return PairedTest(
            against=against,
            gain=(wins - losses) / len(y),
            p_value=stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0,
            only_chosen_right=wins,
            only_other_right=losses,
        )
    ours, theirs = (ours - actual) ** 2, (theirs - actual) ** 2
    rng, differences, as_extreme = np.random.default_rng(seed), theirs - ours, 0
    for count in batches(len(y)):
        flipped = rng.integers(2, size=(count, len(y)), dtype=bool)
        sums = differences.sum() - 2 * (flipped * differences).sum(axis=1)
        as_extreme += int((np.abs(sums) >= abs(differences.sum()) * (1 - 1e-12)).sum())
    return PairedTest(
        against=against,
        gain=np.sqrt(theirs.mean()) - np.sqrt(ours.mean()),
        p_value=(as_extreme + 1) / (RESAMPLES + 1),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for testing them all."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    raised = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(raised), 1)
    return adjusted.tolist()


def uncertainty(
    y: pd.Series,
    chosen: Prediction,
    others: dict[str, Prediction],
    positive: str | None,
    seed: int,
) -> Uncertainty:
    return Uncertainty(
        confidence=CONFIDENCE,
        resamples=RESAMPLES,
        intervals=intervals(y, chosen, positive, seed),
        paired=tuple(
            paired_test(y, chosen.values, other.values, name, seed)
            for name, other in others.items()
        ),
    )
