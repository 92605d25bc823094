"""A fingerprint of the code that a job runs: syntax trees, so comments and layout don't count."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def code_fingerprint(script: Path, modules: Iterable[str] = ()) -> str:
    """Of `script`, of `modules`, and of every hubless module that they import, however deep."""
    pending = [script, *filter(None, map(_file_of, modules))]
    digests: dict[Path, str] = {}
    while pending:
        file = pending.pop()
        if file not in digests:
            digests[file], imported = _read(file)
            pending += imported
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()


def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    file = PACKAGE.joinpath(*parts).with_suffix(".py")
    return file if top == "hubless" and parts and file.is_file() else None


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(file.read_bytes())
    imported = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [node.module or "", *(f"{node.module}.{one.name}" for one in node.names)]
    files = list(filter(None, map(_file_of, imported)))
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), files


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement below `node`, from which docstrings are removed on the way."""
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
