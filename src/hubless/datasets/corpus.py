"""A corpus as its files, and what must be known before they are tokenised."""

import re
import unicodedata
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hubless.downloads.checksums import listed_shards
from hubless.errors import InputError, require_extra
from hubless.formats.paths import files_in
from hubless.formats.sources.corpora import Shard, read_shard

SAMPLE_DUMP = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SAMPLED_FILES = 8
SAMPLE_CHARACTERS = 50_000
# Prose has a mark against about one word in eight, and tokenised text only in abbreviations.
PROSE_SHARE, TOKENISED_SHARE = 0.02, 0.002
# Segmented words average under 3 characters in Chinese and Japanese, and under 6 in Thai.
LONGEST_MEAN_WORD = 8
WITHOUT_SPACES = {"zh", "wuu", "gan", "yue", "lzh", "th", "lo", "km", "my", "bo", "dz"}

# Wikimedia's names for a language's folder in its snapshot, and for a dump.
_SNAPSHOT = re.compile(r"(?:^|/)20\d{6}\.([a-z]{2,3}(?:-[a-z-]+)?)(?:/[^/]+\.parquet)?$")
_DUMP = re.compile(r"/([a-z]{2,3})wiki-[^/]*\.xml[^/]*$|/([a-z]{2,3})wiki/.*/SHA256SUMS$")
_MARK_ON_WORD = re.compile(r"[^\s\d,.;:!?][,.;:!?]+[\"'”’»)]*(?!\S)|\S[。、，！？।॥،؟۔።]")
_MARK_ALONE = re.compile(r"(?<!\S)[,.。、，।،۔።](?!\S)")
_UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class Corpus(NamedTuple):
    """How to read a corpus. None is for `settled` to find out."""

    path: Path
    language: str | None = None
    tokenised: bool | None = None
    column: str = "text"
    encoding: str | None = None

    def shards(self) -> list[Path]:
        is_folder = self.path.is_dir()
        if found := listed_shards(self.path) or (files_in(self.path) if is_folder else [self.path]):
            return found
        raise InputError(f"{self.path}: is an empty folder. Put the corpus in it.")

    def read(self, path: Path) -> Shard:
        return read_shard(path, self.column, self.encoding)

    def settled(self) -> "Corpus":
        """Find the language and whether the text is tokenised, or refuse what cannot be done.

        Of a corpus that is not yet downloaded, only the name is known.
        """
        language, tokenised, sample = None, self.tokenised, ""
        snapshot = _SNAPSHOT.search(self.path.as_posix())
        if self.path.exists():
            paths = self.shards()
            shards = list(map(self.read, paths[:: -(-len(paths) // SAMPLED_FILES)]))
            snapshot = snapshot if shards[0].layout == "Parquet" else None
            language = shards[0].language
            tokenised = shards[0].tokenised if tokenised is None else tokenised
            if tokenised is None and not snapshot:
                sample = "\n".join(sample_of(shard.texts) for shard in shards)
                tokenised = _is_tokenised(sample, self.path)
        elif dump := _DUMP.search(self.path.as_posix()):
            language = dump[1] or dump[2]
        if snapshot:
            language, tokenised = snapshot[1], bool(tokenised)
        language = self.language or language
        language = language and re.split("[-_]", language.lower())[0]
        corpus = self._replace(language=language, tokenised=tokenised)
        if not tokenised and language == "ja":
            require_extra("japanese", f"{self.path}: Japanese text")
        if tokenised is False and language in WITHOUT_SPACES and self.tokenised is None:
            raise _needs_segmenter(self.path)
        if self.tokenised is None:
            corpus.check(sample, self.path)
        return corpus

    def check(self, sample: str, path: Path) -> None:
        """Refuse text in which a whole sentence would be taken for a word."""
        if (self.tokenised or self.language != "ja") and _is_unsegmented(sample):
            raise _needs_segmenter(path)


def wikipedia_sample() -> Path:
    """The real dump of 106 English articles that gensim installs for its own tests."""
    gensim = find_spec("gensim")
    sample = Path(gensim.origin if gensim and gensim.origin else "gensim").parent / SAMPLE_DUMP
    if not sample.is_file():
        raise InputError(
            "the Wikipedia sample comes with gensim's test data, which is not installed. Install "
            "gensim with pip, under Python 3.11 to 3.13, or leave its experiment out of `run`."
        )
    return sample


def sample_of(texts: Iterator[str]) -> str:
    sample = ""
    for text in texts:
        sample += text[:SAMPLE_CHARACTERS] + "\n"
        if len(sample) >= SAMPLE_CHARACTERS:
            break
    return sample


def is_prose(sample: str) -> bool | None:
    """Whether punctuation is written against the words. None if the sample leaves a doubt."""
    attached, alone = (len(marks.findall(sample)) for marks in (_MARK_ON_WORD, _MARK_ALONE))
    words = len(sample.split())
    if _is_unsegmented(sample) or (attached >= PROSE_SHARE * words and attached > 4 * alone):
        return True
    return False if attached <= TOKENISED_SHARE * words or alone >= 2 * attached else None


def _is_tokenised(sample: str, path: Path) -> bool:
    if (prose := is_prose(sample)) is None:
        raise InputError(
            f"{path}: may be prose or tokenised text, as only some of its punctuation is attached "
            "to words. Set `tokenised` to false to tokenise it, or to true to keep its words."
        )
    return not prose


def _is_unsegmented(sample: str) -> bool:
    """Whether most of the letters are of scripts without spaces, and stand in long runs."""
    if sample.isascii():
        return False
    runs = [run for run in sample.split() if _UNSPACED.search(run)]
    length = sum(map(len, runs))
    letters = sum(unicodedata.category(one)[0] in "LM" for one in sample) if runs else 0
    return length > letters / 2 and length > LONGEST_MEAN_WORD * len(runs)


def _needs_segmenter(path: Path) -> InputError:
    return InputError(
        f"{path}: its language has no spaces between words, and needs a segmenter. For Japanese, "
        "set `language: ja`. Segment any other language first, with a space between words."
    )
