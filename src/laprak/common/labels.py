"""A value as the name of a category."""


def label_of(value: object) -> str:
    """2.0 is "2", and -0.0 is "0"."""
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value)
