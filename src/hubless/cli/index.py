"""`hubless index`, `hubless search` and `hubless export`."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import show_table, working
from hubless.formats.paths import check_output


def index(
    reading: args.Reading,
    model: args.ModelPath,
    target: args.Target,
    output: Annotated[Path, args.output_option("DIR", "The folder to save the index to.")],
    backend: Annotated[
        str,
        option(
            "exact|faiss|URL",
            "Where the labels are searched. `faiss` is faster but approximate. A URL such as "
            "postgresql://USER@HOST/DATABASE?table=NAME keeps them in PostgreSQL with pgvector.",
        ),
    ] = "exact",
    queries: Annotated[
        Path | None, option("FILE", "Vectors of typical queries, on which `faiss` is tuned.")
    ] = None,
    limit: args.Limit = None,
) -> None:
    """Map and correct the labels once, and save them as an index for fast search.

    \b
    Example:
      hubless index de-en.parquet en.vec -o en-index
    """
    from hubless.index.backend import backend_name
    from hubless.index.folder import MANIFEST, check_destination

    check_destination(output)
    check_output(output / MANIFEST, model, target, queries)
    backend = _with_table(backend, output) if backend_name(backend) == "pgvector" else backend
    labels, sample = reading.files(target, queries, limit=limit)
    with working():
        built = hubless.Index(model, labels, backend=backend, sample_queries=sample, output=output)
    print(f"Saved {output}: {built.description}.")


def search(
    reading: args.Reading,
    folder: Annotated[Path, argument("DIR", "A folder of `hubless build` or `hubless index`.")],
    queries: args.Queries,
    k: args.K = 10,
    limit: args.Limit = None,
    output: args.Answers = None,
    texts: args.Texts = None,
) -> None:
    """Search an index with a text, a photo or a file of queries.

    It prints TSV with the columns query, rank, label and score, the best first. A folder of
    `build` gives key in place of label, and then the text and the other columns.

    \b
    Examples:
      hubless search en-index de.vec -k 5
      hubless search passages "How do I reset my password?"
    """
    from hubless.index.folder import RETRIEVER, kind_of

    args.check_table_output(output, folder, queries, of_answers=True)
    [file] = reading.files(queries, limit=limit)
    with working():
        kind = hubless.Retriever if kind_of(folder) == RETRIEVER else hubless.Index
        answers = kind.load(folder).match(replace(file, texts=texts), k)
    show_table(answers, output)


def export(
    reading: args.Reading,
    model: args.ModelPath,
    source: args.Source,
    target: args.Target,
    output: Annotated[Path, args.output_option("DIR", "The folder to write the four files into.")],
    limit: args.Limit = None,
    uncorrected: Annotated[
        bool, option(None, "Leave out the model's hubness correction.", "--uncorrected")
    ] = False,
    into: Annotated[
        str,
        option("shared|target", "With `target`, write the source in the target's own coordinates."),
    ] = "shared",
) -> None:
    """Write the mapped vectors for gensim, faiss or a vector database.

    Searching the target file with a vector of the source file gives the model's ranking, by cosine,
    inner product or Euclidean distance. Each is written as word2vec text and as Parquet.

    \b
    Examples:
      hubless export de-en.parquet de.vec en.vec -o mapped
      hubless export fr-en.parquet fr.vec en.vec -o french --into target
    """
    sources, targets = reading.files(source, target, limit=limit)
    with working():
        method = hubless.export(model, sources, targets, output, uncorrected=uncorrected, into=into)
    print(f"Wrote source and target into {output}, as .vec and .parquet.")
    if into == "target":
        print("The source is in the target's coordinates. Compare it with others by the cosine.")
    else:
        print(
            "Search target with a vector of source: cosine, inner product and Euclidean distance "
            f"all rank as {method} does."
        )


def _with_table(url: str, folder: Path) -> str:
    """If the URL names no table, the folder does, so that a second run replaces the first's."""
    if re.search("[?&]table=", url):
        return url
    digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    return f"{url}{'&' if '?' in url.rpartition('@')[2] else '?'}table=hubless_{digest}"
