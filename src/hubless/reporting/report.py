"""`report.html`: one page that needs no network, no script and no other file."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from hubless.reporting.examples import examples_of
from hubless.reporting.experiments import Experiment
from hubless.reporting.findings import find
from hubless.reporting.leads import Leads
from hubless.reporting.measures import Measures
from hubless.reporting.table import CAPTION, Sheet, one_line
from hubless.reporting.this_run import made_by

TEMPLATE = Path(__file__).with_name("report.html.j2")


def render_report(
    experiments: Sequence[Experiment],
    measures: Measures,
    leads: Leads,
    *,
    sheets: Mapping[str, Sheet],
    captions: str,
    config: Mapping[str, Any],
    versions: Mapping[str, str],
    checksums: Mapping[str, str],
    warnings: Mapping[str, list[str]],
) -> str:
    """Return the page as HTML. `captions` is the path of a JSON file in the figures' folder."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    figures = [
        {**about, "data": b64encode(Path(captions).with_name(name).read_bytes()).decode()}
        for name, about in json.loads(Path(captions).read_bytes()).items()
    ]
    # The synthetic task's keys are mere numbers, so its examples come last.
    named = sorted(experiments, key=lambda one: one.task == "synthetic")
    dump = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        finding=find(experiments, measures, leads),
        sheets=sheets,
        figures=figures,
        examples=[examples_of(one, measures) for one in named if one.is_matching],
        config=dump.strip().split("\n"),
        versions=versions,
        checksums=checksums,
        warnings=warnings,
        made_by=made_by(),
        caption=CAPTION,
    )
