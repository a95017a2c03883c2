"""python pipeline.py --nbagg 25 50 100"""

import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    if not all(map(find_spec, ("pydantic", "papermill", "typst", "miceforest", "latex2mathml"))):
        print(
            "laprak needs its libraries, on Python 3.11 or newer. Install them with:\n"
            f'  "{sys.executable}" -m pip install -e "{HERE}"\n'
            "or let them go into a folder of their own:\n"
            f'  python "{HERE / "bootstrap.py"}" "{HERE / "pipeline.py"}"',
            file=sys.stderr,
        )
        sys.exit(2)
    sys.path.insert(0, str(HERE / "src"))
    from laprak.cli import main

    sys.exit(main())
