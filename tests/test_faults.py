import errno
import json
import os
import re
import signal
import socket
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from helpers import QUICK, Workspace, signal_data, wait_for

from laprak.common import renaming
from laprak.errors import InputError, LaprakError, report_failure
from laprak.execution.cache import Cache
from laprak.execution.kernel import Kernel
from laprak.output.publish import MANIFEST, publish

FLAGS = (*QUICK, "--format", "html")
BUSY_IN_C = "sum(range(10**12))"
OLD = {"laporan.pdf": b"old pdf", "laporan.html": b"old html", "tables/a.csv": b"old table"}
NEW = {"laporan.html": b"new html", "laporan.pdf": b"new pdf", "results.json": b"{}"}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("faults")).init()
    made.run(*FLAGS)
    return made


@pytest.fixture
def built(reported):
    """A workspace with a good report, which must be whole afterwards."""
    before = reported.snapshot()
    yield reported
    (reported.path / "notebooks/09_saya.ipynb").unlink(missing_ok=True)
    assert all(
        reported.snapshot()[name] == before[name] for name in ("laporan.html", "results.json")
    )


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_failing_cell_is_named_and_its_notebook_kept(built):
    built.add_cell("09_saya", "# Judul", "markdown")
    built.add_cell("09_saya", "print('sebelum')\n1 / 0")
    said = built.run(*FLAGS, status=1)
    assert "09_saya.ipynb failed in cell 2: ZeroDivisionError: division by zero" in said
    assert b"sebelum\\n" in built.snapshot()["notebooks/09_saya.failed.ipynb"]
    (built.path / "notebooks/09_saya.ipynb").unlink()
    built.run(*FLAGS)
    assert "notebooks/09_saya.failed.ipynb" not in built.snapshot()


def test_a_dead_kernel(built):
    built.add_cell("09_saya", "import os; os._exit(1)")
    assert "failed in cell 1: the kernel died" in built.run(*FLAGS, status=1)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("nama = input('Nama? ')", "Nobody can type here"),
        ("import sys\nsys.exit()", "A notebook must run to its end"),
        ("open('laporan.toml')", "write '../laporan.toml'"),
    ],
)
def test_a_cell_that_cannot_go_on_is_named(built, code, message):
    built.add_cell("09_saya", code)
    built.add_cell("09_saya", "print('never')")
    said = built.run(*FLAGS, status=1)
    assert "09_saya.ipynb failed in cell 1" in said and message in said


@pytest.mark.parametrize("port", ["shell_port", "iopub_port"])
def test_a_port_taken_during_start_up_does_no_harm(tmp_path, port):
    kernel = Kernel(tmp_path, "json", ["pandas"])
    with socket.socket() as squatter, closing(kernel):
        squatter.bind(("127.0.0.1", getattr(kernel._manager, port)))
        kernel._call(f"os.mkdir({str(tmp_path / 'ran')!r})")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("preloaded", "code", "said"),
    [(["tak_ada"], "os", "No module named 'tak_ada'"), ([], "os._exit(1)", "does not answer")],
)
def test_a_kernel_that_dies_outside_a_cell_is_noticed(tmp_path, preloaded, code, said):
    kernel = Kernel(tmp_path, "json", preloaded)
    with closing(kernel), pytest.raises(LaprakError, match=said):
        kernel._call(code)


@pytest.mark.parametrize("how", ["interrupt", "kill"])
@pytest.mark.long
def test_stopping_leaves_no_kernel_and_the_next_run_resumes(built, how):
    if how == "interrupt" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to a single process")
    marker, seed = built.path.parent / how, ("--seed", str(len(how)))
    built.add_cell("09_saya", f"import os\nos.mkdir({str(marker)!r})\n{BUSY_IN_C}")
    process = built.start(*FLAGS, *seed)
    wait_for(marker.exists)
    kernels = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT) if how == "interrupt" else process.kill()
    said = process.communicate()[0]
    assert how == "kill" or (process.returncode, b"Traceback" in said) == (130, False)
    assert kernels
    wait_for(
        lambda: not any(k.is_running() and k.status() != psutil.STATUS_ZOMBIE for k in kernels), 15
    )
    (built.path / "notebooks/09_saya.ipynb").unlink()
    assert built.run(*FLAGS, *seed, "--output", how).count("(cached)") == 7


@pytest.mark.long
def test_two_runs_on_one_folder_leave_one_whole_report(workspace):
    runs = [workspace.start(*FLAGS, "--nbagg", extra) for extra in ("4", "5")]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    last = workspace.results["models"][-1]["nbagg"]
    assert f"nbagg = 3 dan {last}" in workspace.text
    assert (
        contents(workspace.output).keys()
        == json.loads((workspace.output / MANIFEST).read_bytes()).keys()
    )


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    publish(tmp_path, OLD, print)
    write = Path.write_bytes

    def full(path, content):
        if content == NEW["results.json"]:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path, NEW, print)
    assert contents(tmp_path) == OLD


def hold(monkeypatch, name, times):
    """As on Windows: a file that is held can be neither renamed nor replaced."""
    replace, refusals = Path.replace, iter(range(times))

    def held(path, target):
        if name in (path.name, target.name) and next(refusals, None) is not None:
            raise PermissionError
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(renaming, "PAUSES", (0, 0, 0))


@pytest.mark.parametrize("name", sorted({Path(name).name for name in OLD | NEW}))
def test_any_file_held_by_a_reader_leaves_the_last_report_whole(tmp_path, monkeypatch, name):
    publish(tmp_path, OLD, print)
    with monkeypatch.context() as patched, pytest.raises(InputError, match=f"{name} is open"):
        hold(patched, name, times=99)
        publish(tmp_path, NEW, print)
    assert contents(tmp_path) == OLD
    hold(monkeypatch, name, times=2)
    publish(tmp_path, NEW, print)
    assert contents(tmp_path) == NEW


def test_the_cache_outwaits_a_virus_scanner(tmp_path, monkeypatch):
    cache = Cache(tmp_path, "")
    with cache.opened():
        folder = cache.scratch()
        hold(monkeypatch, folder.name, times=2)
        assert cache.store("key", folder) == cache.find("key")


@pytest.mark.long
def test_a_clone_s_kernel_runs_the_clone_whatever_is_installed(workspace, tmp_path):
    (tmp_path / "installed/laprak").mkdir(parents=True)
    (tmp_path / "installed/laprak/__init__.py").write_text("raise SystemExit('another laprak')")
    workspace.environment["PYTHONPATH"] = str(tmp_path / "installed")
    assert "laporan.html" in workspace.run(*QUICK)


def test_a_timeout_is_not_blamed_on_a_file(capsys):
    assert report_failure(TimeoutError("Timeout waiting for IOPub output")) == 1
    assert "permissions" not in capsys.readouterr().err


@pytest.mark.long
def test_without_openmp_only_mice_is_refused(workspace, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libomp.dylib')", encoding="utf-8")
    workspace.environment["PYTHONPATH"] = str(tmp_path)
    assert "brew install libomp" in workspace.run(status=1)
    signal_data(3000)[0].assign(y=signal_data(3000)[1]).to_csv(
        workspace.path / "a.csv", index=False
    )
    for flags in ("--impute none", "--protocol r", "--method knn", "--data a.csv --target y"):
        workspace.run(*flags.split())


def test_files_that_are_not_laprak_s_own_survive(tmp_path):
    folder = tmp_path / "output"
    publish(folder, OLD, print)
    (folder / "tables/a.csv").write_bytes(b"edited")
    (folder / "results.json").write_bytes(b"someone else's")
    (tmp_path / "outside").write_bytes(b"old pdf")
    manifest = json.loads((folder / MANIFEST).read_bytes())
    (folder / MANIFEST).write_bytes(
        json.dumps(manifest | {"../outside": manifest["laporan.pdf"]}).encode()
    )
    publish(folder, NEW, print)
    kept = {"tables/a.edited-1.csv": b"edited", "results.edited-1.json": b"someone else's"}
    assert contents(folder) == NEW | kept
    assert (tmp_path / "outside").exists()


def test_the_output_cannot_be_the_workspace(built):
    assert "name a new folder" in built.run("--output", ".", status=2)


def test_watch_rebuilds_survives_errors_and_serves_only_the_report(reported):
    log, fetch = reported.path.parent / "watch.log", build_opener(ProxyHandler({})).open

    def said():
        return log.read_text(encoding="utf-8")

    with log.open("wb") as stream:
        process = reported.start(*FLAGS, "--watch", "--output", "watched", stdout=stream)
    try:
        wait_for(lambda: "Watching" in said())
        address = re.search(r"http://127\.0\.0\.1:\S+", said())[0]
        version = fetch(address + "state").read()
        reported.write("tulisan/tujuan.md", "[@tidakada]")
        wait_for(lambda: "tulisan/tujuan.md, line 1" in said())
        reported.write("tulisan/tujuan.md", "Tujuan baru.")
        wait_for(lambda: b"Tujuan baru." in fetch(address).read())
        assert fetch(address + "state").read() != version
        with pytest.raises(HTTPError, match="404"):
            fetch(address + "results.json")
    finally:
        process.kill()
        process.wait()
        (reported.path / "tulisan/tujuan.md").unlink(missing_ok=True)
