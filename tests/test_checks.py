import numpy as np
import pandas as pd
import pytest
from helpers import dataset, signal_data
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis import checks, validation
from laprak.analysis.bagging import Bagging
from laprak.analysis.fit import judge_fit
from laprak.analysis.sampling import split_rows

CANCER = dataset()


def test_imbalance():
    assert checks.imbalance(dataset(data="fraud").y).status == "found"
    assert checks.imbalance(CANCER.y).status == "clear"
    assert checks.imbalance(pd.Series([1.0, 2.0])).status == "not_applicable"


@pytest.mark.parametrize(
    "plant",
    [lambda y: y.cat.codes * 7.0, lambda y: y.cat.rename_categories(["p", "q"])],
    ids=["number", "text"],
)
def test_leakage_names_a_planted_copy(plant):
    check = checks.leakage(CANCER.X.assign(planted=plant(CANCER.y)), CANCER.y, 0)
    assert (check.status, check.columns) == ("found", ("planted",))


def test_leakage_in_regression():
    mass = dataset(data="penguin_mass")
    assert checks.leakage(mass.X, mass.y, 0).status == "clear"
    assert checks.leakage(mass.X.assign(kg=mass.y / 1000), mass.y, 0).columns == ("kg",)


@pytest.mark.parametrize("seed", [234, 1, 2, 3])
def test_strong_predictors_and_coarse_scales_are_not_accused(seed):
    for data in (CANCER, dataset(data="house_votes.csv", target="Class")):
        assert checks.leakage(data.X, data.y, seed).status == "clear"
        train, _ = split_rows(data.y, 0.7, seed)
        repeated = checks.repeated_records(data.X, data.y, train)
        # Some 80 rows have a twin; one rare pair among the tumours may leave it undecided.
        assert repeated.status != "found" and repeated.value <= 1


@pytest.mark.parametrize(("copies", "status"), [(0, "clear"), (1, "undecided"), (20, "found")])
def test_repeated_records_are_counted(copies, status):
    X, y = (pd.concat([part, part[:copies]], ignore_index=True) for part in signal_data(100))
    check = checks.repeated_records(X, y, X.index[:70])
    assert (check.status, check.value) == (status, copies)


def test_twins_are_a_coincidence_only_in_the_number_that_chance_gives():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(5, size=(120, 3))).add_prefix("x")
    y = pd.Series(["a", "b"] * 60, dtype="category", name="y")
    assert checks.repeated_records(X, y, X.index[:84]).status == "clear"
    # The same values, but every row comes four times.
    X, y = (pd.concat([part[:30]] * 4, ignore_index=True) for part in (X, y))
    assert checks.repeated_records(X, y, X.index[:84]).status == "undecided"


def test_few_test_positives():
    y = pd.Series(["yes"] * 29 + ["no"] * 30, dtype="category")
    assert checks.few_test_positives(y).status == "found"
    enough = pd.Series(["yes"] * 30 + ["no"] * 30, dtype="category")
    assert checks.few_test_positives(enough).status == "clear"


def fit_findings(X, y, tree, positive="yes"):
    model, folds = (
        Bagging(tree, 15),
        validation.Folds(X, y, [], validation.splitter_for("kfold", 5, 0)),
    )
    held_out = validation.joined(validation.cross_predict(model, folds))
    fitted = model.fit(X, y).aggregate(X).values
    made = [
        checks.no_better_than_baseline(y, held_out, positive),
        *checks.fit(judge_fit(y, fitted, y, held_out.values)),
    ]
    return {check.code for check in checks.findings(made)}


def chequerboard():
    X = pd.DataFrame(np.random.default_rng(0).random((500, 2)), columns=["a", "b"])
    squares = (X * 6).astype(int).sum(axis=1) % 2
    return X, squares.map({0: "no", 1: "yes"}).astype("category")


@pytest.mark.parametrize("seed", range(3))
def test_noise_teaches_nothing(seed):
    (X, y), nothing = signal_data(strength=0, seed=seed), {"no_better_than_baseline", "overfit"}
    assert fit_findings(X, y, DecisionTreeClassifier()) == nothing
    assert fit_findings(X[["x1", "x2"]], X["x3"], DecisionTreeRegressor(), None) == nothing


def test_a_stump_on_a_chequerboard_is_underfit():
    assert "underfit" in fit_findings(*chequerboard(), DecisionTreeClassifier(max_depth=1))


def test_a_clear_signal_raises_nothing():
    assert fit_findings(*signal_data(strength=4), DecisionTreeClassifier()) == set()


def test_a_fine_pattern_on_few_rows_is_overfit():
    assert fit_findings(*chequerboard(), DecisionTreeClassifier()) == {"overfit"}
