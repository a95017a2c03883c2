import csv
import re

import pandas as pd
import pytest
from helpers import CLEAN, FIXTURES, signal_data
from lxml import etree
from openxml_audit import OpenXmlValidator

ALL_FORMATS = ("--format", "html", "pdf", "docx")
LEFTOVERS = r"(?i)kanker|ganas|jinak|tumor|\bnan\b|\bNone\b"


@pytest.mark.long
def test_regression(workspace):
    workspace.run("--data", "penguin_mass", "--nbagg", "10", "20", *ALL_FORMATS)
    assert set(workspace.results["models"][0]["test"]) == {"mae", "mse", "rmse", "r2", "mape"}
    assert "Regresi dengan Metode Bagging" in workspace.text
    assert "Analisis Sisaan" in workspace.text
    assert not re.search(LEFTOVERS + "|ROC\\b|konfusi|ambang", workspace.text)
    assert OpenXmlValidator().validate(workspace.output / "laporan.docx").errors == []


@pytest.mark.long
def test_many_classes_with_one_tree(workspace):
    said = workspace.run("--data", FIXTURES / "glass.csv", "--target", "type", "--nbagg", "1")
    assert len(workspace.results["models"][0]["test"]["confusion"]) == 6
    assert "tahap imputasi dilewati" in workspace.text
    assert not re.search(LEFTOVERS, workspace.text)
    assert "[data] title, source, background, variables" in said


@pytest.mark.long
def test_the_lessons_assignment(workspace):
    said = workspace.run("--data", "fraud", "--cost-fn", "10", "--nbagg", "25", "--format", "html")
    results = workspace.results
    assert "[imbalance]" in said
    assert (results["cross_validation"]["scheme"], len(results["cross_validation"]["folds"])) == (
        "stratified",
        5,
    )
    assert results["threshold"]["value"] < 0.5
    assert results["threshold"]["test"]["recall"] > results["models"][0]["test"]["recall"]
    assert "akurasi bukan ukuran utama" in workspace.text
    assert "kesalahan yang lebih mahal terjadi ketika penipuan lolos" in workspace.text


@pytest.mark.long
def test_noise_in_time_order(workspace):
    X, y = signal_data(200, strength=0)
    days = pd.date_range("2025-01-01", periods=200)[::-1]
    X.assign(y=y, hari=days).to_excel(workspace.path / "t.xlsx", index=False)
    workspace.run("--data", "t.xlsx", "--target", "y", "--time-column", "hari", "--nbagg", "9")
    assert workspace.results["split"]["test_rows"] == list(range(60))
    assert workspace.results["cross_validation"]["scheme"] == "time"
    assert "model belum terbukti lebih baik daripada tebakan acak" in workspace.text


@pytest.mark.long
def test_34_provinces_with_a_planted_copy(workspace):
    X, y = signal_data(34)
    X.assign(Provinsi=[f"Provinsi {at}" for at in range(34)], salinan=y.cat.codes, y=y).to_csv(
        workspace.path / "t.csv", index=False
    )
    said = workspace.run("--data", "t.csv", "--target", "y", "--cv", "loo", "--nbagg", "5")
    assert "[leakage]: 'salinan'" in said
    assert "Variabel salinan sepenuhnya menentukan respons" in workspace.text
    assert "Kolom Provinsi tidak dipakai" in workspace.text


@pytest.mark.long
def test_test_rows_change_no_tree_oob_figure_or_threshold(workspace):
    flags = ("--target", "Kelulusan", "--nbagg", "9", "--format", "html")
    workspace.run("--data", CLEAN, *flags)
    before, table = workspace.results, pd.read_csv(CLEAN)
    table.loc[before["split"]["test_rows"], ["IPK", "Kehadiran", "Organisasi"]] = [
        0.5,
        None,
        "Aneh",
    ]
    table.to_csv(workspace.path / "t.csv", index=False)
    workspace.run("--data", "t.csv", *flags)
    after = workspace.results
    for key in ("oob_error", "leaves", "roots", "train"):
        assert after["models"][0][key] == before["models"][0][key]
    for key in ("comparison", "cross_validation", "learning_curve"):
        assert after[key] == before[key]
    assert after["threshold"]["value"] == before["threshold"]["value"]
    assert after["models"][0]["test"] != before["models"][0]["test"]


def test_names_stay_text_everywhere(workspace):
    names = ["<script>", "#panic()", "{{ 7*7 }}", "$x$", "a_b*c", "=1+1"]
    title = " ".join(names)
    workspace.write("laporan.toml", f'[cover]\ntitle = "{title}"\n[data]\nsource = "{title}"')
    workspace.run(
        "--data", FIXTURES / "awkward.csv", "--target", "<i>y", "--nbagg", "5", *ALL_FORMATS
    )
    figure = " ".join(
        etree.parse(workspace.output / "figures/fig-prediktor.svg").getroot().itertext()
    )
    for text in (workspace.text, workspace.pdf_text, workspace.word_text):
        assert text.count(title) == 2
        assert all(text.count(name) > 4 for name in names)
    assert all(name in figure for name in names)
    assert not workspace.page.xpath("//script")
    assert b"<script>" not in (workspace.output / "notebooks/01_data.html").read_bytes()
    with (workspace.output / "tables/tbl-struktur.csv").open(encoding="utf-8-sig") as table:
        assert [row[0] for row in csv.reader(table)][1:] == [*names[:-1], "'=1+1"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--nbagg", "0"], "--nbagg should be greater than or equal to 1, not '0'."),
        (["--nbagg", "5001"], "less than or equal to 5000"),
        (["--train-size", "1,5"], "--train-size should be less than 1"),
        (["--cost-fn", "nan"], "--cost-fn should be"),
        (["--format", "doc"], "'html', 'pdf' or 'docx'"),
        (["--nbag", "5"], "did you mean '--nbagg'?"),
        (["--data", "pinguins"], "did you mean 'penguins'?"),
        (["--data", CLEAN], "with --target"),
        (["--positive", "ganas"], "There is no class 'ganas'"),
        (["--cv", "time"], "add --time-column"),
        (["--data", "fraud", "--cv", "loo", "--nbagg", "500"], "hours; use --cv stratified"),
        (["--data", FIXTURES / "glass.csv", "--target", "Type", "--train-size", "0.9"], "'type6'"),
        (["--data", CLEAN, "--target", "Kelulusan", "--folds", "90"], "too few for 90 folds"),
    ],
)
def test_bad_input_is_one_sentence_and_writes_nothing(workspace, flags, message):
    (line,) = workspace.run(*flags, status=2).splitlines()
    assert message in line
    assert not workspace.output.exists()


@pytest.mark.long
def test_a_brief_report_still_names_a_leak(workspace):
    X, _ = signal_data()
    X.assign(tidur=24 - X["x0"]).to_csv(workspace.path / "a.csv", index=False)
    assert "[leakage]" in workspace.run("--data", "a.csv", "--target", "tidur", "--brief")
    assert "Variabel x0 terkait sangat erat dengan respons" in workspace.text
