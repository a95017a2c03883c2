"""Failures that reach the user as one message and an exit status."""

import errno
import sys
from collections.abc import Iterable
from difflib import get_close_matches


class LaprakError(Exception):
    exit_status = 1


class InputError(LaprakError):
    """Bad options, data or text. The message names the cause and the cure."""

    exit_status = 2


class EditError(LaprakError):
    """A notebook's edit that the report cannot follow. The message gives the line to write."""


def listed(names: Iterable[object], most: int = 8) -> str:
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name: the nearest one, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    inside = [name for name in by_folded if name in wrong.casefold().split("_")]
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1) or inside:
        return f"did you mean {by_folded[nearest[0]]!r}?"
    return f"choose from {listed(by_folded.values(), 12)}." if by_folded else "there are none."


def report_failure(error: LaprakError | OSError) -> int:
    """Prints the message, and returns the exit status."""
    if isinstance(error, LaprakError):
        print(f"laprak: {error}", file=sys.stderr)
        return error.exit_status
    where, cure, status = f"{error.filename}: " if error.filename else "", "run again", 1
    if error.errno == errno.ENOSPC:
        cure = f"free some space and {cure}"
    elif error.filename:
        cure, status = f"close it, or check its permissions, and {cure}", 2
    print(f"laprak: {where}{error.strerror or error}; {cure}.", file=sys.stderr)
    return status
