"""Imports LightGBM on first use: most runs without empty cells never need it."""

from types import ModuleType


def lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise ImportError(
            "LightGBM needs OpenMP: run `brew install libomp` on macOS, or install libgomp1 on Linux."
        ) from error
    return lightgbm
