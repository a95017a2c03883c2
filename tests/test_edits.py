"""A student's edits, read in the report and checked against a plain scikit-learn script."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import FINISH, Workspace, signal_data
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from scipy.stats import norm
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import (
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from laprak import Bagging, MiceImputer

FLAGS = ("--data", "t.csv", "--target", "y", "--nbagg", "7", "--format", "html")
FOLDS = StratifiedKFold(5, shuffle=True, random_state=234)
X, Y = signal_data(160, strength=2)
X = X.round(4)
NO_LEAK = "tidak membocorkan data uji"


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("edits")).init()
    X.assign(y=Y).to_csv(made.path / "t.csv", index=False)
    made.run(*FLAGS)
    return made


@pytest.fixture
def student(stock, tmp_path):
    return stock.copy(tmp_path)


def assert_equals_script(student, *steps, base=None, X=X, y=Y, rows=None):
    results, tree = student.results, DecisionTreeClassifier() if base is None else base
    train, test = rows or (results["split"][f"{part}_rows"] for part in ("train", "test"))
    script = make_pipeline(*steps, Bagging(tree, results["best_nbagg"], 234))
    folds = cross_val_score(script, X.loc[train], y[train], cv=FOLDS)
    assert [fold["accuracy"] for fold in results["cross_validation"]["folds"]] == pytest.approx(
        folds
    )
    best = next(model for model in results["models"] if model["nbagg"] == results["best_nbagg"])
    assert best["test"]["accuracy"] == script.fit(X.loc[train], y[train]).score(
        X.loc[test], y[test]
    )


def flowchart(student):
    return (student.output / "figures/fig-alir.svg").read_text(encoding="utf-8")


def test_keeping_one_column(student):
    student.add_cell(
        "03_splitting", 'X_train, X_test = X_train[["x1"]], X_test[["x1"]]', above=FINISH
    )
    student.run(*FLAGS)
    assert_equals_script(student, X=X[["x1"]])
    assert "dan satu prediktor (setelah persiapan, dari empat prediktor semula)" in student.text
    assert "Mempertahankan hanya x1" in student.text and "Mempertahankan" in flowchart(student)


def test_steps_in_the_pipeline_and_tree_parameters(student, stock):
    student.add_cell(
        "03_splitting",
        "from sklearn.feature_selection import SelectKBest\nfrom sklearn.preprocessing import *\n"
        "turunan = FunctionTransformer(lambda X: X.assign(z=X['x0'] * X['x1']))",
        above="persiapan = ",
    )
    student.replace(
        "notebooks/03_splitting.ipynb",
        "(imputer)",
        "(imputer, turunan, StandardScaler(), SelectKBest(k=2))",
    )
    student.replace(
        "notebooks/04_bagging.ipynb", "Classifier()", 'Classifier(max_depth=2, criterion="entropy")'
    )
    student.run(*FLAGS)
    derived = FunctionTransformer(lambda X: X.assign(z=X["x0"] * X["x1"]))
    tree = DecisionTreeClassifier(max_depth=2, criterion="entropy")
    assert_equals_script(student, derived, StandardScaler(), SelectKBest(k=2), base=tree)
    for said in (
        "paling menurunkan entropi",
        "max_depth=2",
        "SelectKBest(k=2)",
        "menerima dua kolom",
    ):
        assert said in student.text
    assert "Gini" not in student.text and "tidak perlu dibakukan" not in student.text
    assert "StandardScaler" in flowchart(student)


@pytest.mark.long
def test_the_single_tree_stays_a_full_one_beside_another_base(student, stock):
    student.add_cell(
        "04_bagging",
        "from sklearn.naive_bayes import GaussianNB\npohon = GaussianNB()",
        above="= Bagging(",
    )
    student.run(*FLAGS)
    assert_equals_script(student, base=GaussianNB())
    assert student.results["baselines"] == stock.results["baselines"]
    assert "Model dasar berupa GaussianNB" in student.text
    results = student.text[
        student.text.rindex("Pembentukan Model") : student.text.rindex("Model Pembanding")
    ]
    assert not re.search(r".{20}[Pp]ohon(?! =|, nbagg|\").{20}", results)


@pytest.mark.long
def test_scaling_some_columns_by_hand_beside_a_plot(student):
    student.add_cell(
        "03_splitting",
        "from sklearn.decomposition import PCA\nfrom sklearn.preprocessing import StandardScaler\n"
        "print(PCA(2).fit_transform(X_train)[0])\nskala, kolom = StandardScaler(), ['x2', 'x1']\n"
        "X_train[kolom] = skala.fit_transform(X_train[kolom])\n"
        "X_test[kolom] = skala.transform(X_test[kolom])",
        above=FINISH,
    )
    student.run(*FLAGS)
    each = (("passthrough", ["x0"]), (StandardScaler(), ["x1", "x2"]), ("passthrough", ["x3"]))
    assert_equals_script(student, make_column_transformer(*each))
    assert "Mengubah skala prediktor dengan StandardScaler pada x2 dan x1" in student.text
    assert "Mereduksi" not in student.text


@pytest.mark.parametrize("where", ["04_bagging", "03_splitting"])
@pytest.mark.long
def test_smote_runs_in_each_fold_and_oob_chooses_nothing(student, where):
    student.add_cell(
        where,
        "from imblearn.over_sampling import SMOTE",
        above="import pandas" if where < "04" else "= Bagging(",
    )
    if where == "04_bagging":
        student.add_cell(
            where,
            "X_res, y_res = SMOTE(random_state=1).fit_resample(X_train, y_train)",
            above="= Bagging(",
        )
        student.replace(f"notebooks/{where}.ipynb", "fit(X_train, y_train)", "fit(X_res, y_res)")
    else:
        student.replace(f"notebooks/{where}.ipynb", "(imputer)", "(imputer, SMOTE(random_state=1))")
    student.run(*FLAGS, "--nbagg", "3")
    assert_equals_script(student, SMOTE(random_state=1))
    results = student.results
    train, larger = results["split"]["train_rows"], max(results["split"]["train_classes"].values())
    errors = {
        nbagg: (Y[train] != cross_val_predict(script, X.loc[train], Y[train], cv=FOLDS)).mean()
        for nbagg in (3, 7)
        for script in [
            make_pipeline(SMOTE(random_state=1), Bagging(DecisionTreeClassifier(), nbagg))
        ]
    }
    assert results["comparison"]["cv_errors"] == pytest.approx(list(errors.values()))
    assert results["best_nbagg"] == min(errors, key=errors.get)
    assert f"mengubah {len(train)} baris latih asli menjadi {2 * larger} baris" in student.text
    assert "suara OOB," not in student.text and "galat OOB-nya terendah" not in student.text
    assert "SMOTE" in flowchart(student)


@pytest.mark.long
def test_the_students_own_split(student):
    student.add_cell(
        "03_splitting",
        "from sklearn.model_selection import train_test_split\n"
        "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)",
        above=FINISH,
    )
    student.run(*FLAGS)
    assert_equals_script(student, rows=train_test_split(X.index, test_size=0.2, random_state=42))
    assert (
        "dengan kode penulis menjadi 128 baris latih (80%) dan 32 baris uji (20%)" in student.text
    )
    assert "70%" not in student.text[: student.text.rindex("HASIL DAN PEMBAHASAN")]
    assert sum(row[2] for row in student.results["tables"]["tbl-pembagian"]["rows"][2:]) == 32


@pytest.mark.long
def test_binning_the_target_and_deriving_columns(student):
    student.add_cell(
        "01_data",
        "y = pd.cut(y, [-9, 0.8, 9], labels=['rendah', 'tinggi'])\n"
        "X['jumlah'] = X['x1'] + X['x2']\nX = X.drop(columns='x3')",
        above=FINISH,
    )
    student.run(*FLAGS, "--target", "x0")
    binned = pd.cut(X["x0"], [-9, 0.8, 9], labels=["rendah", "tinggi"])
    assert_equals_script(student, X=X[["x1", "x2"]].assign(y=Y, jumlah=X["x1"] + X["x2"]), y=binned)
    assert student.results["data"]["positive"] == "tinggi"
    assert (
        "menambahkan jumlah; membuang x3; mengubah variabel respons menjadi dua kelas"
        in student.text
    )
    assert student.results["tables"]["tbl-respons"]["rows"][0][:2] == [
        "rendah",
        (binned == "rendah").sum(),
    ]
    assert (
        "Klasifikasi dengan Metode Bagging" in student.text
        and "kebocoran data (" not in student.text
    )


@pytest.mark.parametrize("scaled", [False, True], ids=["emptied", "then scaled on all rows"])
@pytest.mark.long
def test_new_empty_cells_are_imputed_and_a_leak_is_said(student, scaled):
    scaling = "\nrata = X.mean()\nX = (X - rata) / X.std()" * scaled
    student.add_cell("01_data", "X = X.assign(x1=X.x1.mask(X.x1 < -1))" + scaling, above=FINISH)
    student.run(*FLAGS)
    table = X.assign(x1=X["x1"].mask(X["x1"] < -1))
    assert_equals_script(
        student, MiceImputer(), X=(table - table.mean()) / table.std() if scaled else table
    )
    assert f"Terdapat {(X['x1'] < -1).sum()} nilai hilang" in student.text
    assert (NO_LEAK in student.text) != scaled
    assert ("memakai std dan mean pada seluruh baris" in student.text) == scaled


@pytest.mark.parametrize(
    ("notebook", "code", "line"),
    [
        ("03_splitting", "X_train = X_train * 2", "persiapan = make_pipeline(imputer, "),
        (
            "03_splitting",
            "from sklearn.preprocessing import StandardScaler as S\n"
            "X_train, X_test = S().fit_transform(X_train), S().fit_transform(X_test)",
            "never fit_transform",
        ),
        (
            "01_data",
            "from imblearn.over_sampling import SMOTE\nX, y = SMOTE().fit_resample(X, y)",
            "Resample below the split in 03_splitting",
        ),
        ("01_data", "X = X[X['x0'] > -1]", "write y = y.loc[X.index]"),
        ("04_bagging", "model = Bagging(pohon, 4).fit(X_train, y_train)", "with --nbagg"),
        ("04_bagging", "X_train = X_train[['x0']]", "model.fit(X_train, y_train) below"),
        ("04_bagging", "model = pohon.fit(X_train, y_train)", "model = Bagging(pohon, nbagg"),
    ],
    ids=lambda value: value[:14],
)
def test_what_cannot_be_followed_stops_with_the_line_to_write(student, notebook, code, line):
    student.add_cell(notebook, code, above=FINISH)
    assert line in student.run(*FLAGS, status=1)


@pytest.mark.long
@pytest.mark.parametrize(
    ("notebook", "old", "new"),
    [
        ("02_imputasi", "imputer = Mice", "imputer = SimpleImputer(strategy='most_frequent') # "),
        ("03_splitting", "(imputer)", "(imputer, SMOTE(random_state=seed))"),
        (
            "03_splitting",
            "persiapan = make",
            "skala = StandardScaler()\nX_train = skala.fit_transform(X_train)\n"
            "X_test = skala.transform(X_test)\npersiapan = make",
        ),
    ],
    ids=["another imputer", "SMOTE", "arrays"],
)
def test_steps_that_lose_the_columns_types_keep_scores_in_order(student, notebook, old, new):
    imports = (
        "from imblearn.over_sampling import SMOTE\nfrom sklearn.impute import SimpleImputer\n"
        "from sklearn.preprocessing import StandardScaler"
    )
    student.add_cell(notebook, imports, above=old)
    student.replace(f"notebooks/{notebook}.ipynb", old, new)
    student.run("--nbagg", "5", "--folds", "2", "--format", "html")
    root = student.results["models"][0]["first_tree"]
    assert "=" not in json.dumps(root) and student.results["models"][0]["test"]["accuracy"] > 0.93


@pytest.mark.long
def test_filling_by_hand_and_work_that_nothing_uses(student):
    student.add_cell("02_imputasi", "X = X.fillna(X.mode().iloc[0])", above=FINISH)
    student.add_cell("03_splitting", "X_baru = X_train.head()", above=FINISH)
    student.add_cell("04_bagging", "pohon = DecisionTreeClassifier(max_depth=2)", above=FINISH)
    said = student.run("--nbagg", "3", "--folds", "2", "--format", "html")
    assert "makes 'X_baru', which no cell" in said and "makes 'pohon', which no cell" in said
    assert "16 nilai hilang diisi oleh kode penulis" in student.text
    assert "diisi dengan MiceImputer" not in student.text


@pytest.mark.long
def test_half_empty_data_do_not_beat_the_best_possible_auc(workspace):
    X, y = signal_data(2000, columns=2, strength=1)
    X.mask(np.random.default_rng(2).random(X.shape) < 0.5).assign(y=y).to_csv(
        workspace.path / "t.csv", index=False
    )
    workspace.run(*FLAGS, "--nbagg", "40", "--folds", "2")
    results = workspace.results
    # The ideal score is x0, or 0.5 where it is empty; pairs have both, one or neither.
    best = 0.25 * norm.cdf(1 / np.sqrt(2)) + 0.5 * norm.cdf(0.5) + 0.25 * 0.5
    limit = best + 3 * np.sqrt(best * (1 - best) / results["split"]["test_classes"]["yes"])
    assert 0.53 < results["models"][-1]["test"]["auc"] < limit
    assert 0.53 < results["cross_validation"]["mean"]["auc"] < limit


@pytest.mark.long
@pytest.mark.parametrize("added", ["SMOTE(random_state=seed)", "StandardScaler()"])
def test_steps_declared_below_their_fitting_stop_the_run(student, added):
    imports = "from imblearn.over_sampling import SMOTE\nfrom sklearn.preprocessing import *"
    line = f"persiapan = make_pipeline(imputer, {added})"
    student.add_cell("03_splitting", f"{imports}\n{line}", above="step.finish()")
    assert "that is already there" in student.run(status=1)
