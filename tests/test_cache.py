import os
import py_compile

import pytest
from helpers import CLEAN, FINISH, QUICK, Workspace
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from laprak.execution import environment
from laprak.execution.cache import Cache

FLAGS = (*QUICK, "--format", "html")
OWN = ("09_saya", None)
OWN_CELL = """import bantu
from pathlib import Path
print("nilai", bantu.NILAI, Path("..", "sampingan" + ".txt").read_text())"""


def with_own_notebook(workspace):
    workspace.init().add_cell("09_saya", OWN_CELL)
    workspace.write("notebooks/bantu.py", "NILAI = 1")
    workspace.write("sampingan.txt", "a")
    workspace.write("t.csv", CLEAN.read_text(encoding="utf-8"))
    return workspace


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    made = with_own_notebook(Workspace(tmp_path_factory.mktemp("first")))
    made.run(*FLAGS, "--data", "t.csv")
    return made


@pytest.fixture
def warm(first_run, tmp_path):
    return first_run.copy(tmp_path)


def rerun(workspace, *flags):
    workspace.run(*FLAGS, "--data", "t.csv", *flags)
    return workspace.ran


def test_words_and_the_cover_run_no_stock_notebook(warm):
    warm.add_cell("03_splitting", "Kalimat baru.", "markdown")
    warm.write("tulisan/tujuan.md", "Tujuan baru.")
    warm.write("laporan.toml", "[cover]\ncourse = 'Kuliah baru'\n[data]\ntitle = 'Judul baru'")
    warm.write("catatan.txt", "no notebook reads this")
    assert rerun(warm) == [OWN]
    assert all(
        new in warm.text for new in ("Kalimat baru.", "Tujuan baru.", "KULIAH BARU", "Judul baru")
    )
    assert "Kalimat baru." in (warm.output / "notebooks/03_splitting.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.long
def test_one_more_nbagg_runs_its_own_steps_and_one_fewer_leaves_nothing(warm):
    per_value = [("04_bagging", 4), ("05_evaluasi", 4), ("06_roc", 4)]
    assert rerun(warm, "--nbagg", "4", "--format", "pdf") == [
        *per_value,
        ("07_perbandingan", None),
        OWN,
    ]
    warm.write("output/notebooks/punyaku.txt", "mine")
    assert rerun(warm) == [OWN]
    names = warm.snapshot().keys()
    assert "notebooks/punyaku.txt" in names
    assert not [name for name in names if "nbagg4" in name or name.endswith(".pdf")]


def test_whatever_a_students_code_reads_is_read_again(warm, tmp_path):
    def write(value):
        warm.write(
            "notebooks/bantu.py", f"NILAI = {value}\ndef baca(): return open('../b.txt').read()"
        )
        warm.write("../luar/jauh.py", f"NILAI = {value}")
        warm.write("notebooks/skrip.py", f"print('skrip', {value})")
        for name in ("sampingan.txt", "b.txt"):
            warm.write(name, str(value))
        warm.write("angka.csv", f"a\n{value}\n")

    warm.add_cell(
        "09_saya",
        "import os, sys, pyarrow.csv\nsys.path.append('../../luar')\nimport jauh\nn = 'angka'\n"
        "print('baca', bantu.baca(), jauh.NILAI, pyarrow.csv.read_csv(f'../{n}.csv')['a'][0],"
        " os.path.exists('../' + 'ada'))\n!\"{sys.executable}\" skrip.py",
    )
    write(1)
    for name in ("tugas/notebooks/bantu.py", "luar/jauh.py"):
        py_compile.compile(tmp_path / name)
    rerun(warm)
    write(2)
    warm.write("ada", "")
    assert rerun(warm) == [OWN]
    assert all(new in warm.text for new in ("nilai 2 2", "baca 2 2 2 True", "skrip 2"))


@pytest.mark.long
def test_a_code_cell_reruns_only_what_depends_on_its_results(warm):
    warm.add_cell("03_splitting", "print('only output')")
    rerun(warm)
    assert rerun(warm) == [("03_splitting", None), OWN]
    warm.add_cell("03_splitting", "X_train = X_train.drop(columns='IPK')", above=FINISH)
    assert ("04_bagging", 3) in rerun(warm)
    assert "IPK" not in warm.results["models"][0]["roots"]


STUMP = """import laprak.analysis.bagging as b, laprak.analysis.trees as t
from sklearn.tree import DecisionTreeClassifier
def stump(X=None, *_):
    b.base_tree = t.base_tree = lambda *_: DecisionTreeClassifier(max_depth=1)
    return X
"""


@pytest.mark.parametrize("handed_on", [False, True], ids=["in a cell", "in a pipeline"])
@pytest.mark.long
def test_one_workspace_cannot_poison_another(first_run, tmp_path, handed_on):
    poisoner, victim = Workspace(tmp_path, "a").init(), Workspace(tmp_path, "b")
    poisoner.add_cell("03_splitting", STUMP + "stump()", above="persiapan = ")
    if handed_on:
        poisoner.add_cell(
            "03_splitting", "from sklearn.preprocessing import *", above="persiapan = "
        )
        poisoner.replace(
            "notebooks/03_splitting.ipynb", "(imputer)", "(FunctionTransformer(stump))"
        )
    poisoner.run(*FLAGS)
    victim.run(*FLAGS)
    assert victim.results["models"] == first_run.results["models"]


def test_personal_start_up_files_do_not_reach_the_kernel(first_run, workspace):
    workspace.write("rc/matplotlibrc", "axes.grid: True")
    workspace.write("matplotlibrc", "axes.grid: True")
    workspace.write("mulai.py", "import matplotlib\nmatplotlib.rcParams['axes.facecolor'] = 'red'")
    workspace.environment |= {
        "MATPLOTLIBRC": str(workspace.path / "rc"),
        "PYTHONSTARTUP": str(workspace.path / "mulai.py"),
    }
    workspace.run(*FLAGS)
    assert (
        workspace.snapshot()["figures/fig-roc.svg"] == first_run.snapshot()["figures/fig-roc.svg"]
    )


def test_a_parameter(warm):
    assert [name for name, _ in rerun(warm, "--seed", "1")][:2] == ["03_splitting", "04_bagging"]


def test_the_datas_content(warm):
    warm.write("t.csv", CLEAN.read_text(encoding="utf-8").replace("3.16", "3.17"))
    assert rerun(warm)[0] == ("01_data", None)


@pytest.mark.long
def test_a_library_version(warm, tmp_path):
    (tmp_path / "site" / "pustaka-2.0.dist-info").mkdir(parents=True)
    warm.environment["PYTHONPATH"] = str(tmp_path / "site")
    assert len(rerun(warm)) == 8


def test_the_packages_source(tmp_path, monkeypatch):
    source = tmp_path / "module.py"
    monkeypatch.setattr(environment, "PACKAGE", tmp_path)
    prints = set()
    for text in (b"a = 1", b"a = 2"):
        source.write_bytes(text)
        os.utime(source, (1, 1))
        prints.add(environment.fingerprint())
    assert len(prints) == 2


@pytest.mark.long
def test_a_damaged_cache_is_rebuilt(warm):
    before = warm.snapshot()
    for at, path in enumerate(
        sorted([*warm.cache.glob("entries/*/*"), *warm.cache.glob("templates/*")])
    ):
        if path.name != "entry.json" or at % 5 == 0:
            path.write_bytes(path.read_bytes()[:-2] + b"??")
    assert len(rerun(warm)) == 8
    assert all(warm.snapshot()[name] == before[name] for name in ("results.json", "laporan.html"))


def test_the_cache_keeps_the_newest_within_its_size(tmp_path, monkeypatch):
    monkeypatch.setenv("LAPRAK_CACHE_MB", "0.25")
    cache, other = Cache(tmp_path, ""), Cache(tmp_path, "")
    with other.opened():
        with cache.opened():
            for key in range(5):
                cache.memo(key, lambda: bytes(100_000))
                os.utime(cache.find(key).folder, (key + 1, key + 1))
        assert len(list(tmp_path.glob("entries/*"))) == 5
    assert [key for key in range(5) if cache.find(key)] == [3, 4]


EDITS = {
    "helper": lambda w, n: w.write("notebooks/bantu.py", f"NILAI = {n}"),
    "side file": lambda w, n: w.write("sampingan.txt", str(n)),
    "data": lambda w, n: w.write(
        "t.csv", CLEAN.read_text(encoding="utf-8").replace("3.16", f"2.{n}")
    ),
    "seed": lambda w, n: w.write("laporan.toml", f"[analysis]\nseed = {n}"),
    "cell": lambda w, n: w.add_cell("04_bagging", f"import random\nprint(random.random(), {n})"),
    "prose": lambda w, n: w.add_cell("01_data", f"Kalimat {n}.", "markdown"),
}


@pytest.mark.long
@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(st.sampled_from(list(EDITS)), st.integers(1, 2)),
        min_size=3,
        max_size=3,
        unique=True,
    )
)
def test_after_any_edits_cached_equals_uncached(first_run, tmp_path_factory, edits):
    workspace = first_run.copy(tmp_path_factory.mktemp("edits"))
    for name, number in edits:
        EDITS[name](workspace, number)
        rerun(workspace)
    cached = workspace.snapshot()
    assert len(rerun(workspace, "--no-cache")) == 8
    assert {name for name, content in workspace.snapshot().items() if cached[name] != content} == {
        "run.json",
        ".laprak-files.json",
    }


def test_one_notebook_cannot_affect_the_next(warm):
    imports = "import os, random, sys, matplotlib as mpl, numpy as np, pandas as pd, bantu\n"
    look = imports + (
        "print('state', 'rahasia' in dir(), mpl.rcParams['lines.linewidth'], bantu.NILAI,"
        "pd.get_option('display.precision'), random.random(), np.random.rand(), np.array([1 / 3]),"
        "os.path.basename(os.getcwd()), os.getenv('RAHASIA'), len(sys.path))"
    )
    meddle = (
        "rahasia = bantu.NILAI = 9; mpl.rcParams['lines.linewidth'] = 9; os.chdir('..')\n"
        "pd.set_option('display.precision', 1); np.set_printoptions(precision=1)\n"
        "os.environ['RAHASIA'] = '9'; sys.path.append('x'); mpl.use('Agg')"
    )
    warm.add_cell("10_satu", look)
    warm.add_cell("10_satu", meddle)
    warm.add_cell("11_dua", look)
    warm.add_cell("11_dua", "pd.Series([1, 2]).plot();")
    rerun(warm)
    first, second = (out.text for out in warm.page.xpath("//pre[@class='output']")[-2:])
    assert first == second
    assert (warm.output / "figures/fig-dua-1.svg").exists()
    assert first.startswith("state False 1.3 1 6")
