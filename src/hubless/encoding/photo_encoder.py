"""Photos to vectors, through the vision models of transformers."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from hubless.errors import InputError, listed
from hubless.formats.encoded import PHOTOS, Origin
from hubless.formats.items import Encoded
from hubless.formats.photos import open_photo

# How each architecture's output becomes one vector. The tests have a tiny model of each.
POOLER, CLASS_TOKEN, MEAN_OF_TOKENS, MEAN_OF_MAP = "pooler", "class token", "tokens", "map"
POOLING = {
    **dict.fromkeys(("resnet", "regnet", "bit", "convnext", "convnextv2", "efficientnet"), POOLER),
    **dict.fromkeys(
        ("mobilenet_v1", "mobilenet_v2", "mobilevit", "swin", "swinv2", "beit"), POOLER
    ),
    **dict.fromkeys(("dinov2", "dinov2_with_registers", "dinov3_vit", "clip", "siglip"), POOLER),
    **dict.fromkeys(("clip_vision_model", "siglip_vision_model"), POOLER),
    **dict.fromkeys(("vit", "deit", "vit_mae", "vit_msn"), CLASS_TOKEN),  # or a trained pooler
    **dict.fromkeys(("segformer", "poolformer"), MEAN_OF_MAP),
    "ijepa": MEAN_OF_TOKENS,
}


class PhotoEncoder:
    def __init__(self, model: str, revision: str | None) -> None:
        import torch
        from PIL import Image
        from transformers import AutoConfig, AutoImageProcessor, AutoModel

        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        config = AutoConfig.from_pretrained(model, **options)
        if config.model_type not in POOLING:
            raise ValueError(f"its architecture is {config.model_type}, not {', '.join(POOLING)}")
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0  # or it hides most of a photo, at random
        self._processor = AutoImageProcessor.from_pretrained(model, **options)
        network, loading = AutoModel.from_pretrained(
            model, config=config, output_loading_info=True, dtype=torch.float32, **options
        )
        # transformers fills what is missing at random. A classifier such as ViT has no pooler.
        self._pooling, missing = POOLING[config.model_type], sorted(loading["missing_keys"])
        unused = ("mask_token", "num_batches_tracked", *["pooler"] * (self._pooling == CLASS_TOKEN))
        if needed := [name for name in missing if not any(part in name for part in unused)]:
            raise ValueError(f"its files lack the weights {listed(needed)}")
        if self._pooling == CLASS_TOKEN and getattr(network, "pooler", None) is not None:
            self._pooling = CLASS_TOKEN if any("pooler" in name for name in missing) else POOLER
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        self.device: str = accelerator.type if accelerator else "cpu"
        self._network = network.to(self.device).eval()
        self._threads = torch.get_num_threads()
        self.origin = Origin(model, "", "", PHOTOS)
        self.batch_size = 8 if self.device == "cpu" else 64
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
            output = forward(pixel_values=torch.cat(photos).to(self.device))
        return list(self._pooled(output).flatten(1).float().cpu().numpy())

    def _pooled(self, output: Any) -> Any:
        if self._pooling == POOLER:
            return output.pooler_output
        states = output.last_hidden_state
        if self._pooling == CLASS_TOKEN:
            return states[:, 0]
        return states.mean(dim=1 if self._pooling == MEAN_OF_TOKENS else (2, 3))
