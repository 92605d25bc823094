"""The corpora of a run. Each is tokenised once, however many spaces are trained on it."""

from typing import Any, NamedTuple

from hubless.datasets.corpus import Corpus
from hubless.downloads.addresses import HUB, short_hash
from hubless.downloads.checksums import CHECKSUMS
from hubless.pipeline import sizes
from hubless.pipeline.config import SpaceSection
from hubless.pipeline.paths import escape
from hubless.pipeline.sources import Source


class SharedCorpus(NamedTuple):
    source: Source | None  # None is the sample that gensim ships
    reading: dict[str, Any]  # the fields of `Corpus` but its path

    @classmethod
    def of(cls, space: SpaceSection, source: Source | None) -> "SharedCorpus":
        reading = space.model_dump(include={"language", "tokenised", "encoding"})
        return cls(source, reading | {"column": next(iter(space.column), "text")})

    @property
    def name(self) -> str:
        """The folder of its tokens."""
        place = self.source.place.as_posix() if self.source else "wikipedia-sample"
        ending = place.rpartition("/")[2].encode(errors="replace")[-40:].decode(errors="ignore")
        return escape(f"{ending}-{short_hash(f'{place} {sorted(self.reading.items())}')}")

    @property
    def kind(self) -> str:
        """What decides the time that tokenising takes: "dump", "japanese" or "text"."""
        if not self.source or sizes.is_dump(self.source.path):
            return "dump"
        is_japanese = self.reading["language"] == "ja" or self.source.place.suffix == ".ja"
        return "japanese" if is_japanese and not self.reading["tokenised"] else "text"

    def text_megabytes(self) -> float:
        size = sizes.of_source(self.source.path) if self.source else 0
        return size * sizes.PROSE_IN_DUMP if self.kind == "dump" else size

    def check(self) -> None:
        if self.source:
            Corpus(self.source.path, **self.reading).settled()

    def jobs(self, most: int) -> int:
        """How many jobs tokenise it. A download's count must not change once it is fetched."""
        if not self.source:
            return 1
        if url := self.source.url:
            return most if url.startswith(HUB) or self.source.place.name == CHECKSUMS else 1
        return min(most, len(Corpus(self.source.path).shards()))
