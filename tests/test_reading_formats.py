"""What workbooks, ARFF files and SPSS files store besides their cells."""

import datetime
import re
from zipfile import ZipFile

import pandas as pd
import pyreadstat
import pytest
from helpers import read_dataset
from openpyxl import Workbook

from laprak.errors import InputError
from laprak.output.data_notes import data_notes
from laprak.settings import DataOptions

X = [at * 7 % 11 + 0.5 for at in range(12)]


def read(path, target="y", **options):
    return read_dataset(path, DataOptions(target=target, **options))


@pytest.fixture
def sheet():
    sheet = Workbook().active
    for row in (["x", "z", "y"], *([x, at % 3, "ab"[at % 2]] for at, x in enumerate(X))):
        sheet.append(row)
    return sheet


@pytest.fixture
def saved(sheet, tmp_path):
    def saved(pattern=b"^$", replacement=b""):
        """Saves the sheet, with an edit to its XML that openpyxl cannot make."""
        sheet.parent.save(tmp_path / "plain.xlsx")
        with ZipFile(tmp_path / "plain.xlsx") as old, ZipFile(tmp_path / "t.xlsx", "w") as new:
            for part in old.namelist():
                new.writestr(part, re.sub(pattern, replacement, old.read(part)))
        return tmp_path / "t.xlsx"

    return saved


def fill(sheet, values):
    for row, value in enumerate(values, start=2):
        sheet[f"B{row}"] = value


def test_formulas_need_their_results(sheet, saved):
    fill(sheet, [f"=A{row}*2" for row in range(2, 14)])
    no_result = rb"</f><v ?/>|</f><v></v>"
    for edit in ((), (no_result, b"</f><v>0</v>")):
        with pytest.raises(InputError, match=r"'z' holds formulas.*rows 2-13.*open the file.*save"):
            read(saved(*edit))
    assert list(read(saved(), drop="z").X) == ["x"]
    assert read(saved(no_result, b"</f><v>4</v>"), keep="z").X["z"].tolist() == [4] * 12
    assert read(saved(b"><f>", b' t="str"><f>')).summary.dropped == {"z": "empty"}


def test_a_total_needs_no_result(sheet, saved):
    sheet.append([None, "=MAX(B2:B13)"])
    sheet.append(["Jumlah", "=SUM(B2:B13)"])
    assert read(saved()).X["x"].tolist() == X


def test_hidden_cells_are_named_or_skipped(sheet, saved):
    assert read(saved()).summary.doubts == ()
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True
    sheet.column_dimensions["B"].hidden = True
    used = read(saved())
    said = "\n".join(data_notes(used.summary, "t.xlsx"))
    assert used.X.shape == (12, 2)
    assert "used 2 row(s) that the sheet hides" in said
    assert "'z': used, though the sheet hides it" in said
    assert read(saved(), skip_hidden=True).X.to_dict("list") == {"x": [X[0], *X[3:]]}
    assert "z" in read(saved(), skip_hidden=True, keep="z").X


def test_durations_are_minutes(sheet, saved):
    fill(sheet, [datetime.timedelta(hours=3 * at, seconds=30) for at in range(12)])
    minutes = [180 * at + 0.5 for at in range(12)]
    assert read(saved()).X["z"].tolist() == minutes
    assert read(saved(), target="z").y.tolist() == minutes


def test_clock_times_are_timestamps(sheet, saved):
    fill(sheet, [datetime.time(at, 15) for at in range(12)])
    assert read(saved()).summary.dropped == {"z": "timestamp"}
    assert read(saved(), keep="z").X["z"].tolist() == [60 * at + 15 for at in range(12)]


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "XFD5"])
def test_a_stray_cell_is_skipped(sheet, saved, place):
    sheet[place] = "rahasia"
    sheet.parent.create_sheet("Lain")["XFD1048576"] = "lain"
    sheet.parent["Lain"]["A1"] = "catatan"
    found = read(saved())
    assert found.X["x"].tolist() == X
    assert [(c.code, c.examples) for c in found.summary.changes] == [
        ("stray_cells", ((place, ""),))
    ]


def test_rows_after_a_long_gap_are_data(sheet, saved):
    for at, x in enumerate(X):
        for column, value in enumerate((x, at % 3, "ab"[at % 2]), start=1):
            sheet.cell(20_000 + at, column, value)
    assert read(saved()).X["x"].tolist() == X * 2


def test_a_note_that_touches_the_table_is_named(sheet, saved):
    sheet["D4"] = "periksa"
    with pytest.raises(InputError, match=r"Row 4 has a cell \('periksa'\).*an empty column"):
        read(saved())


def test_merged_cells_can_stay_empty(sheet, saved):
    sheet.merge_cells("B2:B4")
    assert read(saved()).summary.missing == {}
    assert read(saved(), as_is={"z": "merged"}).summary.missing == {"z": 2}


def test_csv_lines_that_excel_cut_at_decimal_commas(tmp_path):
    lines = ["x;z;y,", *(f"{at},05;{at};a" for at in range(9))]
    cut = pd.DataFrame([line.split(",") for line in lines])
    cut.to_excel(tmp_path / "t.xlsx", index=False, header=False)
    with pytest.raises(InputError, match="the original CSV file"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.ods", "t.parquet", "t.sav", "t.arff"])
def test_a_broken_file_is_not_blamed_on_a_password(tmp_path, name):
    (tmp_path / name).write_bytes(b"x,y\n1,2\n")
    with pytest.raises(InputError, match=name) as raised:
        read(tmp_path / name)
    assert "password" not in str(raised.value)


ARFF = r"""% A comment
@RELATION 'cuaca harian'
@attribute nama string
@attribute 'suhu udara' REAL
@attribute tingkat { 1, 2, 10}
@attribute tempat {'Café, atas', 'it\'s'}
@attribute hari date "yyyy-MM-dd"
@attribute y {yes, no}

@DATA
'Ani B', 1.250, 1, 'Café, atas', 2026-01-01, yes
% Another comment
Budi,?,10,'it\'s',2026-01-02,yes
Cici,2.125,2,?,2026-01-03,no
Dedi,3.500,2,"it's",2026-01-04,yes
"""


def test_arff(tmp_path):
    (tmp_path / "t.arff").write_text(ARFF, encoding="utf-8")
    found = read(tmp_path / "t.arff")
    assert found.X.astype(object).fillna("").to_dict("list") == {
        "suhu udara": [1.25, "", 2.125, 3.5],
        "tingkat": ["1", "10", "2", "2"],
        "tempat": ["Café, atas", "it's", "", "it's"],
    }
    assert found.summary.dropped == {"nama": "identifier", "hari": "timestamp"}
    assert found.positive == "yes"


@pytest.mark.parametrize(
    ("row", "message"), [("{1 2.5}", "Row 16 is in ARFF's sparse"), ("a,1", "Row 16 has 2 values")]
)
def test_arff_rows_that_cannot_be_read(tmp_path, row, message):
    (tmp_path / "t.arff").write_text(ARFF + row, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.arff")


def test_spss(tmp_path):
    table = {
        "usia": [21, 1.125, 77, 30, 78, 25],
        "minat": [1, 2, 3, 9, 3, 1],
        "skor": [1, 2, 5, 3, 4, 5],
        "kota": ["Solo", "Palu", "", "Solo", "Palu", "Solo"],
        "y": [1, 1, 0, 1, 0, 1],
    }
    pyreadstat.write_sav(
        pd.DataFrame(table),
        str(tmp_path / "t.sav"),
        variable_value_labels={
            "minat": {1: "rendah", 2: "cukup", 3: "tinggi", 9: "tak menjawab"},
            "skor": {1: "terburuk", 5: "terbaik"},
            "y": {0: "sehat", 1: "sakit"},
        },
        missing_ranges={"usia": [{"lo": 77, "hi": 79}], "minat": [9]},
        variable_measure={"minat": "ordinal"},
    )
    found = read(tmp_path / "t.sav")
    assert found.X.astype(object).fillna("").to_dict("list") == {
        "usia": [21, 1.125, "", 30, "", 25],
        "minat": ["rendah", "cukup", "tinggi", "", "tinggi", "rendah"],
        "skor": table["skor"],
        "kota": table["kota"],
    }
    assert found.X["minat"].cat.codes.tolist() == [0, 1, 2, -1, 2, 0]
    assert (found.summary.predictors["minat"], found.positive) == ("ordinal", "sakit")
    assert read(tmp_path / "t.sav", missing="cukup").summary.missing["minat"] == 2
    with pytest.raises(InputError, match="remove --no-header"):
        read(tmp_path / "t.sav", no_header=True)
