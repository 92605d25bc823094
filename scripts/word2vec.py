"""Train word vectors, in a folder that a killed job leaves for the next."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import shutil
    from pathlib import Path

    from hubless.datasets.word2vec import train_word2vec
    from hubless.formats.spaces import write_space
    from hubless.pipeline.fingerprints import VERSIONS

    folder = Path(job.output.space).with_suffix(".training")
    settings = job.params | job.params["word2vec"] | {"threads": job.threads}
    del settings["word2vec"]
    space = train_word2vec(job.input.tokens, folder, version=VERSIONS["word2vec"], **settings)
    write_space(job.output.space, space, job.notes())
    shutil.rmtree(folder)
