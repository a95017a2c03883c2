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
FAILED = (
    "The libraries could not be installed; check the internet connection. They exist for 64-bit "
    "Python 3.11 to 3.15: on Windows its x64 build, also on ARM; on an Intel Mac, up to 3.13."
)


def succeeds(*module: str) -> bool:
    return subprocess.call([PYTHON, "-m", *module], cwd=HERE) == 0


def install(extra: str) -> bool:
    print(
        "Installing the libraries in .venv, once. They are compiled last, in silence.", flush=True
    )
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = ("pip", "install", "--editable", f".{extra}")
    # uv downloads side by side, but only pip reads a campus's pip settings.
    has_uv = succeeds("pip", "install", "--disable-pip-version-check", "uv")
    return (has_uv and succeeds("uv", *project, "--python", str(PYTHON))) or succeeds(*project)


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit(f"laprak needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    extra = EXTRAS.get(arguments[1], "") if arguments[:1] == ["-m"] and arguments[1:] else ""
    wanted = (HERE / "pyproject.toml").read_bytes() + f"{HERE}{extra}".encode()
    installed = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if not installed.exists():
        if not install(extra):
            sys.exit(FAILED)
        installed.touch()
    process = subprocess.Popen([PYTHON, *arguments])
    # Ctrl-C reaches the child too, which needs a moment to clean up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
