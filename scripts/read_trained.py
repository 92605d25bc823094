"""Keep the most frequent of the words that word2vec trained."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.formats.artefacts import read_notes
    from hubless.formats.spaces import read_space
    from hubless.pipeline.finishing import finish_space

    trained = read_notes(job.input.file)
    made = {"parameters": job.params | trained["parameters"], "versions": trained["versions"]}
    finish_space(job, read_space(job.input.file, job.params["limit"]), **made)
