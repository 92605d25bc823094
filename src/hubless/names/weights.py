"""The weight of each feature in log odds, for a name among many and for one on every paper.

A name's own weight is interpolated between the two by its share of the papers.
"""

# Fitted by benchmarks/authors_weights.py, which prints these tables. A row has the two weights of
# the first pass, then those of the second.
PLAIN = {
    "constant": (4.43, 4.35, 3.31, 3.75),
    "records": (-0.76, -2.53, -0.95, -1.37),
    "fragments": (-0.23, 1.20, 0.71, 1.26),
    "concentration": (0.61, -0.04, 1.35, 1.60),
    "searched for": (-0.10, -1.40, -0.04, -1.82),
    "smallness": (0.45, 0.23, 0.45, 0.21),
    "larger share": (-2.49, -3.24, -1.02, -2.28),
    "smaller size": (-0.16, 0.34, -0.54, -0.54),
    "topic": (3.04, 2.90, 1.45, 0.95),
    "topic squared": (-0.08, -0.40, -1.66, -2.55),
    "topic x records": (0.55, 0.20, 0.70, 0.39),
    "topic x concentration": (0.60, 0.14, 0.33, 0.01),
    "topic x smaller size": (0.65, 0.14, 0.17, -0.01),
    "nearest topic of the smaller": (-1.39, 0.01, -0.78, -0.58),
    "typical of the name": (-0.75, -2.61, -0.61, -2.24),
    "topic density": (0.58, 0.53, 0.15, 0.13),
    "nearest topic": (-0.51, -1.43, 0.90, 1.48),
    "hubness": (-1.13, -0.67, -1.38, -0.94),
    "words": (2.21, 2.26, 2.31, 3.01),
    "root of words": (0.47, -0.52, 2.03, 2.50),
    "words x smaller size": (-1.23, -1.43, 1.98, 2.77),
    "words typical of the name": (1.85, 4.17, 1.13, 1.12),
    "phrases": (1.28, 1.40, 1.03, 1.61),
    "venue": (0.04, 1.14, 0.19, 2.37),
    "co-authors": (0.66, -1.19, 2.35, 2.74),
    "full co-author names": (2.94, 2.85, 3.10, 2.51),
    "circles": (1.43, 3.31, 0.61, 0.65),
    "team size": (-0.42, -0.30, -0.50, -0.28),
    "both write alone": (0.98, 0.72, 1.05, 1.46),
}
WITH_TITLE_VECTORS = {
    "constant": (4.59, 5.33, 2.81, 3.26),
    "records": (-0.77, -2.63, -0.78, -0.37),
    "fragments": (-0.24, 1.19, 0.59, -0.21),
    "concentration": (0.63, 0.43, 1.27, 1.21),
    "searched for": (-0.05, -1.87, 0.02, -2.09),
    "smallness": (0.44, 0.70, 0.49, 0.26),
    "larger share": (-2.40, -2.66, -0.69, -1.62),
    "smaller size": (-0.13, 0.42, -0.54, -0.47),
    "topic": (2.83, 2.21, 1.50, 1.05),
    "topic squared": (-0.08, -0.70, -1.49, -2.18),
    "topic x records": (0.40, 0.38, 0.46, -0.22),
    "topic x concentration": (0.44, 0.24, 0.17, -0.86),
    "topic x smaller size": (0.56, 0.33, 0.24, -0.15),
    "nearest topic of the smaller": (-1.50, -0.11, -1.13, -0.57),
    "typical of the name": (-0.71, -3.94, -0.65, -2.32),
    "topic density": (0.63, 0.58, 0.07, 0.21),
    "nearest topic": (-0.41, -0.57, 1.38, 1.11),
    "hubness": (-1.38, -0.97, -1.56, -1.19),
    "words": (1.49, 1.54, 1.67, 2.26),
    "root of words": (-0.13, -0.65, 1.33, 2.31),
    "words x smaller size": (-1.41, -1.74, 1.91, 2.25),
    "words typical of the name": (1.96, 3.93, 1.08, 2.26),
    "phrases": (0.35, 0.27, 0.10, 0.47),
    "venue": (0.37, 0.98, 0.80, 1.80),
    "co-authors": (0.78, -0.74, 1.97, 1.90),
    "full co-author names": (3.09, 3.13, 4.20, 5.50),
    "title vectors": (2.68, 2.46, 2.83, 2.16),
    "circles": (1.38, 2.92, 0.69, 1.29),
    "team size": (-0.43, -0.21, -0.57, -0.34),
    "both write alone": (0.93, 0.90, 1.16, 1.36),
}

# Set by reasoning: the labelled data lacks these fields, and has few long careers.
UNFITTED = {
    # These two are log Bayes factors already.
    "given name": (1.0, 1.0),
    "rare name": (1.0, 1.0),
    # A gap longer than a career outweighs all else.
    "decades apart": (-1.5, -1.5),
    # One address counts as much as one team of co-authors. People move, so two count for little.
    "affiliation": (4.0, 4.0),
    "both affiliated": (-1.0, -1.0),
    # About as much as the words of titles in the first pass.
    "keywords and abstract": (4.0, 4.0),
}
