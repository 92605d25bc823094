"""`export`: both spaces, mapped and corrected, for other tools to search."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from hubless import progress
from hubless.errors import InputError, require_choice
from hubless.formats.artefacts import read_notes
from hubless.formats.atomic import atomic_output, sole_writer
from hubless.formats.inputs import Vectors, as_space
from hubless.formats.paths import check_inputs, check_output
from hubless.formats.spaces import Space, write_space
from hubless.formats.streams import StrPath
from hubless.formats.vectors.writing import write_word2vec_text
from hubless.matching.embedding import embed, require_foldable
from hubless.matching.inputs import as_model, read_labels, refuse_mixed_classes, with_spelling
from hubless.matching.pivot import into_target

FILES = ("source.vec", "source.parquet", "target.vec", "target.parquet")


def export(
    matcher: Any,
    source: Vectors,
    target: Vectors,
    output: StrPath,
    *,
    uncorrected: bool = False,
    into: str = "shared",
) -> str:
    """Write the vectors of `Matcher.embed` for both spaces, as word2vec text and as Parquet.

    Parameters
    ----------
    matcher : Matcher or path
        A fitted matcher, or its file.
    source, target : vectors in any form
    output : str or path
        The folder for `source.vec`, `source.parquet`, `target.vec` and `target.parquet`.
    uncorrected : bool
        Leave out the hubness correction. Some corrections cannot be exported.
    into : "shared" or "target"
        With "target", the target is written as it is, and the source in its coordinates, with no
        correction. Sources that were fitted to one target can then be compared by their cosines.

    Returns
    -------
    str
        The method whose ranking the files give or, with `into="target"`, come near.

    Examples
    --------
    >>> hubless.export(matcher, "examples/words/de.vec", "examples/words/en.vec", "mapped")
    'procrustes+csls'
    """
    check_inputs(source, target)
    require_choice("into", into, ("shared", "target"))
    paths = [Path(output, name) for name in FILES]
    for path in paths:
        check_output(path, matcher, source, target)
    _refuse_to_replace_other_data(paths)
    model = as_model(matcher).require_aligned()
    model = (
        model.corrected(None, {}, model.reference[:0]) if uncorrected or into == "target" else model
    )
    require_foldable(model)
    sources = as_space(source, "source")
    targets = read_labels(model, target, sources)
    refuse_mixed_classes(model, targets)
    progress.report("mapping the vectors")
    x, y = with_spelling(model, sources, targets)
    if into == "target":
        queries, labels = into_target(model, x, y), targets.matrix
    else:
        labels, map_queries = embed(model, y)
        queries = map_queries(x)
    spaces = {"source": Space(sources.keys, queries), "target": Space(targets.keys, labels)}
    # The four files belong together, so all are written before any takes its place.
    with sole_writer(Path(output)), ExitStack() as pending:
        for done, path in enumerate(paths):
            progress.report(f"writing {path.name}", done, len(paths))
            scratch = pending.enter_context(atomic_output(path))
            if path.suffix == ".vec":
                write_word2vec_text(scratch, spaces[path.stem])
            else:
                write_space(scratch, spaces[path.stem], {"method": str(model.method)})
    return str(model.method)


def _refuse_to_replace_other_data(paths: list[Path]) -> None:
    """The user named only the folder. An earlier export is known by its Parquet files' notes."""
    for path in filter(Path.is_file, paths):
        with suppress(InputError):
            if "method" in read_notes(path.with_suffix(".parquet")):
                continue
        raise InputError(f"{path}: is not of an export, and would be lost. Choose another folder.")
