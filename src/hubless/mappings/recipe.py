"""How a mapping offers itself to be tuned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from hubless.errors import InputError
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping

Solver = Callable[..., Mapping]
Settings = dict[str, Any]


class NotApplicable(InputError):
    """The mapping cannot be fitted to these pairs. The message is the reason."""


@dataclass(frozen=True)
class Recipe:
    """`prepare(training)` does the work that all settings share, and returns a solver for each."""

    prepare: Callable[[Training], Solver]
    grid: dict[str, Sequence[Any]]

    def points(self) -> list[Settings]:
        return [dict(zip(self.grid, point, strict=True)) for point in product(*self.grid.values())]

    def middle(self) -> Settings:
        """The settings for pairs too few to validate on."""
        return {name: values[len(values) // 2] for name, values in self.grid.items()}


def require_variation(training: Training) -> None:
    for side, ids in (("source", training.query_ids), ("target", training.label_ids)):
        if len(set(ids.tolist())) < 2:
            raise NotApplicable(
                f"it needs pairs with at least two different {side} vectors, not just one sample"
            )


def tuned(**grid: Sequence[Any]) -> Callable[[Callable[[Training], Solver]], Recipe]:
    """Make a recipe of a function that returns a solver, whose arguments span `grid`."""
    return lambda prepare: Recipe(prepare, grid)


def untuned(fit: Callable[[Training], Mapping]) -> Recipe:
    return Recipe(lambda training: lambda: fit(training), {})
