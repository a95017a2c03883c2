import numpy as np
import pandas as pd
import pytest
from helpers import CLEAN, FIXTURES, dataset, read_dataset
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from laprak.data.grid import Cells
from laprak.data.numbers import read_numbers, settle
from laprak.errors import InputError
from laprak.settings import DataOptions

TEXT = CLEAN.read_text(encoding="utf-8")


def assert_is_clean(path, **flags):
    read, expected = dataset(data=path, target="kelulusan", **flags), pd.read_csv(CLEAN)
    assert read.y.tolist() == expected.pop("Kelulusan").tolist()
    for ours, theirs in zip(read.X, expected, strict=True):
        assert read.X[ours].astype(expected[theirs].dtype).equals(expected[theirs]), ours


def read(tmp_path, target="y", **columns_and_options):
    options = columns_and_options.pop("options", {})
    rows = len(next(iter(columns_and_options.values())))
    base = {"filler": np.arange(rows) % 7, "y": (["a", "b"] * rows)[:rows]}
    pd.DataFrame(base | columns_and_options).to_csv(tmp_path / "t.csv", index=False, sep=";")
    return read_dataset(tmp_path / "t.csv", DataOptions(target=target, **options))


@pytest.mark.parametrize(
    "path", sorted([*FIXTURES.glob("as-saved/*.csv"), *FIXTURES.glob("as-saved.*")]), ids=str
)
def test_every_saved_form_reads_as_the_clean_file(path):
    assert_is_clean(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", TEXT.replace(",", "\t").encode("utf-16")),
        ("t.tsv", TEXT.replace(",", "\t").replace("\n", "\r").encode()),
        ("t.csv", ("sep=;\r\n" + TEXT.replace(",", ";")).encode()),
        ("t.csv", ("Data é – 2026\n\n" + TEXT).encode("cp1252")),
        ("t.CSV", (TEXT + TEXT.splitlines()[0] + "\n\n").encode()),
    ],
    ids=["utf-16", "old-mac", "sep", "cp1252-title", "repeated-header"],
)
def test_encodings_and_separators(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert_is_clean(tmp_path / name)


def test_windows_1252_letters_survive(tmp_path):
    (tmp_path / "t.csv").write_bytes(TEXT.replace("BEM", "Café “É”").encode("cp1252"))
    assert "Café “É”" in dataset(data=tmp_path / "t.csv", target="Kelulusan").levels["Organisasi"]


def test_parquet_and_the_sheet_that_holds_the_target(tmp_path):
    table = pd.read_csv(CLEAN)
    table.to_parquet(tmp_path / "t.parquet")
    assert_is_clean(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Catatan": ["lihat lembar kedua"]}).to_excel(book, sheet_name="Info")
        table.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
    assert_is_clean(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="did you mean 'Data'"):
        dataset(data=tmp_path / "t.xlsx", target="Kelulusan", sheet="Dta")


def test_a_number_typed_in_excel_is_never_ambiguous(tmp_path):
    pd.DataFrame({"x": [2.841, 3.112] * 4, "y": list("ab") * 4}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    assert dataset(data=tmp_path / "t.xlsx", target="y").X["x"][0] == 2.841


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.sampled_from([".,", ",."])
)
def test_formatted_numbers_come_back(cents, marks):
    written = [f"{value / 100:,.2f}".translate(str.maketrans(".,", marks)) for value in cents]
    text = pd.Series(written, dtype="str")
    values, _ = settle("x", text, read_numbers(Cells(text)), frozenset(), None)
    assert values.tolist() == [value / 100 for value in cents]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("Rp 950.000", 950_000),
        ("Rp1.250.000,-", 1_250_000),
        ("Rp 8,4 Juta", 8_400_000),
        ("-2,57%", -2.57),
        ("(1.234,5)", -1234.5),
        ("1,5E+03", 1500),
        ("−0,125", -0.125),
        ("1 234 567", 1_234_567),
        ("170 cm", 170),
    ],
)
def test_decorated_numbers(tmp_path, cell, value):
    assert read(tmp_path, x=[cell, "5"] * 4).X["x"][0] == value


def test_the_rest_of_the_file_decides_a_point(tmp_path):
    unclear = ["3.110", "2.841"] * 4
    assert read(tmp_path, x=unclear, z=["-2,57%", "1%"] * 4).X["x"][0] == 3110
    assert read(tmp_path, x=unclear, z=["0.5", "1"] * 4).X["x"][0] == 3.11
    with pytest.raises(InputError, match=r"'x'.*row 2.*--decimal"):
        read(tmp_path, x=unclear)
    assert read(tmp_path, x=unclear, options={"decimal": ","}).X["x"][1] == 2841


def test_a_slipped_decimal_mark_is_not_read_as_thousands(tmp_path):
    with pytest.raises(InputError, match="--decimal"):
        read(tmp_path, x=["3,16", "2,9"] * 4 + ["3.125"])


def test_spellings_of_one_label_are_merged(tmp_path):
    labels = read(tmp_path, x=["Ya", "Ya", "ya.", "Ｙａ", "YA\xa0", "Tidak"]).X["x"]
    assert labels.tolist() == ["Ya"] * 5 + ["Tidak"]


def test_percent_cells_share_one_scale(tmp_path):
    table = pd.DataFrame({"x": [0.6, "85%", 1, "70%"] * 2, "y": list("ab") * 4})
    table.to_excel(tmp_path / "t.xlsx", index=False)
    assert dataset(data=tmp_path / "t.xlsx", target="y").X["x"][:4].tolist() == [0.6, 0.85, 1, 0.7]
    with pytest.raises(InputError, match="mixes percentages"):
        read(tmp_path, x=table["x"])


def test_merged_cells_hold_for_all_their_rows(tmp_path):
    book = Workbook()
    for row in (
        ["x", "Nilai", None, "y"],
        [None, "p", "q"],
        *([2020, n, -n, n % 2] for n in range(5, 11)),
    ):
        book.active.append(row)
    book.active["A6"] = 2021
    for block in ("A1:A2", "B1:C1", "D1:D2", "A3:A5", "A6:A8"):
        book.active.merge_cells(block)
    book.save(tmp_path / "t.xlsx")
    found = dataset(data=tmp_path / "t.xlsx", target="y")
    assert (list(found.X), found.X["x"].tolist()) == (["x", "p", "q"], [2020] * 3 + [2021] * 3)


def test_rows_of_statistics_are_not_observations(tmp_path):
    def rows(names):
        return read(tmp_path, filler=names, x=np.arange(len(names)) % 5).summary.rows

    people = [f"Orang {at}" for at in range(20)]
    assert rows([*people, "Rata-rata", "Standar Deviasi", "Nilai Tertinggi"]) == 20
    assert rows([*people[:9], "Jumlah Kelas A", *people[9:], "Jumlah Kelas B"]) == 20
    with pytest.raises(InputError, match="'Rata-rata' in row 22 looks like a summary"):
        rows([*people, "Rata-rata", "Kuartil 1"])


def test_stray_words_and_mixed_units_are_named(tmp_path):
    with pytest.raises(InputError, match="'tiga' in row 202"):
        read(tmp_path, x=[*np.arange(200) / 4, "tiga"])
    with pytest.raises(InputError, match="mixes the units cm, m"):
        read(tmp_path, x=["170 cm", "1,6 m"] * 4)


def test_names_of_rows_are_dropped_and_measurements_kept(tmp_path):
    rng, rows = np.random.default_rng(0), 40
    columns = {
        "urut": np.arange(1, rows + 1),
        "a": 2104010000 + rng.permutation(900)[:rows],
        "b": [f"Orang {letter}{at}" for at, letter in enumerate("ABCDE" * 8)],
        "c": [f"saya kira nomor {at} ini cukup baik" for at in range(rows)],
        "d": pd.date_range("2026-01-01", periods=rows).strftime("%d/%m/%Y"),
        "e": ["sama"] * rows,
        "f": [""] * rows,
        "penduduk": rng.permutation(9_000_000)[:rows] + 700_000,
        "tahun": np.arange(1980, 1980 + rows),
        "skala": ["<8", ">=8", "Tidak Ada", "None"] * 10,
    }
    found = read(tmp_path, **columns)
    assert found.summary.dropped == {
        "urut": "row_number",
        "a": "identifier",
        "b": "identifier",
        "c": "free_text",
        "d": "timestamp",
        "e": "constant",
        "f": "empty",
    }
    assert found.summary.missing == {}
    assert "urut" in read(tmp_path, **columns, options={"keep": ["URUT"]}).X


@pytest.mark.parametrize(
    ("values", "options", "task"),
    [
        ([2, 4] * 10, {}, "binary"),
        ([1, 2, 10, 2] * 5, {}, "multiclass"),
        ([1, 2, 10, 2] * 5, {"task": "regression"}, "regression"),
        (np.arange(20) * 1.5, {}, "regression"),
    ],
)
def test_the_task(tmp_path, values, options, task):
    found = read(tmp_path, y=values, options=options)
    assert found.task == task
    assert task != "multiclass" or list(found.summary.classes) == ["1", "2", "10"]


def test_rows_without_a_target_keep_their_numbers():
    found = dataset(data="penguin_mass")
    assert (found.summary.rows, found.y.index[:4].tolist()) == (342, [0, 1, 2, 4])


def test_an_order_is_used_only_when_given_and_must_be_whole(tmp_path):
    cells = ["rendah", "tinggi", "sedang"] * 3
    assert read(tmp_path, x=cells).summary.predictors["x"] == "nominal"
    given_order = read(
        tmp_path, x=cells, options={"ordinal": {"x": ["Rendah", "sedang", "tinggi"]}}
    )
    assert given_order.X["x"].cat.codes[:3].tolist() == [0, 2, 1]
    with pytest.raises(InputError, match="also holds 'sedang'"):
        read(tmp_path, x=cells, options={"ordinal": {"x": ["rendah", "tinggi"]}})


def test_dates_order_the_rows_or_are_refused(tmp_path):
    options = {"time_column": "t"}
    for cells in (
        ["13/01/2026", "02/02/2026", "01/02/2026"],
        ["3 Mei 2025", "1 Des 2025", "2 Agustus 2025"],
    ):
        assert read(tmp_path, t=cells, options=options).time.rank().tolist() == [1, 3, 2]
    with pytest.raises(InputError, match="day/month or month/day"):
        read(tmp_path, t=["01/02/2026", "02/01/2026", "03/01/2026"], options=options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,a\n2,a\n", "one class only"),
        ("x,y\n1,a\n1,b\n", "No usable predictor"),
        ("x,yy\n1,a\n2,b\n", "did you mean 'yy'"),
        ("1,2\n3,4\n", "add a row of column names"),
        ("x,y\n1,a\n2,5,b\n3,b\n", "Row 3 has a cell"),
        ('x,y\n1,a\n"2,b\n' + "3,a\n" * 30, "never closed"),
        ("x,y\n" + "".join(f"{at % 3},k{at}\n" for at in range(101)), "limit is 100"),
        (",".join(["x"] * 2001) + "\n", "limit is 2,000"),
        ("x,y\n" + "1,a\n" * 2_002_000, "over 2,000,000 rows"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        dataset(data=tmp_path / "t.csv", target="y")
