"""Texts to vectors, through sentence-transformers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hubless.errors import listed
from hubless.formats.encoded import PROMPTS, TEXTS, Origin
from hubless.formats.items import Encoded

SPECIAL_TOKENS = 8  # at most, that a tokenizer adds to a text
# The names under which a model may list its prompt for each role.
ROLES = {"query": ("query",), "document": ("document", "passage", "corpus")}
PROBES = ("a", "a text that is a good deal longer than the first one")
MAX_BATCH_EFFECT = 0.05  # as a share of a vector's length; bfloat16's rounding stays below it


class TextEncoder:
    """The model's own pooling, or the mean of its tokens."""

    def __init__(self, model: str, revision: str | None, prompt: str | None, role: str) -> None:
        import torch
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(
            model, revision=revision, trust_remote_code=False, device="cpu"
        )
        networks: list[Any] = [
            part.auto_model for part in self._model.modules() if hasattr(part, "auto_model")
        ]
        _refuse_missing_weights(networks)
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        # An accelerator's memory is scarce, so there weights that are stored in 16 bits stay so.
        self._model.to(accelerator or torch.float32)
        self.device: str = self._model.device.type
        self._encode = getattr(self._model, f"encode_{role}" if role else "encode")
        self.max_length: int | None = self._model.max_seq_length
        self._options: dict[str, Any] = {"show_progress_bar": False}
        if networks and networks[0].config.model_type.startswith("siglip"):
            # It pools the last position, which in training was always padding.
            self.max_length = networks[0].config.get_text_config().max_position_embeddings
            padded = {"padding": "max_length", "max_length": self.max_length}
            self._options["processing_kwargs"] = {"text": padded}
        if prompt is None:
            prompt = self._own_prompt(model, role)
        self.origin = Origin(model, "", prompt, TEXTS, role)
        self.batch_size = 32 if self.device == "cpu" else 128
        alone, in_batch = self._vectors(PROBES[:1])[0], self._vectors(PROBES)[0]
        if np.linalg.norm(alone - in_batch) > MAX_BATCH_EFFECT * np.linalg.norm(alone):
            raise ValueError("a text's vector depends on the other texts in its batch")

    def __call__(self, texts: Sequence[str]) -> list[Encoded]:
        return list(map(Encoded, self._vectors(texts), map(self._is_cut, texts)))

    def whole(self, text: str) -> Encoded:
        """The mean over as many windows as the text fills, at their mean length."""
        tokens = self.tokens(text)
        size = max(
            1, (self.max_length or 0) - SPECIAL_TOKENS - len(self.tokens(self.origin.prompt))
        )
        windows = [tokens[start : start + size] for start in range(0, len(tokens), size)]
        vectors = self._vectors(self._model.tokenizer.batch_decode(windows))
        mean, length = vectors.mean(axis=0), np.linalg.norm(vectors, axis=1).mean()
        return Encoded(mean * length / np.linalg.norm(mean), cut=True)

    def tokens(self, text: str) -> list[int]:
        return self._model.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]

    def tokens_read(self, text: str, more: int = 0) -> list[int]:
        """With the prompt, cut `more` tokens past the model's length."""
        limit = {"truncation": True, "max_length": (self.max_length or 0) + more}
        return self._model.tokenizer(self.origin.prompt + text, **limit)["input_ids"]

    def _vectors(self, texts: Sequence[str]) -> np.ndarray:
        # A model that also takes images would fetch or open a bare text that looks like one.
        takes_media = set(getattr(self._model, "modalities", ())) - {"text", "message"}
        given = [{"text": text} if takes_media else text for text in texts]
        how = {"prompt": self.origin.prompt, "batch_size": self.batch_size, **self._options}
        return np.asarray(self._encode(given, **how), np.float32)

    def _own_prompt(self, model: str, role: str) -> str:
        # A folder of Hugging Face's cache is .../models--OWNER--NAME/snapshots/REVISION.
        name = Path(model.partition("/snapshots/")[0]).name.rpartition("--")[2]
        known = next((PROMPTS[family] for family in PROMPTS if re.fullmatch(family, name)), {})
        own = map(self._model.prompts.get, ROLES.get(role, ()))
        default = self._model.prompts.get(self._model.default_prompt_name or "")
        return next(filter(None, [*own, known.get(role), default]), "")

    def _is_cut(self, text: str) -> bool:
        most = self.max_length
        if most is None or len((self.origin.prompt + text).encode()) + SPECIAL_TOKENS <= most:
            return False
        return len(self.tokens_read(text, more=1)) > most


def _refuse_missing_weights(networks: list[Any]) -> None:
    """transformers fills them at random, and marks only those that it loaded. No pooler is used."""
    weights = [named for network in networks for named in network.named_parameters()]
    missing = [name for name, one in weights if not getattr(one, "_is_hf_initialized", False)]
    if missing := [name for name in missing if "pooler" not in name]:
        raise ValueError(f"its files lack the weights {listed(missing)}")
