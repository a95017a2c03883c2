"""Where a piece of the report came from, so that a mistake in it can be pointed at."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from laprak.errors import InputError


@dataclass(frozen=True)
class Origin:
    """A Markdown file, or one cell of a notebook."""

    name: str
    text: str = ""
    # Where its images are looked for.
    folders: tuple[Path, ...] = ()
    # Images pasted into a notebook cell: name, then type, then base64.
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    in_notebook: bool = False
    # Of a file merged with its stock: each line's number in the student's file, or 0.
    numbers: tuple[int, ...] = ()
    is_stock: bool = False

    def place(self, line: int) -> str:
        own = self.numbers[line - 1] if 0 < line <= len(self.numbers) else line
        return f"{self.name}, line {own}" if own else self.name

    def error(self, snippet: str, message: str) -> InputError:
        """Finds the line by its text, since Jinja2 may have added or removed lines before it."""
        first = snippet.strip().partition("\n")[0]
        found = re.search(re.escape(first) + r"(?![\w-])", self.text) if first else None
        line = self.text.count("\n", 0, found.start()) + 1 if found else 0
        return InputError(f"{self.place(line)}: {message}")
