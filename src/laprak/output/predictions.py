"""prediksi.csv: the new rows as they were typed, with the model's answers."""

import json
from typing import Any

from laprak.common.spreadsheet_text import csv_text
from laprak.results.new_rows import PREDICTIONS_FILE
from laprak.run.analysis import AnalysisRun
from laprak.run.table import NEW_TEXT

NAME = "prediksi.csv"


def answers(run: AnalysisRun, words: dict[str, Any]) -> dict[str, list[Any]]:
    """The added columns; none without --predict."""
    entry = next((d.entry for d in run.finished if PREDICTIONS_FILE in d.entry.files), None)
    if entry is None:
        return {}
    found = json.loads((entry.folder / PREDICTIONS_FILE).read_bytes())
    heading = words["decision_of" if found["kind"] == "decision" else "probability_of"]
    scores = {heading.format(label=label): values for label, values in found["scores"].items()}
    return {"prediksi": found["values"]} | scores


def prediction_files(run: AnalysisRun, words: dict[str, Any]) -> dict[str, bytes]:
    if not (added := answers(run, words)):
        return {}
    own: dict[str, list[str]] = json.loads(run.table.content(NEW_TEXT) or "{}")
    headings = [words["original"].format(name=name) if name in added else name for name in own]
    rows = zip(*own.values(), *added.values(), strict=True)
    # The byte order mark tells Excel that this is UTF-8.
    return {NAME: csv_text([[*headings, *added], *rows]).encode("utf-8-sig")}
