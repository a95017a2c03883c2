"""A student's edits to a method's notebooks: followed, or stopped with the line to write."""

import pytest
from helpers import CLEAN, FINISH
from plain_script import Script
from sklearn.ensemble import VotingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

pytestmark = pytest.mark.long
DATA = ("--data", CLEAN, "--target", "Kelulusan")


def test_any_estimator_is_reported_in_neutral_words(workspace):
    workspace.run("template", "04_custom")
    workspace.replace(
        "notebooks/04_custom.ipynb",
        'calon = {"LDA": LinearDiscriminantAnalysis()}',
        "from sklearn.ensemble import VotingClassifier\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "calon = {'suara': VotingClassifier([('a', GaussianNB()), "
        "('b', DecisionTreeClassifier(random_state=seed))])}",
    )
    said = workspace.run("--method", "custom", *DATA)
    script = Script(CLEAN, "Kelulusan")
    voters = [("a", GaussianNB()), ("b", DecisionTreeClassifier(random_state=234))]
    theirs = script.pipeline("tree", {})
    theirs.steps[-1] = ("model", VotingClassifier(voters))
    accuracy = theirs.fit(script.X_train, script.y_train).score(script.X_test, script.y_test)
    assert workspace.results["models"][0]["test"]["accuracy"] == pytest.approx(accuracy)
    assert "Metode VotingClassifier" in workspace.text and "skornya 0 atau 1" in workspace.text
    assert "tulisan/teori_model.md" in said and "other numbers" not in said
    assert "Verified" in workspace.run("verify", "output")


def test_a_sampler_and_another_scaler_reach_the_folds_and_the_single_notebook(workspace):
    workspace.init()
    workspace.replace(
        "notebooks/03_splitting.ipynb",
        "persiapan = make_pipeline(kolom)",
        "from imblearn.over_sampling import SMOTE\n"
        "persiapan = make_pipeline(kolom, SMOTE(random_state=seed))",
    )
    workspace.replace("notebooks/04_knn.ipynb", "StandardScaler", "MinMaxScaler")
    said = workspace.run("--method", "knn", "boosting", "--n-estimators", "5", *DATA)
    assert "analisis.ipynb was not" not in said and "other numbers" not in said
    assert "diskalakan dengan MinMaxScaler" in workspace.text
    assert workspace.results["models"][0]["rows_fitted"] == 2 * 52
    assert "SMOTE" in (workspace.output / "analisis.ipynb").read_text(encoding="utf-8")


def test_a_step_typed_by_hand_is_noted_if_the_single_notebook_would_differ(workspace):
    workspace.run("template", "03_splitting")
    workspace.add_cell(
        "03_splitting",
        "X_train = X_train[['Penghasilan']]\nX_test = X_test[['Penghasilan']]",
        above=FINISH,
    )
    said = workspace.run("--method", "knn", "--brief", *DATA)
    assert workspace.results["models"][0]["features"] == ["Penghasilan"]
    assert "analisis.ipynb gives other numbers" in said


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [
        ("model.fit(X_train, y_train)", "model.fit(X_test, y_test)", "predicts otherwise"),
        ("model = calon[terpilih]", "model = calon[2 if terpilih != 2 else 3]", "must be the best"),
        (
            "terpilih = max(",
            "skor = {n: m.score(X_test, y_test) for n, m in calon.items()}\nterpilih = max(",
            "mean over the folds",
        ),
        ("DecisionTreeClassifier", "ExtraTreeClassifier", "--method custom"),
        ("max_depth=n,", "max_depth=1,", "each key must be that value"),
    ],
)
def test_an_edit_that_would_make_the_text_false_stops_the_run(workspace, old, new, cure):
    workspace.run("template", "04_tree")
    workspace.replace("notebooks/04_tree.ipynb", old, new)
    assert cure in workspace.run("--method", "tree", "--brief", *DATA, status=1)


def test_other_rows_to_predict_or_another_method_fit_nothing_again(workspace):
    workspace.run("--method", "knn", "--brief", *DATA)
    workspace.run("--method", "knn", "--brief", *DATA, "--predict", CLEAN)
    assert [name for name, _ in workspace.ran] == ["09_prediksi"]
    workspace.run("--method", "tree", "--brief", *DATA)
    assert workspace.ran[0][0] == "04_tree"
