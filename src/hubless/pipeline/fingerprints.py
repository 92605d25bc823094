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


def code_fingerprint(script: Path, modules: Iterable[str | Path] = ()) -> str:
    """Fingerprint `script`, `modules`, and every hubless module that they import at any depth.

    A module may be a plugin's file, and then the user's own files that it imports count too.
    Only syntax trees are hashed, so comments, docstrings and layout do not count.
    """
    return _of_code(script, tuple(modules))


@cache
def _of_code(script: Path, modules: tuple[str | Path, ...]) -> str:
    files = [one.absolute() for one in modules if isinstance(one, Path)]
    folders = [_import_root(file) for file in files if "site-packages" not in file.parts]
    pending = [script, *files, *(one for name in modules for one in _files_of(str(name), []))]
    digests: dict[Path, str] = {}
    while pending:
        file = pending.pop()
        if file not in digests:
            digests[file], imported = _read(file)
            pending += [one for name in imported for one in _files_of(name, folders, file)]
    return fingerprint(sorted(digests.values()))


def _import_root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def _files_of(module: str, folders: list[Path], importer: Path | None = None) -> list[Path]:
    level = len(module) - len(name := module.lstrip("."))
    if level and importer:
        folders = [importer.parents[level - 1]] if folders else []
    elif name.startswith("hubless."):
        folders = [PACKAGE.parent]
    elif importer and folders and PACKAGE not in importer.parents:
        folders = [importer.parent, *folders]
    else:
        folders = []
    return [file for folder in folders if (file := _file_in(folder, name))]


@cache
def _file_in(folder: Path, module: str) -> Path | None:
    place = folder.joinpath(*module.split("."))
    return next(filter(Path.is_file, [Path(f"{place}.py"), place / "__init__.py"]), None)


@cache
def _read(file: Path) -> tuple[str, list[str]]:
    """Return the fingerprint of a module and the data files that it names, and its imports."""
    tree = ast.parse(file.read_bytes())
    imported = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            imported += [
                module,
                *(f"{module}{'.' * bool(node.module)}{n.name}" for n in node.names),
            ]
    code = ast.dump(tree)
    data = [quick_digest(one) for one in _data_in(file.parent) if repr(one.name) in code]
    return fingerprint(code, data), imported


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
