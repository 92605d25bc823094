"""Train word vectors."""

from hubless.datasets.word2vec import train_word2vec
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    settings = job.settings["word2vec"]
    threads = min(settings["threads"], job.threads)
    finish_space(job, train_word2vec(job.inputs["tokens"], **settings | {"threads": threads}))
