"""One small file for each kind of fault. Expected values are read with pandas or openpyxl."""

import pandas as pd
import pytest
from helpers import FIXTURES, read_dataset

from laprak.errors import InputError
from laprak.output.data_notes import data_notes
from laprak.settings import DataOptions

CASES = FIXTURES / "cases"


def case(name, target, **options):
    return read_dataset(CASES / name, DataOptions(target=target, **options))


def sheet(name, **options):
    return pd.read_excel(CASES / name, engine="openpyxl", **options)


def said(found):
    return "\n".join(data_notes(found.summary, "file"))


@pytest.mark.parametrize(
    ("name", "target", "dropped"),
    [
        ("hp.csv", "irit", {}),
        ("phone_minutes.csv", "ipk", {}),
        ("minus.csv", "y", {}),
        ("genotype.csv", "y", {}),
        ("zero.csv", "Outcome", {}),
        ("format.data", "jenis", {}),
        ("rownames.csv", "jenis", {"V1": "row_number"}),
        ("mtcars.csv", "mpg", {"V1": "identifier"}),
        ("dateserial.csv", "hujan", {"Tanggal": "timestamp"}),
        ("surname.csv", "Exited", {"Surname": "identifier"}),
        ("repeated_names.csv", "y", {"Nama": "identifier", "NIM": "identifier"}),
        ("ticket.csv", "Selamat", {"Tiket": "identifier"}),
    ],
)
def test_predictors_are_the_files_other_columns_unchanged(name, target, dropped):
    found = case(name, target)
    table = pd.read_csv(CASES / name).rename(columns={"Unnamed: 0": "V1"})
    assert found.summary.dropped == dropped
    assert found.X.to_dict("list") == table.drop(columns=[target, *dropped]).to_dict("list")


@pytest.mark.parametrize(
    ("name", "target"), [("writetable.txt", "jenis"), ("airquality.txt", "Temp")]
)
def test_r_writes_no_name_above_its_row_names(name, target):
    expected = pd.read_csv(CASES / name, sep=" ").drop(columns=target).reset_index(drop=True)
    assert case(name, target).X.equals(expected.astype(float))


def test_a_shared_suffix_is_a_unit():
    cells = pd.read_csv(CASES / "unit.csv")["luas"]
    assert case("unit.csv", "harga").X["luas"].tolist() == [int(cell[:-3]) for cell in cells]


def test_m_beside_rupiah_is_miliar():
    found = case("miliar.csv", "harga")
    assert found.y[3] == 1_080_000_000
    assert found.y.equals(found.X["luas"] * 6_000_000)


def test_the_weather_services_code_is_empty():
    rain = sheet("sentinel.xlsx", header=3, nrows=60)["RR"]
    as_target = case("sentinel.xlsx", "RR")
    assert as_target.y.to_dict() == rain[rain != 8888].to_dict()
    assert "'RR': read 7 cell(s) of '8888'" in said(as_target)
    assert case("sentinel.xlsx", "Tx").X["RR"].isna().tolist() == (rain == 8888).tolist()
    assert case("sentinel.xlsx", "RR", as_is={"rr": "codes"}).y.tolist() == rain.tolist()


def test_impossible_zeros_are_named_with_their_cure():
    zeros = (pd.read_csv(CASES / "zero.csv").iloc[:, :3] == 0).sum().to_dict()
    found = case("zero.csv", "Outcome")
    assert {doubt.column: doubt.count for doubt in found.summary.doubts} == zeros
    assert '--missing "BMI=0"' in said(found)
    cured = case("zero.csv", "Outcome", missing=["BMI=0"], as_is=["Glucose=zeros"]).summary
    assert (cured.rows, cured.missing) == (60, {"BMI": zeros["BMI"]})
    assert [doubt.column for doubt in cured.doubts] == ["BloodPressure"]


def test_the_report_says_what_reading_did_and_doubts(workspace):
    flags = ("--target", "Outcome", "--missing", "-999", "BMI=0", "--impute", "none", "--brief")
    printed = workspace.run(
        "--data", CASES / "zero.csv", *flags, "--nbagg", "3", "--format", "html"
    )
    assert '--missing "BloodPressure=0"' in printed
    assert "Pada BMI, 4 sel bertanda “0” dibaca sebagai nilai hilang." in workspace.text
    assert "Pada BloodPressure, 6 sel bernilai “0”, terpisah dari nilai lainnya." in workspace.text
    assert "--missing=-999 --missing=BMI=0" in workspace.text


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        (
            "clock.csv",
            "berhenti",
            "'tagihan'.*'563.45.00' in row 2.*Excel turns decimals into times",
        ),
        ("shifted.csv", "mutu", "rows 22-33 seem to sit one column to the left"),
        ("noheader.csv", "bunga-merah", "--no-header.*V1 to V5"),
        ("noheader.csv", "V5", "--no-header"),
        ("huge.csv", "y", "Column 'a' holds '1.26e.299' in row 2"),
    ],
)
def test_the_cause_is_named(name, target, message):
    with pytest.raises(InputError, match=message):
        case(name, target)


def test_without_a_header_every_row_is_data():
    table = pd.read_csv(CASES / "noheader.csv", names=["V1", "V2", "V3", "V4", "V5"])
    found = case("noheader.csv", "V5", no_header=True)
    assert found.y.tolist() == table.pop("V5").tolist()
    assert found.X.equals(table)


def test_the_national_total_is_no_observation():
    poor = pd.read_csv(CASES / "national.csv")["Miskin"].tolist()
    found = case("national.csv", "Miskin")
    assert found.y.tolist() == poor[:40]
    assert "INDONESIA" not in found.summary.model_dump_json()
    assert case("national.csv", "Miskin", as_is="totals").y.tolist() == poor


def test_one_is_positive_though_it_is_commoner():
    found = case("positive.csv", "sakit").summary
    assert found.classes["1"] > found.classes["0"]
    assert found.positive == "1"
    assert case("positive.csv", "sakit", positive="0").positive == "0"


def test_csv_lines_in_one_excel_column_are_split():
    lines = sheet("onecolumn.xlsx").iloc[:, 0]
    expected = [float(line.split(",")[1]) for line in lines]
    assert case("onecolumn.xlsx", "sakit").X["gula"].tolist() == expected


def test_a_legend_beside_the_table_is_skipped():
    found = case("sidenote.xlsx", "RR")
    assert found.summary.columns == ("Tanggal", "Tn", "Tx", "RR")
    assert found.y.tolist() == sheet("sidenote.xlsx")["RR"].tolist()


def test_a_class_can_be_left_out():
    quality = pd.read_csv(CASES / "rareclass.csv")["mutu"]
    found = case("rareclass.csv", "mutu", drop_class="Bahaya")
    assert found.y.to_dict() == quality[quality != "bahaya"].to_dict()
    assert (found.task, list(found.summary.classes)) == ("binary", ["baik", "sedang"])
    for classes, target, message in (
        (["bahya"], "mutu", "did you mean 'bahaya'"),
        (["baik", "sedang"], "mutu", "under two classes"),
        (["65"], "debu", "is regression"),
    ):
        with pytest.raises(InputError, match=message):
            case("rareclass.csv", target, drop_class=classes)


def test_a_kept_identifier_is_categories():
    tickets = pd.read_csv(CASES / "ticket.csv")["Tiket"].tolist()
    assert case("ticket.csv", "Selamat", keep="Tiket").X["Tiket"].tolist() == tickets
