"""Imports LightGBM on first use: most runs without empty cells never need it."""

from types import ModuleType


def lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise ImportError(
            "MICE needs OpenMP: `brew install libomp` on macOS, or libgomp1 on Linux. Without it, "
            "give --impute none or --protocol sklearn."
        ) from error
    return lightgbm
