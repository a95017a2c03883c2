import subprocess
import sys

import pytest
from helpers import ROOT

NOTEBOOKS = ROOT / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_each_notebook_runs_alone_with_an_empty_cache(workspace, path):
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path]
    executed = subprocess.check_output(command, env=workspace.environment)
    assert b"laprak.table" in executed or b"image/svg+xml" in executed
    assert b'"stderr"' not in executed
