"""Runs Python in this clone's own .venv, installing first whatever that lacks.

python bootstrap.py pipeline.py --nbagg 25 50 100
python bootstrap.py -m pytest
python bootstrap.py -m jupyterlab
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"pytest": "[test]", "jupyterlab": "[lab]"}


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(f"laprak needs Python 3.11, 3.12 or 3.13, and this is {sys.version.split()[0]}.")
    extra = EXTRAS.get(arguments[1], "") if arguments[:1] == ["-m"] and arguments[1:] else ""
    wanted = (HERE / "pyproject.toml").read_bytes() + f"{HERE}{extra}".encode()
    installed = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if not installed.exists():
        print("Installing laprak's libraries in .venv; this takes a few minutes, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extra}"]
        if status := subprocess.call(install, cwd=HERE):
            return status
        installed.touch()
    process = subprocess.Popen([PYTHON, *arguments])
    # Ctrl-C reaches the child too, which needs a moment to clean up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
