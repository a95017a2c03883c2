"""Bounds against R and scipy, and how often they hold a known truth on few rows."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from laprak.analysis import intervals
from laprak.analysis.metrics import score
from laprak.analysis.voting import Prediction


def classes(codes, count):
    return pd.Series(pd.Categorical.from_codes(codes, list("abcdefg")[:count]))


def of_confusion(confusion, positive=None):
    """Rows are the actual classes."""
    count = len(confusion)
    cells = np.repeat(np.arange(count**2), np.ravel(confusion))
    y, called = (classes(codes, count) for codes in np.divmod(cells, count))
    scores = score(y, Prediction(called, pd.get_dummies(called, dtype=float)), positive)
    return intervals.class_intervals(scores, None if positive is None else 0, 0)


def of_scores(members, others):
    shares = np.concatenate([members, others])
    y = classes(np.repeat([0, 1], [len(members), len(others)]), 2)
    return intervals.auc_interval(y, pd.DataFrame({"a": shares, "b": -shares}), "a")


def bounds(interval):
    return interval.low, interval.high


def assert_covers(found, truth, label):
    """95%, less 2.5 standard errors of the simulation."""
    share = np.mean([one.low <= truth <= one.high for one in found])
    assert share >= 0.95 - 2.5 * np.sqrt(0.95 * 0.05 / len(found)), label


@pytest.mark.parametrize(
    ("successes", "trials", "binom_test_in_r"),
    [
        (0, 5, (0, 0.5218238)),
        (1, 5, (0.0050508, 0.7164179)),
        (8, 8, (0.6305834, 1)),
        (81, 263, (0.2527367, 0.3676219)),
    ],
)
def test_a_proportion_has_rs_bounds(successes, trials, binom_test_in_r):
    expected = (successes / trials, *binom_test_in_r)
    assert intervals.exact(successes, trials) == pytest.approx(expected, abs=1e-7)


def test_each_rate_counts_its_own_rows():
    found = of_confusion([[4, 1], [3, 22]], "a")
    counts = {"accuracy": (26, 30), "precision": (4, 7), "recall": (4, 5), "specificity": (22, 25)}
    for name, pair in counts.items():
        assert bounds(found[name]) == pytest.approx(tuple(stats.binomtest(*pair).proportion_ci()))
    # F1 = 2J / (1 + J), where J = TP / (TP + FN + FP).
    jaccard = np.array(stats.binomtest(4, 8).proportion_ci())
    assert bounds(found["f1"]) == pytest.approx(2 * jaccard / (1 + jaccard))


def test_an_undefined_rate_has_no_interval():
    found = of_confusion([[0, 5], [0, 25]], "a")
    assert found["precision"] is None
    assert bounds(found["recall"]) == pytest.approx((0, 0.5218238))


@pytest.mark.parametrize("trials", [3, 8, 30])
def test_a_proportion_is_covered_whatever_its_value(trials):
    successes, truths = np.arange(trials + 1), np.linspace(0.005, 0.995, 199)[:, None]
    _, low, high = np.transpose([intervals.exact(count, trials) for count in successes])
    chances = stats.binom.pmf(successes, trials, truths) * ((low <= truths) & (truths <= high))
    assert chances.sum(axis=1).min() >= 0.95


def true_rates(cells):
    """Of each class, from the chance of each cell of the confusion matrix."""
    hits, actual, called = np.diagonal(cells), cells.sum(axis=1), cells.sum(axis=0)
    return {
        "accuracy": np.full(len(hits), hits.sum()),
        "precision": hits / called,
        "recall": hits / actual,
        "specificity": (1 - actual - called + hits) / (1 - actual),
        "f1": 2 * hits / (actual + called),
    }


def chances_of(recalls):
    """Mistakes fall evenly on the other classes."""
    recalls, same = np.array(recalls)[:, None], np.eye(len(recalls), dtype=bool)
    return np.where(same, recalls, (1 - recalls) / (len(recalls) - 1))


@pytest.mark.parametrize(
    ("sizes", "recalls"),
    [
        ((5, 20), (0.4, 0.9)),
        ((3, 5), (0.9, 0.9)),
        ((3, 5, 20), (0.5, 0.8, 0.95)),
        ((4, 4, 4), (0.9, 0.9, 0.9)),
        ((12, 6, 4, 3, 2, 2, 1), (0.98, 0.95, 0.95, 0.8, 0.8, 0.4, 0.7)),
    ],
    ids=["rare", "eight rows", "three uneven", "three easy", "seven"],
)
def test_rates_and_their_macro_means_are_covered(sizes, recalls):
    rng, chances = np.random.default_rng(0), chances_of(recalls)
    positive = "a" if len(sizes) == 2 else None
    once = cache(lambda confusion: of_confusion(confusion, positive))
    drawn = rng.multinomial(sizes, chances, (150, len(sizes)))
    found = [once(tuple(map(tuple, confusion))) for confusion in drawn]
    for name, truth in true_rates(chances * np.array(sizes)[:, None] / sum(sizes)).items():
        defined = [one[name] for one in found if one[name]]
        assert_covers(defined, truth[0] if positive else truth.mean(), name)


def test_macro_recall_cannot_reach_1_when_a_class_was_missed():
    recall = of_confusion([[12, 0, 0], [0, 6, 0], [1, 0, 0]])["recall"]
    assert recall.low < recall.estimate == pytest.approx(2 / 3)
    assert recall.high < 1


def test_the_auc_has_delongs_bounds_where_they_are_wider():
    found = of_scores([9, 9, 8, 8, 7, 7, 6, 1, 0, 0], np.repeat(range(7), [5, 8, 10, 8, 5, 3, 1]))
    # pROC's ci.auc.
    assert (found.low, found.estimate, found.high) == pytest.approx(
        (0.4675738, 0.73375, 0.9999262), abs=1e-6
    )


def test_a_perfect_auc_on_eight_rows_is_not_certain():
    found = of_scores([7, 8, 9], [1, 2, 3, 4, 5])
    assert (found.estimate, found.high) == (1, 1)
    # Where the AUC is 0.5, 1 of the 56 orders is perfect, which is rarer than 2.5%.
    assert 0.5 < found.low < 0.7


@pytest.mark.parametrize(
    ("members", "others", "auc", "spread"),
    [(3, 5, 0.9, 1), (5, 20, 0.7, 1), (5, 20, 0.95, 1), (8, 60, 0.85, 2), (30, 30, 0.5, 1)],
)
def test_the_auc_is_covered(members, others, auc, spread):
    rng, shift = np.random.default_rng(0), stats.norm.ppf(auc) * np.hypot(1, spread)
    found = [
        of_scores(rng.normal(shift, spread, members), rng.normal(size=others)) for _ in range(300)
    ]
    assert_covers(found, auc, "auc")


@pytest.mark.parametrize("auc", [0.7, 0.95])
def test_the_macro_auc_is_covered(auc):
    rng, codes = np.random.default_rng(0), np.repeat(range(3), [3, 5, 15])
    y, means = classes(codes, 3), np.eye(3)[codes] * stats.norm.ppf(auc) * np.sqrt(2)
    found = [intervals.auc_interval(y, pd.DataFrame(rng.normal(means)), None) for _ in range(200)]
    assert_covers(found, auc, "macro auc")


@pytest.mark.parametrize(
    ("rows", "errors", "mae"),
    [
        (10, stats.norm(), np.sqrt(2 / np.pi)),
        (25, stats.laplace(), 1),
        (25, stats.expon(-1), 2 / np.e),
    ],
    ids=["normal", "long tails", "skewed"],
)
def test_rmse_mae_and_r2_are_covered(rows, errors, mae):
    rng = np.random.default_rng(0)
    predicted = rng.normal(20, 2, (150, rows))
    actual = predicted + errors.rvs(predicted.shape, rng)
    found = [
        intervals.regression_intervals(*pair, 0) for pair in zip(actual, predicted, strict=True)
    ]
    for name, truth in {"rmse": errors.std(), "mae": mae, "r2": 4 / (4 + errors.var())}.items():
        assert_covers([one[name] for one in found], truth, name)


@pytest.mark.parametrize("rows", [400, 2_100], ids=["resampled", "normal quantiles"])
def test_on_many_rows_rmse_and_mae_have_scipys_bounds(rows):
    rng = np.random.default_rng(0)
    predicted, errors = rng.normal(20, 2, rows), rng.normal(size=rows)
    found = intervals.regression_intervals(predicted + errors, predicted, 0)
    for name, power in (("mae", 1), ("rmse", 2)):
        theirs = stats.bootstrap([np.abs(errors) ** power], np.mean, n_resamples=2_000, rng=rng)
        expected = np.array(theirs.confidence_interval) ** (1 / power)
        assert bounds(found[name]) == pytest.approx(expected, abs=0.06 * np.ptp(expected))


def test_three_rows_in_perfect_order_do_not_beat_chance():
    # One of their six orders is perfect.
    y = pd.Series(list("abc"), dtype="category")
    assert intervals.auc_interval(y, pd.DataFrame(np.eye(3)), None).low <= 0.5
