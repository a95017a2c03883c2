"""Whole reports on larger tables: against release 0.1.0, and for every method and command."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import tables
from measure import LAPRAK, Cost, Row, run, uncached

RELEASE = "2e96b83"
DATA = ("--data", "table.csv", "--target", "y")


def _text(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB"


def _test_auc(folder: Path) -> float:
    return json.loads((folder / "output/results.json").read_bytes())["models"][-1]["test"]["auc"]


def against_release(folder: Path) -> Iterator[Row]:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / ".release", filter="data")
    # The one library that the release needs and laprak no longer does.
    install = ["-m", "pip", "install", "--quiet", "--target", ".release/src", "tex2typst==0.1.7"]
    run([sys.executable, *install], folder)

    def released(*flags: str) -> Cost:
        # Or its kernel would import the installed laprak.
        with patch.dict(os.environ, PYTHONPATH=str(folder / ".release/src")):
            return uncached(folder, *flags, memory=True)

    released()
    cases = {
        "5,000 x 20": tables.classes(5_000, 20, seed=21),
        "100,000 x 20": tables.classes(100_000, 20, seed=21),
        "30,000 x 20, five classes": tables.classes(30_000, 20, count=5, seed=21),
        "1,000 x 20, 10% empty": tables.classes(1_000, 20, empty=0.1, seed=21),
        "300 x 60, 5% empty": tables.classes(300, 60, empty=0.05, seed=21),
    }
    for name, table in cases.items():
        table.to_csv(folder / "table.csv", index=False)
        ours, auc = uncached(folder, *DATA, memory=True), _test_auc(folder)
        theirs = released(*DATA)
        result = f"{theirs.seconds / ours.seconds:.1f}x; AUC {auc - _test_auc(folder):+.4f}"
        yield Row(f"Report on {name}", _text(ours), f"0.1.0: {_text(theirs)}", result)


def variety(folder: Path) -> Iterator[Row]:
    def report(name: str, table, *flags: str) -> Row:
        table.to_csv(folder / "table.csv", index=False)
        return Row(name, _text(uncached(folder, *DATA, *flags, memory=True)))

    yield report("30,000 x 20, regression", tables.numbers(30_000, 20, seed=22))
    yield report("30,000 x 20, 10% empty", tables.classes(30_000, 20, empty=0.1, seed=22))
    yield report("2,000 x 500", tables.classes(2_000, 500, seed=22))
    yield report("284,807 x 30, 0.2% positive", tables.classes(284_807, 30, rare=0.002, seed=22))
    table = tables.classes(10_000, 20, seed=22)
    for method in ("bagging", "tree", "random_forest", "boosting", "knn", "naive_bayes", "svm"):
        yield report(f"10,000 x 20, `{method}`", table, "--method", method)
    yield report("… three methods compared", table, "--method", "tree", "knn", "logistic")
    yield report("… bagging, with Word", table, "--format", "html", "pdf", "docx")
    tables.classes(100_000, 20, seed=23).to_csv(folder / "new.csv", index=False)
    yield report("… bagging, predicting 100,000 rows", table, "--predict", "new.csv")


def verifying(folder: Path) -> Iterator[Row]:
    """Each student has another seed, so no model is shared."""
    for seed in range(40):
        run([*LAPRAK, "--seed", str(seed), "--output", f"kelas/{seed}"], folder)
    shutil.rmtree(folder / ".cache")
    yield Row(
        "`verify` of 40 default reports", _text(run([*LAPRAK, "verify", "kelas"], folder, True))
    )
