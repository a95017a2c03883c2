"""One command turns a data set into an Indonesian lab report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from laprak.analysis.bagging import Bagging
    from laprak.analysis.mice import MiceImputer
    from laprak.analysis.polyreg import PolyregImputer
    from laprak.analysis.sampling import split_rows
    from laprak.analysis.trees.rpart import Rpart

__version__ = "0.2.0"
# All that a printed cell may import from laprak.
__all__ = ["Bagging", "MiceImputer", "PolyregImputer", "Rpart", "split_rows"]
_HOMES = ("bagging", "mice", "polyreg", "trees.rpart", "sampling")


def __getattr__(name: str) -> Any:
    """On first use, since a rebuild from the cache needs neither pandas nor scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'laprak' has no attribute {name!r}")
    return getattr(import_module(f"laprak.analysis.{_HOMES[__all__.index(name)]}"), name)
