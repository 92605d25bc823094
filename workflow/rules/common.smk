# The rules' input functions, and their slices of the config.

from hubless.errors import InputError
from hubless.mappings.registry import MAPPINGS, entry_of_mapping
from hubless.matching.method import CHOOSERS, Method
from hubless.names.registry import METHODS as NAMES_METHODS
from hubless.pipeline.describing import config_in_use, describe, figures_of, sheets_of
from hubless.pipeline.config import WITH_SPELLING
from hubless.pipeline.paths import escape, unescape
from hubless.pipeline.resources import BAD_INPUT_FIRST, is_large
from hubless.pipeline.sources import Source
from hubless.pipeline.study import name_in
from hubless.retrieval.methods import TEXT_METHODS
from hubless.search.corrections.registry import CORRECTIONS, entry_of

PUBLISHED = Source(Path(), Path(ROOT, "resources", "published.tsv").absolute())
SOURCES = {
    source.name: source
    for files in [*SPACE_FILES.values(), *TASK_FILES.values(), {"published": PUBLISHED}]
    for source in files.values()
}


def output_for(pattern, **parts):
    return pattern.apply_wildcards(parts)


@exit_on_bad_input()
def look_up(known, part):
    if name_in(part) not in known:
        raise InputError(f"{name_in(part)}: no experiment in `run` makes it. Check the config.")
    return name_in(part)


@exit_on_bad_input()
def point_of(wildcards):
    """The job's seed and swept values, where they are not the config's own."""
    return study.point_in(*wildcards)


def settings_of(wildcards):
    return study.config_at(point_of(wildcards))


def setting(key):
    return lambda wildcards: getattr(settings_of(wildcards), key)


# Files


def file_input(source):
    """Return a user's file, marked ancient, or the output of `download` that has its path."""
    if source is None:
        return []
    # Snakemake would take braces in a path for a wildcard.
    if source.url or re.search("[{}<>]", str(source.path)):
        return rules.download.output.location.apply_wildcards({"download": source.name})
    return ancient(local(str(source.path)))


def download_of(wildcards):
    return SOURCES[wildcards.download]


def url_variable(wildcards):
    """Pass the URL in an environment variable, to keep credentials out of files and commands."""
    if url := download_of(wildcards).url:
        variable = f"HUBLESS_URL_{wildcards.download[-8:]}"
        os.environ.update({variable: url})
        return variable


# Spaces


def space_of(wildcards):
    return settings_of(wildcards).spaces[look_up(SPACE_FILES, wildcards.space)]


def space_key(key):
    return lambda wildcards: getattr(space_of(wildcards), key)


def space_file(key=None):
    """By default, the file of the key that gives the space its kind."""

    def file(wildcards):
        kind = space_of(wildcards).kind
        return file_input(SPACE_FILES[name_in(wildcards.space)].get(key or kind))

    return file


def file_to_read(wildcards):
    if space_of(wildcards).is_corpus:
        return space_at(rules.word2vec, "word2vec", name_in(wildcards.space), point_of(wildcards))
    return space_file()(wildcards)


def corpus_of(wildcards):
    look_up(map(unescape, CORPORA), wildcards.corpus)
    return CORPORA[wildcards.corpus]


def tokens_of(wildcards):
    corpus = CORPUS_OF[look_up(CORPUS_OF, wildcards.space)]
    count = corpus.jobs(len(gather.tokenise("{scatteritem}")))
    parts = ({"corpus": corpus.name, "scatteritem": f"{n + 1}-of-{count}"} for n in range(count))
    return list(map(rules.tokenise.output.tokens.apply_wildcards, parts))


def part_of(wildcards):
    """The job's number from 0, and the number of jobs."""
    number, _, count = wildcards.scatteritem.partition("-of-")
    return int(number) - 1, int(count)


def spaces_that(test):
    """A wildcard constraint, for rules that share the pattern of their output."""
    names = [escape(name) for name, space in settings.spaces_in_use.items() if test(space)]
    return f"(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?:@[^/]+)?"


def unit_length_unless_projected(wildcards):
    return space_of(wildcards).unit_length and not space_of(wildcards).project


def shards_of(wildcards):
    """Use several shards for a large input, for a download, or with `--set-scatter`."""
    kind = space_of(wildcards).kind
    source = SPACE_FILES[name_in(wildcards.space)][kind]
    is_asked = "encode" in workflow.resource_settings.overwrite_scatter
    is_split = is_asked or source.url or is_large(kind, source.path)
    return [
        output_for(rules.encode.output.shard, space=wildcards.space, scatteritem=item)
        for item in (gather.encode("{scatteritem}") if is_split else ["1-of-1"])
    ]


def text_columns(wildcards):
    space = space_of(wildcards)
    key = None if space.key_column is None else str(space.key_column)
    return {"text": space.column, "key": key, "class_name": space.class_column}


def word2vec_of(wildcards):
    return settings_of(wildcards).word2vec_of(space_of(wildcards))


def space_at(maker, stage, name, point):
    return output_for(maker.output.space, space=study.part(stage, name, point))


def finished_space(name, point):
    if study.config_at(point).spaces[name].project:
        return space_at(rules.project, "projected", name, point)
    return space_at(rules.read_space, "space", name, point)


# Experiments


def name_of(wildcards):
    return look_up(settings.run, wildcards.experiment)


def task_of(wildcards):
    return settings_of(wildcards).experiments[name_of(wildcards)]


def task_key(key):
    """None for a task that has no such key."""
    return lambda wildcards: getattr(task_of(wildcards), key, None)


def task_or_top_level(key):
    return lambda wildcards: getattr(task_of(wildcards), key) or getattr(settings, key)


def experiment_file(pattern, name, point, stage="experiment", **parts):
    return output_for(pattern, experiment=study.part(stage, name, point), **parts)


def task_file(key):
    return lambda wildcards: file_input(TASK_FILES[name_of(wildcards)].get(key))


def task_space(key):
    return lambda wildcards: finished_space(getattr(task_of(wildcards), key), point_of(wildcards))


def task_methods(wildcards):
    return settings.methods_of(task_of(wildcards))


def side_of(name, side, point):
    """The queries (`source`) or the labels (`target`) of a matching experiment."""
    task = settings.experiments[name]
    if task.task == "synthetic":
        return experiment_file(rules.generate.output.space, name, point, "pairs", side=side)
    if task.task == "classes" and side == "target":
        return experiment_file(rules.label_classes.output.space, name, point, "pairs")
    return finished_space(getattr(task, side), point)


def source_space(wildcards):
    return side_of(name_of(wildcards), "source", point_of(wildcards))


def target_space(wildcards):
    return side_of(name_of(wildcards), "target", point_of(wildcards))


def texts_of(side):
    return lambda wildcards: file_input(SPACE_FILES[getattr(task_of(wildcards), side)]["texts"])


def pairs_of(name, point):
    return experiment_file(rules.pair.output.pairs, name, point, "pairs")


def training_pairs(wildcards):
    """For retrieval, `pairs` are the test pairs if there are `train_pairs`."""
    files = TASK_FILES[name_of(wildcards)]
    return file_input(files.get("train_pairs") or files.get("pairs"))


def test_pairs(wildcards):
    files = TASK_FILES[name_of(wildcards)]
    return file_input(files.get("pairs" if "train_pairs" in files else "test_pairs"))


def spaces_with_a_dictionary(wildcards):
    task = task_of(wildcards)
    has_dictionary = task.task == "pairs" and (task.pairs or task.test_pairs)
    return [source_space(wildcards), target_space(wildcards)] if has_dictionary else []


def examples_dataset(wildcards):
    task = task_of(wildcards)
    return settings.spaces[task.source].dataset if task.task == "classes" else None


def draws_of_records(wildcards):
    task = task_of(wildcards)
    return settings.folds if task.records_per_name or isinstance(task.names, int) else 1


# Methods


def spelt_methods(wildcards):
    return settings.spelling_methods_of(task_of(wildcards))


def method_of(wildcards):
    name = look_up(task_methods(wildcards) + spelt_methods(wildcards), wildcards.method)
    return settings.method(name.removesuffix(WITH_SPELLING))


def mapping_of(wildcards):
    fits = settings.fits_of(task_of(wildcards)) + spelt_methods(wildcards)
    return look_up(fits, wildcards.mapping).removesuffix(WITH_SPELLING)


def has_spelling(wildcards):
    return name_in(wildcards.mapping).endswith(WITH_SPELLING)


def correction_settings_of(wildcards):
    return settings_of(wildcards).correction_settings(method_of(wildcards).correction)


def fit_to_score(wildcards):
    """A fit with spelling depends on the correction, so methods cannot share it."""
    name = name_in(wildcards.method)
    fitted = name if name.endswith(WITH_SPELLING) else str(method_of(wildcards).fitted)
    return fit_of(name_of(wildcards), fitted, point_of(wildcards))


def fit_of(name, mapping, point):
    part = study.part("fit", mapping, point)
    return experiment_file(rules.fit.output.model, name, point, mapping=part)


def variants_of(methods, wildcards):
    """Each method with each of its own points."""
    name = name_of(wildcards)
    return [(one, point) for one in methods for point in study.points("score", one, name)]


def for_methods(pattern, methods, wildcards):
    parts = (study.part("score", *variant) for variant in variants_of(methods, wildcards))
    return [output_for(pattern, experiment=wildcards.experiment, method=part) for part in parts]


def generalised_accuracies(wildcards):
    if task_of(wildcards).task != "classes":
        return []
    return for_methods(rules.generalise.output.accuracies, task_methods(wildcards), wildcards)


def plugin_files(method):
    return [Path(one.file) for one in method.plugins.values() if one.file.endswith(".py")]


def mapping_modules(wildcards):
    method = settings.method(mapping_of(wildcards))
    if method.mapping not in CHOOSERS:
        return [entry_of_mapping(method.mapping).module, *plugin_files(method)]
    entrants = [entry for entry in MAPPINGS.values() if entry.in_auto]
    return [entry.module for entry in [*entrants, *CORRECTIONS.values()]] + plugin_files(method)


def correction_modules(wildcards):
    method = method_of(wildcards)
    entries = [entry_of(method.correction), *CORRECTIONS.values()]
    used = entries if method.mapping in CHOOSERS else entries[:1]
    return [entry.module for entry in used] + plugin_files(method)


def all_modules(wildcards):
    return [entry.module for entry in [*MAPPINGS.values(), *CORRECTIONS.values()]]


def clustering_modules(wildcards):
    entry = NAMES_METHODS[look_up(task_methods(wildcards), wildcards.method)]
    return [f"hubless.names.{entry.function.partition(':')[0]}"]


# The whole run


def all_experiments():
    """Each experiment at each of its seeds, and of the swept values that all its methods share."""
    return [(name, one) for name in settings.run for one in study.points("experiment", name, name)]


def measures_of(name, point):
    makers = {"names": rules.measure_names, "migration": rules.migrate, "linkage": rules.link}
    maker = makers.get(settings.experiments[name].task, rules.measure)
    return experiment_file(maker.output.measures, name, point)


def for_each(pattern, names):
    """The figures and the tables' notes are of an experiment's main point."""
    return [experiment_file(pattern, name, study.main_point(name)) for name in names]


def all_spaces(side):
    return [side_of(name, side, study.main_point(name)) for name in settings.matching]


def all_pairs():
    return [pairs_of(name, study.main_point(name)) for name in settings.matching]


def all_fits():
    return [
        fit_of(name, mapping, study.main_point(name))
        for name in settings.matching
        for mapping in settings.fits_of(settings.experiments[name])
    ]


def all_scores():
    pattern = rules.score.output.scores
    return [
        experiment_file(pattern, name, point, method=study.part("score", method, point))
        for name in settings.matching
        for method, point in study.runs(name)
    ]


def all_names():
    pattern = rules.measure_names.output.measures
    return [
        experiment_file(pattern, name, point)
        for name, point in all_experiments()
        if settings.experiments[name].task == "names"
    ]


def sweep_figures():
    keys = dict.fromkeys(key for sweep in study.sweeps.values() for key in sweep)
    return {f"sweep-{escape(key)}": key for key in keys}


def users_files():
    return [file for file in map(file_input, SOURCES.values()) if is_flagged(file, "ancient")]


def all_simulations():
    return rules.simulate_theory.output.simulations if settings.theory else []


def described_experiments():
    return {
        name: describe(study, name) | {"downloads": downloads_behind(name)} for name in settings.run
    }


def downloads_behind(name):
    parts = [*map(SPACE_FILES.get, settings.experiments[name].space_names), TASK_FILES[name]]
    return [str(source.path) for files in parts for source in files.values() if source.url]
