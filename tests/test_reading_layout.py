"""Headers, totals, notes and shifted rows, and lookalikes that are none of these."""

import pytest
from helpers import read_dataset

from laprak.errors import InputError
from laprak.settings import DataOptions

PROVINCES = ["Aceh", "Riau", "Jambi", "Banten", "Bali", "Jawa Barat", "Papua", "Maluku Utara"]
COUNTRIES = ["Brunei", "Kamboja", "Laos", "Malaysia", "Myanmar", "Filipina", "Vietnam", "Thailand"]
SHOPS = [f"Toko {letter}" for letter in "ABCDEFGHIJKL"]


def rows(names):
    return [f"{name},{20 + at * 7 % 11},{at * 5 % 13 + 0.5}" for at, name in enumerate(names)]


def sums(lines, divisor=1):
    return ",".join(
        f"{sum(float(line.split(',')[at]) for line in lines) / divisor:.2f}" for at in (1, 2)
    )


@pytest.fixture
def read(tmp_path):
    def read(*lines, target="y", **options):
        (tmp_path / "t.data").write_text("\n".join(lines), encoding="utf-8")
        return read_dataset(tmp_path / "t.data", DataOptions(target=target, **options))

    return read


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["Toko,x,y", *rows(SHOPS), f"Pusat,{sums(rows(SHOPS))}"], 12),
        (["Toko,x,y", f"Pusat,{sums(rows(SHOPS))}", *rows(SHOPS)], 12),
        (["Toko,x,y", *rows(SHOPS), f",{sums(rows(SHOPS), 12)}"], 12),
        (["Toko,x,y", *rows(SHOPS), "Pusat,900,400"], 13),
        (["Toko,x,y", *rows(SHOPS), ",21,3"], 13),
        (["Toko,x,y", *(f"{SHOPS[n]},{2**n},{n / 2}" for n in range(12))], 12),
        (["Wilayah,x,y", *rows([*PROVINCES, "INDONESIA"])], 8),
        (["Negara,x,y", *rows([*COUNTRIES, "Indonesia"])], 9),
        (["Kabupaten/Kota,x,y", *rows([*SHOPS, "Jawa Timur"])], 12),
        (["Tujuan,x,y", *rows([*SHOPS, "Bali"])], 13),
        (["Sereal,x,y", *rows([*SHOPS[:3], "Total Raisin Bran", *SHOPS[3:]])], 13),
        (["Toko,x,y", *rows([*SHOPS[:3], "Total Utara", *SHOPS[3:], "Total Selatan"])], 12),
        (["Toko,x,y", "(1),(2),(3)", *rows(SHOPS)], 12),
        (["Toko,x,y", *rows(SHOPS), "Keterangan:", *(f"k{n},arti {n}" for n in range(20))], 12),
    ],
    ids=range(14),
)
def test_only_observations_are_counted(read, lines, count):
    found = read(*lines).summary
    assert (found.rows, found.predictors["x"]) == (count, "numeric")
    assert "no_target" not in [change.code for change in found.changes]


@pytest.mark.parametrize(
    ("header", "target"),
    [("Provinsi,2023,2022", "2022"), ("0,1,2", "2"), ("y,450,380", "450")],
)
def test_numbers_can_be_names(read, header, target):
    first = PROVINCES if header[0] == "P" else [3, 8] * 4
    assert read(header, *rows(first), target=target).summary.rows == 8


@pytest.mark.parametrize(
    ("lines", "target"),
    [
        (["low,small,acc", "low,big,unacc", "high,big,acc", "high,small,unacc"] * 9, "acc"),
        ([f"{at % 5},{at * 1.5},{(at + 1) % 2}" for at in range(40)], "1"),
        ([*rows(SHOPS[:6]), "Toko,x,y", *rows(SHOPS[6:])], "y"),
    ],
    ids=["words", "numbers", "sorted-into-the-data"],
)
def test_no_data_row_is_taken_for_a_title_or_header(read, lines, target):
    with pytest.raises(InputError, match="--no-header"):
        read(*lines, target=target)


def test_a_title_never_names_a_column(read):
    found = read("Disusun oleh:,Budi Rahasia", "Toko,,y", *rows(SHOPS))
    assert found.summary.columns == ("Toko", "V2", "y")


def test_aligned_columns_and_doubled_tabs(read):
    aligned = [f' {at}.5   {at % 3}    {at * 7 % 5}.\t"mobil {at % 2}" ' for at in range(12)]
    found = read(*aligned, target="V4", no_header=True)
    assert (found.X.loc[4].tolist(), found.y[4]) == ([4.5, 1, 3], "mobil 0")
    doubled = [f"{at}.5" + "\t" * (1 + (at == 4)) + f"{at % 3}\t{at % 2}" for at in range(12)]
    assert read(*doubled, target="V3", no_header=True).X.loc[4].tolist() == [4.5, 1]


def test_an_extra_cell_from_a_decimal_comma_is_no_row_name(read):
    with pytest.raises(InputError, match="in no named column"):
        read("No,x,y", *(f"{at},3,{at},{'ab'[at % 2]}" for at in range(12)))


def test_a_column_past_an_empty_one_is_data_unless_it_is_a_short_note(read):
    lines = [f"{line},,{at % 3}" for at, line in enumerate(rows(SHOPS))]
    assert "z" in read("Toko,x,y,,z", *lines).X
    noted = ["Toko,x,y,,z", *lines[:2], *rows(SHOPS)[2:]]
    assert "z" not in read(*noted).summary.columns
    assert "z" in read(*noted, keep="z").X


def test_shifted_rows_are_told_from_labels_that_are_numbers(read):
    def table(odd_row):
        usual = [f"{'AB'[at % 2]},{300 + at * 3},{10 + at % 7},{'pq'[at % 2]}" for at in range(30)]
        return read("model,daya,umur,y", *usual[:9], odd_row, *usual[9:])

    assert table("320,330,12,p").summary.levels == {"model": 3}
    with pytest.raises(InputError, match="row 11 seem to sit one column to the left"):
        table("320,12,p")
    with pytest.raises(InputError, match="row 11 seem to sit one column to the right"):
        table(",A,320,12")


@pytest.mark.parametrize(
    "kinds",
    [
        ["kretek,12,9", "filter,1,1", "cerutu,6,20", "0,0,0"],
        ["1 - 10%,0%,0%", "11 - 23%,100%,0%", "24 - 36%,0%,100%", "100%,50%,50%", "0%,50%,50%"],
    ],
    ids=["does-not-apply", "scale"],
)
def test_numbers_among_labels_are_no_shift(read, kinds):
    lines = [f"{kind},{label}" for kind in kinds for label in "pq" * 3]
    assert read("a,b,c,y", *lines).summary.levels["a"] == len(kinds)


def test_lines_quoted_whole_are_split(read):
    assert read('"Toko,x,y"', *(f'"{line}"' for line in rows(SHOPS))).y[1] == 5.5
