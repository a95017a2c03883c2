"""Imports LightGBM on first use: most runs without empty cells never need it."""

from types import ModuleType


def lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise ImportError(
            "LightGBM needs OpenMP: `brew install libomp` on macOS, or libgomp1 on Linux."
        ) from error
    return lightgbm
