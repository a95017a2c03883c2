"""The code that a step's result depends on, beyond its own cells."""

import site
import sys
import sysconfig
from functools import cache
from importlib import metadata
from pathlib import Path

from laprak import __version__
from laprak.common.hashing import hash_file, hash_values
from laprak.workspace.methods import all_methods
from laprak.workspace.packaged import PACKAGE

REPORTED_PACKAGES = (
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "statsmodels",
    "numba",
    "miceforest",
    "lightgbm",
    "matplotlib",
    "papermill",
    "jinja2",
    "typst",
)


def versions() -> dict[str, str]:
    found = {"python": ".".join(map(str, sys.version_info[:3])), "laprak": __version__}
    for name in REPORTED_PACKAGES:
        for distribution in metadata.distributions(name=name):
            # Parsing whole METADATA files would take longer than the rest of a cached run.
            header = (distribution.read_text("METADATA") or "").partition("\nVersion: ")[2]
            found.setdefault(name, header.split("\n", 1)[0])
    return found


@cache
def _libraries() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    # On Windows the list also has the environment's top folder, which may hold a workspace.
    folders = [folder for folder in folders if folder != sys.prefix] + [f"{sys.base_prefix}/DLLs"]
    return [PACKAGE, *(Path(folder).resolve() for folder in folders)]


@cache
def is_library(path: str) -> bool:
    """Whether `fingerprint` covers this file or folder."""
    return any(map(Path(path).resolve().is_relative_to, _libraries()))


def fingerprint() -> str:
    """Changes with laprak's source and with the version of any installed package."""
    sources = {
        p.relative_to(PACKAGE).as_posix(): hash_file(p) for p in sorted(PACKAGE.rglob("*.py"))
    }
    methods = [method.model_dump() for method in all_methods()]
    installed = {info.name for folder in sys.path for info in Path(folder).glob("*.dist-info")}
    return hash_values(sys.version, versions(), sorted(installed), sources, methods)
