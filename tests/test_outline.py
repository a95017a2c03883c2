"""Any section can be removed, renamed or moved; a student's mistakes are listed together."""

import json
import re

import pytest
from helpers import CLEAN, Workspace, squeezed
from openxml_audit import OpenXmlValidator

from laprak.configuration import load_settings
from laprak.output.record import provenance
from laprak.report.document import Assembler
from laprak.report.template_values import template_values
from laprak.report.templates import Templates
from laprak.run.analysis import AnalysisRun, RunOptions
from laprak.run.outcome import gather
from laprak.workspace import resolver

CHAPTER = '[[chapter]]\ntitle = "{}"\n{}\n'


@pytest.mark.parametrize(
    "flags",
    [
        {},
        *(
            pytest.param(flags, marks=pytest.mark.long)
            for flags in (
                {"data": "penguin_mass"},
                {"method": ["tree", "knn", "logistic", "naive_bayes", "svm", "boosting"]},
                {"method": ["linear", "random_forest", "bagging"], "data": "penguin_mass"},
            )
        ),
    ],
    ids=str,
)
def test_the_rest_stays_whole_without_any_one_section_or_chapter(default_run, tmp_path, flags):
    settings, workspace = load_settings(tmp_path, flags), resolver.Workspace(tmp_path)
    with AnalysisRun(settings, workspace, RunOptions(cache=default_run.cache)) as run:
        outcome = gather(list(run.execute()), workspace.terms)
        about = provenance(run, "", {}, [])
    templates = Templates(workspace, run.methods)

    def assemble(chapters):
        asked = settings.model_copy(update={"chapter": chapters})
        values = template_values(outcome.results, asked, outcome.sections, about)
        assembler = Assembler(templates, asked, outcome.sections, values)
        return assembler.outline.chapter, assembler.assemble()

    whole, _ = assemble(())
    for at, chapter in enumerate(whole):
        for name in (*chapter.sections, None):
            rest = [chapter.model_copy(update={"without": (name,)})] if name else []
            _, document = assemble((*whole[:at], *rest, *whole[at + 1 :]))
            labels = {label for block in document.blocks for label in block.labels}
            assert not labels & {f"sec-{gone}" for gone in ([name] if name else chapter.sections)}
            assert {key for block in document.blocks for key in block.references} <= labels


def test_sections_are_moved_renamed_and_left_out_from_laporan_toml(default_run, tmp_path):
    workspace = default_run.copy(tmp_path)
    chapters = {
        "BAB I. AWAL": 'sections = ["rumusan_masalah", "data", "sistematika", "alat_bahan"]\n'
        'titles = { data = "Isi Data" }',
        "HASIL": 'notebooks = true\nwithout = ["kurva_belajar"]',
        "AKHIR": 'sections = ["saran", "ukuran_kinerja"]',
    }
    workspace.write("laporan.toml", "".join(CHAPTER.format(*one) for one in chapters.items()))
    workspace.write("tulisan/alat_bahan.md", "Sebuah laptop.")
    workspace.run("--format", "html")
    headings = [squeezed(h.text_content()) for h in workspace.page.xpath("//main//h3")]
    assert "I. AWAL" not in workspace.text and "Sebuah laptop." in workspace.text
    assert headings[:5] == [
        "1.1 Rumusan Masalah",
        "1.2 Isi Data",
        "1.3 Sistematika Penulisan",
        "1.4 Alat bahan",
        "2.1 Penanganan Nilai Hilang",
    ]
    text = workspace.text
    assert "Laporan ini terdiri atas tiga bab" in text and "Bab II menyajikan kode" in text
    assert "Kurva Belajar" not in text and "latar belakang tersebut" not in text
    assert "menurut rumus proporsi suara" in text and "akurasi menurut Persamaan (3.1)" in text


def test_a_students_mistakes_are_listed_all_at_once(default_run, tmp_path):
    workspace = default_run.copy(tmp_path)
    workspace.write("tulisan/tujuan.md", "Lihat @tbl-tiada dan [@tiada2020].\n\n![Foto](tiada.png)")
    workspace.write("tulisan/manfaat.md", "{{ best.tiada }}")
    workspace.write("tulisan/sarann.md", "Teks.")
    said = workspace.run(status=2)
    assert all(
        part in said for part in ("tbl-tiada", "tiada2020", "tiada.png", "'tiada'", "sarann")
    )
    workspace.write("laporan.toml", CHAPTER.format("A", 'sections = ["tujuann", "dataa"]'))
    said = workspace.run(status=2)
    assert "did you mean 'tujuan'" in said and "did you mean 'data'" in said
    workspace.write("laporan.toml", CHAPTER.format("Hasil", ""))
    assert "notebooks = true" in workspace.run(status=2)


@pytest.mark.long
@pytest.mark.parametrize(
    "flags",
    [
        *(f"--method {name}" for name in ("bagging", "tree", "random_forest", "boosting", "knn")),
        *(f"--method {name} --data wdbc" for name in ("naive_bayes", "logistic", "svm", "custom")),
        "--method linear --data penguin_mass",
        "--protocol r",
        "--method tree random_forest boosting --data penguins",
    ],
)
def test_a_short_report_has_lettered_sections_on_few_pages(workspace, flags):
    workspace.run(*flags.split(), "--outline", "short", "--format", "html", "pdf", "docx")
    parts = ["A. Tujuan", "B. Dasar Teori", "C. Data", "D. Hasil dan Pembahasan", "E. Kesimpulan"]
    assert [squeezed(h.text_content()) for h in workspace.page.xpath("//h2")][:6] == [
        *parts,
        "DAFTAR PUSTAKA",
    ]
    assert all(part in workspace.pdf_text for part in parts)
    assert 7 <= len(workspace.pdf.pages) <= 14
    cited = {link[1:] for link in workspace.page.xpath("//main//a/@href") if link.startswith("#")}
    assert set(workspace.page.xpath("//figure/@id")) <= cited
    in_word = [p.text for p in workspace.word.paragraphs if p.style.name == "Heading 1"]
    assert in_word[:5] == [part[3:] for part in parts]
    assert OpenXmlValidator().validate(workspace.output / "laporan.docx").errors == []
    assert "BAB" not in workspace.text


@pytest.mark.long
def test_assignment_a_has_the_markers_digits(workspace):
    workspace.run(
        *("--data", "wdbc", "--method", "tree", "random_forest", "boosting", "--seed", "42"),
        *(
            "--train-size",
            "0.8",
            "--no-stratify",
            "--max-depth",
            "none",
            "--n-estimators",
            "50",
            "100",
        ),
    )
    models = workspace.results["models"]
    assert [round(models[at]["test"]["accuracy"], 4) for at in (0, 2, 4)] == [
        0.9474,
        0.9649,
        0.9561,
    ]
    assert len(workspace.results["tables"]["tbl-penting_hutan"]["rows"]) == 10
    notebook = json.dumps(json.loads((workspace.output / "analisis.ipynb").read_bytes()))
    assert all(digits in notebook for digits in ("0.947368", "0.964912", "0.956140"))
    text = workspace.text
    assert len(re.findall(r"2\.\d+ Pohon Keputusan", text)) == 2, "once, and in the contents"
    assert "belum ada yang dapat disebut pemenang" in text
    assert "Verified" in workspace.run("verify", "output")


@pytest.mark.long
def test_a_winner_is_named_where_the_test_rows_show_one(workspace):
    workspace.run("--data", "penguins", "--method", "naive_bayes", "logistic", "--outline", "short")
    assert "regresi logistik secara nyata lebih baik daripada Naive Bayes" in workspace.text


@pytest.mark.long
def test_assignment_c_needs_only_laporan_toml(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.write("data.csv", "\n".join(CLEAN.read_text(encoding="utf-8").splitlines()[:31]))
    chapters = {
        "Data Percobaan": 'sections = ["sumber_data", "variabel"]',
        "Rumusan Masalah": 'sections = ["rumusan_masalah"]',
        "Hasil dan Pembahasan": "notebooks = true",
    }
    workspace.write(
        "laporan.toml",
        '[data]\nfile = "data.csv"\ntarget = "Kelulusan"\nbins = { IPK = [3, 3.5] }\n'
        '[analysis]\nmethod = "random_forest"\ntrain_size = 0.75\noutline = "short"\n'
        + "".join(CHAPTER.format(*one) for one in chapters.items()),
    )
    workspace.run()
    assert len(workspace.results["split"]["test_rows"]) == 8
    assert all(
        f"{a}. {title}" in workspace.pdf_text for a, title in zip("ABC", chapters, strict=True)
    )
    assert "IPK dikelompokkan menjadi tiga selang" in workspace.text
