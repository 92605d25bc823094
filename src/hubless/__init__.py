"""Match items across two vector spaces without hubs, and tell apart people who share a name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hubless.errors import HublessWarning, InputError

if TYPE_CHECKING:
    from hubless.formats.vectors import read_vectors
    from hubless.index.index import Index
    from hubless.matcher import Matcher
    from hubless.migration.migration import Migration
    from hubless.names.metric import CannotLinkMetric
    from hubless.neighbors import NeighborsTransformer
    from hubless.search.nearest import nearest

__version__ = "0.2.0"
__all__ = [
    "CannotLinkMetric",
    "HublessWarning",
    "Index",
    "InputError",
    "Matcher",
    "Migration",
    "NeighborsTransformer",
    "nearest",
    "read_vectors",
]

# Imported on first use, so that `hubless --help` and the Snakefile load nothing heavy.
_HOMES = {
    "CannotLinkMetric": "hubless.names.metric",
    "Index": "hubless.index.index",
    "Matcher": "hubless.matcher",
    "Migration": "hubless.migration.migration",
    "NeighborsTransformer": "hubless.neighbors",
    "nearest": "hubless.search.nearest",
    "read_vectors": "hubless.formats.vectors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hubless' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
