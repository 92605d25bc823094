"""Pretrained models, by their Hugging Face name or a folder. A model's own code is never run."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from hubless import progress
from hubless.errors import InputError, require_choice, require_extra
from hubless.formats.encoded import PHOTOS, TEXTS, Origin
from hubless.formats.photos import open_photo

SPECIAL_TOKENS = 8  # at most, that a tokenizer adds to a text
# The names under which a model may list its prompt for each role.
ROLES = {"query": ("query",), "document": ("document", "passage", "corpus")}
# The E5 models were trained with these prompts, but their files do not list them.
E5 = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")
E5_PROMPTS = {"query": "query: ", "document": "passage: "}


class Encoded(NamedTuple):
    """One item's vector, and whether its end was cut. In place of a vector, `fault` says why."""

    vector: np.ndarray | None
    cut: bool = False
    fault: str = ""


class TextEncoder:
    """sentence-transformers' vectors: the model's own pooling, or the mean of its tokens."""

    def __init__(self, model: str, revision: str | None, prompt: str | None, role: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(model, revision=revision, trust_remote_code=False)
        self._encode = getattr(self._model, f"encode_{role}" if role else "encode")
        if prompt is None:
            prompt = self._own_prompt(model, role)
        self.origin = Origin(model, revision or _revision(model), prompt, TEXTS, role)
        self.batch_size = 32 if self._model.device.type == "cpu" else 128
        self(["a"])  # a model that takes no text is refused now, with the others

    def __call__(self, texts: Sequence[str]) -> list[Encoded]:
        vectors = self._encode(
            list(texts), prompt=self.origin.prompt, batch_size=len(texts), show_progress_bar=False
        )
        return [
            Encoded(vector, self._is_cut(self.origin.prompt + text))
            for vector, text in zip(np.asarray(vectors, np.float32), texts, strict=True)
        ]

    def _own_prompt(self, model: str, role: str) -> str:
        prompts = E5_PROMPTS if E5.fullmatch(Path(model).name) else self._model.prompts
        names = [*ROLES.get(role, ()), self._model.default_prompt_name or ""]
        return next(filter(None, map(prompts.get, names)), "")

    def _is_cut(self, text: str) -> bool:
        most = self._model.max_seq_length
        if most is None or len(text.encode()) + SPECIAL_TOKENS <= most:
            return False
        tokens = self._model.tokenizer(text, truncation=True, max_length=most + 1)["input_ids"]
        return len(tokens) > most


class PhotoEncoder:
    """A vision model's pooled output or, where it has no trained pooler, its first token."""

    def __init__(self, model: str, revision: str | None) -> None:
        import torch
        from PIL import Image
        from transformers import AutoImageProcessor, AutoModel

        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        self._processor = AutoImageProcessor.from_pretrained(model, **options)
        network, loading = AutoModel.from_pretrained(
            model, output_loading_info=True, dtype=torch.float32, **options
        )
        # A classifier's checkpoint, such as ViT's, has no pooler, and gets one of random weights.
        self._has_pooler = not any("pooler" in name for name in loading["missing_keys"])
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._network = network.to(self._device).eval()
        self._threads = torch.get_num_threads()
        self.origin = Origin(model, revision or _revision(model), "", PHOTOS)
        self.batch_size = 8 if self._device == "cpu" else 64
        self._vectors([self._pixels(Image.new("RGB", (32, 32)))])

    def __call__(self, paths: Sequence[str]) -> list[Encoded]:
        # Pillow warns of odd EXIF, and of sizes that it still allows.
        with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(self._threads) as pool:
            read = list(pool.map(self._read, paths))
        vectors = iter(self._vectors([pixels for pixels in read if not isinstance(pixels, str)]))
        return [
            Encoded(None, fault=pixels) if isinstance(pixels, str) else Encoded(next(vectors))
            for pixels in read
        ]

    def _read(self, path: str) -> Any:
        """The photo at the model's size, so that few are held whole; or why it cannot be read."""
        try:
            return self._pixels(open_photo(path))
        except InputError as error:
            return str(error)

    def _pixels(self, photo: Any) -> Any:
        return self._processor(photo, return_tensors="pt")["pixel_values"]

    def _vectors(self, photos: list[Any]) -> Sequence[np.ndarray]:
        import torch

        if not photos:
            return []
        if len({pixels.shape for pixels in photos}) > 1:  # the model keeps a photo's shape
            return [self._vectors([pixels])[0] for pixels in photos]
        # Models of both images and text, such as CLIP, project the image in a method of its own.
        forward = getattr(self._network, "get_image_features", self._network)
        with torch.inference_mode():
            output = forward(pixel_values=torch.cat(photos).to(self._device))
        pooled = getattr(output, "pooler_output", None) if self._has_pooler else None
        vectors = output.last_hidden_state[:, 0] if pooled is None else pooled
        return list(vectors.flatten(1).cpu().numpy())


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
            revision = _revision(model)
    progress.report(f"loading {model}")
    try:
        with _quietly():
            if kind == PHOTOS:
                return PhotoEncoder(model, revision)
            return TextEncoder(model, revision, prompt, role)
    # The hub lets through the errors of its HTTP client, and a model's files those of any parser.
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise InputError(
                f"{model}: needs code of its own, which hubless never runs. Choose a model whose "
                "architecture is in transformers."
            ) from error
        cause = " ".join(str(error).split())[:300].rstrip(".")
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


def _revision(model: str) -> str:
    """The commit of a model in Hugging Face's cache, or a digest of a folder's files."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        return _digest(Path(model))
    # sentence-transformers takes its own models by their bare names as well.
    for name in (model, f"sentence-transformers/{model}"):
        for file in ("config.json", "modules.json"):
            with suppress(ValueError):
                if isinstance(cached := try_to_load_from_cache(name, file), str):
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
