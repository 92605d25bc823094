"""The record of a fit: what was asked for, what validation found, and what the vectors were."""

from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from hubless.formats.encoded import Origin
from hubless.matching.method import AUTO
from hubless.matching.sketch import Sketch


class Calibration(NamedTuple):
    """A seen class's logit is `seen_slope` × score − `shift`, another's `unseen_slope` × score.

    Where no seen class competes, `slope_alone` takes the place of `unseen_slope`.
    """

    seen_slope: float
    unseen_slope: float
    shift: float
    slope_alone: float

    def logits(self, scores: np.ndarray, seen: np.ndarray) -> np.ndarray:
        if not seen.any():
            return self.slope_alone * scores
        return scores * np.where(seen, self.seen_slope, self.unseen_slope) - self.shift * seen


@dataclass(frozen=True)
class FitRecord:
    """Saved models hold these fields by name, so a field may be added but not renamed."""

    asked: str = AUTO  # the method that the caller named
    seed: int = 0
    pairs: int = 0
    same_space: bool = False
    parameters: dict[str, Any] | None = None  # of the `Matcher`
    selection: list[dict[str, Any]] = field(default_factory=list)  # what `auto` compared
    reason: str = ""  # for what it chose with no pairs
    scores_are_cosines: bool = False  # without a correction; before 0.4.0, minus the distance
    noise: float = 0.0  # added to the held-out queries, if they were too easy
    validation: list[dict[str, Any]] = field(default_factory=list)  # `map` at each setting

    # Digests of the pairs that were given, as `fitted_pairs` packs them.
    fitted_vectors: str = field(default="", repr=False)
    fitted_keys: str = field(default="", repr=False)

    # Where the fit had to find pairs.
    aligned: bool = True
    seeder: str | None = None
    agreement: float | None = None  # between two independent runs
    found_pairs: int = 0

    # In MAP: what spelling added if it was asked for, and else what it would add.
    spelling_gain: float | None = None
    likely_spelling_gain: float = 0.0

    sketches: list[Sketch] = field(default_factory=list)  # of the source and the target
    origins: dict[str, Origin] = field(
        default_factory=dict
    )  # by "source" and "target"; and a migration's "new"

    # Of a classifier: the classes that had examples.
    seen: list[str] | None = None
    calibration: Calibration | None = None

    @property
    def tuned_settings(self) -> dict[str, Any]:
        return max(self.validation, key=itemgetter("map"), default={})

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "sketches": [sketch.to_json() for sketch in self.sketches],
            "origins": {side: origin._asdict() for side, origin in self.origins.items()},
            "calibration": self.calibration and self.calibration._asdict(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "FitRecord":
        values = {name: stored[name] for name in cls.__dataclass_fields__ if name in stored}
        values["sketches"] = list(map(Sketch.from_json, stored.get("sketches", [])))
        values["origins"] = {side: Origin(**one) for side, one in stored.get("origins", {}).items()}
        if calibration := stored.get("calibration"):
            values["calibration"] = Calibration(**calibration)
        if "spelling" in stored:  # as version 0.2.0 wrote it
            values["spelling_gain"] = stored["spelling"]["gain"]
        return cls(**values)
