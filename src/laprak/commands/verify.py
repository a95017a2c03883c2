"""`laprak verify`: checks handed-in folders, and sums them up in one table."""

from itertools import count
from pathlib import Path

from laprak.commands.flags import Parser
from laprak.common.spreadsheet_text import csv_text
from laprak.errors import InputError, LaprakError
from laprak.output.terminal import Terminal
from laprak.verification.check import Check
from laprak.verification.findings import Findings, Verdict
from laprak.verification.submission import Submission, find_submissions

DESCRIPTION = (
    "Runs each handed-in analysis again, builds its report again, and compares. This runs the "
    "submitted notebooks' code on your computer: read DIR/source/ first if you do not trust its "
    "author."
)
MOST_LISTED = 50
SCORES = ("accuracy", "f1", "auc", "rmse", "r2")
COLUMNS = ("folder", "author", "data", "seed", *SCORES, "verdict")
PASSING = ("verified", "verified in part")

Row = dict[str, object]


def main(arguments: list[str]) -> None:
    parser = Parser("laprak verify", description=DESCRIPTION)
    parser.known = ("--data", "--csv")
    parser.add_argument(
        "folders", metavar="DIR", nargs="+", type=Path, help="or one that holds them"
    )
    parser.add_argument("--data", metavar="FILE", type=Path, help="the original data file")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="for the table (verify.csv)")
    given, terminal = parser.parse_args(arguments), Terminal()
    folders = list(dict.fromkeys(one for top in given.folders for one in find_submissions(top)))
    if len(folders) == 1:
        rows = [_verify(folders[0], given.data, terminal)]
    else:
        rows = [_verify_among_others(folder, given.data, terminal) for folder in folders]
    if len(folders) > 1 or given.csv or folders != given.folders:
        _sum_up(rows, given.csv, terminal)
    if failed := sum(row["verdict"] not in PASSING for row in rows):
        raise LaprakError(f"{failed} of {len(rows)} folder(s) did not pass verification.")


def _verify_among_others(folder: Path, original: Path | None, terminal: Terminal) -> Row:
    terminal.say(f"\n== {folder}")
    try:
        return _verify(folder, original, terminal)
    except (LaprakError, OSError) as error:
        terminal.say(f"Unreadable: {error}")
        return {"folder": str(folder), "verdict": "unreadable"}


def _verify(folder: Path, original: Path | None, terminal: Terminal) -> Row:
    submission = Submission.read(folder)
    try:
        found = Check(submission, original, terminal).run()
        row = _row(submission, found.verdict)
    except (KeyError, TypeError, ValueError, StopIteration) as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        raise InputError(f"{folder} holds files that laprak did not write so ({cause}).") from None
    _say(found, terminal)
    return row


def _say(found: Findings, terminal: Terminal) -> None:
    terminal.notes(found.notes)
    for heading, lines in (
        ("The author's", found.authors),
        ("Not checked", dict.fromkeys(found.unchecked)),
        ("Differs", found.differences[:MOST_LISTED]),
    ):
        for line in lines:
            terminal.say(f"{heading}: {line}")
    closing = {
        "verified": "Verified: the results and the report are reproduced, and all is laprak's own.",
        "verified in part": "Verified in part: nothing differs, but read what is listed above.",
        "not reproducible": f"Not reproducible: {found.obstacle}",
        "differs": f"Failed, with {len(found.differences)} difference(s).",
    }
    terminal.say(closing[found.verdict])


def _row(submission: Submission, verdict: Verdict) -> Row:
    results, settings = submission.results, submission.settings
    models = results["models"]
    # 0.1.0 named the best model by its nbagg alone.
    by_size = (at for at, one in enumerate(models) if one["nbagg"] == results["best_nbagg"])
    best = models[results["best_model"] if "best_model" in results else next(by_size)]
    authors = (f"{one.name} ({one.id})" if one.id else one.name for one in settings.cover.authors)
    return {
        "folder": str(submission.folder),
        "author": "; ".join(authors),
        "data": f"{settings.data.file} ({submission.checksum[:8]})",
        "seed": settings.analysis.seed,
        **{
            name: round(score, 4)
            for name in SCORES
            if (score := best["test"].get(name)) is not None
        },
        "verdict": verdict,
    }


def _sum_up(rows: list[Row], path: Path | None, terminal: Terminal) -> None:
    columns = [name for name in COLUMNS if name not in SCORES or any(name in row for row in rows)]
    cells = [[row.get(name, "") for name in columns] for row in rows]
    terminal.table(columns, cells)
    # A marker may have added marks to an earlier one.
    names = (Path(f"verify{f'-{number}' if number > 1 else ''}.csv") for number in count(1))
    path = path or next(name for name in names if not name.exists())
    path.write_bytes(csv_text([columns, *cells]).encode("utf-8-sig"))
    terminal.say(str(path.resolve()))
