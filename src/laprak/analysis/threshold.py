"""The score from which a row is called positive, chosen by the cost of each error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import average_precision_score

from laprak.analysis.intervals import class_intervals
from laprak.analysis.metrics import positive_code, ratio, score
from laprak.analysis.voting import Prediction
from laprak.results.model import ClassScores
from laprak.results.validation import Threshold, ThresholdChoice

CANDIDATES = np.arange(101) / 100
DEFAULT = 0.5
WHAT_IF_FACTORS = (5, 10)
# Strict, since the threshold was picked as the best of many.
SIGNIFICANCE = 0.01


def error_counts(is_positive: pd.Series, shares: pd.Series) -> pd.DataFrame:
    """By threshold, where a share at or above it is positive. Rows without votes are left out."""
    voted = shares.notna()
    positives, negatives = (np.sort(shares[voted & part]) for part in (is_positive, ~is_positive))
    fn = np.searchsorted(positives, CANDIDATES)
    fp = len(negatives) - np.searchsorted(negatives, CANDIDATES)
    tp = len(positives) - fn
    return pd.DataFrame(
        {"fn": fn, "fp": fp, "precision": ratio(tp, tp + fp), "recall": ratio(tp, tp + fn)},
        index=CANDIDATES,
    )


def cheapest(costs: pd.Series) -> float:
    """Of equally cheap thresholds, the nearest to 0.5."""
    tied = costs.index[np.isclose(costs, costs.min(), rtol=1e-12, atol=0)]
    return min(tied, key=lambda value: round(abs(value - DEFAULT), 6))


@dataclass(frozen=True)
class ThresholdStudy:
    """Chooses on held-out training rows alone; the test rows only show the outcome."""

    oob_counts: pd.DataFrame
    y_test: pd.Series
    test_shares: pd.DataFrame
    positive: str

    def at(self, value: float | None, cost_fn: float, cost_fp: float) -> ThresholdChoice:
        costs = cost_fn * self.oob_counts["fn"] + cost_fp * self.oob_counts["fp"]
        value = cheapest(costs) if value is None else value
        code = self.y_test.cat.categories.get_loc(self.positive)
        codes = np.where(self.test_shares[self.positive] >= value, code, 1 - code)
        called = pd.Series(pd.Categorical.from_codes(codes, dtype=self.y_test.dtype))
        scores = score(self.y_test, Prediction(called, self.test_shares), self.positive)
        assert isinstance(scores, ClassScores)
        fn, fp = scores.confusion[code][1 - code], scores.confusion[1 - code][code]
        return ThresholdChoice(
            cost_fn=cost_fn,
            cost_fp=cost_fp,
            value=value,
            oob_cost=costs[value],
            test=scores,
            test_fn=fn,
            test_fp=fp,
            test_cost=cost_fn * fn + cost_fp * fp,
            is_proven=self._is_proven(value, cost_fn, cost_fp),
        )

    def _is_proven(self, value: float, cost_fn: float, cost_fp: float) -> bool:
        """Among the rows that 0.5 calls otherwise, is the share of positives past break-even?"""
        positives, negatives = (self.oob_counts.loc[value] - self.oob_counts.loc[DEFAULT]).abs()[
            ["fn", "fp"]
        ]
        rows, side = int(positives + negatives), "greater" if value < DEFAULT else "less"
        even = cost_fp / (cost_fn + cost_fp)
        return bool(
            rows and stats.binomtest(int(positives), rows, even, side).pvalue < SIGNIFICANCE
        )

    def choose(self, cost_fn: float, cost_fp: float) -> Threshold:
        is_positive, shares = self.y_test == self.positive, self.test_shares[self.positive]
        factors = WHAT_IF_FACTORS if cost_fn == cost_fp else ()
        chosen, code = self.at(None, cost_fn, cost_fp), positive_code(self.y_test, self.positive)
        negative = self.y_test.cat.categories.drop(self.positive)[0]
        constant = {
            self.positive: cost_fp * (~is_positive).sum(),
            negative: cost_fn * is_positive.sum(),
        }
        return Threshold(
            **dict(chosen),
            intervals=class_intervals(chosen.test, code, 0),
            default=self.at(DEFAULT, cost_fn, cost_fp),
            what_if=tuple(self.at(None, factor * cost_fp, cost_fp) for factor in factors),
            average_precision=(
                average_precision_score(is_positive, shares) if is_positive.any() else None
            ),
            prevalence=is_positive.mean(),
            constant_class=str(min(constant, key=constant.__getitem__)),
            constant_cost=min(constant.values()),
        )


def choice_table(threshold: Threshold) -> pd.DataFrame:
    choices = {"default": threshold.default, "chosen": threshold}
    rows = {
        name: {
            "threshold": choice.value,
            "fn": choice.test_fn,
            "fp": choice.test_fp,
            "cost": choice.test_cost,
            **choice.test.model_dump(include={"accuracy", "precision", "recall", "f1"}),
        }
        for name, choice in choices.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")
