"""Refuse a config that cannot run, before any job and with one readable message."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hubless.downloads.addresses import without_credentials
from hubless.errors import InputError, require_extra, unknown
from hubless.formats.limits import check_config_size
from hubless.pipeline.config import Config, RunConfig, with_corrections
from hubless.pipeline.plugins import import_plugins

TASKS = ("synthetic", "pairs", "retrieval", "classes", "migration", "linkage", "names")
PUBLISHED_NAMES = "dblp"  # Oyama and Tanaka's figures are listed by author, and not by data


def check_published(config: RunConfig, path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        matching = sorted({row["data"] for row in rows if row["metric"] != "max_f"})
    for name in config.run:
        task = config.experiments[name]
        known = [PUBLISHED_NAMES] if task.task == "names" else matching
        if task.published is not None and task.published not in known:
            cause = unknown("data", task.published, known)
            raise InputError(f"config at experiments.{name}.published: {cause}")


def check_extras(config: RunConfig) -> None:
    for name, space in config.spaces_in_use.items():
        if space.model:
            extra = "encode" if space.is_encoded else "models"
            require_extra(extra, f"config at spaces.{name}: `model`")


def check_config(given: Mapping[str, Any]) -> RunConfig:
    check_config_size(given)
    addresses = given.get("plugins")
    addresses = addresses if isinstance(addresses, dict) else {}  # or pydantic says what is wrong
    named = {str(name): str(one) for name, one in addresses.items() if one is not None}
    plugins = import_plugins(named, str(given.get("data_dir") or "resources"))
    model = with_corrections(Config, [one for one in plugins.values() if one.is_correction])
    try:
        return model.model_validate(
            {**given, **({"plugins": named} if addresses else {})}, context=plugins
        )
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
