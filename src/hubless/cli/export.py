"""`hubless export`: both spaces, mapped, for other tools to search."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from hubless.cli.arguments import (
    Encoding,
    KeyColumn,
    Limit,
    ModelPath,
    Source,
    Target,
    VectorColumn,
    check_output,
)
from hubless.cli.console import working
from hubless.errors import InputError
from hubless.progress import report

FILES = ("source.vec", "source.parquet", "target.vec", "target.parquet")
LEFT_BY_VERSION_0_1 = f".{8 * '[0-9a-f]'}-{16 * '[0-9a-f]'}.partial"  # when it was killed


def export(
    model_path: ModelPath,
    source: Source,
    target: Target,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")
    ],
    limit: Limit = None,
    uncorrected: Annotated[
        bool, typer.Option("--uncorrected", help="Leave out the model's hubness correction.")
    ] = False,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write both spaces, mapped, for gensim, faiss or a vector database.

    Searching `target` with a vector of `source`, by cosine, inner product or Euclidean distance,
    gives the model's ranking. Each side comes as word2vec text and as Parquet.

    \b
    Example:
      hubless export de-en.parquet de.vec en.vec -o mapped
    """
    for name in FILES:
        check_output(output / name, model_path, source, target)
    from hubless.cli.loading import Reading, keyed_pair, read_for
    from hubless.formats.atomic import atomic_output
    from hubless.formats.locking import sole_writer
    from hubless.formats.spaces import Space, write_space
    from hubless.formats.vectors.writing import write_word2vec_text
    from hubless.matching.embedding import embed, require_foldable
    from hubless.matching.storage import load_model

    model = load_model(model_path)
    if not uncorrected:
        try:
            require_foldable(model)
        except InputError as error:
            raise InputError(
                f"{model_path}: {error} The option for that is --uncorrected."
            ) from None
    with working():
        reading = Reading(limit, key_column, vector_column, encoding)
        sources, targets = read_for(model, {"source": source, "target": target}, reading)
        sources, targets = keyed_pair(model, sources, targets)
        if uncorrected:
            model = model.corrected(None, {}, model.reference[:0])
        report("mapping the vectors")
        labels, map_queries = embed(model, targets.matrix)
        spaces = {
            "source": Space(sources.keys, map_queries(sources.matrix)),
            "target": Space(targets.keys, labels),
        }
        # The four files belong together: all are written before any takes its place.
        with sole_writer(output), ExitStack() as pending:
            for stale in output.glob(LEFT_BY_VERSION_0_1):
                stale.unlink()
            for done, name in enumerate(FILES):
                report(f"writing {name}", done, len(FILES))
                scratch = pending.enter_context(atomic_output(output / name))
                if name.endswith(".vec"):
                    write_word2vec_text(scratch, spaces[Path(name).stem])
                else:
                    write_space(scratch, spaces[Path(name).stem], {"method": str(model.method)})
    print(
        f"Wrote {', '.join(FILES)} into {output}.\nSearch target with a vector of source: "
        f"cosine, inner product and Euclidean distance all rank as {model.method} does."
    )
