import json
import re
import subprocess
import sys

import pytest
from helpers import FIXTURES, ROOT, Workspace, squeezed
from openxml_audit import OpenXmlValidator

import laprak

STOCK_NOTEBOOKS = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("methods/*/*.ipynb")]
CM = 72 / 2.54
IN_R = json.loads((FIXTURES / "r/breast_cancer.234.mice.json").read_bytes())
CHAPTERS = ["BAB I PENDAHULUAN", "BAB II TINJAUAN PUSTAKA", "BAB III METODE PENELITIAN"]
CHAPTERS += [
    "BAB IV HASIL DAN PEMBAHASAN",
    "BAB V KESIMPULAN DAN SARAN",
    "DAFTAR PUSTAKA",
    "LAMPIRAN",
]


def texts(elements):
    return [squeezed(element.text_content()) for element in elements]


def test_results_are_near_the_references(default_run):
    results = default_run.results
    assert results["split"]["train_rows"] == IN_R["train_rows"]
    assert (results["data"]["missing"], list(results["data"]["dropped"])) == (
        {"Bare.nuclei": 16},
        ["Id"],
    )
    for ours, in_r in zip(results["models"], IN_R["models"], strict=True):
        right = in_r["confusion"][0][0] + in_r["confusion"][1][1]
        assert ours["test"]["accuracy"] == pytest.approx(right / 209, abs=0.02)
        assert ours["test"]["auc"] == pytest.approx(in_r["auc"], abs=0.015)
    assert results["findings"] == []
    assert "bukan bukti adanya kebocoran" in default_run.text


@pytest.mark.long
def test_an_isolated_run_elsewhere_gives_the_same_bytes(default_run, tmp_path):
    other = Workspace(tmp_path, "tugas é 数")
    other.environment |= {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "OMP_NUM_THREADS": "1"}
    other.environment["LOKY_MAX_CPU_COUNT"] = "1"
    other.run("--nbagg", "100", "25", "50", "25", "--isolated")
    for name in ("results.json", "laporan.html", "laporan.pdf"):
        assert (other.output / name).read_bytes() == (default_run.output / name).read_bytes(), name


def test_the_three_formats_hold_the_same_parts(default_run):
    page, word = default_run.page, default_run.word
    headings, captions = texts(page.xpath("//h2|//h3")), texts(page.xpath("//figcaption"))
    assert texts(page.xpath("//main/h2")) == CHAPTERS

    def in_word(*styles):
        return [squeezed(p.text) for p in word.paragraphs if p.style.name in styles]

    # Word numbers the sections itself.
    titles = [re.sub(r"^(\d\.\d+|Lampiran \d\.) ", "", heading) for heading in headings]
    assert in_word("Heading 1", "Heading 2") == titles
    assert in_word("Caption") == captions
    assert in_word("Bibliography") == texts(page.xpath("//section/ul/li"))
    assert len(word.inline_shapes) == len(page.xpath("//img")) == 11
    assert len(word.element.xpath("//m:oMath")) == len(page.xpath("//math"))
    in_pdf = default_run.pdf_text.replace(" ", "")
    in_word_file = default_run.word_text.replace(" ", "")
    numbers = re.findall(r"\d+,\d+", " ".join(page.xpath("//main//text()[not(ancestor::math)]")))
    assert len(numbers) > 250
    for text in (*headings, *captions, *numbers):
        assert text.replace(" ", "") in in_pdf
        assert text.replace(" ", "") in in_word_file


def test_everything_numbered_is_cited_and_every_link_lands(default_run):
    page = default_run.page
    cited = {link[1:] for link in page.xpath("//main//a/@href") if link.startswith("#")}
    assert cited <= set(page.xpath("//@id"))
    assert set(page.xpath("//figure/@id | //section/ul/li/@id")) <= cited
    assert len(page.xpath("//div[@class='equation']")) >= 13
    fields = " ".join(default_run.word.element.xpath("//w:instrText/text()"))
    targets = re.findall(r"\bREF (\w+)", fields)
    assert len(targets) == len(page.xpath("//main//a[starts-with(@href, '#')][not(@role)]"))
    assert set(targets) <= set(default_run.word.element.xpath("//w:bookmarkStart/@w:name"))
    assert "Hastie dkk." in default_run.text
    assert "et al" not in default_run.text


def test_prose_tables_and_axes_use_a_decimal_comma(default_run):
    cells = texts(default_run.page.xpath("//figure[@id!='tbl-versi']//td"))
    assert not [cell for cell in cells if re.fullmatch(r"\d\.\d+", cell)]
    axes = (default_run.output / "figures/fig-roc.svg").read_text(encoding="utf-8")
    assert ">0,4<" in axes


def test_the_report_has_at_most_47_pages(default_run):
    assert len(default_run.pdf.pages) <= 47


def test_pages(default_run):
    pdf = default_run.pdf
    first = pdf.page_labels.index("1")
    assert pdf.page_labels[1:first] == ["ii", "iii", "iv", "v"]
    starts = {
        pdf.get_destination_page_number(m): m.title for m in pdf.outline if isinstance(m, dict)
    }
    assert [squeezed(title) for at, title in starts.items() if at >= first] == CHAPTERS
    for at, page in enumerate(pdf.pages[first:], start=first):
        assert [round(side / CM, 1) for side in page.mediabox[2:]] == [21.0, 29.7]
        places = []

        def note(text, matrix, within, *_, places=places):
            if text.strip():
                x, y = matrix[4] + matrix[0] * within[4], matrix[5] + matrix[3] * within[5]
                places.append((text.strip(), x / CM, y / CM))

        page.extract_text(visitor_text=note)
        in_margins = [place for place in places if not 2.9 < place[2] < 25.7]
        ((number, x, y),) = in_margins
        assert number == pdf.page_labels[at]
        assert (10 < x < 11.5 and y < 3) if at in starts else (x > 17 and y > 25.7)


def test_the_word_file_follows_the_schema_and_its_contents_are_filled(default_run):
    assert OpenXmlValidator().validate(default_run.output / "laporan.docx").errors == []
    word = default_run.word
    entries = [squeezed(p.text) for p in word.paragraphs if p.style.name == "toc 1"]
    assert entries[0] == "DAFTAR ISI ii"
    assert "BAB I PENDAHULUAN 1" in entries
    formats = word.element.xpath("//w:pgNumType/@w:fmt")
    assert formats == ["lowerRoman"] * 4 + ["decimal"] * 7


def test_committed_notebooks_are_clean_and_short():
    for path in STOCK_NOTEBOOKS:
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        assert sum("parameters" in cell["metadata"].get("tags", []) for cell in cells) == 1
        for cell in cells:
            lines = [line.rstrip() for line in cell["source"] if not line.startswith("#|")]
            assert not cell["outputs"]
            assert len(lines) <= 15 and max(map(len, lines)) <= 72, path.name


def test_printed_cells_import_only_the_public_api():
    manual = (ROOT / "docs/notebooks.md").read_text(encoding="utf-8")
    assert all(f"`{name}" in manual for name in laprak.__all__)
    for path in STOCK_NOTEBOOKS:
        for cell in json.loads(path.read_bytes())["cells"]:
            hidden = {"remove-cell", "remove-input"} & set(cell["metadata"].get("tags", []))
            source = "" if hidden or cell["cell_type"] != "code" else "".join(cell["source"])
            assert not re.search(
                r"\bstep\b[.]|ISTILAH|import laprak|laprak[.]", source.replace("ax.step", "")
            )
            for names in re.findall(r"from laprak import (.+)", source):
                assert set(names.split(", ")) <= set(laprak.__all__)


def test_the_default_report_prints_each_import_once(default_run):
    code = "\n".join("".join(pre.itertext()) for pre in default_run.page.xpath("//pre[code]"))
    imports = re.findall(r"(?:from [\w.]+ )?import [\w.]+(?: as (?:pd|plt))?", code)
    assert len(imports) == len(set(imports)) > 8
    assert len(re.findall("from laprak", code)) == 3
    for plain in ("DecisionTreeClassifier()", "model.predict(X_test)", "cross_validate("):
        assert plain in code


def test_a_rebuild_imports_no_analysis_library(default_run, tmp_path):
    probe = (
        "import sys; from laprak.cli import main; main(['--output', sys.argv[1]]);"
        "print(sorted({'pandas', 'sklearn', 'jupyter_client'} & sys.modules.keys()))"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", probe, tmp_path], cwd=default_run.path, env=default_run.environment
    )
    assert said.splitlines()[-1] == b"[]"
