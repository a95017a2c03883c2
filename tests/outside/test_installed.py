"""The built wheel, on the oldest and newest versions that it allows, and on Windows."""

import json
import subprocess
import sys

import pytest
import pythons
from helpers import ROOT, Workspace, signal_data

from laprak.verification.values import numbers_in

RUNS = {
    "bagging": "--format html pdf docx",
    "logistic": "--method logistic --data penguins --format html",
    "large": "--data large.csv --target y --impute none --brief --format html",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("expected"))
    X, y = signal_data(4000)
    X.round(4).mask(X > 2).assign(y=y).to_csv(workspace.path / "large.csv", index=False)
    for name, flags in RUNS.items():
        workspace.run(*flags.split(), "--output", name)
    return workspace


@pytest.mark.parametrize("make", [pythons.lowest, pythons.newest, pythons.windows])
def test_the_wheel_gives_the_same_numbers(make, wheel, expected, workspace, tmp_path):
    python, environment = make(tmp_path / "python", wheel, ROOT / "pyproject.toml")

    def laprak(*arguments):
        # Under Wine, Python starts only with pipes for its streams.
        done = subprocess.run(
            [*python, "-m", "laprak", *arguments],
            cwd=workspace.path,
            env=workspace.environment | environment,
            input=b"",
            capture_output=True,
            timeout=900,
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")

    (workspace.path / "large.csv").write_bytes((expected.path / "large.csv").read_bytes())
    for name, flags in RUNS.items():
        laprak(*flags.split(), "--output", name)
        found, wanted = (
            json.loads((one.path / name / "results.json").read_bytes())
            for one in (workspace, expected)
        )
        assert list(numbers_in(found)) == pytest.approx(list(numbers_in(wanted)), rel=1e-9), name
        made = [{p.name for p in (one.path / name).rglob("[!.]*")} for one in (workspace, expected)]
        assert made[0] == made[1]
    laprak("verify", "logistic")
    laprak("init", "baru")
    assert (workspace.path / "baru/notebooks/04_bagging.ipynb").is_file()
    if make is pythons.windows:
        # There, these two names are one file.
        code = (
            "from pathlib import Path; from laprak.output.publish import publish\n"
            "for name in ('Data.csv', 'data.csv'): publish(Path('case'), {name: b'1'}, print)"
        )
        run = {"cwd": workspace.path, "env": workspace.environment | environment}
        subprocess.run([*python, "-c", code], input=b"", capture_output=True, check=True, **run)
        assert [path.read_bytes() for path in workspace.path.glob("case/*.csv")] == [b"1"]


@pytest.mark.parametrize(
    ("platform", "newest"),
    [("x86_64-pc-windows-msvc", 15), ("aarch64-apple-darwin", 15), ("x86_64-apple-darwin", 13)],
)
def test_every_library_has_a_wheel(platform, newest):
    for minor in range(11, newest + 1):
        pythons.uv(
            *("pip", "compile", ROOT / "pyproject.toml", "--extra", "lab"),
            *("--only-binary", ":all:", "--python-platform", platform),
            *("--python-version", f"3.{minor}"),
        )
