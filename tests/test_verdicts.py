"""Verdicts on data that invite a wrong one, and what is read off a model."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, dataset, signal_data
from prose import say
from scipy import stats
from sklearn import inspection
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis import checks, threshold
from laprak.analysis.bagging import Bagging
from laprak.analysis.dependence import partial_dependence
from laprak.analysis.first_tree import first_tree
from laprak.analysis.fit import judge_fit
from laprak.analysis.sampling import split_rows
from laprak.analysis.trees import Rpart
from laprak.report.wording import impurity


def case(name, target):
    data = dataset(data=f"verdicts/{name}.csv", target=target)
    return data.X, data.y


def fitted_on_a_split(X, y, seed=234):
    train, test = split_rows(y, 0.7, seed)
    model = Bagging(DecisionTreeClassifier(), 50, seed).fit(X.loc[train], y[train])
    return model, model.aggregate(X.loc[train]), model.aggregate(X.loc[test])


def test_flawless_on_training_rows_and_chance_on_test_rows_is_overfit():
    X, y = case("noise", "y")
    model, fitted, tested = fitted_on_a_split(X, y)
    fit = judge_fit(model.y_, fitted.values, y, tested.values)
    assert (fit.train, fit.held_out) == (0, pytest.approx(0.5, abs=0.1))
    assert fit.diagnosis == "overfit"
    assert [check.status for check in checks.fit(fit)] == ["found", "clear"]


@pytest.mark.parametrize("rows", [2, 4, 8, 40])
def test_chance_on_however_few_rows_never_clears_overfit(rows):
    y = pd.Series(list("ab") * (rows // 2), dtype="category")
    fit = judge_fit(y, y, y, pd.Series("a", y.index, y.dtype))
    assert (fit.train, fit.held_out, fit.baseline) == (0, 0.5, 0.5)
    assert checks.fit(fit)[0].status != "clear"


def test_eight_rows_without_a_mistake_prove_no_good_fit():
    few, many = (pd.Series(list("ab") * pairs, dtype="category") for pairs in (4, 50))
    assert [judge_fit(y, y, y, y).diagnosis for y in (few, many)] == ["unclear", "good"]


@pytest.mark.parametrize("seed", [234, 1])
def test_a_predictor_that_the_response_determines_is_found(seed):
    X, y = case("birthwt", "bwt")
    check = checks.leakage(X, y, seed)
    assert (check.status, check.columns, check.determined) == ("found", ("low",), ("low",))
    assert checks.leakage(X.drop(columns="low"), y, seed).status == "clear"


def test_a_squared_rank_correlation_is_not_called_r2():
    X, y = case("airquality", "Ozone")
    check = checks.leakage(X, y, 234)
    # R's cor(Ozone, Temp, method = "spearman")^2.
    assert (check.columns, check.value) == (("Temp",), pytest.approx(0.5991425))
    assert check.statistic == "spearman"


@pytest.mark.parametrize("tree", [DecisionTreeClassifier(), Rpart()], ids=["cart", "rpart"])
def test_the_first_trees_root_is_the_one_in_r(tree):
    X, y = case("kyphosis", "Kyphosis")
    root = first_tree(Bagging(tree, 1, bootstrap=False).fit(X, y), X)
    assert (root.predictor, root.at_most) == ("Start", 8.5)
    assert root.yes.counts == {"absent": 8, "present": 11}
    assert root.no.counts == {"absent": 56, "present": 6}
    assert impurity(root, "") == pytest.approx(1 - (64 / 81) ** 2 - (17 / 81) ** 2)
    # The "improve" of summary(rpart(Kyphosis ~ ., kyphosis)).
    gain = 81 * impurity(root, "") - 19 * impurity(root.yes, "") - 62 * impurity(root.no, "")
    assert gain == pytest.approx(6.76233)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_the_first_tree_is_scikit_learns_on_the_same_sample(criterion):
    X, y = signal_data(200, strength=1)
    kind = DecisionTreeClassifier
    if criterion == "squared_error":
        kind, y = DecisionTreeRegressor, X["x0"] + X["x1"] + X.pop("x3")
    model = Bagging(kind(criterion=criterion), 2).fit(X, y)
    drawn = next(model.samples())[0]
    theirs = kind(criterion=criterion, max_depth=2).fit(X.iloc[drawn], y.iloc[drawn]).tree_
    root = first_tree(model, X)
    nodes = [root, root.yes, root.yes.yes, root.yes.no, root.no, root.no.yes, root.no.no]
    assert [node.rows for node in nodes] == theirs.n_node_samples.tolist()
    assert [impurity(node, criterion) for node in nodes] == pytest.approx(theirs.impurity)
    for at in (0, 1, 4):
        assert nodes[at].predictor == X.columns[theirs.feature[at]]
        assert nodes[at].at_most == pytest.approx(theirs.threshold[at], abs=1e-6)


def test_a_split_on_categories_names_its_levels():
    X = pd.DataFrame({"colour": pd.Categorical(["red"] * 4 + ["green", "blue"] * 3)})
    y = pd.Series(["yes"] * 4 + ["no"] * 6, dtype="category")
    root = first_tree(Bagging(DecisionTreeClassifier(), 1, bootstrap=False).fit(X, y), X)
    assert (root.levels, root.yes.counts) == (("red",), {"no": 0, "yes": 4})


@pytest.mark.parametrize("name", ["x0", "group"])
@pytest.mark.parametrize("positive", ["yes", "no", None])
def test_partial_dependence_agrees_with_scikit_learn(name, positive):
    X, y = signal_data(120)
    X["group"] = pd.Categorical(np.where(X.pop("x3") + (y == "yes") > 0.5, "p", "q"))
    tree, y = (DecisionTreeClassifier(), y) if positive else (DecisionTreeRegressor(), X.pop("x1"))
    model = Bagging(tree, 5).fit(X, y)
    ours = partial_dependence(model, X, y, name, positive, 0)
    theirs = inspection.partial_dependence(
        model, X, [name], custom_values={name: ours.values}, method="brute"
    )["average"][0]
    assert np.ptp(theirs) > 0.01
    assert ours.means == pytest.approx(1 - theirs if positive == "no" else theirs)
    assert (ours.of_class, ours.is_ordered) == (positive, name == "x0")


def test_a_threshold_that_saves_little_is_not_recommended():
    X, y = case("kyphosis", "Kyphosis")
    model, _, tested = fitted_on_a_split(X, y)
    counts = threshold.error_counts(model.y_ == "present", model.oob_votes_["present"])
    study = threshold.ThresholdStudy(counts, y[tested.values.index], tested.shares, "present")
    chosen = study.choose(1, 1)
    assert chosen.oob_cost < chosen.default.oob_cost
    assert not chosen.is_proven
    value = f"ambang {chosen.value:g}".replace(".", ",")
    for is_proven in (False, True):
        claimed = chosen.model_copy(update={"is_proven": is_proven})
        assert ("disarankan" in say("bab4/ambang", threshold=claimed)) == is_proven
        assert (value in say("bab5/kesimpulan", threshold=claimed)) == is_proven


@pytest.mark.parametrize(("share", "cost_fn"), [(0.3, 1), (0.3, 5), (0.7, 1)])
@pytest.mark.parametrize(("rows", "is_proven"), [(2, False), (8, True)])
def test_a_threshold_is_proven_by_enough_rows_that_it_calls_better(share, cost_fn, rows, is_proven):
    # The chance that all favour it is 1/2 or 1/6 to the power of `rows`; the level is 0.01.
    y = pd.Series(["no", "yes"] + ["yes" if share < 0.5 else "no"] * rows, dtype="category")
    votes = pd.Series([0, 1] + [share] * rows)
    counts = threshold.error_counts(y == "yes", votes)
    study = threshold.ThresholdStudy(
        counts, y, pd.DataFrame({"no": 1 - votes, "yes": votes}), "yes"
    )
    chosen = study.choose(cost_fn, 1)
    assert (chosen.oob_cost, chosen.is_proven) == (0, is_proven)
    hits = int((y == "yes").sum())
    recall = chosen.intervals["recall"]
    assert recall.low == pytest.approx(stats.binomtest(hits, hits).proportion_ci().low)


def test_templates_hold_one_sentence_to_a_line():
    # A full stop, perhaps some tags, and then what opens a sentence.
    second = re.compile(r"(?<!dkk)[.?!](?:\{%[^%]*%\})* +(?:\{%[^%]*%\})*(?:[A-Z@*`$]|\{\{)")
    assert second.search("Satu {{ x }}.{% if y %} Dua.{% endif %}")
    paths = sorted((ROOT / "report_templates").glob("*/*.md"))
    assert paths
    crowded = [
        f"{path.name}: {line}"
        for path in paths
        for line in path.read_text(encoding="utf-8").splitlines()
        if second.search(re.sub(r"^(\{%[^%]*%\}|\s)*\d+\. ", "", line))
    ]
    assert crowded == []


def test_a_predictor_that_is_nearly_always_zero_is_still_varied():
    X = pd.DataFrame({"x": np.r_[np.zeros(480), np.arange(1, 21)]})
    y = pd.Series(2 * X["x"], name="y")
    curve = partial_dependence(Bagging(DecisionTreeRegressor(), 5).fit(X, y), X, y, "x", None, 0)
    assert curve.means[-1] - curve.means[0] > 30
