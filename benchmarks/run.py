"""Prints the performance table. All of it takes about an hour, mostly in the peers."""

import argparse
import tempfile
from dataclasses import astuple
from pathlib import Path

import forests
import imputing
import reports
import shapes
import startup

GROUPS = {
    "r": reports.against_r,
    "quarto": reports.against_quarto,
    "rebuilds": reports.rebuilds,
    "startup": startup.startup,
    "forests": forests.against_intelex,
    "imputation": imputing.imputation,
    "release": shapes.against_release,
    "variety": shapes.variety,
    "verify": shapes.verifying,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    groups = parser.parse_args().only
    print("| Work | laprak | Against | Result |\n|---|---|---|---|")
    for name in groups:
        with tempfile.TemporaryDirectory() as folder:
            for row in GROUPS[name](Path(folder)):
                print("| " + " | ".join(astuple(row)) + " |", flush=True)
