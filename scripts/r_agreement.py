"""Runs `laprak --protocol r`, then its analisis.R in real R, and prints how far they agree."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).resolve().parents[1] / "tests" / "fixtures"
UNIMPUTED = ("--impute", "none")
CASES = {
    "breast_cancer": (),
    "penguins": ("--data", "penguins", *UNIMPUTED),
    "glass.csv": ("--data", FIXTURES / "glass.csv", "--target", "Type"),
    "house_votes.csv": ("--data", FIXTURES / "house_votes.csv", "--target", "Class", *UNIMPUTED),
    "clean.csv": ("--data", FIXTURES / "as-saved/clean.csv", "--target", "Kelulusan", *UNIMPUTED),
    "awkward.csv": ("--data", FIXTURES / "awkward.csv", "--target", "<i>y"),
}
REPORT = """
invisible(capture.output(source("analisis.R")))
for (at in seq_along(hasil)) hasil[[at]]$konfusi <- unclass(unname(hasil[[at]]$konfusi))
cat(jsonlite::toJSON(list(rows = baris_latih - 1, models = hasil), auto_unbox = TRUE, digits = 12))
"""


@dataclass(frozen=True)
class Gap:
    """Between laprak and R, for one model."""

    same_split: bool
    oob_rows: int
    test_rows: int
    auc: float

    @property
    def is_exact(self) -> bool:
        return self.same_split and not self.oob_rows and not self.test_rows and self.auc < 1e-9


def compare(case: str, seed: int) -> list[Gap]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--protocol", "r", "--seed", str(seed), "--format", "html", *CASES[case])
        environment = os.environ | {"LAPRAK_CACHE_DIR": str(Path(folder, "cache")), "TZ": "UTC"}
        environment["LC_ALL"] = "C.UTF-8"
        quietly = {"env": environment, "check": True, "stdout": subprocess.PIPE}
        subprocess.run([sys.executable, "-m", "laprak", *flags], cwd=folder, **quietly)
        output = Path(folder, "output")
        ours = json.loads((output / "results.json").read_bytes())
        (output / "report.R").write_text(REPORT, encoding="utf-8")
        theirs = json.loads(subprocess.run(["Rscript", "report.R"], cwd=output, **quietly).stdout)
    return [
        Gap(
            ours["split"]["train_rows"] == theirs["rows"],
            round(abs(model["oob_error"] - in_r["galat_oob"]) * model["oob_rows"]),
            int(np.abs(np.subtract(model["test"]["confusion"], in_r["konfusi"])).sum()) // 2,
            abs(model["test"]["auc"] - in_r["auc"]) if "auc" in in_r else 0.0,
        )
        for model, in_r in zip(ours["models"], theirs["models"], strict=True)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="how many, from 1001 on")
    seeds = range(1001, 1001 + parser.parse_args().seeds)
    print("| Data | Same split | Exact models | OOB rows | Test rows | AUC |\n" + "|---" * 6 + "|")
    for case in CASES:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            gaps = [gap for run in pool.map(compare, [case] * len(seeds), seeds) for gap in run]
        cells = (
            case,
            "all" if all(gap.same_split for gap in gaps) else "no",
            f"{sum(gap.is_exact for gap in gaps)} of {len(gaps)}",
            max(gap.oob_rows for gap in gaps),
            max(gap.test_rows for gap in gaps),
            f"{max(gap.auc for gap in gaps):.4f}",
        )
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
