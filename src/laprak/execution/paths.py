"""Keeps this computer's paths out of what notebooks print: it is handed in."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from laprak.workspace.packaged import PACKAGE

PIXELS = ("image/png", "image/jpeg")
# A warning names its cell by a folder with the kernel's process number, which no two runs share.
KERNEL_FOLDER = re.compile(r"ipykernel_\d+")


class PathHider:
    def __init__(self, workspace: Path, cache: Path) -> None:
        home = Path.home()
        places = {
            Path(tempfile.gettempdir()): "<temporary>",
            home: "~",
            Path(sys.base_prefix): "<python>",
            Path(sys.prefix): "<python>",
            PACKAGE: "<laprak>",
            cache: "<cache>",
            workspace: "<workspace>",
        }
        self._names: dict[str, str] = {}
        for place, name in places.items():
            forms = [place, place.resolve()] if place != place.parent else []
            # IPython shortens the home folder.
            forms += ["~" / place.relative_to(home)] if home in place.parents else []
            for form in forms:
                spellings = (str(form), form.as_posix(), str(form).replace("\\", "\\\\"))
                self._names |= dict.fromkeys(map(str.lower, spellings), name)
        longest_first = map(re.escape, sorted(self._names, key=len, reverse=True))
        self._pattern = re.compile(rf"(?<![\w/])(?:{'|'.join(longest_first)})(?![\w-])", re.I)

    def finds(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            # Colour codes end in a letter, which would hide the start of a path.
            parts = re.split(r"(\x1b\[[\d;]*m)", KERNEL_FOLDER.sub("ipykernel", value))
            return "".join(self._pattern.sub(lambda m: self._names[m[0].lower()], p) for p in parts)
        if isinstance(value, dict):
            return {key: item if key in PIXELS else self(item) for key, item in value.items()}
        return list(map(self, value)) if isinstance(value, list) else value
