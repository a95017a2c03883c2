import json

import numpy as np
import pytest
from helpers import FIXTURES, dataset
from hypothesis import given
from hypothesis import strategies as st

from laprak.analysis.bagging import Bagging
from laprak.analysis.metrics import score
from laprak.analysis.polyreg import PolyregImputer
from laprak.analysis.rng import RStream
from laprak.analysis.sampling import split_rows
from laprak.analysis.trees import Rpart
from laprak.report.r_script import r_string


def test_the_stream_is_rs():
    assert RStream(234).uniforms(3) == pytest.approx([0.74561999761, 0.78171242494, 0.02003711392])
    assert RStream(234).indices(100_000, 3).tolist() == [51230, 47031, 18627]


@given(st.integers(0, 2**31 - 1), st.integers(1, 2**21), st.integers(0, 20))
def test_drawing_at_once_equals_drawing_in_turn(seed, below, count):
    at_once, in_turn = RStream(seed), RStream(seed)
    assert at_once.indices(below, count).tolist() == [in_turn.index(below) for _ in range(count)]
    assert at_once.fork().uniforms(2).tolist() == in_turn.uniforms(2).tolist()


@pytest.mark.parametrize(
    "path", sorted((FIXTURES / "r").glob("*.*.json")), ids=lambda path: path.stem
)
def test_agrees_with_r(path):
    in_r, name = json.loads(path.read_bytes()), path.name.split(".")[0]
    file = name if name in ("breast_cancer", "penguins") else f"{name}.csv"
    data = dataset(data=file, target=in_r["target"], protocol="r")
    X, y = data.X, data.y
    if in_r["impute"] == "mice":
        imputer = PolyregImputer(random_state=in_r["seed"])
        X = imputer.fit_transform(data.in_file_order(X, y))[X.columns]
        assert {key: list(v) for key, v in imputer.summary_.values.items()} == in_r["imputed"]
    train, test = split_rows(y, 0.7, in_r["seed"])
    assert train.tolist() == in_r["train_rows"]
    for expected in in_r["models"]:
        model = Bagging(Rpart(), expected["nbagg"], in_r["seed"]).fit(X.loc[train], y[train])
        scores = score(y[test], model.aggregate(X.loc[test]), data.positive)
        assert len(model.y_) == in_r["rows_fitted"]
        assert model.oob_error_ == pytest.approx(expected["oob_error"], abs=1e-7)
        assert np.array_equal(scores.confusion, expected["confusion"])
        assert "auc" not in expected or scores.auc == pytest.approx(expected["auc"], abs=1e-7)
    matrix = model.encoding_.transform(X)
    other_votes = [
        "".join(map(str, tree.predict(matrix))) != expected["votes"]
        for tree, expected in zip(model.members_, in_r["trees"], strict=True)
    ]
    # On glass.csv rounding settles two equal gains the other way; docs/statistics.md says why.
    assert sum(other_votes) == (2 if name == "glass" else 0)


def test_two_incomplete_factors_get_rs_values():
    data = dataset(data="awkward.csv", target="<i>y")
    imputer = PolyregImputer(random_state=77)
    imputer.fit_transform(data.in_file_order(data.X, data.y))
    quit_ = '"); q("'
    # From mice 3.15, running the analisis.R of these data.
    assert imputer.summary_.values == {
        "#panic()": ("<b>", "=1+1", "=1+1", "$x$", "$x$", "$x$", "<b>", "$x$", "=1+1"),
        "a_b*c": (quit_, quit_, "@x", quit_, quit_, r"é\n", "_u", r"é\n"),
    }


def test_the_report_has_the_references_figures(workspace):
    workspace.run("--protocol", "r")
    results = workspace.results
    table = [
        (
            round(model["oob_error"], 4),
            *(cell for row in model["test"]["confusion"] for cell in row),
            *(round(model["test"][key], 4) for key in ("precision", "specificity", "f1", "auc")),
            round(model["train"]["accuracy"], 4),
            model["tied_test_rows"],
        )
        for model in results["models"]
    ]
    assert table == [
        (0.0490, 128, 9, 1, 71, 0.8875, 0.9343, 0.9342, 0.9764, 0.9980, 0),
        (0.0449, 128, 9, 1, 71, 0.8875, 0.9343, 0.9342, 0.9795, 0.9980, 1),
        (0.0429, 129, 8, 1, 71, 0.8987, 0.9416, 0.9404, 0.9795, 1.0000, 0),
    ]
    largest = results["models"][-1]
    roots = {
        "Cell.size": 61,
        "Bare.nuclei": 15,
        "Bl.cromatin": 12,
        "Cell.shape": 9,
        "Normal.nucleoli": 3,
    }
    assert largest["roots"] == roots
    assert [largest["leaves"][key] for key in ("min", "mean", "max")] == [9, 13.47, 20]
    shares = [round(largest["oob_share"][key], 4) for key in ("min", "mean", "max")]
    assert (shares, largest["votes"]["distinct"]) == ([0.3347, 0.3687, 0.4122], 39)
    assert "Model imputasi melihat variabel respons" in workspace.text
    assert "Validasi Silang" not in workspace.text
    script = (workspace.output / "analisis.R").read_text(encoding="utf-8")
    assert script.strip() in workspace.page.text_content()


def test_incomplete_training_rows_are_counted(workspace):
    fitted = json.loads((FIXTURES / "r/breast_cancer.234.none.json").read_bytes())["rows_fitted"]
    workspace.run("--protocol", "r", "--impute", "none", "--nbagg", "10", "--format", "html")
    assert f"Sebanyak {490 - fitted} dari 490 baris latih dikeluarkan" in workspace.text


@pytest.mark.parametrize(
    ("data", "cure"), [("penguins", "--impute none"), ("penguin_mass", "--protocol standard")]
)
def test_what_it_cannot_repeat_is_refused(workspace, data, cure):
    assert cure in workspace.run("--protocol", "r", "--data", data, status=2)


def test_names_cannot_leave_an_r_string():
    assert (
        r_string('a"); q("\\\né') == r'"a\U00000022); q(\U00000022\U0000005c\U0000000a\U000000e9"'
    )
