"""What a run is asked to do: one typed, validated object.

Each option is declared here alone. Its flag, its help and its line in laporan.toml follow from it.
"""

import datetime
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from laprak.common.limits import MAX_NBAGG, MAX_SEED
from laprak.results.base import Scheme


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _sorted_once(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(set(values), key=lambda value: (value == "none", value)))


def _once(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_method_name, values)))


def _method_name(typed: str) -> str:
    return typed.lower().replace("-", "_").replace(" ", "_")


def _as_entries(value: Any, owner: str = "") -> Any:
    """A table of parameters, or of methods with their own tables, as NAME=VALUE entries."""
    if not isinstance(value, dict):
        return _as_list(value)
    return [
        entry
        for name, item in value.items()
        for entry in (
            _as_entries(item, f"{name}.")
            if isinstance(item, dict) and not owner and name != "class_weight"
            else [f"{owner}{name}={item}"]
        )
    ]


def _unlimited(value: Any) -> Any:
    return "none" if str(value).lower() == "none" else value


def _whole_if_it_is(value: float) -> float:
    return int(value) if value == int(value) else value


def _as_authors(value: Any) -> Any:
    return [{"name": item} if isinstance(item, str) else item for item in _as_list(value)]


def by_column_entries(value: Any) -> Any:
    """A table of columns becomes COLUMN=VALUE entries, the form that the flag takes."""
    if not isinstance(value, dict):
        return _as_list(value)
    return [f"{name}={item}" for name, items in value.items() for item in _as_list(items)]


FLAGSHIP = "bagging"
# Marks a key of laporan.toml in which a backslash divides folders.
IS_PATH = object()
CLEANING_STEPS = ("marks", "codes", "zeros", "spelling", "numbers", "merged", "totals")

Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
ByColumn = Annotated[tuple[str, ...], BeforeValidator(by_column_entries)]
PathText = Annotated[str, IS_PATH]
OneOrMore = (Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_sorted_once))
Trees = Annotated[int, Field(ge=1, le=MAX_NBAGG)]
Values = (BeforeValidator(_as_list), AfterValidator(_sorted_once))
Depth = Annotated[Annotated[int, Field(ge=1)] | Literal["none"], BeforeValidator(_unlimited)]
Penalty = Annotated[float, Field(ge=1e-9, le=1e12), AfterValidator(_whole_if_it_is)]
Cost = Annotated[float, Field(gt=0, le=1e12)]
Margin = Annotated[float, Field(ge=1, le=5)]
Format = Literal["html", "pdf", "docx"]


@dataclass(frozen=True)
class Flag:
    """Gives an option a flag, named after its key unless `name` is given."""

    help: str
    metavar: str = ""
    name: str = ""


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        defer_build=True,
    )


class AnalysisSettings(Section):
    method: Annotated[
        Names, Field(min_length=1), AfterValidator(_once), Flag("several are compared", "NAME")
    ] = (FLAGSHIP,)
    nbagg: Annotated[tuple[Trees, ...], *OneOrMore, Flag("ensemble sizes", "N")] = (25, 50, 100)
    # Without values of the user's, a method tries its own.
    max_depth: Annotated[tuple[Depth, ...], *Values, Flag("tree depths, or none", "N")] = ()
    n_estimators: Annotated[tuple[Trees, ...], *Values, Flag("numbers of trees", "N")] = ()
    k: Annotated[tuple[Trees, ...], *Values, Flag("numbers of neighbours", "N")] = ()
    c: Annotated[tuple[Penalty, ...], *Values, Flag("values of C", "X")] = ()
    set: Annotated[
        tuple[str, ...], BeforeValidator(_as_entries), Flag("other parameters", "NAME=VALUE")
    ] = ()
    base: Annotated[str, AfterValidator(_method_name), Flag("what bagging bags", "METHOD")] = "tree"
    seed: Annotated[int, Field(ge=0, le=MAX_SEED), Flag("random seed", "N")] = 234
    train_size: Annotated[float, Field(gt=0, lt=1), Flag("share of training rows", "F")] = 0.7
    no_stratify: Annotated[bool, Flag("split without stratify=y, under sklearn")] = False
    impute: Annotated[Literal["mice", "none"], Flag("none leaves empty cells to trees")] = "mice"
    protocol: Annotated[
        Literal["standard", "r", "sklearn"],
        Flag("r and sklearn repeat a lab module's digits; sklearn unless bagging is alone"),
    ] = "standard"
    brief: Annotated[bool, Flag("leave out validation, baselines and most checks")] = False
    outline: Annotated[Literal["full", "short"], Flag("short is a weekly report")] = "full"
    cv: Annotated[Scheme | None, Flag("cross-validation scheme")] = None
    folds: Annotated[int, Field(ge=2, le=100), Flag("number of folds", "K")] = 5
    cost_fn: Annotated[Cost, Flag("cost of a missed positive", "X")] = 1.0
    cost_fp: Annotated[Cost, Flag("cost of a false alarm", "X")] = 1.0

    @model_validator(mode="before")
    @classmethod
    def _usual_protocol(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        is_alone = _once(tuple(map(str, _as_list(given.get("method", FLAGSHIP))))) == (FLAGSHIP,)
        return given if is_alone else {"protocol": "sklearn"} | given

    @property
    def test_size(self) -> float:
        """1 - 0.7 is a little more than 0.3, which would move a row."""
        return round(1 - self.train_size, 12)

    @property
    def validates(self) -> bool:
        """Whether the report goes beyond the reference's sections."""
        return not self.brief and self.protocol != "r" and self.outline == "full"

    @property
    def is_tuned(self) -> bool:
        """Whether the models are scikit-learn's, chosen by cross-validation, or laprak's own."""
        return self.protocol == "sklearn" or self.method != (FLAGSHIP,)


class DataOptions(Section):
    """How to read the file. These change the numbers; the rest of [data] is only wording."""

    target: Annotated[str | None, Flag("the column to predict", "COL")] = None
    positive: Annotated[str | None, Flag("the positive class", "LABEL")] = None
    task: Annotated[
        Literal["classification", "binary", "multiclass", "regression"] | None,
        Flag("if the inferred task is wrong", "classification|regression"),
    ] = None
    drop: Annotated[Names, Flag("columns that are not predictors", "COL")] = ()
    keep: Annotated[Names, Flag("predictors that would be left out", "COL")] = ()
    nominal: Annotated[Names, Flag("columns to read as categories", "COL")] = ()
    ordinal: dict[str, Names] = {}
    # The bounds between a column's bins.
    bins: dict[str, Annotated[tuple[float, ...], *OneOrMore]] = {}
    sheet: Annotated[str | None, Flag("the workbook's sheet", "NAME")] = None
    decimal: Annotated[
        Literal[",", "."] | None, Flag("the decimal mark, where the file leaves it open")
    ] = None
    time_column: Annotated[str | None, Flag("test on the latest rows, by this", "COL")] = None
    missing: Annotated[ByColumn, Flag("values that mean empty, or COL=CODE", "CODE")] = ()
    drop_class: Annotated[Names, Flag("leave out these classes' rows", "LABEL")] = ()
    no_header: Annotated[bool, Flag("the first row is data; columns are V1, V2, ...")] = False
    skip_hidden: Annotated[bool, Flag("leave out a sheet's hidden rows and columns")] = False
    as_is: Annotated[ByColumn, Flag("cleaning steps to skip, or COL=STEP", "STEP")] = ()


class DataSettings(DataOptions):
    file: Annotated[PathText, Flag("a data file, or an example", "FILE", "data")] = "breast_cancer"
    test_data: Annotated[PathText, Flag("a second file, of test rows", "FILE")] = ""
    predict: Annotated[PathText, Flag("new rows, for prediksi.csv", "FILE")] = ""
    title: str = ""
    source: str = ""
    background: str = ""
    unit: str = ""
    false_negative: str = ""
    false_positive: str = ""
    variables: dict[str, str] = {}
    classes: dict[str, str] = {}

    @property
    def options(self) -> DataOptions:
        return DataOptions(**self.model_dump(include=set(DataOptions.model_fields)))


class OutputSettings(Section):
    folder: Annotated[Path, IS_PATH, Flag("output folder", "DIR", "output")] = Path("output")
    formats: Annotated[tuple[Format, ...], *OneOrMore, Flag("html, pdf or docx", "F", "format")] = (
        "html",
        "pdf",
    )


class Author(Section):
    name: str
    id: str = ""


class Cover(Section):
    title: str = ""
    course: str = ""
    meeting: str = ""
    authors: Annotated[tuple[Author, ...], BeforeValidator(_as_authors)] = ()
    group: str = ""
    id_label: str = "NIM"
    class_name: str = Field(default="", alias="class")
    lecturer: Names = ()
    assistant: Names = ()
    programme: str = ""
    faculty: str = ""
    university: str = ""
    city: str = ""
    date: Annotated[str | datetime.date, Field(union_mode="smart")] = ""
    logo: PathText = ""
    preface: bool = False
    approval: bool = False


class Layout(Section):
    """Lengths are in centimetres, the font size in points."""

    margin_top: Margin = 4
    margin_left: Margin = 4
    margin_bottom: Margin = 3
    margin_right: Margin = 3
    font: Annotated[str, Field(min_length=1)] = "Times New Roman"
    font_size: Annotated[float, Field(ge=9, le=14)] = 12
    line_spacing: Annotated[float, Field(ge=1, le=2.5)] = 1.5
    indent: Annotated[float, Field(ge=0, le=3)] = 1.25
    caption_numbers: Literal["chapter", "continuous"] = "chapter"
    caption_align: Literal["center", "left"] = "center"
    code: Literal["body", "appendix", "none"] = "body"

    @property
    def text_width(self) -> float:
        return 21 - self.margin_left - self.margin_right

    @property
    def text_height(self) -> float:
        return 29.7 - self.margin_top - self.margin_bottom


class Chapter(Section):
    """One chapter of an outline; kerangka.toml explains the keys."""

    title: str
    folder: str = ""
    sections: Names = ()
    notebooks: bool = False
    without: Names = ()
    titles: dict[str, str] = {}


class Settings(Section):
    format_version: Literal[1] = 1
    data: DataSettings = Field(default_factory=DataSettings)
    analysis: AnalysisSettings = Field(default_factory=AnalysisSettings)
    cover: Cover = Field(default_factory=Cover)
    layout: Layout = Field(default_factory=Layout)
    output: OutputSettings = Field(default_factory=OutputSettings)
    # In place of the outline's own chapters.
    chapter: tuple[Chapter, ...] = ()
