"""Run All, as in JupyterLab, gives the report's numbers and changes nothing."""

import pytest
from helpers import CLEAN, Workspace

SETTINGS = f"""
[data]
file = '{CLEAN}'
target = "Kelulusan"
[analysis]
seed = 123
train_size = 0.8
nbagg = [3, 5]
cost_fn = 7
[output]
formats = ["html"]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("by hand")).init()
    made.write("laporan.toml", SETTINGS)
    made.add_cell("08_validasi_ambang", "print('ambang', ambang.value, ambang.test_cost)")
    made.run()
    return made


def test_it_uses_the_settings_and_says_so(built):
    before, threshold = built.snapshot(), built.results["threshold"]
    said = built.run_by_hand("08_validasi_ambang")
    assert f"ambang {threshold['value']} {threshold['test_cost']}" in said
    assert "clean.csv (120 baris, respons Kelulusan)" in said
    assert "seed = 123, train_size = 0.8" in said and "cost_fn = 7" in said
    assert "Notebook ini dipakai dalam laporan" in said
    assert built.snapshot() == before


def test_a_changed_parameter_takes_effect_there(built, tmp_path):
    playing = built.copy(tmp_path)
    playing.replace("notebooks/03_splitting.ipynb", "train_size = None", "train_size = 0.5")
    said = playing.run_by_hand("03_splitting")
    # Half of 74 and half of 46.
    assert (
        "(60, 6) (60, 6)" in said and "train_size dari sel parameter hanya berlaku di sini" in said
    )


@pytest.mark.long
def test_a_notebook_for_another_task_runs_on_an_example(built):
    said = built.run_by_hand("05_evaluasi_regresi")
    assert "TIDAK dipakai" in said and "penguin_mass" in said


def test_an_executed_notebook_runs_again_where_it_lies(built):
    said = built.run_by_hand("04_bagging_nbagg3", "output/notebooks")
    assert f"{built.results['models'][0]['oob_error']:.6f}".rstrip("0") in said
