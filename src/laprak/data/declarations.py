"""What the user's options say about each column."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from laprak.data.grid import Cells
from laprak.data.names import find_name, find_part, tidy
from laprak.errors import InputError, listed, suggestion
from laprak.settings import CLEANING_STEPS, DataOptions


@dataclass(frozen=True)
class Declared:
    missing: tuple[str, ...] = ()
    # The cleaning steps that are switched off.
    as_is: tuple[str, ...] = ()
    is_nominal: bool = False
    order: tuple[str, ...] | None = None
    # Labels that an option names, which cleaning must leave alone.
    labels: tuple[str, ...] = ()


def with_real_names(options: DataOptions, names: list[str]) -> DataOptions:
    if options.target is None:
        raise InputError(
            f"Name the column to predict with --target; there are {listed(names, 20)}."
        )
    target = find_part(options.target, names)
    lists = {
        key: tuple(find_name(name, names) for name in getattr(options, key))
        for key in ("drop", "keep", "nominal")
    }
    time_column = options.time_column and find_name(options.time_column, names)
    if target in (*lists["drop"], time_column):
        raise InputError(f"{target!r} is the target; remove it from --drop and --time-column.")
    if both := set(lists["drop"]) & set(lists["keep"]):
        raise InputError(f"{listed(sorted(both))} is in both --drop and --keep; choose one.")
    ordinal = {find_name(name, names): order for name, order in options.ordinal.items()}
    return options.model_copy(
        update={"target": target, "time_column": time_column, "ordinal": ordinal, **lists}
    )


def declarations(options: DataOptions, table: dict[str, Cells]) -> dict[str, Declared]:
    """`options` spells the columns' names as the table does."""

    def is_a_cell(entry: str) -> bool:
        return any((cells.text == entry).any() for cells in table.values())

    missing = _by_column(options.missing, list(table), is_a_cell)
    as_is = _by_column(options.as_is, list(table), lambda _: False)
    if wrong := [step for steps in as_is.values() for step in steps if step not in CLEANING_STEPS]:
        raise InputError(
            f"--as-is has no step {wrong[0]!r}; {suggestion(wrong[0], CLEANING_STEPS)}"
        )
    if any(entry.endswith("=totals") for entry in options.as_is):
        raise InputError("A total is a whole row, so give --as-is totals without a column.")
    classes = (*options.drop_class, *filter(None, [options.positive]))
    return {
        name: Declared(
            missing=tuple(missing[name]),
            as_is=tuple(as_is[name]),
            is_nominal=name in options.nominal,
            order=options.ordinal.get(name),
            labels=(*options.ordinal.get(name, ()), *(classes if name == options.target else ())),
        )
        for name in table
    }


def _by_column(
    entries: tuple[str, ...], names: list[str], is_value: Callable[[str], bool]
) -> dict[str, list[str]]:
    """An entry is VALUE, for every column, or COLUMN=VALUE. Either part may itself hold a =."""
    values, known = defaultdict(list), {name.casefold() for name in names}
    for entry in entries:
        cuts = [at for at, sign in enumerate(entry) if sign == "="]
        after_names = [at for at in cuts if tidy(entry[:at]).casefold() in known]
        if after_names or (cuts and not is_value(entry)):
            at = (after_names or cuts)[-1]
            values[find_name(entry[:at], names)].append(entry[at + 1 :].strip())
        else:
            for name in names:
                values[name].append(entry)
    return values
