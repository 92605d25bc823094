"""The jobs that build a space: corpus -> tokens -> word2vec, or a file; then a projection."""

from hubless.pipeline import paths
from hubless.pipeline.config import Space
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan
from hubless.pipeline.sources import file_arguments, local_path


def add_space(plan: Plan, name: str) -> str:
    space = plan.config.spaces[name]
    output = paths.fill(paths.SPACE, space=name)
    is_corpus = space.corpus or space.builtin == "wikipedia-sample"
    built = plan.add((_training if is_corpus else _reading)(plan, name, space, output))
    if not space.project:
        return built
    settings = {"dimensions": space.project, "seed": plan.config.seed}
    settings["unit_length"] = space.unit_length
    projected = paths.fill(paths.PROJECTED_SPACE, space=name)
    return plan.add(Job("project", [projected], {"space": built}, settings=settings))


def _training(plan: Plan, name: str, space: Space, output: str) -> Job:
    tokenising = Job(
        "tokenise",
        [paths.fill(paths.TOKENS, space=name)],
        **file_arguments(plan, f"spaces.{name}", {"corpus": space.corpus}),
        settings={"language": space.language, "passages": space.passages},
    )
    word2vec = plan.config.word2vec.model_dump() | space.word2vec.model_dump(exclude_unset=True)
    settings = {
        "word2vec": word2vec | {"seed": plan.config.seed, "limit": space.limit},
        "unit_length": space.unit_length and not space.project,
    }
    return Job("word2vec", [output], {"tokens": plan.add(tokenising)}, settings=settings)


def _reading(plan: Plan, name: str, space: Space, output: str) -> Job:
    settings = space.model_dump(include={"builtin", "model", "dataset", "limit"})
    settings["unit_length"] = space.unit_length and not space.project
    sources = space.model_dump(include={"vectors", "features", "attributes", "classes"})
    if space.model and local_path(plan.config, space.model).is_dir():
        sources["model"] = [space.model]
    head = space.limit + 1 if space.vectors and space.limit else None  # one more for the header
    arguments = file_arguments(plan, f"spaces.{name}", sources, head)
    return Job(f"read_{space.kind}", [output], **arguments, settings=settings)
