"""Each rule about a column, and a lookalike on which it must stay silent."""

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, dataset, read_dataset, signal_data

from laprak.commands.flags import build_parser
from laprak.configuration import load_settings
from laprak.errors import InputError
from laprak.settings import DataOptions

ROWS = 60
SPREAD = np.random.default_rng(0).permutation(ROWS)
NAN = float("nan")


def cycle(*cells):
    return [cells[at % len(cells)] for at in range(ROWS)]


def each(form, values=SPREAD):
    return [form.format(value) for value in values]


@pytest.fixture
def read(tmp_path):
    def read(cells, name="x", target="y", **options):
        table = {"filler": np.arange(len(cells)) % 7 / 2, "y": (["a", "b"] * ROWS)[: len(cells)]}
        pd.DataFrame(table | {name: cells}).to_csv(tmp_path / "t.csv", index=False, sep=";")
        return read_dataset(tmp_path / "t.csv", DataOptions(target=target, **options))

    return read


@pytest.mark.parametrize(
    "labels",
    [
        ("+", "-"),
        ("-", "1+", "2+"),
        ("-", "+/-", "++"),
        ("-", "+1", "+2"),
        ("✓", "-"),
        ("NA", "EU", "AS"),
        ("Na", "Ca", "K"),
        ("AaBb", "aabb", "AABB", "aaBb"),
        ("Rr", "RR", "rr", "belum diuji"),
        ("M", "m", "K", "k"),
        ("2WD", "4WD"),
        ("1st", "2nd", "3rd"),
        ("2", "3", "4", "5more"),
        ("1", "2", "4", "1", "3A", "3B"),
        ("1 kali", "2 kali", "3 kali", "Tidak pernah"),
        tuple(f"{low}-{low + 4}" for low in range(0, 60, 5)),
        ("2019/2020", "2020/2021"),
    ],
    ids=" ".join,
)
def test_labels_survive_cleaning(read, labels):
    assert read(cycle(*labels)).X["x"].tolist() == cycle(*labels)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (("Ya", "Tidak", "-"), ("Ya", "Tidak", NAN)),
        (("18-25", "65+", "-"), ("18-25", "65+", NAN)),
        (("CA", "TX", "NA"), ("CA", "TX", NAN)),
        (("L", "L", "l", "P", "P", "p"), ("L", "L", "L", "P", "P", "P")),
        (("SD", "SD", "sd", "SMP"), ("SD", "SD", "SD", "SMP")),
        (("C", "D") * 9 + ("c", "d"), ("C", "D")),
        (("5", "7", "-"), (5, 7, NAN)),
        (("1197 CC", "998 cc", "1500 CC"), (1197, 998, 1500)),
        (("74 bhp", "88.5 bhp"), (74, 88.5)),
        (("90 mg/dL", "120 mg/dL"), (90, 120)),
        (("36 m2", "45 m²"), (36, 45)),
        (("1 year", "2 years"), (1, 2)),
        (("1,7 m", "1,65 m"), (1.7, 1.65)),
        (("80 / 100", "95 / 100"), (80, 95)),
        (("300 K", "273 K"), (300, 273)),
        (("1,2 M", "950 jt", "2 T"), (1.2e9, 9.5e8, 2e12)),
        (("Rp 2 M", "Rp 1,5M"), (2e9, 1.5e9)),
        (("€1.5M", "€900K"), (1.5e6, 9e5)),
        (("Rp 5 jt/bulan", "Rp 750 rb/bulan"), (5e6, 7.5e5)),
        (("25:30:00", "1:00:30"), (1530, 60.5)),
        (("1", "2", "5", "99"), (1, 2, 5, NAN)),
        (("21.5", "30", "-999", "9999"), (21.5, 30, NAN, NAN)),
        (("0", "2500000", "-9999.0"), (0, 2500000, NAN)),
        (("0", "0", "8888"), (0, 0, NAN)),
        (("N", "SE", "9999"), ("N", "SE", NAN)),
        (("A", "B", "12", "9999"), ("A", "B", "12", "9999")),
        (("70", "85", "99"), (70, 85, 99)),
        (("5000", "8888", "7200"), (5000, 8888, 7200)),
        (("-400", "650", "-999"), (-400, 650, -999)),
        (("199", "499", "9999"), (199, 499, 9999)),
        (("3", "6", "999", "999", "999"), (3, 6, 999, 999, 999)),
    ],
    ids=lambda cells: " ".join(map(str, cells[:4])),
)
def test_cells_are_read_as_meant(read, typed, meant):
    assert read(cycle(*typed), keep="x").X["x"].tolist() == pytest.approx(
        cycle(*meant), nan_ok=True
    )


def test_an_attached_unit_needs_many_values(read):
    assert read(each("{}cc", SPREAD + 100)).X["x"].tolist() == list(SPREAD + 100)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (cycle("1", "2", "3", "4", "tidak tahu"), "'tidak tahu' in row 6.*--missing"),
        (each("{} kmpl")[:55] + each("{} km/kg")[55:], "mixes the units km/kg, kmpl"),
        (cycle("Rp 5", "$7"), r"mixes the units \$, rp"),
        (each("Rp {}M")[:30] + each("Rp {}K")[30:], "mixes the units k, m"),
        (cycle("170", "165", "1,7 m"), "'1,7 m' in row 4.*another size"),
        ([f"{100 + at}/{60 + at % 30}" for at in SPREAD], "mostly digits.*--nominal"),
        (each("{}:15:00")[:50] + each("{}.75")[50:], "decimals into times"),
        (each("{}.15.00", SPREAD + 100), "decimals into times"),
        (cycle("03-Mei", "04-Sep", "2026-02-03", "5", "4.0", "13.2"), "decimals into dates"),
        (each("{}", SPREAD * 137 + 5000)[:52] + each("sekitar {}00")[52:], "'sekitar "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_digits_never_become_categories_unasked(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)
    assert read(cells, nominal="x").X["x"].tolist() == cells


def test_a_scale_with_an_open_end_is_said_to_be_categories(read):
    (doubt,) = read(cycle("0", "1", "2", "3+")).summary.doubts
    assert (doubt.code, doubt.count, doubt.value) == ("numbers_as_labels", 15, "3+")


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("No HP", each("08{}", SPREAD * 1_234_567 + 10**9 + 1), "identifier"),
        ("x", each("08{}", SPREAD % 20 * 1_234_567 + 10**9 + 1), "identifier"),
        ("Telepon", each("0812-3456-78{:02}", SPREAD % 8), "identifier"),
        ("No WA", SPREAD * 10**9 + 6281 * 10**9, "identifier"),
        ("Harga HP", SPREAD * 250_000 + 10**7, None),
        ("Merek HP", each("Merek {}", SPREAD % 12), None),
        ("NO2", SPREAD * 3 + 11, None),
        ("Atomic number", SPREAD % 45 * 2 + 3, None),
        ("Number of rooms", SPREAD * 3 + 11, None),
        ("Kode", SPREAD * 3 + 11, "identifier"),
        ("patientID", SPREAD % 15, "identifier"),
        ("customer_id", each("C{}", SPREAD % 15), "identifier"),
        ("Subject", SPREAD % 15, "identifier"),
        ("Subjek", each("S{:02}", SPREAD % 15), "identifier"),
        ("Subject", cycle(*(f"Ilmu {letter}" for letter in "ABCDEFGHIJKL")), None),
        ("person", SPREAD % 6, None),
        ("GenderID", SPREAD % 2, None),
        ("NPM", SPREAD % 4 + 21060101, "identifier"),
        ("x", SPREAD % 20 * 7 + 21060101, "identifier"),
        ("Penduduk", SPREAD % 20 * 4_321 + 21060101, None),
        ("Nama (boleh inisial)", each("Siswa {}", SPREAD % 8), "identifier"),
        ("Nama Siswa", each("Siswa {}", SPREAD % 8), "identifier"),
        ("Nama Provinsi", each("Daerah {}", SPREAD % 15), None),
        ("Pasien", cycle("BPJS", "Umum"), None),
        ("Pasien", each("Orang {}", SPREAD % 15), "identifier"),
        ("Mahasiswa", SPREAD * 3 + 11, None),
        ("x", each("orang{}@contoh.id", SPREAD % 5), "identifier"),
        ("Tgl Lahir", SPREAD * 9 + 36_000, "timestamp"),
        ("order_date", SPREAD % 28 + 20260101, "timestamp"),
        ("Tanggal", SPREAD % 31 + 1, None),
        ("Gaji", SPREAD * 9 + 45_000, None),
        ("Sales to date", SPREAD * 9 + 45_000, None),
        ("Jam Masuk", each("07:{:02}"), "timestamp"),
        ("Jam Masuk", each("07.{:02}.00"), "timestamp"),
        ("Lama Belajar", each("01:{:02}"), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_decide_a_role_and_the_name_confirms(read, name, cells, role):
    assert read(cells, name).summary.dropped.get(name) == role


def test_a_kept_clock_time_is_minutes_since_midnight(read):
    cells = cycle("07:30", "12:15 AM", "1:05:30 PM")
    assert read(cells, keep="x").X["x"].tolist() == cycle(450, 15, 785.5)
    assert read(cells, time_column="x").time.tolist() == cycle(450, 15, 785.5)


def test_true_zeros_are_not_accused(read):
    rng = np.random.default_rng(1)
    for values in (
        np.where(SPREAD < 15, 0, rng.exponential(12, ROWS).round(1)),
        np.where(SPREAD < 3, 0, rng.poisson(6, ROWS)),
        np.where(SPREAD < 40, 0, rng.normal(2000, 200, ROWS).round()),
        SPREAD % 36 * 10,
    ):
        assert read(values).summary.doubts == ()
    assert dataset(data=FIXTURES / "glass.csv", target="Type").summary.doubts == ()


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("Ya", "Tidak", "Ya"),
        ("yes", "no", "yes"),
        ("TRUE", "FALSE", "TRUE"),
        ("Positif", "Negatif", "Positif"),
        ("Y", "T", "Y"),
        ("T", "F", "T"),
        ("1", "-1", "1"),
        ("+", "-", "+"),
        ("Ya, pernah", "Belum pernah", "Ya, pernah"),
        ("1", "2", "2"),
        ("Normal", "Tidak normal", "Tidak normal"),
    ],
)
def test_the_positive_class(read, common, rare, positive):
    assert read(cycle(common, common, rare), target="x").positive == positive


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (("a", "b", "?"), {"as_is": {"x": "marks"}}),
        (("Ya", "ya", "Tidak"), {"as_is": ["X=spelling"]}),
        (("5 kg", "7 kg"), {"as_is": "numbers"}),
        (("01", "1"), {"as_is": {"x": ["numbers"]}, "nominal": "x"}),
        (("-", "sedikit", "banyak"), {"ordinal": {"x": ["-", "sedikit", "banyak"]}}),
        (("kecil", "KECIL"), {"ordinal": {"x": ["kecil", "KECIL"]}}),
        (("1", "2", "999"), {"nominal": "x"}),
        (("3201010101010001", "3201010101010002"), {"nominal": "x"}),
    ],
    ids=str,
)
def test_what_the_user_declares_is_not_cleaned(read, cells, options):
    assert read(cycle(*cells), **options).X["x"].tolist() == cycle(*cells)


def test_a_mark_named_as_the_positive_class_is_a_class(read):
    assert read(cycle("NA", "sehat"), target="x", positive="NA").summary.classes["NA"] == 30


def test_declared_codes_match_as_text_or_as_numbers(read):
    cells = cycle("5", "-7,0", "Tidak Tahu", ">=9", "6")
    found = read(cells, missing=[-7, "tidak tahu", ">=9"])
    assert found.X["x"].tolist() == pytest.approx(cycle(5, NAN, NAN, NAN, 6), nan_ok=True)
    assert read(cycle(0, 1, 2), missing={"X": 0}).summary.missing == {"x": 20}
    assert read(cycle(7, 1, 2), target="x", missing=7).summary.classes == {"1": 20, "2": 20}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": {"filer": 0}}, "did you mean 'filler'"),
        ({"as_is": {"x": "speling"}}, "did you mean 'spelling'"),
        ({"as_is": {"x": "totals"}}, "without a column"),
    ],
)
def test_a_mistyped_declaration_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(cycle(1, 2), **options)


@pytest.mark.parametrize(
    ("stored", "codes"),
    [
        ("[data]\nmissing = [1]", ("-999", "-")),
        ("[data.missing]\nBMI = [0, 'x']\nRR = 8.5", ("BMI=0", "BMI=x", "RR=8.5", "-999", "-")),
    ],
)
def test_the_flag_replaces_a_list_and_adds_to_a_table(workspace, stored, codes):
    workspace.write("laporan.toml", stored)
    flags = vars(build_parser({}).parse_args(["--missing", "-999", "-"]))
    assert load_settings(workspace.path, flags).data.missing == codes


def test_the_summary_quotes_no_dropped_column(read):
    constant = read(cycle("Rahasia", "RAHASIA"))
    ordering = read(each("Rp 77{:02}"), time_column="x")
    assert constant.summary.dropped == {"x": "constant"}
    assert "rahasia" not in constant.summary.model_dump_json().lower()
    assert "Rp 77" not in ordering.summary.model_dump_json()


def test_capitals_inside_several_labels_are_a_notation(read):
    vowels = cycle("hid", "hId", "had", "hAd")
    assert read(vowels).X["x"].tolist() == vowels
    assert read(cycle("iPhone", "iphone", "Nokia")).summary.levels["x"] == 2


@pytest.mark.parametrize(("visits", "recurring"), [(1, {}), (3, {"id pasien": 40})])
def test_an_identifier_that_rows_share_is_counted(tmp_path, visits, recurring):
    X, y = signal_data(120)
    table = X.assign(y=y, **{"id pasien": 500 + np.arange(120) // visits})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert read_dataset(tmp_path / "t.csv", DataOptions(target="y")).summary.recurring == recurring
