"""Numbers and dates in Indonesian: a decimal comma, and points between thousands."""

import datetime
import math

from babel import Locale
from babel.numbers import format_decimal

INDONESIAN = Locale("id", "ID")


def places_for(value: float) -> int:
    size = abs(value)
    if 0 < size < 0.001:
        return 1 - math.floor(math.log10(size))
    return 4 if size < 10 else 2 if size < 100_000 else 0


def number(value: float, places: int | None = None) -> str:
    """The same value reads the same in prose and in a table."""
    if places is None:
        # What is left of a zero after floating-point arithmetic.
        value = 0.0 if 0 < abs(value) < 1e-15 else value
        if 0 < abs(value) < 1e-6 or abs(value) >= 1e15:
            digits, power = f"{value:.1e}".split("e")
            raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
            return f"{number(float(digits), 1)}×10{raised}"
        places = 0 if isinstance(value, int) else places_for(value)
    # Rounded as R and Python print it; Babel would round the shortest decimal form instead.
    rounded = f"{abs(value):.{places}f}"
    # Four digits are not grouped: they may be a year.
    whole = "#,##0" if float(rounded) >= 10_000 else "0"
    text = format_decimal(rounded, f"{whole}.{'0' * places}" if places else whole, INDONESIAN)
    return ("−" if value < 0 and float(rounded) else "") + text


def short(value: float) -> str:
    """Without trailing zeros: for a setting, or a value from the data."""
    text = number(float(value))
    return text.rstrip("0").rstrip(",") if "," in text and "×" not in text else text


def digits(value: float, count: int = 4) -> str:
    """With at least this many significant digits, for a calculation that a reader repeats."""
    if not 1e-12 < abs(value) < 1e15:
        return short(value)
    text = number(value, max(count - 1 - math.floor(math.log10(abs(value))), 0))
    return text.rstrip("0").rstrip(",") if "," in text else text


def percent(share: float, places: int = 2) -> str:
    text = number(100 * share, places)
    # 99.999% is not all, and 0.001% is not none.
    if share not in (0, 1) and round(100 * share, places) in (0, 100) and places < 8:
        return percent(share, places + 1)
    return (text.rstrip("0").rstrip(",") if places else text) + "%"


def long_date(value: datetime.date) -> str:
    from babel.dates import format_date

    return format_date(value, "d MMMM y", INDONESIAN)
