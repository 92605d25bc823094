"""Every key of the config, with its type and meaning. The schema is generated from this."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, ValidationInfo

from hubless.errors import InputError, unknown
from hubless.linking.methods import LINKAGE_METHODS
from hubless.mappings.registry import Grids, checked_grids
from hubless.matching.method import CHOOSERS, NO_KEYS, UNPAIRED, WITH_KEYS, Method, Plugins
from hubless.migration.routes import ROUTES
from hubless.names.registry import METHODS as NAMES_METHODS
from hubless.retrieval.methods import TEXT_METHODS
from hubless.search.corrections.registry import CORRECTIONS, entry_of

LONGEST_NAME_BYTES = 64
WITH_SPELLING = "+spelling"  # after a method, in the names of its files


def _short(name: str) -> str:
    if not 0 < len(name.encode()) <= LONGEST_NAME_BYTES:
        raise ValueError(f"a name must have 1 to {LONGEST_NAME_BYTES} bytes, to fit in a path.")
    return name


def _names_method(name: str) -> str:
    if name not in NAMES_METHODS:
        raise ValueError(unknown("method for names", name, NAMES_METHODS))
    return name


def _method(name: str, info: ValidationInfo) -> str:
    return name if name in TEXT_METHODS else str(Method.parse(name, info.context or {}))


def _grids(grids: Grids, info: ValidationInfo) -> Grids:
    return checked_grids(grids, info.context or {})


def _flattened(sweep: Any) -> Any:
    """`csls: {k: [1, 5]}` is `csls.k: [1, 5]`, which is how `--config` passes it."""
    if not isinstance(sweep, dict):
        return sweep
    flat: dict[str, Any] = {}
    for key, values in sweep.items():
        parts = _flattened(values) if isinstance(values, dict) else {"": values}
        flat |= {f"{key}.{part}".rstrip("."): one for part, one in parts.items() if one is not None}
    return {key.removeprefix("grids."): values for key, values in flat.items()}


def section_of(correction: str | None) -> str:
    return (correction or "").replace("-", "_")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _distinct(names: list[Any]) -> list[Any]:
    return list(dict.fromkeys(names))


_ONE_OR_MORE = BeforeValidator(_listed, json_schema_input_type=str | list[str])
Name = Annotated[str, AfterValidator(_short)]
MethodName = Annotated[str, AfterValidator(_method)]
NamesMethodName = Annotated[str, AfterValidator(_names_method)]
# Past these bounds, a run would never end or would compute with infinities.
Count = Annotated[int, Field(gt=0, le=10**9)]
SmallCount = Annotated[int, Field(gt=0, le=100_000)]
Amount = Annotated[float, Field(ge=1e-6, le=1e6)]
Share = Annotated[float, Field(ge=0.001, le=0.999)]
Grid = Annotated[
    list[bool | int | float | str],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=float | str | list[bool | float | str]),
]
Sweep = Annotated[dict[str, Grid], BeforeValidator(_flattened, json_schema_input_type=dict)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
# A path or a URL, or a list of them. The first one found on disk is used, or else the last.
Sources = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1), _ONE_OR_MORE]


class Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Suggest the nearest key for an unknown one. `key: null` unsets an inherited key."""
        if not isinstance(given, dict):
            return given
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in keys:
                raise ValueError(unknown("key", str(key), keys))
        return {key: value for key, value in given.items() if value is not None}


class Word2Vec(Section):
    """How a corpus becomes word vectors, by CBOW."""

    dimensions: SmallCount = 500
    """The length of a vector."""
    window: SmallCount = 10
    """The words on each side that make a context."""
    min_count: Count = 5
    """Rarer words get no vector."""
    epochs: Annotated[int, Field(gt=0, le=10_000)] = 5
    """Passes over the corpus."""
    learning_rate: Annotated[float, Field(ge=1e-4, le=10)] = 0.05
    """The initial learning rate. The default is the original tool's, and twice gensim's."""
    threads: Annotated[int, Field(gt=0, le=512)] = 1
    """More than one is faster, but the vectors then differ from run to run."""


class Downloads(Section):
    """How URLs are fetched."""

    attempts: Count = 5
    """Give up after this many tries in a row that make no progress."""
    timeout: Amount = 60.0
    """Seconds of silence that count as a failed try."""
    sha256: dict[str, Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]] = {}
    """The checksum that a URL's file must have, by URL."""


# The keys, of a space or an experiment, that take a path or a URL.
SOURCE_KEYS = (
    *("corpus", "vectors", "features", "attributes", "texts", "images", "classes"),
    *("pairs", "train_pairs", "test_pairs", "test_classes", "splits", "records", "dtd"),
    *("left", "right"),
)
SPACE_KINDS = ("corpus", "vectors", "features", "attributes", "texts", "images", "model", "builtin")
ENCODED_KINDS = ("texts", "images")


class SpaceSection(Section):
    """Keys and their vectors. Exactly one of the first eight keys says where they come from."""

    corpus: Sources | None = None
    """Prose or tokenised text to train word2vec on: a file, a folder, or one on the Hub."""
    vectors: Sources | None = None
    """A file of vectors with distinct keys."""
    features: Sources | None = None
    """Examples keyed by their class: a vector file, or the layout of AwA, AwA2 or xlsa17."""
    attributes: Sources | None = None
    """Attribute vectors of classes, from xlsa17 or AwA's base archive."""
    texts: Sources | None = None
    """Texts for `model` to encode: a line each, CSV, TSV, JSON Lines or Parquet."""
    images: Sources | None = None
    """A folder of photos for `model` to encode, with a subfolder a class."""
    model: str | None = None
    """A Hugging Face model's name or folder. Alone, it gives its token embeddings."""
    builtin: Literal["wikipedia-sample", "digit-images", "seven-segment-codes"] | None = None
    """Data that comes with the install. The first is a corpus."""
    limit: Count | None = None
    """Keep at most this many rows: the first ones or, of a corpus, the most frequent words."""
    project: SmallCount | None = None
    """Reduce to this many dimensions by Gaussian random projection."""
    unit_length: bool = False
    """Scale each vector, and each class's vector made from them, to length 1."""
    language: str | None = None
    """A corpus's language, if it states none or another. `ja` is segmented."""
    tokenised: bool | None = None
    """True keeps a corpus's words as they are, and false tokenises it. Unset, its text decides."""
    passages: Literal["all", "even", "odd"] = "all"
    """Which lines or paragraphs of a corpus to train on."""
    word2vec: Word2Vec = Word2Vec()
    """Keys that replace the top-level `word2vec` ones for this space."""
    dataset: str | None = None
    """The folder to read inside xlsa17.zip, such as `AWA2`."""
    classes: Sources | None = None
    """AwA2's base archive or classes.txt, which names the classes of its features."""
    prompt: str | None = None
    """Put before each of `texts`, such as E5's "query: "."""
    precision: Literal["float32", "bfloat16", "float16"] = "float32"
    """What `model` encodes `texts` or `images` in. Only float32 agrees across kinds of node."""
    column: Annotated[list[str], _ONE_OR_MORE] = []
    """The columns with the text, or for `texts` a template such as "{name}. {description}"."""
    class_column: str | None = None
    """The column of `texts` that holds each one's class."""
    key_column: int | str | None = None
    """The column of `texts` or `vectors` that holds the keys."""
    vector_column: str | None = None
    """The column or array of `vectors` that holds the vectors, where there are several."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1252, if it is not Unicode."""

    @pydantic.model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = [kind for kind in SPACE_KINDS if getattr(self, kind)]
        if given and given[0] in ENCODED_KINDS:
            if not self.model:
                raise ValueError(f"`{given[0]}` needs a `model` to encode them. Add its name.")
            given.remove("model")
        if len(given) != 1:
            raise ValueError(
                f"a space needs exactly one of {', '.join(SPACE_KINDS)}, but has "
                f"{' and '.join(given) or 'none'}. To unset an inherited key, set it to null."
            )
        if self.corpus and self.column[1:]:
            raise ValueError("a corpus has its text in one `column`. Name only that one.")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in SPACE_KINDS if getattr(self, kind))

    @property
    def is_encoded(self) -> bool:
        return self.kind in ENCODED_KINDS

    @property
    def is_corpus(self) -> bool:
        return bool(self.corpus) or self.builtin == "wikipedia-sample"


class Task(Section):
    """Keys of every experiment."""

    note: str = ""
    """A sentence on the data, shown with its table."""
    published: str | None = None
    """The paper's name for the same data. Its figures are shown beside ours."""
    substitute: bool = False
    """The data only stands in for the paper's, so the published figures are marked."""

    @property
    def is_inductive(self) -> bool:
        """Whether methods see only the queries of their training pairs."""
        return getattr(self, "inductive", isinstance(self, RetrievalTask))

    @property
    def space_names(self) -> list[str]:
        return [getattr(self, side) for side in ("source", "target") if hasattr(self, side)]


class MatchingTask(Task):
    """Keys of every task but `names`, `migration` and `linkage`."""

    methods: Annotated[list[MethodName], Field(min_length=1)] | None = None
    """Methods that replace the top-level list."""
    extra_methods: list[MethodName] = []
    """Methods added to that list."""
    baseline: MethodName | None = None
    """Replaces the top-level `baseline`."""
    sweep: Sweep | None = None
    """Replaces the top-level `sweep`."""
    test_share: Share | None = None
    """Replaces the top-level `test_share`."""
    train_size: Annotated[Count, Field(ge=2)] | None = None
    """Replaces the top-level `train_size`."""
    candidates: Literal["test", "all"] = "test"
    """Rank against the test targets, as the paper does, or the whole target space, as MUSE does."""


class SyntheticTask(MatchingTask):
    """Two random linear views of the same hidden vectors. The defaults are the paper's."""

    task: Literal["synthetic"]
    size: Annotated[int, Field(ge=10, le=10**7)] = 10_000
    """The number of pairs."""
    latent: SmallCount = 3000
    """The dimensions of the hidden vectors."""
    dimensions: SmallCount = 300
    """The dimensions of each view."""


class PairsTask(MatchingTask):
    """Items of one space matched with those of another, as words with their translations."""

    task: Literal["pairs"]
    source: Name
    """The space of the queries."""
    target: Name
    """The space of the labels."""
    pairs: Sources | None = None
    """The dictionary. Without one, equal keys make the pairs."""
    test_pairs: Sources | None = None
    """A fixed test dictionary, which gives one fold."""
    swap: bool = False
    """The dictionary has the target in its first column."""
    languages: tuple[str, str] | None = None
    """The source's and the target's codes, for a dictionary whose rows name their languages."""
    spelling: bool | list[MethodName] | None = None
    """Replaces the top-level `spelling`. A list names the only methods to run with it."""
    encoding: str | None = None
    """The encoding of the dictionaries, such as cp1252, if it is not Unicode."""


class RetrievalTask(MatchingTask):
    """Queries and the passages that answer them, or sentences and their translations."""

    task: Literal["retrieval"]
    source: Name
    """The space of the queries."""
    target: Name
    """The space of the passages."""
    pairs: Sources | None = None
    """The right answers, such as BEIR's qrels. Without them, equal keys make the pairs."""
    train_pairs: Sources | None = None
    """Training pairs, which also give the sample of queries. By default `pairs` are split."""
    language: str = "english"
    """The language in which BM25 stems words, or `none`."""
    same_space: bool = True
    """One model encoded both sides."""
    encoding: str | None = None
    """The encoding of the files of pairs, such as cp1252, if it is not Unicode."""
    candidates: Literal["test", "all"] = "all"
    """Rank all passages, or only those that answer a test query."""

    @pydantic.model_validator(mode="after")
    def _has_answers(self) -> Self:
        if self.train_pairs and not self.pairs:
            raise ValueError("`train_pairs` needs `pairs`, the answers to the test queries.")
        return self


class ClassesTask(MatchingTask):
    """Examples matched with the vectors of their classes' names, some classes unseen."""

    task: Literal["classes"]
    source: Name
    """The space of the examples, keyed by class."""
    target: Name
    """The space that holds the classes' names, or their words."""
    test_share: Annotated[float, Field(ge=0.001, le=1)] | None = None
    """Replaces the top-level `test_share`. At 1, every class is unseen, as with CLIP."""
    test_classes: Sources | None = None
    """A file of the unseen classes, which gives one fold. Without one, they are drawn at random."""
    splits: Sources | None = None
    """xlsa17's zip or att_splits.mat, for its fixed split of the examples."""
    generalised: bool = False
    """With `splits`: test on its examples of seen classes too, against all classes."""
    inductive: bool = False
    """Mappings and corrections see the training examples alone, and no test example."""

    @pydantic.model_validator(mode="after")
    def _one_split(self) -> Self:
        if self.splits and self.test_classes:
            raise ValueError("`splits` and `test_classes` both fix the split. Keep one.")
        if self.generalised and not self.splits:
            raise ValueError("`generalised` needs `splits`, which names the seen test examples.")
        return self


class MigrationTask(Task):
    """A move from one embedding model to another, simulated on data that both have embedded."""

    task: Literal["migration"]
    old: Name
    """The space of the documents, by the old model."""
    new: Name
    """The same documents, by the new model."""
    queries: Name
    """The space of the queries, by the new model."""
    old_queries: Name
    """The same queries, by the old model."""
    pairs: Sources
    """The right answers, such as BEIR's qrels."""
    train_pairs: Sources | None = None
    """Pairs that give the sample of queries. By default it is half the queries of `pairs`."""
    first: Annotated[int, Field(ge=20)] = 2000
    """How many documents are embedded again before the fit."""
    method: Annotated[str, AfterValidator(lambda name: str(Method.parse(name)))] = "auto"
    """What maps the new model's queries to the old documents."""

    @property
    def methods(self) -> list[str]:
        return list(ROUTES)

    @property
    def space_names(self) -> list[str]:
        return [self.old, self.new, self.queries, self.old_queries]


class LinkageTask(Task):
    """Two tables linked row to row, by `hubless link` and by TF-IDF with a Hungarian assignment."""

    task: Literal["linkage"]
    left: Sources
    """A table with a header."""
    right: Sources
    """The table to link it to."""
    pairs: Sources
    """The right links, as pairs of keys. They are used only for scoring."""
    columns: list[str] | None = None
    """The columns to compare, each as a heading or as `LEFT=RIGHT`. By default all are used."""

    @property
    def methods(self) -> list[str]:
        return list(LINKAGE_METHODS)


class NamesTask(Task):
    """Records clustered by author, within each name."""

    task: Literal["names"]
    methods: Annotated[list[NamesMethodName], Field(min_length=1)] = list(NAMES_METHODS)
    """The ways to cluster. The top-level list does not apply."""
    records: Sources | None = None
    """A file of records with `author_id`, to score against. Without one, records are generated."""
    dtd: Sources | None = None
    """DBLP's DTD, to be fetched beside the records."""
    abbreviate: bool = False
    """Take the full name as the truth, and show the methods only `J. Smith`."""
    names: Count | list[str] | None = None
    """How many names to draw for each fold, or a list of names. By default all are used."""
    records_per_name: Count | None = None
    """Draw at most this many records of a name for each fold. With no draws there is one fold."""


AnyTask = Annotated[
    SyntheticTask
    | PairsTask
    | RetrievalTask
    | ClassesTask
    | MigrationTask
    | LinkageTask
    | NamesTask,
    Field(discriminator="task"),
]


class RunConfig(Section):
    seed: Seed = 0
    """Seeds every random choice."""
    seeds: Annotated[list[Seed], BeforeValidator(_listed), AfterValidator(_distinct)] = []
    """Run every experiment once with each of these, in place of `seed`."""
    sweep: Sweep = {}
    """By setting, such as `csls.k`, the values to run. Several settings make a grid."""
    plugins: dict[str, str] = {}
    """Your own mappings, regressors and corrections by name, as `FILE.py:NAME` or `MODULE:NAME`."""
    baseline: MethodName | None = None
    """What the other methods are compared with: by default `ridge-yx`, `identity` or the first."""
    folds: Annotated[int, Field(gt=0, le=100)] = 4
    """How many splits, or draws of records, are averaged."""
    test_share: Share = 0.2
    """The share of source words, or of classes, that a random split holds out."""
    train_size: Annotated[Count, Field(ge=2)] | None = None
    """Train on this many of a fold's training pairs, drawn at random."""
    disjoint_folds: bool = False
    """Divide the words or classes into disjoint folds, instead of splitting at random."""
    data_dir: str = "resources"
    """Relative paths start here, and URLs are downloaded here."""
    run: Annotated[
        list[Name], Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct)
    ]
    """The experiments to run."""
    methods: Annotated[list[MethodName], Field(min_length=1), BeforeValidator(_listed)]
    """Each a `mapping` or a `mapping+correction`."""
    grids: Annotated[dict[str, dict[str, Grid]], AfterValidator(_grids)] = {}
    """By mapping and setting, the values that tuning chooses among. One value fixes a setting."""
    spelling: bool = False
    """Run the methods of every dictionary with the keys' spelling too, in columns of their own."""
    reference_size: Count = 20_000
    """The largest number of source vectors that a correction uses as its sample of queries."""
    theory: bool = True
    """Check the paper's lemma and theorems by simulation."""
    threads: Count = 1
    """Threads for each job that fits or scores. Above 1, last digits may depend on `--cores`."""
    word2vec: Word2Vec = Word2Vec()
    """How a corpus becomes word vectors."""
    downloads: Downloads = Downloads()
    """How URLs are fetched."""
    spaces: dict[Name, SpaceSection] = {}
    """The spaces, by name. Each is built once, and only if an experiment in `run` uses it."""
    experiments: dict[Name, AnyTask] = {}
    """The experiments, by name. Each has a `task`."""

    _imported: Plugins = PrivateAttr({})

    @pydantic.model_validator(mode="after")
    def _names_resolve(self, info: ValidationInfo) -> Self:
        self._imported = info.context or {}
        if self.disjoint_folds and self.folds < 2:
            raise ValueError("`disjoint_folds` needs `folds` of 2 or more.")
        for name in self.run:
            if name not in self.experiments:
                raise ValueError(f"run: {unknown('experiment', name, self.experiments)}")
            for space in set(self.experiments[name].space_names) - set(self.spaces):
                raise ValueError(f"experiments.{name}: {unknown('space', space, self.spaces)}")
            self._require_dictionary_if_unpaired(name)
        for name in self.matching:
            task = self.experiments[name]
            has_texts = task.task == "retrieval" and all(
                self.spaces[one].texts for one in task.space_names
            )
            for method in () if has_texts else TEXT_METHODS.keys() & self.methods_of(task):
                raise ValueError(
                    f"experiments.{name}: `{method}` needs the task `retrieval`, on `texts`."
                )
            if (baseline := self.baseline_of(task)) not in self.methods_of(task):
                raise ValueError(
                    f"experiments.{name}: the baseline {baseline} is not among its methods. Add "
                    "it to them, or give the experiment a `baseline` of its own."
                )
        return self

    def _require_dictionary_if_unpaired(self, name: str) -> None:
        """Where equal keys make the pairs, a method that looks at keys would see the answers."""
        task = self.experiments[name]
        if not isinstance(task, MatchingTask):
            return
        for method in map(Method.of, self.methods_of(task)):
            if method.mapping in UNPAIRED and not isinstance(task, PairsTask):
                raise ValueError(f"experiments.{name}: `{method}` is only for the task `pairs`.")
            if method.mapping == WITH_KEYS and isinstance(task, PairsTask) and not task.pairs:
                raise ValueError(
                    f"experiments.{name}: without `pairs`, equal keys are the answers, and "
                    f"`{method}` would see them. Use `{NO_KEYS}`."
                )

    def running(self, *tasks: str) -> list[str]:
        """The experiments in `run` that have one of these tasks."""
        return [name for name in self.run if self.experiments[name].task in tasks]

    @property
    def matching(self) -> list[str]:
        return [name for name in self.run if isinstance(self.experiments[name], MatchingTask)]

    @property
    def spaces_in_use(self) -> dict[str, SpaceSection]:
        used = (space for name in self.run for space in self.experiments[name].space_names)
        return {name: self.spaces[name] for name in used}

    def methods_of(self, experiment: AnyTask) -> list[str]:
        extra = experiment.extra_methods if isinstance(experiment, MatchingTask) else []
        spelt = named if isinstance(named := getattr(experiment, "spelling", None), list) else []
        return list(dict.fromkeys([*(experiment.methods or self.methods), *extra, *spelt]))

    @property
    def sweeps_limit(self) -> bool:
        own = (getattr(self.experiments[name], "sweep", None) or {} for name in self.run)
        return any(key.endswith("limit") for sweep in [self.sweep, *own] for key in sweep)

    def method(self, name: str) -> Method:
        return Method.of(name, self._imported)

    def plugins_of(self, name: str) -> dict[str, str]:
        """The entries of `plugins` that a method needs."""
        names = (one if one in self.plugins else one[:-3] for one in self.method(name).plugins)
        return {str(one): self.plugins[one] for one in names}

    def baseline_of(self, experiment: AnyTask) -> str:
        methods = self.methods_of(experiment)
        usual = ["ridge-yx", "identity"][:: -1 if experiment.task == "retrieval" else 1]
        asked = getattr(experiment, "baseline", None) or self.baseline
        return asked or next((name for name in usual if name in methods), methods[0])

    def spelling_methods_of(self, experiment: Task) -> list[str]:
        """The methods that also run with spelling, as their fits and scores are named."""
        if not isinstance(experiment, PairsTask):
            return []
        asked = experiment.spelling
        if asked is None:  # where equal keys make the pairs, their spelling is the answer
            asked = self.spelling and bool(experiment.pairs)
        methods = self.methods_of(experiment) if asked is True else asked or []
        return [method + WITH_SPELLING for method in dict.fromkeys(methods)]

    def fits_of(self, experiment: AnyTask) -> list[str]:
        """The fits that the experiment's methods share."""
        methods = (name for name in self.methods_of(experiment) if name not in TEXT_METHODS)
        return list(dict.fromkeys(str(Method.of(name).fitted) for name in methods))

    def word2vec_of(self, space: SpaceSection) -> dict[str, Any]:
        return self.word2vec.model_dump() | space.word2vec.model_dump(exclude_unset=True)

    def grids_of(self, method: str) -> Grids:
        """The grids that a fit of this method may use."""
        mapping = Method.of(method).mapping
        return {name: grid for name, grid in self.grids.items() if mapping in (name, *CHOOSERS)}

    def correction_settings(self, correction: str | None) -> dict[str, float]:
        section = getattr(self, section_of(correction), None)
        return section.model_dump() if section else {}


def with_corrections(base: type[RunConfig], corrections: Iterable[str]) -> type[RunConfig]:
    """Add a section for each correction with settings, so that a new one needs no code here."""
    sections: dict[str, Any] = {}
    for name in corrections:
        bounded = {int: Count, float: Amount} if name in CORRECTIONS else {}
        keys: dict[str, Any] = {
            key: (bounded.get(type(default), int | float), default)
            for key, default in entry_of(name).settings.items()
        }
        if keys and hasattr(base, section_of(name)) | (section_of(name) in base.model_fields):
            raise InputError(f"config at plugins: {name!r} is a key of the config. Rename it.")
        if keys:
            model = pydantic.create_model(str(name), __base__=Section, **keys)
            about = Field(model(), description=f"The settings of `+{name}`.")
            sections[section_of(name)] = model, about
    return pydantic.create_model("Config", __base__=base, **sections) if sections else base


Config = with_corrections(RunConfig, CORRECTIONS)
