"""A zero-shot task that needs no download: handwritten digits, and how a display draws them."""

import numpy as np

from hubless.formats.spaces import Space

# The usual lettering: a is the top bar, b to f follow clockwise, and g is the middle bar.
SEGMENTS = "abcdefg"
LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")


def digit_images() -> Space:
    """scikit-learn's 1,797 images of 8 x 8 pixels, each keyed by the digit it shows."""
    from sklearn.datasets import load_digits

    pixels, digits = load_digits(return_X_y=True)
    return Space([str(digit) for digit in digits], pixels.astype(np.float32))


def seven_segment_codes() -> Space:
    """For each digit, 1 for a lit segment and 0 for a dark one."""
    codes = [[segment in lit for segment in SEGMENTS] for lit in LIT]
    return Space(list("0123456789"), np.array(codes, dtype=np.float32))
