"""The output folder is handed in, so nothing personal may be in it."""

import io
import zipfile

import pandas as pd
import pytest
from helpers import CLEAN, Workspace, dataset
from PIL import Image

from laprak.data.table_copy import read_copy, write_copy

MARKER = "Zzrahasia"
CELL = """# Lihat juga "../pribadi.csv".
import os, warnings, pandas as pd
warnings.warn(os.getcwd())
print(os.getcwd(), len(open("../.env").read()), len(pd.read_excel("../tugas.xlsx")))
pd.read_csv("../perlu.csv")"""
BIBLIOGRAPHY = f"""@book{{a,
  author = {{Aa, A.}}, title = {{Contoh}}, year = 2020,
  file = {{C:/Users/{MARKER}/a.pdf}},
}}"""


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("privacy"), f"{MARKER} tugas")
    table = pd.read_csv(CLEAN)
    table.insert(0, "Nama", [f"{MARKER} {chr(65 + at % 26)}{at}" for at in range(len(table))])
    table["Agama"] = [f"{MARKER}{at % 3}" for at in range(len(table))]
    with pd.ExcelWriter(made.path / "tugas.xlsx") as book:
        table.to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"x": [MARKER]}).to_excel(book, sheet_name="Lain")
        book.sheets["Lain"].sheet_state = "hidden"
    Image.new("RGB", (9, 9)).save(made.path / "logo.png")
    made.write("laporan.toml", f"[cover]\nlogo = '{made.path / 'logo.png'}'")
    for name, text in ((".env", MARKER), ("pribadi.csv", MARKER), ("perlu.csv", "a\n1")):
        made.write(name, text)
    made.write("tulisan/pustaka.bib", BIBLIOGRAPHY)
    made.add_cell("09_saya", CELL)
    flags = ("--data", made.path / "tugas.xlsx", "--target", "Kelulusan", "--drop", "Agama")
    made.said = made.run(*flags, "--nbagg", "3", "--format", "html", "pdf", "docx")
    made.add_cell("09_saya", "import nirada")
    made.run(*flags, "--nbagg", "3", status=1)
    return made


def test_no_marker_and_no_path_is_anywhere(handed_in):
    files = handed_in.snapshot()
    with zipfile.ZipFile(io.BytesIO(files["laporan.docx"])) as word:
        files |= {name: word.read(name) for name in word.namelist()}
    files["the PDF's text"] = handed_in.pdf_text.encode()
    assert "notebooks/09_saya.failed.ipynb" in files and "<workspace>" in handed_in.text
    for name, content in files.items():
        for private in (MARKER, handed_in.path.parent.name):
            assert private.lower().encode() not in content.lower() + name.encode(), name


def test_what_is_handed_in_and_what_is_not_is_said(handed_in):
    sources = {name for name in handed_in.snapshot() if name.startswith("source/")}
    assert {name for name in sources if not name.endswith((".ipynb", ".json", ".png"))} == {
        "source/data/table.csv",
        "source/perlu.csv",
        "source/tulisan/pustaka.bib",
    }
    assert "Your cells used 'perlu.csv'" in handed_in.said
    assert ".env is not in the output folder" in handed_in.said
    assert "tugas.xlsx is not in the output folder, as it is the original" in handed_in.said


@pytest.mark.long
def test_a_marker_with_the_original_can_check_the_table(handed_in):
    assert "Differs" not in handed_in.run("verify", "output", "--data", "tugas.xlsx")
    assert "table.csv is not what" in handed_in.run("verify", "output", "--data", CLEAN, status=1)


@pytest.mark.parametrize(
    "flags",
    [
        {},
        {"data": "penguin_mass", "time_column": "year"},
        {"data": "awkward.csv", "target": "<i>y"},
    ],
    ids=["ordinal", "regression in time", "formulas"],
)
def test_the_copy_is_the_table(flags):
    read = dataset(**flags)
    table, types = write_copy(read)
    again = read_copy(table, types)
    assert again.X.equals(read.X) and again.y.equals(read.y) and again.summary == read.summary
    assert read.time is None or again.time.equals(read.time)
    assert b'"=' not in table
