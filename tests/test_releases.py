"""What 0.1.0 wrote, frozen in a fixture, with today's laprak."""

import json
import re
import shutil
import tarfile

import pytest
from helpers import FIXTURES, QUICK, ROOT, Workspace
from record_release import tables

from laprak import __version__
from laprak.workspace import resolver

FLAGS = ("--nbagg", "25", "50", "100", "--format", "html", "--output", "baru")
LAST_CELL = "Sel ini menyimpan hasil"


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("0.1.0")
    with tarfile.open(FIXTURES / "release-0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def old(frozen, tmp_path, default_run):
    made = Workspace(tmp_path)
    shutil.copytree(frozen / "workspace", made.path, dirs_exist_ok=True)
    shutil.copytree(default_run.cache, made.cache)
    made.output = made.path / "baru"
    return made


def test_the_table_lists_todays_files():
    for path, described in tables(ROOT).items():
        assert json.loads(path.read_bytes())[__version__] == described, "run record_release.py"


@pytest.mark.parametrize("saved_again", [False, True], ids=["untouched", "saved by Jupyter"])
def test_an_unedited_workspace_gets_todays_report(old, frozen, default_run, saved_again):
    for path in [
        *old.path.glob("notebooks/*"),
        *old.path.glob("report_templates/**/*.*"),
    ] * saved_again:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".ipynb":
            notebook = json.loads(text)
            notebook["metadata"]["language_info"]["version"] = "3.12.1"
            for at, cell in enumerate(notebook["cells"]):
                cell["metadata"]["collapsed"] = False
                cell["source"] = [line.replace("\n", "\r\n") for line in cell["source"]]
                cell |= {"execution_count": at} if cell["cell_type"] == "code" else {}
            text = json.dumps(notebook, indent=2)
        path.write_text(text, encoding="utf-8", newline="\r\n")
    before = (old.path / "notebooks/04_bagging.ipynb").read_bytes()
    assert "14 notebook(s) were brought up to" in old.run(*FLAGS)
    assert (old.ran, old.results) == ([], default_run.results)
    assert "Tidak ada notebook atau templat yang diubah" in old.text and "Saran saya" in old.text
    assert (old.path / "notebooks/laprak-0.1.0/04_bagging.ipynb").read_bytes() == before
    assert b"DecisionTreeClassifier()" in (old.path / "notebooks/04_bagging.ipynb").read_bytes()
    assert "brought up to" not in old.run(*FLAGS)
    then = json.loads((frozen / "workspace/output/results.json").read_bytes())
    assert old.results["split"]["train_rows"] == then["split"]["train_rows"]
    for now, before in zip(old.results["models"], then["models"], strict=True):
        assert (now["oob_error"], now["test"]) == (before["oob_error"], before["test"])


@pytest.mark.long
def test_added_cells_still_run(old):
    old.add_cell(
        "01_data", "#| caption: Plot saya\nX.iloc[:, 0].value_counts().plot.bar()", above=LAST_CELL
    )
    old.add_cell("02_imputasi", "print('kosong', X_lengkap.isna().sum().sum())")
    old.add_cell("03_splitting", "print('terisi', X_train.count().min())", above=LAST_CELL)
    old.add_cell("05_evaluasi", "print(ISTILAH['f1'], prediksi.ties, round(skor_uji.f1, 4))")
    last_line = "describe_votes(y_test, prediksi, nbagg))"
    old.replace("notebooks/06_roc.ipynb", last_line, f"{last_line}\nprint('di akhir')")
    old.run(*FLAGS)
    for expected in ("Plot saya", "kosong 0", "terisi 490", "F1 0 0.9404", "di akhir"):
        assert expected in old.text
    assert b"Plot saya" in (old.path / "notebooks/01_data.ipynb").read_bytes()


@pytest.mark.long
def test_edited_cells_and_templates_are_kept_and_the_rest_moves_on(old):
    own_tree = "from sklearn import tree\npohon = tree.DecisionTreeClassifier(max_depth=3)"
    old.replace(
        "notebooks/04_bagging.ipynb", "pohon = base_tree(task, protocol, X_train)", own_tree
    )
    old.replace("notebooks/05_evaluasi.ipynb", "Ukuran kinerja pada data uji", "Judul saya")
    old.replace("notebooks/03_splitting.ipynb", "Data dibagi menjadi", "Saya membagi data menjadi")
    old.replace("notebooks/istilah.py", '"Akurasi"', '"Ketepatan"')
    old.replace("report_templates/bab1/manfaat.md", "Bagi pembaca", "Bagi teman sekelas")
    old.replace("report_templates/frasa.md", "tebakan tetap{% elif", "tebakan buta{% elif")
    old.replace("report_templates/istilah.toml", '"Tabel"', '"Daftar"')
    old.replace("report_templates/elements.typ", "fill: luma(245)", "fill: luma(200)")
    old.run(*FLAGS, "--format", "pdf")
    for own in ("max_depth=3", "Judul saya", "Saya membagi data", "Ketepatan", "teman sekelas"):
        assert own in old.text
    assert "tebakan buta" in old.text and "Daftar 4.1" in old.text
    assert "model.predict(X_test)" in old.text
    assert "report_templates/bab1/manfaat.md" in old.text


@pytest.mark.long
def test_a_change_to_what_the_old_notebook_handed_on_is_followed(old):
    old.add_cell("02_imputasi", "X_lengkap = X.fillna(X.mode().iloc[0])", above=LAST_CELL)
    old.run("--nbagg", "3", "--folds", "2", *FLAGS[4:])
    assert old.results["edits"]["filled"] == ["Bare.nuclei"]
    assert old.results["imputation"]["method"] == "none"


@pytest.mark.long
def test_deleted_notebooks_and_cells_stay_deleted(old):
    (old.path / "notebooks/08_validasi_ambang.ipynb").unlink()
    path = old.path / "notebooks/04_bagging.ipynb"
    notebook = json.loads(path.read_bytes())
    del notebook["cells"][5]
    path.write_text(json.dumps(notebook), encoding="utf-8")
    for _ in range(2):
        old.run(*FLAGS)
        assert "threshold" not in old.results and "tbl-akar" not in old.results["tables"]
    assert not (old.path / "notebooks/08_validasi_ambang.ipynb").exists()


def test_an_edited_cell_that_cannot_run_is_named_with_the_cure(old):
    old.replace("notebooks/08_validasi.ipynb", "cv, folds, seed)", "cv, 10, seed)")
    said = old.run(*FLAGS, status=1)
    assert re.search(r"08_validasi.ipynb \(.*\) failed in cell 5: .*\n +#\| label: tbl-cv", said)
    assert "written for laprak 0.1.0" in said and "`laprak template 08_validasi`" in said


def test_a_mistake_in_a_merged_file_has_its_own_line(tmp_path):
    (tmp_path / "report_templates").mkdir()
    (tmp_path / "report_templates/layout.typ").write_bytes(b"\n\n#let gap = salah")
    merged = resolver.Workspace(tmp_path).template("layout.typ")
    assert "#let chapter(" in merged.text and merged.text.count("#let gap") == 1
    assert str(merged.error("salah", "x")) == "report_templates/layout.typ, line 3: x"


@pytest.mark.long
def test_a_workspace_with_one_notebook_of_its_own(workspace):
    workspace.add_cell("09_tambahan", "# Milik Saya", "markdown")
    workspace.add_cell(
        "09_tambahan",
        "from laprak.notebook import open_step\nstep = open_step('09_tambahan', globals())\n"
        "X, X_filled, X_train, best = step.load('X', 'X_filled', 'X_train', 'best_nbagg')\n"
        "print('kosong', X.isna().sum().sum(), X_filled.isna().sum().sum(), len(X_train), best)",
    )
    workspace.run(*QUICK, "--impute", "mice", "--format", "html")
    assert "4.8 Milik Saya" in workspace.text and "kosong 7 0 85 3" in workspace.text


@pytest.mark.long
def test_honest_output_folders_verify(frozen, workspace):
    said = dict(part.split("\n", 1) for part in workspace.run("verify", frozen).split("\n== ")[1:])
    by_name = {
        name.strip().removeprefix(str(frozen))[1:].replace("\\", "/"): text
        for name, text in said.items()
    }
    assert len(by_name) == 6
    for name in ("workspace/output", "regression", "protocol-r"):
        assert "The author's" not in by_name[name] and "'models'" not in by_name[name]
        assert "match no result" not in by_name[name]
    assert by_name["own-data"].count("The author's") == 1
    assert "'cross_validation'" not in by_name["own-data"]
    assert "only laprak 0.1.0 can check 'cross_validation'" in by_name["one-column"]
    assert "only laprak 0.1.0 can check" in by_name["misread"]


@pytest.mark.long
def test_a_falsified_old_folder_fails(frozen, workspace):
    shutil.copytree(frozen / "own-data", workspace.output)
    results = workspace.results
    results["models"][0]["test"]["accuracy"] = 0.99
    workspace.write("output/results.json", json.dumps(results))
    assert "Differs: models[0].test.accuracy" in workspace.run("verify", "output", status=1)
