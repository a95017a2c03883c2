"""On Windows, antivirus and sync programs briefly hold a new file, and block its renaming."""

import time
from contextlib import suppress
from pathlib import Path

PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)


def rename(path: Path, target: Path) -> Path:
    """Replaces a file that is there."""
    for pause in PAUSES:
        with suppress(PermissionError):
            return path.replace(target)
        time.sleep(pause)
    return path.replace(target)
