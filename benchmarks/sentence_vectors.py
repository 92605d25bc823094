"""The shared texts under pretrained models, kept in a folder and encoded if they are not there."""

import argparse
import csv
import json
from pathlib import Path

import numpy as np

import hubless

MODELS = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "e5": "intfloat/e5-small-v2",
    "multi": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
}
E5_PROMPTS = {"corpus": "passage: ", "queries": "query: "}


class SentenceVectors:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder

    @classmethod
    def parser(cls, description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--data", type=Path, default=Path("../shared/data"))
        parser.add_argument("--vectors", type=Path, default=Path("results/sentence-vectors"))
        return parser

    def load(self, name: str, part: str, model: str) -> tuple[np.ndarray, np.ndarray]:
        """The keys and vectors of NAME-PART-MODEL.npz."""
        path = self.folder / f"{name}-{part}-{model}.npz"
        if not path.exists():
            keys, texts = zip(*self._texts(name, part), strict=True)
            prompt = E5_PROMPTS.get(part, E5_PROMPTS["queries"]) if model == "e5" else ""
            vectors = hubless.encode(
                texts, MODELS[model], prompt=prompt, precision="float32"
            ).matrix
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(path, keys=keys, vectors=vectors)
        with np.load(path) as file:
            return file["keys"], file["vectors"]

    def questions(self, name: str, split: str, model: str) -> tuple[np.ndarray, np.ndarray]:
        """The questions of a split, and the row of each one's passage."""
        keys, vectors = self.load(name, "queries", model)
        question, passage = (
            {key: row for row, key in enumerate(side)}
            for side in (keys, self.load(name, "corpus", model)[0])
        )
        lines = (self.data / "retrieval" / name / "qrels" / f"{split}.tsv").read_text().splitlines()
        rows = np.array([(question[q], passage[p]) for q, p, _ in map(str.split, lines[1:])])
        return vectors[rows[:, 0]], rows[:, 1]

    def _texts(self, name: str, part: str) -> list[tuple[str, str]]:
        if name == "ntrex":
            text = (self.data / "sentences/ntrex" / f"{part}.txt").read_text("utf-8")
            return [(str(row), line.strip()) for row, line in enumerate(text.strip().split("\n"))]
        if name == "banking77":
            path = self.data / "sentences/banking77" / f"{part}.csv"
            with path.open(encoding="utf-8", newline="") as file:
                return [(intent, text) for text, intent in list(csv.reader(file))[1:]]
        with (self.data / "retrieval" / name / f"{part}.jsonl").open(encoding="utf-8") as file:
            rows = list(map(json.loads, file))
        return [(row["_id"], f"{row.get('title', '')} {row['text']}".strip()) for row in rows]
