"""Fingerprints of what a job depends on: its code, and the files that it reads."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from hubless.formats.digests import quick_digest
from hubless.locations import PACKAGE

# The costly rules follow these numbers, and not their code. Raise one when the rule's output
# changes: tests/workflow/test_versions.py fails until you do.
VERSIONS = {"download": 1, "tokenise": 1, "word2vec": 1, "encode": 2}


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


def code_fingerprint(script: Path, modules: Iterable[str] = ()) -> str:
    """Fingerprint `script`, `modules`, and every hubless module that they import at any depth.

    Only syntax trees are hashed, so comments, docstrings and layout do not count.
    """
    pending = [script, *filter(None, map(_file_of, modules))]
    digests: dict[Path, str] = {}
    while pending:
        file = pending.pop()
        if file not in digests:
            digests[file], imported = _read(file)
            pending += imported
    return fingerprint(sorted(digests.values()))


@cache
def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != "hubless" or not parts:
        return None
    place = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [place.with_suffix(".py"), place / "__init__.py"]), None)


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    """Return the fingerprint of a module and the data files that it names, and its imports."""
    tree = ast.parse(file.read_bytes())
    imported = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [node.module or "", *(f"{node.module}.{one.name}" for one in node.names)]
    code = ast.dump(tree)
    data = [quick_digest(one) for one in _data_in(file.parent) if repr(one.name) in code]
    return fingerprint(code, data), list(filter(None, map(_file_of, imported)))


@cache
def _data_in(folder: Path) -> list[Path]:
    return sorted(one for one in folder.iterdir() if one.suffix not in ("", ".py"))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield every statement below `node`, and remove the docstrings from the tree."""
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        statements = getattr(node, block, [])
        statements[:] = [
            statement
            for statement in statements
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        ]
        for statement in statements:
            yield statement
            yield from _statements(statement)
