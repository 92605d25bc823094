"""Validate Snakemake's config, and turn pydantic's first error into one readable message."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from hubless.downloads.addresses import without_credentials
from hubless.errors import InputError, unknown
from hubless.pipeline.config import Config, RunConfig

TASKS = ("synthetic", "pairs", "retrieval", "classes", "migration", "names")


def check_config(given: Mapping[str, Any]) -> RunConfig:
    try:
        return Config.model_validate(dict(given))
    except ValidationError as errors:
        error = errors.errors()[0]
    place = [without_credentials(str(part)) for part in error["loc"]]
    if place[:1] == ["experiments"] and len(place) > 2 and place[2] in TASKS:
        del place[2]  # pydantic names the branch of the union
    if error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    elif error["type"] == "union_tag_invalid":
        cause = unknown("task", error["ctx"]["tag"], TASKS)
    elif error["type"] == "union_tag_not_found":
        cause = f"needs a `task`: one of {', '.join(TASKS)}."
    elif error["type"] == "missing":
        cause = "is needed. Add it."
    else:
        found = repr(without_credentials(error["input"]))[:80]
        cause = f"{error['msg']}, not {found}. See docs/config.md."
    where = f" at {'.'.join(place)}" if place else ""
    raise InputError(f"config{where}: {cause}")
