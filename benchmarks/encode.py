"""`hubless encode` against a plain call of the library, on the same texts and photos.

    python -m benchmarks.encode ../shared/data

Each side loads the model, reads the input and encodes it; hubless also keeps its journal and
writes Parquet. Importing PyTorch, which both would pay, is left out.
"""

import json
import shutil
import sys
import tempfile
import warnings
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer
from transformers import AutoImageProcessor, AutoModel
from transformers.utils import logging

from benchmarks.harness import cpu, ratio_quartiles
from hubless.encoding.encode import encode
from hubless.formats.spaces import read_space

TEXT_MODEL, PHOTO_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
REPEATS = 5


def plain_texts(path: Path) -> np.ndarray:
    texts = [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]
    return SentenceTransformer(TEXT_MODEL).encode(texts)


def plain_photos(folder: Path) -> np.ndarray:
    processor = AutoImageProcessor.from_pretrained(PHOTO_MODEL)
    model, files, vectors = AutoModel.from_pretrained(PHOTO_MODEL), sorted(folder.glob("*/*")), []
    with torch.inference_mode():
        for start in range(0, len(files), 16):
            photos = [Image.open(file).convert("RGB") for file in files[start : start + 16]]
            vectors.append(model(**processor(photos, return_tensors="pt")).pooler_output.numpy())
    return np.vstack(vectors)


def head(source: Path, lines: int, target: Path) -> Path:
    with source.open("rb") as file:
        target.write_bytes(b"".join(islice(file, lines)))
    return target


def main(data: Path, folder: Path) -> None:
    warnings.simplefilter("ignore")
    logging.disable_progress_bar()
    for name in ("Banana", "Lime"):
        shutil.copytree(data / "images/grocery/photos" / name, folder / "photos" / name)
    questions = head(data / "retrieval/xquad/queries.jsonl", 1000, folder / "questions.jsonl")
    passages = head(data / "retrieval/medquad/corpus.jsonl", 128, folder / "passages.jsonl")
    cases = {
        "1,000 questions": (questions, TEXT_MODEL, plain_texts),
        "128 long passages": (passages, TEXT_MODEL, plain_texts),
        "40 photos": (folder / "photos", PHOTO_MODEL, plain_photos),
    }
    print("| input | time over the plain call's: median (quartiles) | largest difference |")
    for name, (path, model, plain) in cases.items():
        ours = partial(encode, path, model, output=folder / "out.parquet")
        ours()
        difference = np.abs(read_space(folder / "out.parquet").matrix - plain(path)).max()
        low, median, high = ratio_quartiles(REPEATS, ours, partial(plain, path))
        print(f"| {name} | {median:.2f} ({low:.2f} to {high:.2f}) | {difference:.0e} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(cpu())
        main(Path(sys.argv[1]), Path(scratch))
