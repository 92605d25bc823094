"""Small generated files with the names and layouts of the public sources.

All come from one made-up world. Each concept is a point and has a word in every language; near
concepts share sentences, and an animal's images and attributes are linear in its point. So a
mapping learnt on some words or classes carries over to the rest.
"""

import bz2
import gzip
import io
import itertools
import tarfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.io import savemat

LANGUAGES = ("cs", "de", "fr", "ru", "ja", "hi", "en")
LETTERS = {
    "cs": ("bčdřšžkl", "aěíou"),
    "de": ("bdfgkmst", "aäeöü"),
    "fr": ("bçdjlmrv", "aéèiô"),
    "ru": ("бвгдзклм", "аеиоу"),
    "hi": ("कगचजतदनम", "ािीुो"),
    "en": ("dgklmnpz", "aeiou"),
}
CLASSES = (
    *("yak", "sea+otter", "badger", "snow+hare", "camel", "lynx", "fruit+bat", "goat", "tapir"),
    *("marten", "bison", "lemur", "red+panda", "gazelle", "shrew", "jackal", "sloth", "alpaca"),
    *("gibbon", "narwhal", "wombat", "cheetah", "fin+whale", "koala", "ferret"),
)
TEST_CLASSES = CLASSES[::5]
XLSA_DATASETS = ("AWA1", "AWA2", "CUB", "SUN", "APY")
AMBIGUOUS_NAMES = (
    *("D. Johnson", "A. Gupta", "J. Smith", "R. Johnson"),
    *("L. Zhang", "H. Zhang", "R. Jain", "J. Mitchell"),
)
CONCEPTS = 300
IMAGES_PER_CLASS = 6
RECORDS_PER_NAME = 120


def build_public_sources(folder):
    """Write every source straight into `folder`, for `loopback.serve`, and return the world."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    world = World()
    for language in LANGUAGES:
        _write_corpora(folder, world, language)
        _write_fasttext(folder, world, language)
        if language != "en":
            _write_dictionaries(folder, world, language, "en")
            _write_dictionaries(folder, world, "en", language)
    _write_awa(folder, world)
    _write_awa2(folder, world)
    _write_xlsa17(folder, world)
    _write_dblp(folder, world)
    return world


class World:
    """`words[language][i]` names concept i. Each image set has a row for each of `labels`."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        points = self.rng.standard_normal((CONCEPTS, 5))
        self.points = points / np.linalg.norm(points, axis=1, keepdims=True)
        self.words = {language: self._coin_words(language) for language in LANGUAGES}
        animal_words = list(dict.fromkeys("+".join(CLASSES).split("+")))
        self.words["en"][: len(animal_words)] = animal_words
        rows = [[animal_words.index(word) for word in name.split("+")] for name in CLASSES]
        animals = np.array([self.points[concepts].mean(axis=0) for concepts in rows])

        self.labels = np.repeat(np.arange(len(CLASSES)), IMAGES_PER_CLASS)
        self.decaf = self.observe(animals[self.labels], 4096).clip(0).round(1)
        self.resnet = self.observe(animals[self.labels], 2048).clip(0).round(1)
        self.attributes = (40 + 15 * self.observe(animals, 85)).clip(0, 100).round(2)

    def observe(self, points, dimensions):
        """A random linear view of `points`, with noise."""
        view = self.rng.standard_normal((points.shape[1], dimensions))
        return points @ view + 0.3 * self.rng.standard_normal((len(points), dimensions))

    def sentences(self, language, per_concept=20, length=10):
        affinity = np.exp(8 * self.points @ self.points.T)
        chances = affinity / affinity.sum(axis=1, keepdims=True)
        drawn = [self.rng.choice(CONCEPTS, (per_concept, length), p=row) for row in chances]
        return np.array(self.words[language])[self.rng.permutation(np.vstack(drawn))].tolist()

    def _coin_words(self, language):
        if language == "ja":
            return [chr(ord("一") + 7 * concept) for concept in range(CONCEPTS)]
        syllables = ["".join(letters) for letters in itertools.product(*LETTERS[language])]
        words = ["".join(pair) for pair in itertools.product(syllables, repeat=2)]
        return self.rng.choice(words, CONCEPTS, replace=False).tolist()


def write_tar(path, files, mode="w"):
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def mat_bytes(**variables):
    file = io.BytesIO()
    savemat(file, variables, do_compression=True)
    return file.getvalue()


def wikipedia_page(markup, namespace=0, redirect=False):
    return (
        f"<page><title>Page</title><ns>{namespace}</ns><id>1</id>"
        + ('<redirect title="Other" />' if redirect else "")
        + f'<revision><text xml:space="preserve">{escape(markup)}</text></revision></page>\n'
    )


def wikipedia_dump(pages, language="en", category="Category"):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n'
        f'<siteinfo><namespaces><namespace key="14">{category}</namespace></namespaces></siteinfo>'
        f"\n{''.join(pages)}</mediawiki>\n"
    ).encode()


def _lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _write_corpora(folder, world, language):
    sentences = world.sentences(language)
    articles = [sentences[start : start + 50] for start in range(0, len(sentences), 50)]
    text = "".join(
        f"[[{number}]]\n" + _lines([first.capitalize(), *rest, "."] for first, *rest in article)
        for number, article in enumerate(articles, start=1)
    )
    write_tar(folder / f"{language}_wiki_text.tar.lzma", {f"{language}/full.txt": text}, "w:xz")

    separator = "、" if language == "ja" else " "
    pages = [
        wikipedia_page(
            "{{Infobox|size=3}}\n"
            + _lines(([f"[[{first}]]", *rest] for first, *rest in article), separator)
        )
        for article in articles
    ]
    dump = folder / f"{language}wiki-latest-pages-articles.xml.bz2"
    dump.write_bytes(bz2.compress(wikipedia_dump(pages, language)))

    prose = [_lines(article, separator).replace("\n", ".\n\n").title() for article in articles]
    (folder / f"20231101.{language}").mkdir()
    for shard, texts in enumerate(np.array_split(prose, 3)):
        columns = dict.fromkeys(("id", "url", "title"), ["1"] * len(texts)) | {"text": texts}
        name = f"20231101.{language}/train-{shard:05}-of-00003.parquet"
        pq.write_table(pa.table(columns), folder / name)


def _write_fasttext(folder, world, language):
    vectors = world.observe(world.points, 300).round(3).tolist()
    rows = ([word, *row, ""] for word, row in zip(world.words[language], vectors, strict=True))
    text = (f"{CONCEPTS} 300\n" + _lines(rows)).encode()
    (folder / f"wiki.{language}.vec").write_bytes(text)
    if language == "ja":
        (folder / "cc.ja.300.vec.gz").write_bytes(gzip.compress(text, 1, mtime=0))


def _write_dictionaries(folder, world, source, target):
    pairs = list(zip(world.words[source], world.words[target], strict=True))
    (folder / f"{source}_{target}").write_text(_lines(pairs, "\t"), "utf-8")
    separator = " " if {source, target} & {"de", "fr", "ru"} else "\t"
    train = [pair for number, pair in enumerate(pairs) if number % 5]
    for part, rows in {"": pairs, ".0-5000": train, ".5000-6500": pairs[::5]}.items():
        (folder / f"{source}-{target}{part}.txt").write_text(_lines(rows, separator), "utf-8")


def _base_files(world, top):
    strengths = world.attributes.copy()
    strengths[0, :2] = -1
    files = {
        "classes.txt": _lines(((f"{n:6}", name) for n, name in enumerate(CLASSES, 1)), "\t"),
        "testclasses.txt": _lines([name] for name in TEST_CLASSES),
        "trainclasses.txt": _lines([name] for name in CLASSES if name not in TEST_CLASSES),
        "predicate-matrix-continuous.txt": _lines([f"{v:6.2f}" for v in row] for row in strengths),
        "predicate-matrix-binary.txt": _lines((strengths > strengths.mean()).astype(int)),
    }
    return {f"{top}/{name}": text for name, text in files.items()}


def _write_awa(folder, world):
    top = "Animals_with_Attributes"
    write_tar(folder / "AwA-base.tar.bz2", _base_files(world, top), "w:bz2")
    images = {
        f"{top}/Features/decaf/{CLASSES[label]}/{CLASSES[label]}_{row:04}.txt": _lines(
            [world.decaf[row].tolist()], "\n"
        )
        for row, label in enumerate(world.labels)
    }
    write_tar(folder / "AwA-features-decaf.tar.bz2", images, "w:bz2")


def _write_awa2(folder, world):
    top = "Animals_with_Attributes2"
    write_zip(folder / "AwA2-base.zip", _base_files(world, top))
    files = {
        "features": world.resnet.tolist(),
        "labels": world.labels[:, None] + 1,
        "filenames": ([f"{CLASSES[label]}_{row}.jpg"] for row, label in enumerate(world.labels)),
    }
    write_zip(
        folder / "AwA2-features.zip",
        {f"{top}/Features/ResNet101/AwA2-{name}.txt": _lines(rows) for name, rows in files.items()},
    )


def _write_xlsa17(folder, world):
    numbers = np.arange(1, len(world.labels) + 1, dtype=np.uint16)[:, None]
    unseen = np.isin(np.array(CLASSES)[world.labels], TEST_CLASSES)
    held_out = np.arange(len(numbers)) % IMAGES_PER_CLASS == 0
    unit = world.attributes / np.linalg.norm(world.attributes, axis=1, keepdims=True)
    files = {
        "res101.mat": mat_bytes(features=world.resnet.T, labels=world.labels[:, None] + 1),
        "att_splits.mat": mat_bytes(
            att=unit.T,
            original_att=world.attributes.T,
            allclasses_names=np.array(CLASSES, dtype=object)[:, None],
            trainval_loc=numbers[~unseen & ~held_out],
            test_seen_loc=numbers[~unseen & held_out],
            test_unseen_loc=numbers[unseen],
        ),
        "testclasses.txt": _lines([name] for name in TEST_CLASSES),
    }
    write_zip(
        folder / "xlsa17.zip",
        {f"xlsa17/data/{data}/{name}": files[name] for data in XLSA_DATASETS for name in files},
    )


def _write_dblp(folder, world):
    """Six people to a name, two of them homonyms, each with a topic, a venue and co-authors."""
    words, records = np.array(world.words["en"]), []
    for name in AMBIGUOUS_NAMES:
        initial, surname = name.split(". ")
        given = ("ana", "elo", "&ouml;rn", "iko")
        people = [f"{initial}{ending} {surname}" for ending in given]
        people += [f"{initial}umi {surname} 0001", f"{initial}umi {surname} 0002"]
        for person in people:
            topic = words[np.argsort(world.points @ world.rng.choice(world.points))[-25:]]
            circle = [" ".join(pair).title() for pair in world.rng.choice(words, (5, 2))]
            for _ in range(RECORDS_PER_NAME // len(people)):
                authors = world.rng.permutation([person, *world.rng.choice(circle, 2, False)])
                first, second, *rest = world.rng.choice(topic, 6)
                kind, venue = [("article", "journal"), ("inproceedings", "booktitle")][
                    len(records) % 2
                ]
                records.append(
                    f'<{kind} mdate="2020-01-01" key="generated/{len(records)}">\n'
                    + "".join(f"<author>{author}</author>\n" for author in authors)
                    + f"<title>{first.title()} <i>{second}</i> {' '.join(rest)}.</title>\n"
                    f"<year>{world.rng.integers(1990, 2005)}</year>\n"
                    f"<{venue}>{world.rng.choice(topic[:3]).upper()}</{venue}>\n</{kind}>\n"
                )
            records.append(
                f'<www mdate="2020-01-01" key="homepages/{len(records)}">\n'
                f"<author>{person}</author>\n<title>Home Page</title>\n</www>\n"
            )
    xml = (
        '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE dblp SYSTEM "dblp.dtd">\n'
        f"<dblp>\n{''.join(world.rng.permutation(records))}</dblp>\n"
    )
    for name in ("dblp.xml.gz", "dblp-2026-10-03.xml.gz"):
        (folder / name).write_bytes(gzip.compress(xml.encode("latin-1"), mtime=0))
    (folder / "dblp.dtd").write_text('<!ELEMENT dblp ANY>\n<!ENTITY ouml "&#246;">\n')
