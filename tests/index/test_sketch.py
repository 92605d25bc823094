import json

import numpy as np
import pytest
from toy_classes import toy_classes

from hubless.matching.sketch import Sketch


def vectors_of(model, count=1500, topics=range(40), seed=0):
    """Sorted by topic, with the mean and the unequal variances of that model."""
    world, rng = np.random.default_rng(model), np.random.default_rng(seed)
    axes, centres = np.linalg.qr(world.normal(size=(48, 48)))[0], world.normal(size=(80, 48))
    hidden = centres[np.sort(rng.choice(topics, count))] + rng.normal(size=(count, 48))
    return (hidden + centres[-1]) / np.arange(1, 49) ** 0.6 @ axes


def stored(vectors):
    return Sketch.from_json(json.loads(json.dumps(Sketch.of(vectors).to_json(), allow_nan=False)))


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
@pytest.mark.parametrize("model", range(4))
def test_only_another_models_vectors_are_disowned(model, unit):
    own = unit * vectors_of(model)
    sketch = stored(own)
    other_topics = unit * vectors_of(model, topics=range(40, 79))
    for ordinary in (own, own[:30], own[-1:], np.repeat(own[:2], 50, 0), 0 * own, other_topics):
        assert not sketch.looks_like_another_model(ordinary)
    # In so few dimensions, another model now and then shares a habit by chance.
    assert (
        sum(
            sketch.looks_like_another_model(unit * vectors_of(other, 100))
            for other in range(10, 30)
        )
        >= 16
    )


def test_a_space_with_no_habits_or_few_rows_disowns_nothing():
    round_ = np.random.default_rng(0).normal(size=(1000, 48))
    for vectors in (round_, vectors_of(0, 50), np.zeros((200, 48)), np.ones((1, 48))):
        assert not stored(vectors).looks_like_another_model(vectors_of(1))


def test_the_nearer_mean_tells_two_like_spaces_apart():
    first = vectors_of(0)
    second = first + 0.05
    sketches = stored(first), stored(second)
    assert sketches[1].is_far_nearer(second, sketches[0])
    assert not sketches[1].is_far_nearer(first[:40], sketches[0])
    assert not sketches[0].is_far_nearer(first, sketches[0])


@pytest.mark.parametrize("seed", range(10))
def test_standardised_vectors_are_not_taken_for_another_models(seed):
    vectors = toy_classes(each=8, seed=seed).x
    vectors = (vectors - vectors[::2].mean(axis=0)) / vectors[::2].std(axis=0)
    assert not stored(vectors[::2]).looks_like_another_model(vectors[1::2])
