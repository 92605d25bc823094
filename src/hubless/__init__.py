"""Match items across two vector spaces without hubs, and tell apart people who share a name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hubless.errors import HublessWarning as HublessWarning
from hubless.errors import InputError as InputError
from hubless.errors import require_version

if TYPE_CHECKING:
    from hubless.classification.classifier import ZeroShotClassifier as ZeroShotClassifier
    from hubless.encoding.encode import encode as encode
    from hubless.evaluation.diagnosis import diagnose as diagnose
    from hubless.evaluation.evaluate import evaluate as evaluate
    from hubless.formats.inputs import VectorFile as VectorFile
    from hubless.formats.pairs import read_pairs as read_pairs
    from hubless.formats.vectors import read_vectors as read_vectors
    from hubless.index.index import Index as Index
    from hubless.linking.tables import Linkage as Linkage
    from hubless.linking.tables import link as link
    from hubless.matcher import Matcher as Matcher
    from hubless.migration.migrate import migrate as migrate
    from hubless.migration.migration import Migration as Migration
    from hubless.names.disambiguation import disambiguate as disambiguate
    from hubless.names.metric import CannotLinkMetric as CannotLinkMetric
    from hubless.names.review import Review as Review
    from hubless.neighbors import NeighborsTransformer as NeighborsTransformer
    from hubless.retrieval.retriever import Retriever as Retriever
    from hubless.search.nearest import nearest as nearest
    from hubless.vectors.export import export as export
    from hubless.vectors.fit import fit as fit
    from hubless.vectors.match import match as match

__version__ = "0.4.0"

# Imported on first use, so that `hubless --help` and the Snakefile load nothing heavy.
_MODULES = {
    "CannotLinkMetric": "names.metric",
    "Index": "index.index",
    "Linkage": "linking.tables",
    "Matcher": "matcher",
    "Migration": "migration.migration",
    "NeighborsTransformer": "neighbors",
    "Retriever": "retrieval.retriever",
    "Review": "names.review",
    "VectorFile": "formats.inputs",
    "ZeroShotClassifier": "classification.classifier",
    "diagnose": "evaluation.diagnosis",
    "disambiguate": "names.disambiguation",
    "encode": "encoding.encode",
    "evaluate": "evaluation.evaluate",
    "export": "vectors.export",
    "fit": "vectors.fit",
    "link": "linking.tables",
    "match": "vectors.match",
    "migrate": "migration.migrate",
    "nearest": "search.nearest",
    "read_pairs": "formats.pairs",
    "read_vectors": "formats.vectors",
}
__all__ = ["HublessWarning", "InputError", *_MODULES]

# Pickles name these classes through `_unpickle`, so their modules are free to move.
_PICKLED = _MODULES | dict.fromkeys(("Embedding", "_QueryEmbedder"), "matching.embedding")
_PICKLE_VERSION = 1


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hubless' has no attribute {name!r}")
    return getattr(import_module(f"hubless.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _unpickle(name: str, version: int, *arguments: Any) -> Any:
    require_version(f"this {name} is a pickle", version, _PICKLE_VERSION)
    kind = getattr(import_module(f"hubless.{_PICKLED[name]}"), name)
    return kind.__new__(kind, *arguments)
