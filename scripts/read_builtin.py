"""Make one of the two spaces of the digits task."""

from hubless.datasets.digits import digit_images, seven_segment_codes
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    makers = {"digit-images": digit_images, "seven-segment-codes": seven_segment_codes}
    finish_space(job, makers[job.settings["builtin"]]())
