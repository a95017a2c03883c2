"""Every method on every task that it supports, against a plain scikit-learn script."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import CLEAN, FIXTURES, ROOT, Workspace
from plain_script import ESTIMATORS, Script

from laprak.configuration import load_settings
from laprak.errors import InputError
from laprak.results.data import DataSummary
from laprak.run import duration, preflight
from laprak.workspace.methods import method_names

PENGUINS = ROOT / "src/laprak/data/examples/penguins.csv"
TASKS = {
    "binary": (CLEAN, "Kelulusan", "Terlambat"),
    "multiclass": (PENGUINS, "species", None),
    "regression": (PENGUINS, "body_mass_g", None),
}
# A method's words, and the methods whose reports may use them too.
WORDS = {
    r"nbagg": "bagging",
    r"[Bb]agging": "bagging random_forest",
    r"OOB|[Oo]ut-of-[Bb]ag": "bagging random_forest",
    r"Random [Ff]orest": "random_forest bagging",
    r"[Bb]oosting": "boosting bagging random_forest",
    r"[Pp]ohon": "tree random_forest boosting bagging",
    r"KNN|[Tt]etangga": "knn",
    r"Bayes|posterior": "naive_bayes",
    r"odds|[Rr]egresi logistik": "logistic",
    r"VIF|[Rr]egresi linear": "linear",
    r"SVM|kernel|[Vv]ektor pendukung": "svm",
    r"[Ss]uara": "bagging random_forest knn",
}
WORKED = {
    "tree": "sehingga turun sebesar",
    "knn": "sehingga jaraknya menurut",
    "naive_bayes": "sama dengan hasil model",
    "logistic": "sama dengan hasil model",
    "linear": "prediksi bagi baris uji pertama",
    "boosting": "sehingga skor akhirnya",
}
QUICK = {("knn", "binary")}
CASES = [
    pytest.param(method, task, marks=[] if (method, task) in QUICK else pytest.mark.long)
    for method, kinds in ESTIMATORS.items()
    for task in TASKS
    if kinds[task == "regression"]
]


def test_the_script_knows_every_method():
    assert sorted(ESTIMATORS) == sorted(method_names())


def run_alone(workspace):
    """The outputs of analisis.ipynb as it was written, and as it runs without laprak."""
    written = json.loads((workspace.output / "analisis.ipynb").read_bytes())
    assert "laprak" not in json.dumps(written)
    return written, workspace.run_notebook("analisis", "output")


def printed(notebook):
    outputs = (out for cell in notebook["cells"] for out in cell.get("outputs", ()))
    texts = (
        out.get("text") or out["data"]["text/plain"]
        for out in outputs
        if out.get("name") != "stderr"
    )
    return re.sub(r"<Figure size.*?>|\s", "", "".join(map("".join, texts)))


@pytest.mark.parametrize(("method", "task"), CASES)
def test_a_report_has_the_digits_of_a_plain_script(workspace, method, task):
    path, target, positive = TASKS[task]
    script = Script(path, target, regression=task == "regression")
    script.X_test.to_csv(workspace.path / "baru.csv", index=False)
    workspace.run(
        *("--method", method, "--protocol", "sklearn", "--data", path, "--target", target),
        *("--predict", "baru.csv", "--format", "html", "pdf", "docx"),
    )
    results = workspace.results
    assert results["split"]["test_rows"] == sorted(script.X_test.index)
    errors = []
    for model in results["models"]:
        expected = script.scores(method, model["params"], positive)
        assert {name: model["test"][name] for name in expected} == pytest.approx(expected)
        errors.append(round(script.cv_error(method, model["params"]), 10))
    # More neighbours are simpler; of every other parameter, less is.
    lowest = np.flatnonzero(np.equal(errors, min(errors)))
    assert results["best_model"] == lowest[-1 if method == "knn" else 0]
    predicted = pd.read_csv(workspace.output / "prediksi.csv")["prediksi"]
    expected = script.predict(method, results["models"][results["best_model"]]["params"])
    assert list(predicted) == (pytest.approx(expected) if task == "regression" else list(expected))

    for text in (workspace.text, workspace.pdf_text, workspace.word_text):
        assert WORKED.get(method, "Kesimpulan") in text
        assert not [
            w for w, own in WORDS.items() if method not in own.split() and re.search(w, text)
        ]
    page = workspace.page
    cited = {link[1:] for link in page.xpath("//main//a/@href") if link.startswith("#")}
    assert set(page.xpath("//figure/@id")) <= cited
    assert "laprak" not in "".join(page.xpath("//pre[code[@data-lang='python']]//text()"))
    written, again = run_alone(workspace)
    assert printed(again) == printed(written) != ""


@pytest.mark.long
@pytest.mark.parametrize("protocol", ["sklearn", "standard"])
@pytest.mark.parametrize("task", ["binary", "regression"])
def test_test_rows_move_no_selection(tmp_path, task, protocol):
    path, target, _ = TASKS[task]
    table = pd.read_csv(path).dropna(subset=target).reset_index(drop=True)
    methods = [name for name, kinds in ESTIMATORS.items() if kinds[task == "regression"]]
    workspace, found = Workspace(tmp_path), []
    for _ in range(2):
        table.to_csv(workspace.path / "data.csv", index=False)
        workspace.run(
            *("--method", *methods, "--protocol", protocol, "--data", "data.csv"),
            *(
                "--target",
                target,
                "--outline",
                "short",
                "--nbagg",
                "3",
                "5",
                "--n-estimators",
                "3",
                "5",
            ),
        )
        found.append(results := workspace.results)
        assert len(workspace.pdf.pages) <= 14
        rows, predictors = results["split"]["test_rows"], table.columns.drop(target)
        table.loc[rows, predictors] = table.loc[rows[::-1], predictors].set_axis(rows)
    before, after = (
        [(m["cv_error"], m["is_chosen"], m["train"]) for m in r["models"]] for r in found
    )
    assert before == after and found[0]["best_model"] == found[1]["best_model"]
    assert list(dict.fromkeys(model["method"] for model in found[0]["models"])) == methods
    assert all(
        a["test"] != b["test"] for a, b in zip(*(r["models"][-1:] for r in found), strict=True)
    )


@pytest.mark.long
def test_the_coefficients_and_tests_are_those_of_lm(workspace):
    in_r = json.loads((FIXTURES / "r/lm.json").read_bytes())
    table = pd.read_csv(PENGUINS).dropna().reset_index(drop=True)
    table["double"] = 2 * table["bill_depth_mm"] + 1
    table.to_csv(workspace.path / "data.csv", index=False)
    workspace.run("--method", "linear", "--data", "data.csv", "--target", "body_mass_g", "--brief")
    results = workspace.results
    assert results["split"]["train_rows"] == in_r["train_rows"]
    ours = results["details"]["linear"]
    rows = results["tables"]["tbl-koefisien"]["rows"]
    plain = {name.replace("_", "").replace("Intersep", "Intercept"): row for name, *row in rows}
    assert plain.keys() == in_r["coefficients"].keys() and ours["aliased"] == ["double"]
    for name, row in in_r["coefficients"].items():
        assert plain[name] == pytest.approx(row, rel=1e-7)
    tests = {name: test["Nilai-p"] for name, test in ours["tests"].items()}
    assert tests == pytest.approx(in_r["tests"], rel=1e-5)
    for name in ("f", "r2", "adjusted", "sigma", "watson"):
        assert ours[name] == pytest.approx(in_r[name])
    assert ours["vif"]["flipper_length_mm"] == pytest.approx(in_r["vif_of_flipper"])


@pytest.mark.long
def test_classes_numbered_past_nine_keep_the_scripts_order(workspace):
    rng = np.random.default_rng(0)
    y = rng.choice([1, 2, 10, -3], 200)
    table = pd.DataFrame({"a": y + rng.normal(0, 3, 200), "b": rng.normal(size=200), "y": y})
    table.round(2).to_csv(workspace.path / "data.csv", index=False)
    workspace.run("--method", "knn", "--k", "4", "--data", "data.csv", "--target", "y", "--brief")
    script, results = Script(workspace.path / "data.csv", "y"), workspace.results
    assert results["split"]["test_rows"] == sorted(script.X_test.index)
    expected = script.scores("knn", {"n_neighbors": 4})
    assert results["models"][0]["test"]["f1"] == pytest.approx(expected["f1"])


@pytest.mark.long
def test_odds_ratios_are_in_the_predictors_own_units(workspace):
    workspace.run(
        "--method", "logistic", "--c", "1", "--data", CLEAN, "--target", "Kelulusan", "--brief"
    )
    script = Script(CLEAN, "Kelulusan")
    model = script.pipeline("logistic", {"C": 1}).fit(script.X_train, script.y_train)

    def odds(**cells):
        tepat, terlambat = model.predict_proba(script.X_test.head(1).assign(**cells))[0]
        return terlambat / tepat

    ratios = {name: ratio for _, name, _, ratio in workspace.results["tables"]["tbl-odds"]["rows"]}
    assert ratios["Kehadiran"] == pytest.approx(odds(Kehadiran=81) / odds(Kehadiran=80))
    ratio = odds(**{"Jam Belajar": ">=8"}) / odds(**{"Jam Belajar": "<8"})
    assert ratios["Jam Belajar_>=8"] == pytest.approx(ratio)
    assert "nilai-p tidak dilaporkan" in workspace.text


@pytest.mark.long
@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("tree --set criterion=entropy", "entropi akarnya adalah"),
        ("knn --set weights=distance metric=manhattan", "jumlah selisih mutlak keduanya"),
        ("svm --set kernel=linear", "kolom-kolom masukan model"),
        ("boosting --set learning_rate=0,5 --n-estimators 5", "laju belajar 0,5"),
        ("bagging --base knn --k 3 --nbagg 3", "KNeighborsClassifier(n_neighbors=3)"),
        ("bagging --set max_depth=2 --nbagg 3", "dengan max_depth=2"),
    ],
)
def test_the_text_follows_other_parameters(workspace, flags, said):
    workspace.run("--method", *flags.split(), "--data", CLEAN, "--target", "Kelulusan", "--brief")
    assert said in workspace.text


def with_rupiah(workspace):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Jam": rng.normal(size=200), "Dana": rng.normal(5e12, 1e12, 200).round()})
    table["IPK"] = table["Jam"] + rng.normal(0, 0.3, 200)
    table.assign(Lulus=table["IPK"] > 0).to_csv(workspace.path / "a.csv", index=False)
    return table


@pytest.mark.long
def test_a_column_in_rupiah_leaves_the_regression_least_squares(workspace):
    table = with_rupiah(workspace)
    workspace.run(
        *["--method", "linear", "--data", "a.csv", "--target", "IPK", "--drop", "Lulus", "--brief"]
    )
    split, (model,) = workspace.results["split"], workspace.results["models"]
    design = np.column_stack([np.ones(200), table["Jam"], table["Dana"] / 1e12])
    weights = np.linalg.lstsq(design[split["train_rows"]], table["IPK"][split["train_rows"]])[0]
    residuals = (table["IPK"] - design @ weights)[split["test_rows"]]
    assert model["test"]["mse"] == pytest.approx((residuals**2).mean())


@pytest.mark.long
@pytest.mark.parametrize(
    "flags", ["--base naive_bayes", "--method naive_bayes --protocol standard", ""]
)
def test_a_column_in_rupiah_blurs_naive_bayes_only_in_the_modules_digits(workspace, flags):
    with_rupiah(workspace)
    given = flags or "--method naive_bayes"
    said = workspace.run(*f"{given} --data a.csv --target Lulus --drop IPK --brief".split())
    # Jam alone decides nine rows in ten.
    assert (workspace.results["models"][0]["test"]["accuracy"] > 0.8) == bool(flags)
    assert (
        ("--protocol standard corrects" in said) == ("tersamarkan" in workspace.text) != bool(flags)
    )


def test_a_parameter_that_the_estimator_refuses_is_bad_input(workspace):
    said = workspace.run("--method", "naive_bayes", "--set", "smothing=1", "--brief", status=2)
    assert "--set 'smothing'" in said and "var_smoothing" in said


def summary(rows=1000, task="binary", **more):
    classes = {"a": rows // 2, "b": rows - rows // 2} if task == "binary" else {}
    facts = {"predictors": {"x": "numeric"}, "levels": {}, "dropped": {}, "missing": {}} | more
    unused = dict.fromkeys(("positive", "sheet", "time_column"))
    return DataSummary(
        task=task,
        rows=rows,
        columns=(),
        target="y",
        classes=classes,
        incomplete_rows=0,
        changes=(),
        **facts,
        **unused,
    )


@pytest.mark.parametrize(
    ("flags", "data", "cure"),
    [
        ({"method": "linear"}, {}, "choose from bagging, boosting, knn, logistic"),
        ({"method": "naive_bayes"}, {"task": "regression"}, "--task classification"),
        ({"base": "logistic"}, {"task": "regression"}, "--base logistic is for classification"),
        ({"method": "svm"}, {"rows": 200_000}, "its limit is 20,000"),
        ({"method": "knn", "k": 600}, {}, "values up to 560"),
        ({"method": "knn", "impute": "none"}, {"missing": {"x": 1}}, "remove --impute none"),
        ({"method": "knn", "nbagg": 5}, {}, "--nbagg is for bagging"),
        ({"k": 3}, {}, "give --method knn"),
        ({"max_depth": 3}, {}, "give --method tree"),
        ({"method": "tree", "base": "knn"}, {}, "--base is for bagging"),
        ({"method": "knm"}, {}, "did you mean 'knn'"),
        ({"method": "knn", "protocol": "r"}, {}, "bagged trees"),
        ({"no_stratify": True}, {}, "add --protocol sklearn"),
        ({"method": ["tree", "knn"], "set": ["p=1"]}, {}, "as in tree.p=1"),
        ({"method": "tree", "set": ["max_depth=2"]}, {}, "use --max-depth"),
        ({"method": "linear", "set": ["positive=true"]}, {"task": "regression"}, "--method custom"),
        ({"seed": 2_207_051_018_123}, {}, "--seed 51018123"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cure(tmp_path, flags, data, cure):
    with pytest.raises(InputError, match=cure):
        settings = load_settings(tmp_path, flags)
        preflight.check_options(settings)
        preflight.check_table(summary(**data), settings)


@pytest.mark.parametrize(
    ("flags", "rows", "said"),
    [
        ({}, 5_000, "^$"),
        ({"method": ["knn"]}, 500, "^$"),
        ({"nbagg": [1000]}, 1_500_000, r"minutes on two cores; --brief would save about"),
        ({"method": ["boosting"], "brief": True}, 500_000, r"on two cores\.$"),
    ],
)
def test_only_a_long_run_is_announced(tmp_path, flags, rows, said):
    seconds = duration.forecast(summary(rows), rows, load_settings(tmp_path, flags))
    assert re.search(said, duration.notice(*seconds))


def test_values_are_sorted_and_the_protocol_follows_the_method(tmp_path):
    (tmp_path / "laporan.toml").write_text(
        '[analysis]\nmethod = ["Random Forest", "tree"]\nmax_depth = ["None", 4, 2]\n'
        'set = { tree = { criterion = "entropy" } }',
        encoding="utf-8",
    )
    analysis = load_settings(tmp_path, {}).analysis
    assert (analysis.method, analysis.protocol) == (("random_forest", "tree"), "sklearn")
    assert (analysis.max_depth, analysis.set) == ((2, 4, "none"), ("tree.criterion=entropy",))
