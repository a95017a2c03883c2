"""A marker's check of a class's folders, honest and not."""

import csv
import json
import shutil

import docx
import pytest
from helpers import CLEAN, QUICK, Workspace

FLAGS = (*QUICK, "--data", "t.csv", "--format", "html", "pdf", "docx")
ACCURACY = "{{ with_interval(main.interval) }}"
UNSTEADY = """import sys, time, pandas as pd
sys.path.append("../../luar")
import jauh
!"{sys.executable}" skrip.py
pd.DataFrame({"detik": [time.time() % 100], "nilai": [jauh.NILAI]})"""


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("honest"))
    shutil.copy(CLEAN, made.path / "t.csv")
    made.write(
        "laporan.toml", "[cover]\nauthors = [{name = '=Satu', id = '01'}]\ndate = 2027-03-15"
    )
    made.run(*FLAGS)
    return made


def marked(made, tmp_path, status):
    """On another computer, which has neither the workspace nor its surroundings."""
    (tmp_path / "marker").mkdir()
    marker = Workspace(tmp_path / "marker")
    shutil.copytree(made.output, marker.output)
    said = marker.run("verify", "output", status=status)
    assert not marker.cache.exists()
    return said


@pytest.mark.long
def test_a_class_is_checked_to_the_end_and_summed_up(honest, workspace):
    for name in ("a-honest", "b-broken", "c-result", "d-table", "e-data"):
        shutil.copytree(honest.output, workspace.path / "kelas" / name / "output")
    (workspace.path / "kelas/b-broken/output/run.json").unlink()
    results = honest.results
    accuracy = results["models"][0]["test"]["accuracy"]
    results["models"][0]["test"]["accuracy"] += 1e-6
    workspace.write("kelas/c-result/output/results.json", json.dumps(results))
    workspace.replace("kelas/d-table/output/tables/tbl-metrik.csv", str(accuracy), "0.99")
    workspace.replace("kelas/e-data/output/source/data/table.csv", "3.16", "3.17")
    said = workspace.run("verify", "kelas", status=1)
    for cause in ("models[0].test.accuracy", "tables/tbl-metrik.csv", "data checksum"):
        assert f"Differs: {cause}" in said
    with (workspace.path / "verify.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    assert [row["verdict"] for row in rows] == ["verified", "unreadable", *["differs"] * 3]
    assert (rows[0]["author"], rows[0]["seed"]) == ("'=Satu (01)", "234")
    assert float(rows[0]["accuracy"]) == round(accuracy, 4) and rows[0]["data"].startswith("t.csv")


@pytest.mark.long
def test_a_number_changed_in_any_format_fails(honest, tmp_path):
    made = honest.copy(tmp_path)
    made.run(*FLAGS, "--seed", "5", "--output", "lain")
    shutil.copy(made.path / "lain/laporan.pdf", made.output)
    (made.output / ".laprak-files.json").unlink()
    made.replace("output/laporan.html", "85 baris latih", "95 baris latih")
    word = docx.Document(made.output / "laporan.docx")
    next(r for p in word.paragraphs for r in p.runs if "85 baris latih" in r.text).text = "95 baris"
    word.save(made.output / "laporan.docx")
    said = marked(made, tmp_path, status=1)
    assert "Differs: laporan.html: '95' stands for '85'" in said
    assert "Differs: laporan.pdf" in said and "Differs: laporan.docx" in said


def test_no_file_in_the_folder_escapes_and_line_ends_do_not_matter(honest, tmp_path):
    made = honest.copy(tmp_path)
    shutil.copy(made.output / "laporan.html", made.output / "Budi.html")
    made.replace("output/Budi.html", "85 baris latih", "95 baris latih")
    for suffix in ("ipynb", "html"):
        copy = made.output / f"notebooks/03_splitting.{suffix}"
        copy.write_bytes(copy.read_bytes().replace(b"(85, ", b"(95, "))
    made.write("output/catatan.txt", "Akurasi 99%")
    table = made.output / "source/data/table.csv"
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    said = marked(made, tmp_path, status=1)
    assert "Differs: Budi.html: '95' stands for '85'" in said and "table.csv" not in said
    for name in ("03_splitting.ipynb could not", "03_splitting.html: ", "'catatan.txt'"):
        assert name in said


def test_false_text_never_gets_the_bare_verdict(honest, tmp_path):
    made = honest.copy(tmp_path).init()
    made.run("template", "kesimpulan", "istilah.py")
    made.replace("report_templates/bab5/kesimpulan.md", ACCURACY, "99,52%")
    made.write("tulisan/saran.tambahan.md", "Ada 120 baris, dan AUC-nya 0,9987.")
    made.add_cell("05_evaluasi", "Recall mencapai 98,76%.", "markdown")
    made.replace("notebooks/istilah.py", '"Presisi"', '"Recall"')
    made.replace(
        "notebooks/istilah.py",
        "ISTILAH =",
        "import laprak.analysis.metrics as m\nm.score = None\nISTILAH =",
    )
    assert "no code there is run" in made.run(*FLAGS)
    assert "adalah report_templates/bab5/kesimpulan.md dan notebooks/istilah.py" in made.text
    said = marked(made, tmp_path, status=0)
    assert "Verified in part" in said and "Verified:" not in said
    for number in ("99,52%", "0,9987", "98,76%"):
        assert f"numbers that match no result: '{number}'\n" in said.replace("\r", "")
    assert '+     "precision": "Recall",' in said and "+ m.score = None" in said


@pytest.mark.long
def test_honest_work_passes_where_it_cannot_be_reproduced(honest, tmp_path):
    made = honest.copy(tmp_path)
    made.write("../luar/jauh.py", "NILAI = 4")
    made.write("notebooks/skrip.py", "print('dari skrip')")
    made.write(".env", "kunci")
    made.add_cell("09_saya", UNSTEADY)
    made.add_cell("09_saya", "print(len(open('../.env').read()))")
    made.run(*FLAGS)
    made.replace("t.csv", "3.16", "3.17")
    word = made.word
    word.add_paragraph("Terima kasih.")
    word.save(made.output / "laporan.docx")
    said = marked(made, tmp_path, status=0)
    assert "09_saya.ipynb, cell 1 could not be reproduced: it showed" in said
    assert "cell 2 could not be reproduced: it fails here, with FileNotFoundError" in said
    assert "Not checked: laporan.docx: 'Terima kasih.'" in said
    assert "Differs" not in said
    assert "data checksum" in made.run("verify", "output", "--data", "t.csv", status=1)


@pytest.mark.long
def test_results_without_a_seed_are_not_called_different(honest, tmp_path):
    made = honest.copy(tmp_path).init()
    noise = "import numpy as np\nX['IPK'] += np.random.default_rng().normal(size=len(X))"
    made.add_cell("01_data", noise, above="step.finish()")
    made.run(*FLAGS)
    said = marked(made, tmp_path, status=1)
    assert (
        "Not reproducible: the author's code gives other results" in said and "Differs" not in said
    )


def test_it_warns_that_it_runs_code(workspace):
    assert "runs the submitted notebooks' code" in " ".join(
        workspace.run("verify", "--help").split()
    )
