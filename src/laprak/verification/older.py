"""What has changed since an earlier release, so that its honest folders still pass."""

from collections.abc import Iterable
from typing import Any

from laprak.results import Results
from laprak.results.model import BaggedModel
from laprak.settings import Settings
from laprak.verification.values import ABSENT, Difference, KnownNumbers, Place, numbers_in

# What the first notebook records: if it differs, the file is now read in another way.
READING = ("task", "data", "description")
VALIDATION = ("cross_validation", "learning_curve", "baselines", "uncertainty")
# Intervals, verdicts and checks follow other rules since 0.1.0.
JUDGED: list[Place] = [
    ("uncertainty", "intervals"),
    ("tables", "tbl-selang"),
    ("learning_curve", "diagnosis"),
    ("learning_curve", "still_falling"),
    ("checks",),
    ("findings",),
]


def as_it_was_read(settings: Settings, reported: dict[str, Any]) -> Settings:
    """The reader's choices of that day, as if the author had declared them."""
    data, options = reported["data"], settings.data
    found = [
        name for name, why in data["dropped"].items() if why not in ("requested", "time_column")
    ]
    kept = [name for name in data["predictors"] if name in data["columns"]]
    choices = {"positive": data["positive"], "drop": (*options.drop, *found), "keep": tuple(kept)}
    return settings.model_copy(update={"data": options.model_copy(update=choices)})


def is_no_difference(difference: Difference, reported: dict[str, Any], known: KnownNumbers) -> bool:
    """A key that was added, a note of the reader's, or a table that was only rearranged."""
    place = difference.place
    if difference.reported == ABSENT or place[:2] in (("data", "dropped"), ("data", "changes")):
        return True
    return place[0] == "tables" and all(
        map(known.has, numbers_in(reported["tables"][place[1]]["rows"]))
    )


def computed_otherwise(results: Results) -> list[Place]:
    """With the results that 0.1.0 computed without the author's changes to the pipeline."""
    best, edits = results.best, results.edits
    assert isinstance(best, BaggedModel)
    steps = [step for step in best.preparation.steps if step.name != "MiceImputer"]
    keys: Iterable[str] = ["learning_curve"] * (results.split.method == "time")
    # Its large trees were LightGBM's or scikit-learn's, and each imputed set had its own models.
    if (
        best.base_tree == "binned"
        or results.imputation.shares_models
        or edits.emptied
        or edits.target_changed
        or best.preparation.resampled is not None
    ):
        keys = Results.model_fields
    elif steps or best.tree_settings or best.base_tree == "other" or edits.added or edits.filled:
        keys = (*VALIDATION, "importance", "imputation", "tables")
    return [(key,) for key in keys] + JUDGED
