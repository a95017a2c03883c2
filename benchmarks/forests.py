"""100 full trees with their OOB error, against scikit-learn-intelex."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import forest
from measure import Row, speedup


def _side(python: str, side: str, case: str) -> dict[str, float]:
    return json.loads(subprocess.check_output([python, "-Wignore", forest.__file__, side, case]))


def against_intelex(_: Path) -> Iterator[Row]:
    peer = os.environ.get("INTELEX_PYTHON", sys.executable)
    for case in forest.CASES:
        ours, theirs = _side(sys.executable, "laprak", case), _side(peer, "intelex", case)
        row = speedup(case, ours.pop("seconds"), "intelex", theirs["seconds"])
        changes = "".join(f"; {name} {ours[name] - theirs[name]:+.4f}" for name in ours)
        yield replace(row, result=row.result + changes)
