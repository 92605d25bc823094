"""The ways to cluster records. Read while the Snakefile is parsed, so it imports nothing heavy."""

from typing import NamedTuple

MAX_RECORDS_PER_NAME = 5000  # in one block, because memory grows with its square


class NamesMethod(NamedTuple):
    title: str
    function: str  # "module:name" in hubless.names, called as f(collection, seed) -> Trees
    uses_labels: bool = False
    max_records: int = MAX_RECORDS_PER_NAME


DEFAULT_METHOD = "profiles"
METHODS = {
    "profiles": NamesMethod("Co-author and topic profiles", "profiles:cluster", max_records=20_000),
    "learned": NamesMethod("Learned from cannot-link pairs", "distances:learned"),
    "idf": NamesMethod("IDF", "distances:idf"),
    "euclidean": NamesMethod("Euclidean", "distances:euclidean"),
    "tfidf-single": NamesMethod("TF-IDF, single linkage", "distances:tfidf_single"),
    "tfidf-average": NamesMethod("TF-IDF, average linkage", "distances:tfidf_average"),
    "xing": NamesMethod("Xing et al., diagonal", "distances:xing", uses_labels=True),
}
LABEL_FREE = [name for name, method in METHODS.items() if not method.uses_labels]
