"""The table as it was read, and what reading did to the file."""

from typing import Literal

from laprak.results.base import Record

Task = Literal["binary", "multiclass", "regression"]
Kind = Literal["numeric", "ordinal", "nominal"]


class Change(Record):
    """One thing that reading did to the file."""

    code: Literal[
        "title_rows",
        "footer_rows",
        "repeated_header",
        "no_target",
        "merged_cells",
        "renamed",
        "missing_marks",
        "number_format",
        "merged_labels",
        "date_to_number",
        "time_to_number",
        "missing_codes",
        "total_rows",
        "hidden_rows",
        "dropped_classes",
        "side_notes",
        "stray_cells",
        "split_column",
        "binned",
        "ranked",
    ]
    count: int
    column: str | None = None
    examples: tuple[tuple[str, str], ...] = ()


def counted(**counts: int) -> list[Change]:
    """A change for each code whose count is above zero."""
    return [
        Change.model_validate({"code": code, "count": count})
        for code, count in counts.items()
        if count > 0
    ]


class Doubt(Record):
    """Cells that were used as they stand, though the user may not mean them so."""

    code: Literal["zeros", "code", "numbers_as_labels", "hidden_rows", "hidden_column"]
    count: int
    column: str | None = None
    value: str = ""


class Novelty(Record):
    """By predictor, the cells of a second file that the first gives no example of."""

    rows: int
    unseen: dict[str, int]
    outside: dict[str, int]
    missing: dict[str, int]


class DataSummary(Record):
    task: Task
    rows: int
    columns: tuple[str, ...]
    target: str
    positive: str | None
    classes: dict[str, int]
    predictors: dict[str, Kind]
    levels: dict[str, int]
    dropped: dict[str, str]
    missing: dict[str, int]
    incomplete_rows: int
    changes: tuple[Change, ...]
    sheet: str | None
    time_column: str | None
    doubts: tuple[Doubt, ...] = ()
    # Identifiers that several rows share, and how many different ones there are.
    recurring: dict[str, int] = {}
    # With a second file of test rows: the number of its first row, and what is new in it.
    first_test_row: int | None = None
    test_file: Novelty | None = None

    @property
    def encoded_columns(self) -> int:
        """With a column for each category."""
        return sum(self.levels.get(name, 1) for name in self.predictors)
