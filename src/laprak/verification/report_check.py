"""Compares the handed-in reports and tables with those that are built again from source/."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from laprak.common.spreadsheet_text import csv_text
from laprak.common.text_files import plain_lines
from laprak.errors import listed
from laprak.output import predictions
from laprak.output.report_files import table_files
from laprak.report.numbers import number, percent
from laprak.results.base import Table
from laprak.run.recall import SOURCE
from laprak.verification import report_text
from laprak.verification.findings import Findings
from laprak.verification.submission import Submission
from laprak.verification.values import NUMBER, KnownNumbers, differences
from laprak.workspace.packaged import NOTEBOOKS, files_under

FORMATS = (".html", ".pdf", ".docx")
MOST_CHANGES = 10
# Beside what is built again.
RECORDS = ("results.json", "run.json", f"{SOURCE}/", "tables/", predictions.NAME)


def handed_in_reports(submission: Submission) -> list[str]:
    """Under any name: a report prints its data's checksum."""

    def is_report(path: Path) -> bool:
        with suppress(Exception):
            text = "".join(report_text.text_of(path.suffix.lower(), path.read_bytes()))
            return submission.checksum[:16] in text
        return False

    documents = (p for p in sorted(submission.folder.iterdir()) if p.suffix.lower() in FORMATS)
    return [path.name for path in documents if path.stem == "laporan" or is_report(path)]


def other_files(submission: Submission, compared: Collection[str]) -> list[str]:
    names = files_under(submission.folder, ".")
    return [name for name in names if name not in compared and not name.startswith((".", *RECORDS))]


def check_tables(submission: Submission, found: Findings) -> None:
    """Against results.json, which is itself compared with the new run."""
    tables = {name: Table.model_validate(t) for name, t in submission.results["tables"].items()}
    expected = table_files(tables)
    for path in sorted(submission.folder.glob("tables/*.csv")):
        name = f"tables/{path.name}"
        if name not in expected:
            found.unchecked.append(f"{name} is not a table of this report.")
        elif _rows(path.read_bytes()) != _rows(expected[name]):
            found.differences.append(f"{name} does not hold the computed table.")


def check_predictions(submission: Submission, added: dict[str, list[Any]], found: Findings) -> None:
    """The file's own columns may identify people, so only the model's answers are known here."""
    path = submission.folder / predictions.NAME
    if not added or not path.is_file():
        return
    ours = _rows(csv_text([added, *zip(*added.values(), strict=True)]).encode())
    theirs = [row[-len(added) :] for row in _rows(path.read_bytes())]
    if list(differences(_with_numbers(theirs), _with_numbers(ours))):
        found.differences.append(f"{predictions.NAME} does not hold the computed predictions.")


def _with_numbers(rows: list[list[str]]) -> list[list[object]]:
    is_number = re.compile(r"-?\d+\.\d+(e[-+]\d+)?|-?\d+e[-+]\d+").fullmatch
    return [[float(cell) if is_number(cell) else cell for cell in row] for row in rows]


def _rows(content: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline="")))


def check_reports(
    submission: Submission, reports: list[str], rebuilt: Mapping[str, bytes], found: Findings
) -> None:
    folder = submission.folder
    pages = [n for n in rebuilt if fnmatch(n, f"{NOTEBOOKS}/*.html") and (folder / n).is_file()]
    for name in reports + pages:
        content, suffix = (folder / name).read_bytes(), Path(name).suffix.lower()
        ours = rebuilt[name if name in pages else f"laporan{suffix}"]
        if content != ours and (theirs := _text(name, content, found)) is not None:
            changed = list(report_text.changes(theirs, report_text.text_of(suffix, ours)))
            if name in reports:
                _judge(name, changed, content, ours, found)
            elif changed:
                found.unchecked.append(f"{name}: {changed[0].text}")
    others = [name for name in rebuilt if name.startswith(("figures/", "analisis"))]
    if unlike := [
        n for n in others if (folder / n).is_file() and not _same(folder / n, rebuilt[n])
    ]:
        found.unchecked.append(f"{listed(unlike)}: not as built here; compare by eye.")
    if strays := other_files(submission, {*reports, *rebuilt}):
        found.unchecked.append(f"Not written by laprak, and not compared: {listed(strays, 20)}.")


def _same(path: Path, content: bytes) -> bool:
    return plain_lines(path.read_bytes()) == plain_lines(content)


def _text(name: str, content: bytes, found: Findings) -> list[str] | None:
    try:
        return report_text.text_of(Path(name).suffix.lower(), content)
    except Exception as error:
        found.differences.append(f"{name} cannot be read as a report ({error!s:.80}).")
        return None


def _judge(
    name: str, changed: list[report_text.Change], theirs: bytes, ours: bytes, found: Findings
) -> None:
    suffix = Path(name).suffix.lower()
    other_fonts = suffix == ".pdf" and report_text.fonts_of(theirs) != report_text.fonts_of(ours)
    # People reword the Word file, and other fonts break a PDF's lines elsewhere.
    is_lenient = suffix == ".docx" or (other_fonts and _decimals(theirs) == _decimals(ours))
    failing = [c for c in changed if (c.has_number and suffix == ".docx") or not is_lenient]
    for some, into in ((failing, found.differences), (changed, found.unchecked)):
        if some:
            into += [f"{name}: {change.text}" for change in islice(some, MOST_CHANGES)]
            into += [f"{name}: and {len(some) - MOST_CHANGES} more."] * (len(some) > MOST_CHANGES)
            return
    if not other_fonts and report_text.pictures_of(suffix, theirs) != report_text.pictures_of(
        suffix, ours
    ):
        found.unchecked.append(f"{name} has the right text, but other pictures or styles.")


def _decimals(pdf: bytes) -> list[str]:
    return re.findall(r"\d+,\d+", " ".join(report_text.text_of(".pdf", pdf)))


def check_older_reports(
    submission: Submission,
    reports: list[str],
    rebuilt: Mapping[str, bytes],
    known: KnownNumbers,
    found: Findings,
) -> None:
    """Their wording has changed since, but each decimal is a result, or printed today too."""
    today = set(NUMBER.findall(" ".join(report_text.text_of(".html", rebuilt["laporan.html"]))))
    # It also printed the gap between two models, in percentage points or as a share.
    for one, other in combinations((model["test"] for model in submission.results["models"]), 2):
        low, high = sorted(scores.get("rmse", scores.get("accuracy")) for scores in (one, other))
        today |= {number(100 * (high - low), 2), percent(1 - low / (high or 1))}
    for name in reports:
        text = " ".join(_text(name, (submission.folder / name).read_bytes(), found) or ())
        decimals = (
            typed for typed in known.unexplained(text) if re.fullmatch(r"[\d.]+,\d\d+%?", typed)
        )
        if unknown := [typed for typed in decimals if typed not in today]:
            found.unchecked.append(
                f"{name} holds numbers that match no result: {listed(unknown, 30)}."
            )
    found.unchecked.append(
        f"The report's sentences are those of laprak {submission.release}, so only their decimal "
        "numbers were compared."
    )
