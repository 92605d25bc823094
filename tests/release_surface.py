"""What a program can rely on, as plain JSON values.

Under a release, `python tests/release_surface.py` printed `tests/release/<commit>/surface.json`.
"""

import inspect
import json
from pathlib import Path

import pyarrow.parquet as pq
import typer

import hubless
from hubless.cli.app import app
from hubless.pipeline.config import Config


def parameters(function):
    return [
        {"name": one.name, "kind": one.kind.name}
        | ({} if one.default is one.empty else {"default": repr(one.default)})
        for one in inspect.signature(function).parameters.values()
    ]


def library():
    """The parameters of each public function and method."""
    signatures = {}
    for name in hubless.__all__:
        thing = getattr(hubless, name)
        if inspect.isfunction(thing):
            signatures[name] = parameters(thing)
            continue
        for method, function in inspect.getmembers(thing, inspect.isroutine):
            is_ours = (getattr(function, "__module__", None) or "").startswith("hubless")
            if is_ours and (method == "__init__" or not method.startswith("_")):
                signatures[f"{name}.{method}"] = parameters(function)
    return {"signatures": signatures}


def commands():
    """Each command's arguments in their order, and its flags."""
    group = typer.main.get_command(app)
    return {
        name: {
            kind: [
                {
                    "names": one.opts if kind == "option" else [],
                    "required": one.required,
                    "default": None if one.default is None else str(one.default),
                    "switch": getattr(one, "is_flag", False),
                }
                for one in command.params
                if one.param_type_name == kind
            ]
            for kind in ("argument", "option")
        }
        for name, command in {"": group, **group.commands}.items()
    }


def config_keys():
    """The default of every key, by its place, as in `experiments.*.pairs.swap`."""
    schema, keys = Config.model_json_schema(), {}

    def walk(node, place):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        task = node.get("properties", {}).get("task", {}).get("const")
        for key, part in node.get("properties", {}).items():
            inner = ".".join(filter(None, [place, task, key]))
            default = part.get("default")
            keys[inner] = None if isinstance(default, dict) else default
            walk(part, inner)
        for part in [*node.get("anyOf", []), *node.get("oneOf", [])]:
            walk(part, place)
        for part in [node.get("additionalProperties"), *node.get("patternProperties", {}).values()]:
            if isinstance(part, dict):
                walk(part, f"{place}.*")

    walk(schema, "")
    return keys


def columns(results):
    """The columns of each Parquet file in a folder of results, with their types."""
    return {
        path.relative_to(results).as_posix(): {
            field.name: str(field.type) for field in pq.read_schema(path)
        }
        for path in sorted(Path(results).rglob("*.parquet"))
    }


if __name__ == "__main__":
    print(json.dumps(library() | {"commands": commands(), "config": config_keys()}, indent=1))
