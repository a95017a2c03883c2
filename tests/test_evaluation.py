import numpy as np
import pandas as pd
import pytest
from helpers import signal_data
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.tree import DecisionTreeClassifier

from laprak.analysis import threshold, uncertainty, validation
from laprak.analysis.bagging import Bagging
from laprak.analysis.fit import diagnose, judge_fit
from laprak.analysis.importance import permutation_importance
from laprak.analysis.intervals import intervals
from laprak.analysis.learning_curve import curve_rows, learning_curve
from laprak.analysis.metrics import score
from laprak.analysis.sampling import split_rows
from laprak.analysis.voting import Prediction


def random_votes(seed, classes, rows=60):
    rng, labels = np.random.default_rng(seed), list("abcd")[:classes]
    codes = np.arange(rows) % classes
    chances = (np.eye(classes)[codes] + 1) / (classes + 1)
    shares = pd.DataFrame(rng.multinomial(8, chances) / 8, columns=labels)
    y = pd.Series(pd.Categorical.from_codes(codes, labels))
    return y, Prediction(shares.idxmax(axis=1).astype(y.dtype), shares)


@given(st.integers(0, 999), st.integers(2, 4))
def test_class_metrics_agree_with_scikit_learn(seed, classes):
    y, prediction = random_votes(seed, classes)
    positive = "a" if classes == 2 else None
    scores, pair = score(y, prediction, positive), (y, prediction.values)
    how = {"pos_label": "a"} if positive else {"average": "macro"}
    assert np.array_equal(scores.confusion, metrics.confusion_matrix(*pair))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(*pair))
    assert scores.precision == pytest.approx(metrics.precision_score(*pair, **how))
    assert scores.recall == pytest.approx(metrics.recall_score(*pair, **how))
    assert scores.f1 == pytest.approx(metrics.f1_score(*pair, **how))
    if positive:
        assert scores.specificity == pytest.approx(metrics.recall_score(*pair, pos_label="b"))
        assert scores.auc == pytest.approx(metrics.roc_auc_score(y == "a", prediction.shares["a"]))
    else:
        expected = metrics.roc_auc_score(y, prediction.shares, multi_class="ovr")
        assert scores.auc == pytest.approx(expected)


@given(st.integers(0, 999))
def test_regression_metrics_agree_with_scikit_learn(seed):
    y, predicted = map(pd.Series, np.random.default_rng(seed).normal(5, 3, (2, 30)))
    assert score(y, Prediction(predicted)).model_dump() == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(y, predicted),
            "mse": metrics.mean_squared_error(y, predicted),
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "r2": metrics.r2_score(y, predicted),
            "mape": metrics.mean_absolute_percentage_error(y, predicted),
        }
    )


def test_never_predicting_a_class_does_not_raise_macro_precision():
    y, prediction = random_votes(0, 3)
    scores = score(y, Prediction(pd.Series("a", y.index, y.dtype), prediction.shares))
    assert (scores.precision, scores.per_class["b"]["precision"]) == (pytest.approx(1 / 9), None)


def test_undefined_metrics_are_none():
    y, prediction = random_votes(0, 2)
    never_b = Prediction(pd.Series("a", y.index, y.dtype), prediction.shares)
    assert (score(y, never_b, "b").precision, score(y, never_b, "b").recall) == (None, 0)
    zeros = score(pd.Series([0.0, 0.0]), Prediction(pd.Series([1.0, 2.0])))
    assert (zeros.mape, zeros.r2) == (None, None)


@pytest.mark.parametrize(
    ("scheme", "splitter"),
    [
        ("stratified", model_selection.StratifiedKFold(5, shuffle=True, random_state=3)),
        ("kfold", model_selection.KFold(5, shuffle=True, random_state=3)),
        ("time", model_selection.TimeSeriesSplit(5)),
        ("loo", model_selection.LeaveOneOut()),
    ],
)
def test_folds_agree_with_scikit_learn(scheme, splitter):
    (X, y), model = signal_data(40), Bagging(DecisionTreeClassifier(), 3)
    folds = validation.Folds(X, y, [], validation.splitter_for(scheme, 5, 3))
    ours = validation.score_folds(folds, validation.cross_predict(model, folds), 3, "yes")
    theirs = model_selection.cross_val_score(model, X, y, cv=splitter, scoring="accuracy")
    assert [fold.accuracy for fold in ours.folds] == pytest.approx(theirs)
    assert ours.mean["accuracy"] == pytest.approx(theirs.mean())
    assert ours.sd["accuracy"] == (None if scheme == "loo" else pytest.approx(theirs.std(ddof=1)))


def test_the_imputer_is_refitted_once_in_each_fold():
    seen = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            seen.append(X.index.tolist())
            return self

        def transform(self, X):
            return X

    (X, y), model = signal_data(60), Bagging(DecisionTreeClassifier(), 2)
    folds = validation.Folds(X, y, [Spy()], validation.splitter_for("stratified", 5, 0))
    validation.cross_predict(model, folds)
    learning_curve(model, folds, 0, {})
    assert sorted(seen) == sorted(fitted.tolist() for fitted, _ in folds.splits)


def test_the_hold_out_by_time_is_the_latest_rows():
    _, y = signal_data(10)
    train, test = split_rows(y, 0.7, 0, time=pd.Series([9, 0, 8, 1, 7, 2, 3, 4, 5, 6]))
    assert (train.tolist(), test.tolist()) == ([1, 3, 5, 6, 7, 8, 9], [4, 2, 0])


def test_the_learning_curve_agrees_with_scikit_learn():
    (X, y), model = signal_data(200), Bagging(DecisionTreeClassifier(), 5)
    folds = validation.Folds(X, y, [], validation.splitter_for("stratified", 5, 0))
    curve = learning_curve(model, folds, 0, {})
    splits = [(curve_rows(y, fitted, 0), held_out) for fitted, held_out in folds.splits]
    _, train, held_out = model_selection.learning_curve(
        model, X, y, cv=splits, train_sizes=curve.sizes, scoring="accuracy"
    )
    assert curve.train_error == pytest.approx(1 - train.mean(axis=1))
    assert curve.validation_error == pytest.approx(1 - held_out.mean(axis=1))


@pytest.mark.parametrize(
    ("train", "held_out", "margin", "diagnosis"),
    [
        (0.0, 0.04, 0.01, "good"),
        (0.2, 0.25, 0.01, "good"),
        (0.0, 0.25, 0.01, "overfit"),
        (0.0, 0.39, 0.02, "overfit"),
        (0.35, 0.39, 0.02, "underfit"),
        (0.0, 0.09, 0.02, "unclear"),
        (0.0, 0.11, 0.02, "unclear"),
        (0.0, 0.39, 0.3, "unclear"),
    ],
)
def test_the_fit_follows_the_gap_and_its_margin(train, held_out, margin, diagnosis):
    # A constant guess errs on 0.4, so a gap counts from 0.1.
    assert diagnose(train, held_out, margin, 0.4) == diagnosis


@pytest.mark.parametrize(("mended", "diagnosis"), [(37, "unclear"), (46, "good")])
def test_a_good_fit_beats_the_guess_row_by_row(mended, diagnosis):
    # On paper, with 27 rows spoiled: z = 10 / sqrt(64) = 1.25, and 19 / sqrt(73) = 2.22.
    y = pd.Series(["a"] * 47 + ["b"] * 97, dtype="category")
    predicted = y.copy()
    predicted[mended:47], predicted[47:74] = "b", "a"
    assert judge_fit(y, predicted, y, predicted).diagnosis == diagnosis


@given(st.integers(0, 999), st.sampled_from([0.2, 1, 10]))
def test_the_threshold_is_the_cheapest_on_oob_votes_whatever_the_test_rows(seed, cost_fn):
    y, oob = random_votes(seed, 2)
    counts = threshold.error_counts(y == "b", oob.shares["b"])
    chosen = {
        threshold.ThresholdStudy(counts, y_test, test.shares, "b").choose(cost_fn, 1).value
        for y_test, test in (random_votes(seed + 1, 2), random_votes(seed + 2, 2))
    }

    def cost(value):
        _, fp, fn, _ = metrics.confusion_matrix(y == "b", oob.shares["b"] >= value).ravel()
        return cost_fn * fn + fp

    (value,) = chosen
    assert cost(value) == pytest.approx(min(cost(eighths / 8) for eighths in range(9)))


def test_on_many_rows_intervals_agree_with_scipys_bootstrap():
    y, prediction = random_votes(1, 2, rows=300)
    ours = intervals(y, prediction, "b", 0)
    actual, rng = (y == "b").to_numpy(), np.random.default_rng(0)
    for name, function, given_values in (
        ("f1", metrics.f1_score, prediction.values == "b"),
        ("auc", metrics.roc_auc_score, prediction.shares["b"]),
    ):
        theirs = stats.bootstrap(
            (actual, given_values),
            function,
            paired=True,
            n_resamples=600,
            method="percentile",
            rng=rng,
        ).confidence_interval
        # Ours are built to err on the wide side.
        assert -0.003 < theirs.low - ours[name].low < 0.015
        assert -0.003 < ours[name].high - theirs.high < 0.015


def test_mcnemar_is_exact():
    y = pd.Series(["a"] * 12, dtype=pd.CategoricalDtype(["a", "b"]))
    chosen, other = (pd.Series(list(v), dtype=y.dtype) for v in ("aaaaaaaabaab", "bbbbbbbbaaab"))
    test = uncertainty.paired_test(y, chosen, other, "other", 0)
    assert (test.only_chosen_right, test.only_other_right) == (8, 1)
    assert test.p_value == pytest.approx(2 * (1 + 9) / 2**9)


def test_the_permutation_test_and_rmse_interval_agree_with_scipy():
    rng = np.random.default_rng(4)
    y, chosen, other = (pd.Series(rng.normal(size=80) * spread) for spread in (0.1, 1, 1.2))
    errors = ((chosen - y) ** 2, (other - y) ** 2)
    theirs = stats.permutation_test(
        errors, lambda a, b: np.mean(a - b), permutation_type="samples", rng=rng
    )
    ours = uncertainty.paired_test(y, chosen, other, "other", 0)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=0.03)
    rmse = intervals(y, Prediction(chosen), None, 0)["rmse"]
    mse = stats.bootstrap(errors[:1], np.mean, method="BCa", rng=rng).confidence_interval
    assert (rmse.low, rmse.high) == pytest.approx(np.sqrt(mse), abs=0.02)


def test_importance_finds_the_one_useful_predictor():
    X, y = signal_data(800, strength=2)
    model = Bagging(DecisionTreeClassifier(), 15).fit(X[:500], y[:500])
    first, *rest = permutation_importance(model, X[500:], y[500:], 0).mean.items()
    auc = metrics.roc_auc_score(y[500:], model.predict_proba(X[500:])[:, 1])
    assert first == ("x0", pytest.approx(auc - 0.5, abs=0.05))
    assert max(abs(value) for _, value in rest) < 0.03
