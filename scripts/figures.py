"""Draw the figures, and write their captions beside them."""

import json
from pathlib import Path

from hubless.formats.atomic import write_text
from hubless.pipeline.job import Job
from hubless.reporting.experiments import experiments_of
from hubless.reporting.figures.gallery import draw
from hubless.reporting.measures import Measures


def main(job: Job) -> None:
    experiments = experiments_of(job.settings["experiments"], job.inputs["experiments"])
    measures, captions = Measures(job.inputs["metrics"]), {}
    for path in map(Path, job.outputs[1:]):
        shown = [one for one in experiments if one.name in job.settings["figures"][path.stem]]
        svg, captions[path.name] = draw(path.stem, shown, measures, job.inputs["theory"])
        write_text(path, svg)
    write_text(job.output, json.dumps(captions, ensure_ascii=False, indent=2) + "\n")
    for obsolete in job.settings["obsolete"]:
        Path(obsolete).unlink(missing_ok=True)
