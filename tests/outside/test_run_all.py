import json
import subprocess
import sys

import pytest
from helpers import ROOT

NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("methods/*/*.ipynb")])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_notebook_runs_alone_with_an_empty_cache(workspace, path):
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path]
    executed = subprocess.check_output(command, env=workspace.environment)
    counts = [cell.get("execution_count", 1) for cell in json.loads(executed)["cells"]]
    assert all(counts) and b"Pengaturan: " in executed
    assert b'"stderr"' not in executed
