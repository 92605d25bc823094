"""Seeds and sweeps, as variants of the spaces, experiments and methods of one config.

A *point* gives a value to the seed and to some swept keys. A file's name ends in `@key=value` for
each of these that changes the file, so that work is shared, and a run with neither has plain names.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cache, reduce
from itertools import product
from typing import Any

from hubless.errors import InputError, unknown
from hubless.mappings.registry import settings_of
from hubless.matching.method import CHOOSERS, Method
from hubless.pipeline.checking import check_config
from hubless.pipeline.config import WITH_SPELLING, MatchingTask, RunConfig, Word2Vec, section_of
from hubless.pipeline.paths import escape, unescape
from hubless.retrieval.methods import TEXT_METHODS

Point = dict[str, Any]
Place = tuple[str, ...]  # of a setting in the config
SEED = "seed"
MOST_RUNS = 10_000
SPACE_SETTINGS = ("project", "limit", "unit_length")
SPLIT_SETTINGS = ("train_size", "test_share")
SYNTHETIC_SETTINGS = ("size", "latent", "dimensions")


def name_in(part: str) -> str:
    return unescape(part.partition("@")[0])


class Study:
    """`sweeps` has the distinct values of each swept key, by experiment."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given, self.config = given, check_config(given)
        self.seeds = self.config.seeds or [self.config.seed]
        self._places: dict[str, set[Place]] = {SEED: {(SEED,)}}
        self._configs: Callable[[tuple[Any, ...]], RunConfig] = cache(self._changed)
        asked = {name: self._resolve(name) for name in self.config.run}
        for key in self.config.sweep.keys() - self._places.keys():
            known = {one for name in self.config.matching for one in self._settings_of(name)}
            raise InputError(f"config at sweep: {unknown('setting', key, sorted(known))}")
        self.sweeps = asked
        self._require_few_runs()
        self.sweeps = {
            name: {key: self._checked(key, values) for key, values in sweep.items()}
            for name, sweep in asked.items()
        }
        self._values = {
            f"{escape(key)}={escape(str(value))}": (key, value)
            for sweep in [{SEED: self.seeds}, *self.sweeps.values()]
            for key, values in sweep.items()
            for value in values
        }

    def point_in(self, *parts: str) -> Point:
        """The point that the wildcards of a job spell out."""
        items = [item for part in parts for item in part.split("@")[1:]]
        if others := [item for item in items if item not in self._values]:
            raise InputError(f"{others[0]}: neither `seeds` nor `sweep` has it. Check the config.")
        return dict(map(self._values.__getitem__, items))

    def config_at(self, point: Point) -> RunConfig:
        return self._configs(tuple(sorted(point.items()))) if point else self.config

    def part(self, stage: str, name: str, point: Point) -> str:
        """The wildcard for `name` at that stage of the work: see `_depends_on`."""
        kept = self._keys_for(stage, name, point)
        changed = (
            f"@{escape(key)}={escape(str(point[key]))}"
            for key in sorted(kept)
            if any(_value_at(self.config, place) != point[key] for place in kept[key])
        )
        return escape(name) + "".join(changed)

    def points(self, stage: str, name: str, experiment: str) -> list[Point]:
        """Every combination of the values that matter to `name` at that stage."""
        values = {**self.sweeps[experiment], SEED: self.seeds}
        keys = self._keys_for(stage, name, values)
        return [dict(zip(keys, one, strict=True)) for one in product(*(values[k] for k in keys))]

    def runs(self, experiment: str) -> Iterator[tuple[str, Point]]:
        """Each method of the experiment, at each of its points."""
        for method in self.config.methods_of(self.config.experiments[experiment]):
            shared = self.points("experiment", experiment, experiment)
            for first, second in product(shared, self.points("score", method, experiment)):
                yield method, first | second

    def main_point(self, experiment: str) -> Point:
        """What the main tables show: the config's own values if swept, and else the first."""
        point = {SEED: self.seeds[0]}
        for key, values in self.sweeps[experiment].items():
            own = {_value_at(self.config, place) for place in self._settings_of(experiment)[key]}
            point[key] = next((value for value in values if own == {value}), values[0])
        return point

    def _keys_for(self, stage: str, name: str, point: Point) -> dict[str, list[Place]]:
        starts = self._depends_on(stage, name)
        found = {
            key: [one for one in self._places[key] if any(one[: len(s)] == s for s in starts)]
            for key in point
        }
        return {key: places for key, places in found.items() if places}

    def _depends_on(self, stage: str, name: str) -> list[Place]:
        """The parts of the config that a stage reads, itself or through the stages before it."""
        match stage:
            case "word2vec":
                return [(SEED,), ("spaces", name, "word2vec")] * self.config.spaces[name].is_corpus
            case "space":
                own = [("spaces", name, setting) for setting in ("limit", "unit_length")]
                return [*own, *self._depends_on("word2vec", name)]
            case "projected":
                return [(SEED,), ("spaces", name)]
            case "pairs":
                spaces = [("spaces", one) for one in self.config.experiments[name].space_names]
                return [(SEED,), *spaces, *(("experiments", name, s) for s in SYNTHETIC_SETTINGS)]
            case "experiment":
                return [("experiments", name), *self._depends_on("pairs", name)]
        mapping, correction = Method.of(name.removesuffix(WITH_SPELLING))
        is_corrected = stage == "score" and correction
        return [("grids", mapping), *([(section_of(correction),)] if is_corrected else [])]

    def _resolve(self, experiment: str) -> dict[str, list[Any]]:
        """The experiment's own sweep or else the top-level one, less the keys that pass it by."""
        task = self.config.experiments[experiment]
        if not isinstance(task, MatchingTask) or not (task.sweep or self.config.sweep):
            return {}
        known, sweep = self._settings_of(experiment), {}
        for key, values in (self.config.sweep if task.sweep is None else task.sweep).items():
            if key in known:
                self._places.setdefault(key, set()).update(known[key])
                sweep[key] = values
            elif task.sweep:
                cause = unknown("setting", key, sorted(known))
                raise InputError(f"config at experiments.{experiment}.sweep: {cause}")
        places = [place for key in sweep for place in known[key]]
        if twice := [place for place in places if places.count(place) > 1]:
            raise InputError(f"config at sweep: two keys set {'.'.join(twice[0])}. Keep one.")
        return sweep

    def _settings_of(self, experiment: str) -> dict[str, set[Place]]:
        """What can be swept, by its full name and by its short one, which may name several."""
        config, task = self.config, self.config.experiments[experiment]
        own = [key for key in SPLIT_SETTINGS + SYNTHETIC_SETTINGS if hasattr(task, key)]
        named: list[tuple[str, Place]] = [(key, ("experiments", experiment, key)) for key in own]
        for space in task.space_names:
            trained = Word2Vec.model_fields if config.spaces[space].is_corpus else ()
            for key in [*SPACE_SETTINGS, *(f"word2vec.{one}" for one in trained)]:
                place = ("spaces", space, *key.split("."))
                named += [(key, place), (".".join(place), place)]
        for mapping, correction in map(config.method, config.methods_of(task)):
            for key in () if mapping in CHOOSERS | TEXT_METHODS else settings_of(mapping):
                place = ("grids", mapping, key)
                named += [(f"{mapping}.{key}", place), (key, place)][: 2 - (key in own)]
            for key in config.correction_settings(correction):
                place = (section_of(correction), key)
                named += [(f"{correction}.{key}", place), (".".join(place), place)]
        found: dict[str, set[Place]] = {}
        for key, place in named:
            found.setdefault(key, set()).add(place)
        return found

    def _require_few_runs(self) -> None:
        runs = 0
        for name, sweep in self.sweeps.items():
            shared = self._keys_for("experiment", name, sweep)
            for method in self.config.methods_of(self.config.experiments[name]):
                keys = shared | self._keys_for("score", method, sweep)
                runs += len(self.seeds) * math.prod(len(sweep[key]) for key in keys)
        if runs > MOST_RUNS:
            raise InputError(
                f"config: `seeds` and `sweep` make {runs:,} runs of a method, and at most "
                f"{MOST_RUNS:,} are allowed. Give fewer values, or each experiment its own `sweep`."
            )

    def _checked(self, key: str, values: list[Any]) -> list[Any]:
        """As the config reads them, so that 1e-3 and 0.001 are one value."""
        place = min(self._places[key])
        try:
            read = [_value_at(self.config_at({key: value}), place) for value in values]
        except InputError as error:
            raise InputError(f"config at sweep.{key}: {str(error).partition(': ')[2]}") from None
        return list(dict.fromkeys(read))

    def _changed(self, point: tuple[tuple[str, Any], ...]) -> RunConfig:
        given = deepcopy(dict(self._given))
        for key, value in point:
            for *sections, last in self._places[key]:
                reduce(_section, sections, given)[last] = value
        return check_config(given)


def _section(parent: dict[Any, Any], name: str) -> dict[Any, Any]:
    """A copy, since YAML's aliases share one. YAML may have read the name as a number."""
    key = next((key for key in parent if str(key) == name), name)
    parent[key] = dict(parent.get(key) or {})
    return parent[key]


def _value_at(config: RunConfig, place: Place) -> Any:
    match place:
        case ("grids", mapping, setting):
            grid = config.grids.get(mapping, {}).get(setting, ())
            return grid[0] if len(grid) == 1 else None
        case ("spaces", space, "word2vec", setting):
            return config.word2vec_of(config.spaces[space])[setting]
        case ("spaces", space, setting):
            return getattr(config.spaces[space], setting)
        case ("experiments", experiment, setting):
            return getattr(config.experiments[experiment], setting) or getattr(config, setting)
    return reduce(getattr, place, config)
