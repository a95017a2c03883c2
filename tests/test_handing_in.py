"""A student's whole workspace: cover, format, own words, own analysis, and the marker's check."""

import shutil

import pandas as pd
import pytest
from helpers import CLEAN, FINISH, Workspace
from openxml_audit import OpenXmlValidator
from PIL import Image

SETTINGS = """
[data]
file = "tugas.xlsx"
target = "Kelulusan"
[analysis]
nbagg = [5, 9]
brief = true
[cover]
course = "Pembelajaran Mesin"
authors = [{name = "Mahasiswa Satu", id = "0012"}, {name = "Mahasiswa Dua", id = 13}]
id_label = "NPM"
date = 2027-03-15
logo = "logo.png"
preface = true
approval = true
[layout]
margin_left = 3
font_size = 11
caption_numbers = "continuous"
code = "appendix"
[output]
formats = ["html", "pdf", "docx"]
"""
OWN_WORDS = r"""Kalimat saya sendiri [@contoh2020]. Ada {{ data.rows }} baris; lihat @tbl-metrik.

$$ \bar{x} = \frac{1}{n}\sum_i x_i + \overline{AB} + \sqrt{y} + \int f $$ {#eq-saya}

![Foto saya](../logo.png){#fig-saya}

- @eq-saya dan @fig-saya

	Alinea bertab \cite{lain2021}, \(a^2\), $\frac{{a}}{|b|}$ dan \[ c = \int x\,dx \] selesai.

![Berspasi](foto saya.png)
"""
BIBLIOGRAPHY = "@book{contoh2020, author={Aa, A. and Bb, B. and Cc, C.}, title={Contoh}, year=2020}"
BIBLIOGRAPHY += "@mastersthesis{lain2021, author={Dd, D. and others}, title={Lain}, year=2021,"
BIBLIOGRAPHY += "school={Universitas Contoh}}"
JUPYTER_MARKDOWN = r"""## Catatan @saya
Harga \$5 dan \$10, <b>tebal</b>, $\hat\beta_1 \le \mathbb{R}$.
\begin{align} a &= b \\ c &= \begin{pmatrix}1&2\\3&4\end{pmatrix} \end{align}

| a | b |
|---|---|
| 1 | $x^2$ |
"""


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("student")).init()
    pd.read_csv(CLEAN).to_excel(made.path / "tugas.xlsx", index=False)
    Image.new("RGB", (60, 60), "navy").save(made.path / "logo.png")
    shutil.copy(made.path / "logo.png", made.path / "foto saya.png")
    made.write("laporan.toml", SETTINGS)
    made.write("tulisan/latar_belakang.md", OWN_WORDS)
    made.write("tulisan/ukuran_kinerja.md", "Teori saya.")
    made.write("tulisan/model.md", "Tafsiran saya.")
    made.write("tulisan/saran.tambahan.md", "Saran tambahan saya.")
    made.write("tulisan/pustaka.bib", BIBLIOGRAPHY)
    made.write("notebooks/bantu.py", "FAKTOR = 2")
    made.add_cell("01_data", "#| caption: Histogram IPK\nX['IPK'].plot.hist()")
    made.add_cell("01_data", JUPYTER_MARKDOWN, "markdown")
    made.add_cell("09_tambahan", "# Analisis Saya", "markdown")
    made.add_cell("09_tambahan", "nbagg = 1", tags=["parameters"])
    made.add_cell(
        "09_tambahan", "import pandas, bantu\npandas.DataFrame({'ganda': [bantu.FAKTOR * nbagg]})"
    )
    made.add_cell(
        "09_tambahan", "print('W' * 300)\npandas.DataFrame([range(40)]).add_prefix('kolom')"
    )
    made.run()
    return made


@pytest.fixture
def copy(student, tmp_path):
    made = Workspace(tmp_path)
    shutil.copytree(student.path, made.path, dirs_exist_ok=True)
    made.environment = student.environment
    return made


def test_every_format_holds_the_students_work(student):
    for text in (student.text, student.pdf_text, student.word_text):
        for expected in (
            "Mahasiswa Satu (NPM 0012)",
            "15 Maret 2027",
            "LEMBAR PENGESAHAN",
            "KATA PENGANTAR",
            "Kalimat saya sendiri (Aa dkk., 2020). Ada 120 baris",
            "Persamaan (1.1) dan Gambar 1",
            "Aa, A., Bb, B., & Cc, C. (2020)",
            "Gambar 6 Histogram IPK",
            "Alinea bertab (Dd dkk., 2021)",
            "Dd, D. dkk. (2021)",
            "[Tesis]",
            "Universitas Contoh",
            "Gambar 2 Berspasi",
            "Catatan @saya",
            "Harga $5 dan $10, tebal",
            "4.8 Analisis Saya",
            "Saran tambahan saya.",
            "ditulis sendiri oleh penulis adalah Latar Belakang,",
            "kolom39",
        ):
            assert expected.replace(" ", "") in text.replace(" ", "")
        assert "Pohon keputusan banyak dipakai" not in text
        assert "Dosen Pengampu" not in text
    assert OpenXmlValidator().validate(student.output / "laporan.docx").errors == []


def test_a_new_notebook_runs_per_nbagg(student):
    assert student.results["tables"]["tbl-tambahan-1"]["rows"] == [[5, 10], [9, 18]]
    assert len(student.page.xpath("//figure[@id='tbl-tambahan-1-2']//table")) > 1


def test_a_replaced_section_keeps_what_others_cite(student):
    assert "Teori saya.Akurasi" in student.text and "Presisi=TP" in student.text
    assert student.page.xpath("//*[@id='tbl-oob']")


def test_the_campus_format_reaches_pdf_and_word(student):
    assert student.word.sections[-1].left_margin.cm == pytest.approx(3, abs=0.01)
    assert student.word.styles["Normal"].font.size.pt == 11
    starts = []
    page = student.pdf.pages[student.pdf.page_labels.index("2")]
    page.extract_text(
        visitor_text=lambda text, m, *rest: text.strip() and starts.append(m[4] + rest[0][4])
    )
    assert min(starts) == pytest.approx(3 * 72 / 2.54, abs=1)
    assert student.text.index("import pandas as pd") > student.text.rindex("Kode Python")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("[@contoh2021]", "did you mean 'contoh2020'"),
        ("@tbl-metrk", "did you mean 'tbl-metrik'"),
        ("{{ bets.nbagg }}", "did you mean 'best'"),
        ("{{ best.test.acuracy }}", "did you mean 'accuracy'"),
        ("{% if %}", "Expected an expression"),
        (r"$\frac{a}{$", "cannot typeset"),
        (r"$\tidakada{x}$", "cannot typeset"),
        ("![x](hilang.png)", "there is no image hilang.png"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(copy, mistake, message):
    before = copy.snapshot()
    copy.write("tulisan/tujuan.md", f"Baris {{{{ 1 }}}}.\n\nLalu {mistake} di sini.")
    said = copy.run("--format", "pdf", status=2)
    assert "tulisan/tujuan.md, line 3: " in said
    assert message in said
    assert copy.snapshot() == before


@pytest.mark.long
def test_other_mistakes_name_their_place(copy):
    copy.write("tulisan/tujuann.md", "x")
    assert "did you mean 'tujuan'" in copy.run(status=2)
    copy.write("tulisan/tujuann.md", "")
    copy.write("tulisan/pustaka.bib", BIBLIOGRAPHY + "\n\n@book{rusak, title={a} year=1}")
    assert "tulisan/pustaka.bib, line 3" in copy.run(status=2)
    copy.write("tulisan/pustaka.bib", BIBLIOGRAPHY)
    copy.add_cell("09_tambahan", r"$\tidakada$", "markdown")
    assert "09_tambahan.ipynb, cell 5" in copy.run(status=2)


@pytest.mark.long
def test_what_the_report_ignores_is_said(copy):
    copy.write("tulisan/tujuan.docx", "x")
    copy.write("notebooks/coba.ipynb", "{}")
    copy.replace("notebooks/03_splitting.ipynb", "train_size = None", "train_size = 0.8")
    copy.replace("notebooks/04_bagging.ipynb", "nbagg = None", "nbagg = 7")
    copy.replace("notebooks/04_bagging.ipynb", "protocol = None", "protocol = 'r'")
    copy.replace("notebooks/04_bagging.ipynb", "Regressor()", "Regressor(max_depth=2)")
    copy.add_cell("06_residual", "print('regresi')")
    copy.add_cell("03_splitting", "X_train = X_train[['IPK']]")
    copy.replace("notebooks/06_roc.ipynb", FINISH, f"{FINISH}\nproporsi.plot.hist()")
    shutil.copy(*(copy.path / f"notebooks/05_evaluasi{end}.ipynb" for end in ("", "-Copy1")))
    copy.write("report_templates/bab1/tujuann.md", "x")
    said = copy.run("--format", "html")
    for note in (
        "tujuan.docx was not used",
        "coba.ipynb was not run",
        "sets train_size = 0.8, but the report used 0.7",
        "sets nbagg = 7, but the report used [5, 9]",
        "sets protocol = 'r', but the report used 'standard'",
        "04_bagging.ipynb: your cell(s) 5 did not run",
        "06_residual.ipynb does not apply to these data and settings, so your cell(s) 6",
        "changes 'X_train' below step.finish()",
        "05_evaluasi-Copy1.ipynb was not run: it is a copy",
        "bab1/tujuann.md was not used",
    ):
        assert note in said
    assert copy.page.xpath("//figure[@id='fig-roc-1-9']")
    assert len(copy.page.xpath("//h3[contains(., 'Evaluasi Model')]")) == 1


def test_an_edited_report_is_kept(copy):
    edited = copy.word
    edited.add_paragraph("Kata-kata saya.")
    edited.save(copy.output / "laporan.docx")
    content = (copy.output / "laporan.docx").read_bytes()
    assert "kept as laporan.edited-1.docx" in copy.run()
    assert (copy.output / "laporan.edited-1.docx").read_bytes() == content
    assert "Kata-kata saya." not in copy.word_text


def test_verify_passes_on_a_folder_received_alone(student, workspace):
    shutil.copytree(student.output, workspace.output)
    before = workspace.snapshot()
    said = workspace.run("verify", "output", "--data", student.path / "tugas.xlsx")
    assert "Verified in part" in said and "Not checked" not in said
    for own in (
        "09_tambahan.ipynb, cell 3 (code)",
        "tulisan/model.md (section)",
        "bantu.py (file)",
    ):
        assert own in said
    assert workspace.snapshot() == before
    assert not workspace.cache.exists()


def test_the_statement_names_the_students_cells_and_helpers(student):
    assert "sel pada 01_data.ipynb (dua sel) dan 09_tambahan.ipynb (empat sel)" in student.text
    assert "memakai berkas notebooks/bantu.py" in student.text
