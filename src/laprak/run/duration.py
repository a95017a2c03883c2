"""A rough forecast of a run's time on two cores, so that a long one can say so at its start."""

from laprak.choices import base_of, methods_of, swept_values
from laprak.results.data import DataSummary
from laprak.run.facts import cv_scheme
from laprak.settings import AnalysisSettings, Settings
from laprak.workspace.methods import Method

LONG_SECONDS = 30
PACE_CELLS = 100_000
# A tuned method's pace covers about this many fits, and its validation a little less again.
FITS_IN_A_PACE, VALIDATION_OF_TUNED = 8, 0.8
VALIDATION_OF_BAGGING = 3


def _seconds(method: Method, summary: DataSummary, rows: int) -> float:
    seconds = (
        method.pace.seconds * (rows * summary.encoded_columns / PACE_CELLS) ** method.pace.power
    )
    return seconds * (
        len(summary.classes) if method.pace.by_class and summary.task == "multiclass" else 1
    )


def _choosing(method: Method, summary: DataSummary, rows: int, analysis: AnalysisSettings) -> float:
    seconds = _seconds(method, summary, rows)
    if not method.pace.by_member:
        return seconds
    members = swept_values(method, analysis, summary.task)[-1]
    if method.takes_base and (base := base_of(analysis)):
        fits = FITS_IN_A_PACE if method.is_tuned else 1
        return _seconds(base, summary, rows) / FITS_IN_A_PACE * members * fits
    return seconds * members / 100


def forecast(summary: DataSummary, rows: int, settings: Settings) -> tuple[float, float]:
    """The seconds until a model is chosen, and those of its validation. `rows` train."""
    analysis = settings.analysis
    each = [_choosing(method, summary, rows, analysis) for method in methods_of(analysis)]
    folds = (rows if cv_scheme(settings, summary) == "loo" else analysis.folds) / 5
    share = VALIDATION_OF_TUNED if analysis.is_tuned else VALIDATION_OF_BAGGING
    choosing = sum(each) * (folds if analysis.is_tuned else 1)
    return choosing, analysis.validates * share * folds * sum(each) / len(each)


def _in_words(seconds: float) -> str:
    return f"{round(seconds, -1):.0f} seconds" if seconds < 95 else f"{seconds / 60:.0f} minutes"


def notice(choosing: float, validating: float) -> str:
    if choosing + validating < LONG_SECONDS:
        return ""
    saving = f"; --brief would save about {_in_words(validating)}" * (validating >= 10)
    return f"This may take {_in_words(choosing + validating)} on two cores{saving}."
