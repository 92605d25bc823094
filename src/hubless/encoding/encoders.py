"""Loading a pretrained model, by its Hugging Face name or a folder. Its own code is never run."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import xxhash

from hubless import progress
from hubless.encoding.photo_encoder import PhotoEncoder
from hubless.encoding.text_encoder import ROLES, TextEncoder
from hubless.errors import InputError, require_choice, require_extra
from hubless.formats.encoded import PHOTOS, TEXTS

Encoder = TextEncoder | PhotoEncoder


def load_encoder(
    model: str, kind: str, prompt: str | None = None, role: str = "", revision: str | None = None
) -> Encoder:
    """The model on a GPU, where PyTorch sees one. `revision` is for a model of the hub."""
    require_extra("encode", "encoding")
    if role:
        require_choice("role", role, ROLES)
    if (prompt or role) and kind == PHOTOS:
        raise InputError("a prompt or a role is for texts, and photos take none. Leave it out.")
    if Path(model).is_dir():
        model, revision = str(Path(model).resolve()), None
    elif revision is None:  # Keep to the copy at hand, or shards and resumed runs could differ.
        with suppress(FileNotFoundError):
            revision = _revision(model, kind)
    progress.report(f"loading {model}")
    try:
        with _quietly():
            if kind == PHOTOS:
                encoder: Encoder = PhotoEncoder(model, revision)
            else:
                encoder = TextEncoder(model, revision, prompt, role)
        encoder.origin = encoder.origin._replace(revision=revision or _revision(model, kind))
        return encoder
    # The hub lets through the errors of its HTTP client, and a model's files those of any parser.
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise InputError(
                f"{model}: needs code of its own, which hubless never runs. Choose a model whose "
                "architecture is in transformers."
            ) from error
        cause = " ".join(str(error).split())[:400].rstrip(".")
        raise InputError(
            f"{model}: cannot be loaded as a model for {kind} ({cause}). Give the Hugging Face "
            "name of one, or a folder that holds one."
        ) from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the libraries' bars and reports on loading."""
    from transformers.utils import logging as reports

    loggers: list[Any] = [reports.get_logger(), logging.getLogger("sentence_transformers")]
    levels, had_bars = [logger.level for logger in loggers], reports.is_progress_bar_enabled()
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    reports.disable_progress_bar()
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
        if had_bars:
            reports.enable_progress_bar()


def _revision(model: str, kind: str) -> str:
    """The commit of a model in Hugging Face's cache, or a digest of a folder's files."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        return _digest(Path(model))
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME") if kind == TEXTS else None
    # sentence-transformers takes its own models by their bare names as well.
    for name in (model, f"sentence-transformers/{model}"):
        for file in ("config.json", "modules.json"):
            with suppress(ValueError):
                if isinstance(cached := try_to_load_from_cache(name, file, cache), str):
                    return Path(cached).parent.name
    raise FileNotFoundError("its revision is not in Hugging Face's cache")


def _digest(folder: Path) -> str:
    digest = xxhash.xxh3_128()
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_file() and not is_hidden and file.suffix != ".md":
            with file.open("rb") as content:
                while block := content.read(2**20):
                    digest.update(block)
    return digest.hexdigest()
