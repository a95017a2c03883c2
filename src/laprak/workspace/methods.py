"""The methods: each is a folder under methods/, described by its method.toml."""

import tomllib
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from laprak.workspace.packaged import METHODS, STOCK

Family = Literal["classification", "regression"]


class Described(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Sweep(Described):
    # The key in laporan.toml, and the estimator's own name for it.
    option: str
    parameter: str
    simpler: Literal["smaller", "larger"] = "smaller"
    values: tuple[int | float | Literal["none"], ...] = ()
    regression_values: tuple[int | float, ...] = ()
    # Whether a value counts training rows, and so cannot exceed them.
    counts_rows: bool = False

    @property
    def symbol(self) -> str:
        """What the report calls it."""
        return self.parameter if self.parameter.lower() == self.option else self.option


class Uneven(Described):
    """Its estimator's defaults fail beside a column of a far wider spread, as rupiah have."""

    # The widest standard deviation over the narrowest.
    above: float
    mended_under: tuple[str, ...]
    note: str = ""


class Pace(Described):
    """Until a model is chosen, on 100,000 training cells and two cores."""

    seconds: float = 0.2
    # Of the number of cells.
    power: float = 1
    by_class: bool = False
    # Whether the swept value counts members, of which the pace is for 100.
    by_member: bool = False


class Method(Described):
    """docs/methods.md explains each key."""

    folder: str
    name: str
    title: str
    # Tuned by cross-validation inside its notebook; else papermill runs that once for each value.
    is_tuned: bool = True
    # Empty where any estimator will do.
    estimators: dict[Family, str] = {}
    arguments: dict[str, int | float | str] = {}
    takes_base: bool = False
    is_scaled: bool = False
    uneven: Uneven | None = None
    takes_empty_cells: bool = False
    sweep: Sweep | None = None
    # Parameters that its text could not follow.
    fixed: tuple[str, ...] = ()
    theory: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ("dummy",)
    # A learning curve's shape needs no more than this of the swept value.
    most_in_curve: int | None = None
    pace: Pace = Pace()
    most_rows: int | None = None
    most_cells: int | None = None
    needs_more_rows_than_columns: bool = False
    note: str = ""

    @property
    def notebook(self) -> str:
        return f"04_{self.folder}"

    @property
    def curve_limits(self) -> dict[str, int]:
        most = self.most_in_curve
        return {self.sweep.parameter: most} if self.sweep and most else {}

    def is_upset_by(self, spread_ratio: float) -> bool:
        return self.uneven is not None and spread_ratio > self.uneven.above

    def is_mended(self, spread_ratio: float, protocol: str) -> bool:
        protocols = self.uneven.mended_under if self.uneven else ()
        return self.is_upset_by(spread_ratio) and protocol in protocols

    def baselines_with(self, base: str) -> list[str]:
        """What is bagged, on its own, takes the single tree's place."""
        is_other = self.takes_base and base != "tree"
        return ["base" if is_other and name == "tree" else name for name in self.baselines]

    @property
    def path(self) -> str:
        return f"{METHODS}/{self.folder}"


@cache
def all_methods() -> tuple[Method, ...]:
    return tuple(
        Method.model_validate(
            {"folder": path.parent.name, "name": path.parent.name}
            | tomllib.loads(path.read_text(encoding="utf-8"))
        )
        for path in sorted((STOCK / METHODS).glob("*/method.toml"))
    )


def method_names() -> list[str]:
    return list(dict.fromkeys(method.name for method in all_methods()))


def method_named(name: str, is_tuned: bool = True) -> Method:
    return next(one for one in all_methods() if (one.name, one.is_tuned) == (name, is_tuned))


def method_of_notebook(stock: str | None) -> Method | None:
    return next((method for method in all_methods() if method.notebook == stock), None)
