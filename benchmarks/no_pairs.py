"""Two spaces aligned with no pairs, or 25: what is found, and whether a failure is told as one."""

import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes

from benchmarks.harness import measure
from benchmarks.sentence_vectors import SentenceVectors
from hubless import HublessWarning, InputError, Matcher, export, read_vectors
from hubless.arrays import unit_length

LANGUAGES = ("fr", "de", "cs", "ru", "ja", "hi")
STARTS = ("nothing", "keys", "25 pairs")
FEW, FREQUENT = 25, 2000
TEXTS = (("medquad", "corpus"), ("medquad", "queries"), ("banking77", "test"))
HELD_OUT = 2000
BANDS = (0, 0.5, 0.9, 0.99, 1.01)


class Words:
    """A language and English. The test words are all of the dictionary's but the 25."""

    def __init__(self, spaces: Path, data: Path, language: str, seed: int) -> None:
        (self.sources, self.x), (self.targets, self.y) = (
            read_vectors(spaces / f"novels-{name}.parquet") for name in (language, "en")
        )
        source, target = ({k: i for i, k in enumerate(ks)} for ks in (self.sources, self.targets))
        self.right, self.seed = defaultdict(set), seed
        text = (data / f"bilingual/dictionaries/{language}-en.tsv").read_text("utf-8")
        for word, translation in (line.split("\t") for line in text.splitlines()):
            if word in source and translation in target:
                self.right[source[word]].add(target[translation])
        frequent = [row for row in sorted(self.right) if row < FREQUENT]
        self.few = np.random.default_rng(seed).choice(frequent, FEW, replace=False)
        self.few_targets = [min(self.right.pop(row)) for row in self.few]

    def fit(self, start: str) -> Matcher | None:
        pairs = (self.x[self.few], self.y[self.few_targets]) if start == "25 pairs" else (None,) * 2
        keys = {"source_keys": self.sources, "target_keys": self.targets} if start == "keys" else {}
        return aligned(self.seed, *pairs, self.x, self.y, **keys)

    def are_right(self, labels: np.ndarray) -> np.ndarray:
        return np.array([b in self.right[a] for a, b in zip(self.right, labels, strict=True)])


def aligned(seed: int, *given, **keys) -> Matcher | None:
    try:
        return Matcher(random_state=seed).fit(*given, **keys)
    except InputError:
        return None


def report(name: str, run, queries: np.ndarray, labels: np.ndarray, are_right) -> None:
    outcome = ["refused", "", ""]
    if run.result:
        record, best = run.result.record_, run.result.top_k(queries, labels, 1)[0][:, 0]
        agreement = "" if record.agreement is None else f"{record.agreement:.2f}"
        outcome = [record.seeder or "the pairs alone", agreement, f"{are_right(best).mean():.1%}"]
    print(name, *outcome, f"{run.cpu_seconds:.0f}", sep=" | ", flush=True)


def words(spaces: Path, data: Path, languages, starts, seeds) -> None:
    print("to English | from | seed | aligned by | agreement | P@1 among all words | CPU seconds")
    for language in languages:
        for seed in seeds:
            task = Words(spaces, data, language, seed)
            for start in starts:
                run, name = measure(task.fit, start), f"{language} | {start} | {seed}"
                report(name, run, task.x[list(task.right)], task.y, task.are_right)


def dictionary(spaces: Path, data: Path, languages) -> None:
    print("to English | confidence from | entries | right, of those that the dictionary has")
    for language in languages:
        task = Words(spaces, data, language, 0)
        rows, confidence = task.fit("nothing").assign(task.x, task.y, 0)
        bands, known = np.digitize(confidence, BANDS) - 1, list(task.right)
        right = task.are_right(rows[known])
        for band in np.unique(bands[known]):
            figures = (bands == band).sum(), f"{right[bands[known] == band].mean():.0%}"
            print(language, BANDS[band], *figures, sep=" | ", flush=True)


def pivot(spaces: Path, data: Path) -> None:
    """German to French through English, on words whose English translations no fit has seen."""
    tasks = german, french = [Words(spaces, data, language, 0) for language in ("de", "fr")]
    english = german.y
    held = set(np.flatnonzero(np.random.default_rng(0).random(len(english)) < 0.25))
    in_french = defaultdict(set)
    for word, meanings in french.right.items():
        for meaning in meanings & held:
            in_french[meaning].add(word)
    right = {a: set().union(*(in_french[b] for b in bs)) for a, bs in german.right.items()}
    asked = [word for word in right if right[word]]

    def centred(vectors: np.ndarray) -> np.ndarray:
        return unit_length(unit_length(vectors) - unit_length(vectors).mean(axis=0))

    def placed(task: Words, method: str) -> np.ndarray:
        seen = {word: meanings for word, meanings in task.right.items() if not meanings & held}
        rows, columns = np.array([(a, b) for a in seen for b in seen[a]]).T
        x, y = task.x, english
        if method == "Procrustes in SciPy":
            return centred(x) @ orthogonal_procrustes(centred(x)[rows], centred(y)[columns])[0]
        with tempfile.TemporaryDirectory() as folder:
            export(Matcher(method).fit(x[rows], y[columns], x, y), x, y, folder, into="target")
            return read_vectors(Path(folder, "source.parquet")).matrix

    for method in ("Procrustes in SciPy", "auto", "procrustes", "ridge-yx"):
        x, y = (placed(task, method) for task in tasks)
        best = zip(asked, (x[asked] @ y.T).argmax(axis=1), strict=True)
        print(f"{method}: P@1 {np.mean([b in right[a] for a, b in best]):.1%} of {len(asked)}")


def texts(vectors: SentenceVectors, seeds) -> None:
    """Each model encodes one half. The test texts are in neither, and are ranked among all."""
    parts = [[vectors.load(*part, model)[1] for part in TEXTS] for model in ("minilm", "e5")]
    x, y = map(np.vstack, parts)
    print("MiniLM to e5 | seed | aligned by | agreement | top 1 of 2,000 | CPU seconds")
    for seed in seeds:
        held, rest = np.split(np.random.default_rng(seed).permutation(len(x)), [HELD_OUT])
        first, second = np.array_split(rest, 2)
        for name, given in (
            ("disjoint halves", (None, None, x[first], y[second])),
            ("the same, with 25 pairs", (x[first[:FEW]], y[first[:FEW]], x[first], y[second])),
            ("MedQuAD against banking77", (None, None, np.vstack(parts[0][:2]), parts[1][2])),
        ):
            run = measure(aligned, seed, *given)
            report(f"{name} | {seed}", run, x[held], y[held], np.arange(HELD_OUT).__eq__)


def unrelated(seeds) -> None:
    print("unrelated generated mixtures: items x dimensions, clusters | called aligned")
    for shape in ((300, 3, 4), (1000, 10, 10), (500, 32, 8), (1000, 16, 20), (1000, 64, 1)):
        claims = 0
        for seed in seeds:
            rng = np.random.default_rng(seed)
            sides = _mixture(*shape, rng), _mixture(*shape, rng)
            claims += aligned(seed, None, None, *sides) is not None
        print("{} x {}, {}".format(*shape), f"{claims} of {len(seeds)}", sep=" | ", flush=True)


def _mixture(count: int, width: int, clusters: int, rng: np.random.Generator) -> np.ndarray:
    centres = rng.normal(size=(clusters, width))[rng.integers(clusters, size=count)]
    return (centres + 0.4 * rng.normal(size=centres.shape)) / np.sqrt(1 + np.arange(width))


if __name__ == "__main__":
    parser = SentenceVectors.parser(__doc__)
    parser.add_argument("table", choices=("words", "dictionary", "pivot", "texts", "unrelated"))
    parser.add_argument("--spaces", type=Path, default=Path("results/spaces"), help="the novels'")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES)
    parser.add_argument("--starts", nargs="+", choices=STARTS, default=STARTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    asked = parser.parse_args()
    warnings.simplefilter("ignore", HublessWarning)
    if asked.table == "words":
        words(asked.spaces, asked.data, asked.languages, asked.starts, asked.seeds)
    elif asked.table == "dictionary":
        dictionary(asked.spaces, asked.data, asked.languages)
    elif asked.table == "pivot":
        pivot(asked.spaces, asked.data)
    elif asked.table == "texts":
        texts(SentenceVectors(asked.data, asked.vectors), asked.seeds)
    else:
        unrelated(asked.seeds)
