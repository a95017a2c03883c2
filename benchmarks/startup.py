"""What each start-up measure of cli.py saves, by leaving it out."""

import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from measure import LAPRAK, Row, run

WITHOUT = "import sys, laprak.cli as cli; setattr(cli, sys.argv[1], int); cli.main([])"
# Each measure, and whether it tells in an uncached run or in a rebuild.
MEASURES = {
    "skip_unused_checker": True,
    "switch_threads_sooner": True,
    "collect_less_often": False,
    "skip_last_collection": False,
}


def startup(folder: Path) -> Iterator[Row]:
    def seconds(command: list[str], uncached: bool) -> float:
        if uncached:
            shutil.rmtree(folder / ".cache")
        return run(command, folder).seconds

    run(LAPRAK, folder)
    for name, uncached in MEASURES.items():
        work = f"{'Default report' if uncached else 'Rebuild'}, by `{name}`"
        if name == "skip_unused_checker" and not find_spec("rfc3987_syntax"):
            yield Row(work, "", "JupyterLab is not installed")
            continue
        commands = (LAPRAK, [sys.executable, "-c", WITHOUT, name])
        pairs = [[seconds(command, uncached) for command in commands] for _ in range(7)]
        ours, without = map(median, zip(*pairs, strict=True))
        yield Row(work, f"{ours:.2f} s", f"without: {without:.2f} s", f"{without / ours:.2f}x")
