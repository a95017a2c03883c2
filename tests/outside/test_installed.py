import subprocess
import sys
import venv

from helpers import ROOT


def test_the_wheel_makes_the_same_report(default_run, workspace, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT], check=True)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    frozen = subprocess.check_output([sys.executable, "-m", "pip", "freeze", "--exclude-editable"])
    (tmp_path / "versions.txt").write_bytes(frozen)
    venv.create(tmp_path / "venv", with_pip=True, symlinks=True)
    programs = tmp_path / "venv" / "bin"
    install = [programs / "pip", "install", "--quiet", "-c", tmp_path / "versions.txt", wheel]
    subprocess.run(install, check=True)
    for arguments in (["--format", "html", "pdf", "docx"], ["init", "baru"], ["verify", "output"]):
        command = [programs / "laprak", *arguments]
        subprocess.run(command, cwd=workspace.path, env=workspace.environment, check=True)
    for name in ("results.json", "laporan.html", "laporan.pdf"):
        assert workspace.snapshot()[name] == default_run.snapshot()[name], name
    assert workspace.snapshot().keys() == default_run.snapshot().keys()
    assert (workspace.path / "baru/notebooks/04_bagging.ipynb").is_file()
