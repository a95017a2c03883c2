"""--predict and --test-data: a second file is read with the first one's decisions."""

import csv

import numpy as np
import pandas as pd
import pytest
from helpers import CLEAN, FIXTURES

from laprak.data.all_files import read_all
from laprak.data.names import find_part
from laprak.data.table_copy import read_copy, write_copy
from laprak.errors import InputError
from laprak.settings import DataOptions

SAVED = FIXTURES / "as-saved"
FORMS = [
    "clean",
    "excel_indonesia",
    "mixed_decimal_marks",
    "rupiah_percent",
    "title_and_total",
    "typed_by_hand",
]
KELULUSAN = DataOptions(target="Kelulusan")


def read(folder, first, second, as_test=False, **options):
    paths = [folder / "latih.csv", folder / "baru.csv"]
    for path, text in zip(paths, (first, second), strict=True):
        path.write_text(text, encoding="utf-8")
    files = (paths[1], None) if as_test else (None, paths[1])
    return read_all(paths[0], DataOptions(target="y", **options), *files).dataset


def table(*cells, separator=";"):
    """Twelve rows in which `x` runs through these cells."""
    rows = [
        f"{cells[at % len(cells)]}{separator}{at % 5}{separator}{'ab'[at % 2]}" for at in range(12)
    ]
    return "\n".join([separator.join(("x", "z", "y")), *rows])


@pytest.mark.parametrize("first", FORMS)
@pytest.mark.parametrize("second", FORMS)
def test_any_form_of_the_rows_equals_any_other(first, second):
    dataset = read_all(SAVED / f"{first}.csv", KELULUSAN, None, SAVED / f"{second}.csv").dataset
    pd.testing.assert_frame_equal(dataset.new, dataset.X.reset_index(drop=True))


@pytest.mark.parametrize("form", FORMS[:2] + FORMS[3:4] + FORMS[5:])
def test_one_row_alone_is_read_as_it_was_among_the_others(tmp_path, form):
    header, *rows = (SAVED / f"{form}.csv").read_text(encoding="utf-8").splitlines()
    for at in range(0, 120, 11):
        (tmp_path / "one.csv").write_text(f"{header}\n{rows[at]}", encoding="utf-8")
        dataset = read_all(SAVED / f"{form}.csv", KELULUSAN, None, tmp_path / "one.csv").dataset
        pd.testing.assert_frame_equal(dataset.new, dataset.X[at : at + 1].reset_index(drop=True))


@pytest.mark.parametrize(
    ("cells", "typed", "value"),
    [
        (("1.250", "2.500", "1.200.000"), "3.125", 3125),
        (("1,5", "2,25"), "3,125", 3.125),
        (tuple(f"{n} butir" for n in range(12)), "7 butir", 7),
        (("80%", "95,5%"), "0,85", 85),
        (("0,8", "0,95"), "85%", 0.85),
        (("3", "4", "5", "-999"), "-999", np.nan),
        (("3", "4", "5"), "9999", np.nan),
        (("3", "4", "5"), "-", np.nan),
        (("25/01/2026", "03/02/2026"), "04/03/2026", 20516),
        (("01/25/2026", "02/03/2026"), "03/04/2026", 20516),
        (("Ya", "Tidak"), " YA", "Ya"),
        (("-", "+"), "-", "-"),
        (("Ya", "Tidak"), "-", np.nan),
        (("AA", "Aa", "aa"), "aa", "aa"),
    ],
)
def test_a_cell_is_read_as_the_training_file_decided(tmp_path, cells, typed, value):
    new = read(tmp_path, table(*cells), f"Z;x\n1;{typed}", keep=["x"]).new
    assert list(new) == ["x", "z"]
    np.testing.assert_equal(new["x"][0], value)


@pytest.mark.parametrize(
    ("cells", "second", "cause"),
    [
        (("1", "2"), "z;w\n1;2", r"baru.csv: it lacks the column\(s\) 'x'"),
        (("1", "2"), "x;w\n1;2", r"lacks the column\(s\) 'z'"),
        (("1 kg", "2 kg"), "x;z\n1500 g;2", "is in g, but the training file's is in kg"),
        (("1", "2"), "x;z\ndua;2", "'dua' in row 2"),
        (("1,5", "2,25"), "x;z\n3.125;2", "far larger than any value"),
    ],
)
def test_what_cannot_be_read_alike_is_named(tmp_path, cells, second, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, table(*cells), second)


def test_a_test_file_adds_its_rows_and_says_what_is_new(tmp_path):
    dataset = read(tmp_path, table("p", "q"), "y;z;x\nA;9;r\n;1;p\nb;1;q", as_test=True)
    assert dataset.y[dataset.summary.first_test_row :].tolist() == ["a", "b"]
    found = dataset.summary.test_file
    assert (found.rows, found.unseen, found.outside) == (2, {"x": 1}, {"z": 1})
    with pytest.raises(InputError, match="no row of class 'c'"):
        read(tmp_path, table("p", "q"), "y;z;x\nc;9;r", as_test=True)


def test_bins_cut_both_files_and_the_copy_keeps_all(tmp_path):
    dataset = read(tmp_path, table("p", "=q"), "x;z\nbaru;2\n=q;2,5", bins={"Z": [2, 0.5]})
    assert dataset.new["z"].tolist() == ["(0,5; 2]", "> 2"]
    assert dataset.X["z"].value_counts(sort=False).tolist() == [3, 5, 4]
    again = read_copy(*write_copy(dataset))
    pd.testing.assert_frame_equal(again.new, dataset.new)
    pd.testing.assert_frame_equal(again.X, dataset.X)


def test_the_target_may_be_part_of_a_question():
    def target(part):
        return find_part(part, ["3. Apakah Anda lulus tepat waktu?", "Berapa IPK Anda?", "Lulusan"])

    assert target("LULUS") == "3. Apakah Anda lulus tepat waktu?"
    with pytest.raises(InputError, match="give more of the name"):
        target("anda")
    forms = read_all(SAVED / "google_forms.csv", DataOptions(target="organisasi"), None, None)
    assert forms.dataset.y.name == "4. Organisasi"


@pytest.mark.long
@pytest.mark.parametrize(
    "flags", ["--nbagg 4", "--base naive_bayes --nbagg 4", "--method knn --protocol standard"]
)
def test_the_test_rows_in_another_form_get_the_reports_predictions(workspace, flags):
    """With an even number of trees and MICE, both ties and imputed cells are drawn by lot."""
    common = (
        *flags.split(),
        "--data",
        SAVED / "rupiah_percent.csv",
        "--target",
        "Kelulusan",
        "--brief",
    )
    workspace.add_cell(
        "09_uji",
        "from laprak.notebook import open_step\nstep = open_step('09_uji', globals())\n"
        "step.record(said=step.load_each('prediction')[step.load('best')].values.to_dict())",
        tags=["remove-cell"],
    )
    workspace.run(*common)
    said = workspace.results["said"]
    rows = pd.read_csv(CLEAN).iloc[list(map(int, said))[::-1], ::-1].drop(columns="Kelulusan")
    rows = rows.assign(
        Nama=[f"=Rahasia {at}" for at in rows.index], Kehadiran=rows["Kehadiran"] / 100
    )
    rows.assign(Nama=rows["Nama"].str[1:]).to_excel(workspace.path / "baru.xlsx", index=False)
    workspace.run(*common, "--predict", "baru.xlsx")
    with (workspace.output / "prediksi.csv").open(encoding="utf-8-sig", newline="") as stream:
        written = list(csv.DictReader(stream))
    assert list(written[0]) == [*rows, "prediksi", "peluang_Tepat", "peluang_Terlambat"]
    assert [row["prediksi"] for row in written] == list(said.values())[::-1]
    assert [name for name, content in workspace.snapshot().items() if b"Rahasia" in content] == [
        "prediksi.csv"
    ]
    assert "Verified" in workspace.run("verify", "output")
    workspace.replace("output/prediksi.csv", '"Tepat"', '"Terlambat"')
    assert "prediksi.csv does not hold" in workspace.run("verify", "output", status=1)


@pytest.mark.long
@pytest.mark.parametrize("method", ["bagging", "logistic"])
def test_a_given_test_file_is_the_test_set(workspace, method):
    whole = pd.read_csv(CLEAN).dropna()
    whole[:80].to_csv(workspace.path / "latih.csv", index=False)
    whole[80:].to_csv(workspace.path / "uji.csv", index=False, sep=";", decimal=",")
    whole[:1].assign(IPK=None, Organisasi="Pramuka", Kehadiran=5).to_csv(
        workspace.path / "baru.csv"
    )
    workspace.run(
        *("--method", method, "--data", "latih.csv", "--target", "Kelulusan"),
        *("--test-data", "uji.csv", "--predict", "baru.csv"),
    )
    results, text = workspace.results, workspace.text
    assert results["split"]["train_rows"] == list(range(80))
    assert results["split"]["test_classes"] == whole["Kelulusan"][80:].value_counts().to_dict()
    assert "Data tidak dibagi secara acak" in text and "secara acak berstrata" not in text
    new = results["predicted"]
    assert (new["unseen"], new["outside"], new["filled"]) == (
        {"Organisasi": 1},
        {"Kehadiran": 1},
        ["IPK"],
    )
    assert "1 sel pada Organisasi berisi kategori yang tidak ada" in text
    assert "Verified" in workspace.run("verify", "output", "--data", "latih.csv")
