"""Generated classes: examples scatter about a curved image of their class's vector."""

import numpy as np

from hubless.classification.fitting import Labelled


def toy_classes(classes=30, each=20, widths=(16, 6), noise=1.0, seed=0):
    """Each class has a part of its own too, which only its examples can teach."""
    rng = np.random.default_rng(seed)
    labels = rng.normal(size=(classes, widths[1]))
    labels /= np.linalg.norm(labels, axis=1, keepdims=True)
    means = 1.5 * np.sin(labels @ rng.normal(size=widths[::-1]) + rng.uniform(0, 6, widths[0]))
    means += 0.4 * rng.normal(size=means.shape)
    right = np.repeat(np.arange(classes), each)
    x = 1 + means[right] + noise * rng.normal(size=(len(right), widths[0]))
    return Labelled(x.astype(np.float32), right, labels.astype(np.float32))


def halves(examples, unseen=6):
    """Training has none of the first `unseen` classes; the test has every other example."""
    is_test = np.arange(len(examples.x)) % 2 == 0
    return examples.only(~is_test & (examples.right >= unseen)), examples.only(is_test)
