"""The probability that each candidate link is right, estimated without known answers.

A link's score z is measured in standard deviations of the links that are not their items' best.
The link has odds of exp(b (z − z₀)) against leaving both its items unmatched. Its confidence is its
marginal probability over all one-to-one matchings, so a close competitor on either side lowers it.

A first pass with a high threshold z₀ finds the clear matches. The second pass puts z₀ at half their
mean score, and lowers it further the more of the items they cover.
"""

import numpy as np

from hubless.linking.assignment import Links

SLOPE = 1.4  # b; fitted to known answers it was 1.1 to 1.8, on sentences and on generated vectors
FIRST_THRESHOLD = 4.5
MAX_LOG_ODDS = 25.0  # beyond this they grow slowly, so that sums stay precise
ROUNDS = 20


def link_probabilities(links: Links, dimensions: int) -> np.ndarray:
    z = _standardised(links, dimensions)
    clear = marginals(links, SLOPE * (z - FIRST_THRESHOLD))
    # Half an imaginary match keeps the estimates finite where no item matches, or every item does.
    count = clear.sum() + 0.5
    mean = (clear @ z + FIRST_THRESHOLD) / count
    unmatched = np.array(links.shape) - count + 1.5
    prior = count * max(links.shape) / unmatched.clip(min=1).prod()
    return marginals(links, SLOPE * (z - mean / 2) + np.log(prior))


def _standardised(links: Links, dimensions: int) -> np.ndarray:
    is_runner_up = np.zeros(len(links.scores), bool)
    for items, count in zip((links.queries, links.labels), links.shape, strict=True):
        best = np.full(count, -np.inf)
        np.maximum.at(best, items, links.scores)
        is_runner_up |= links.scores < best[items]
    others = links.scores[is_runner_up]
    middle = np.median(others) if len(others) else 0.0
    prior = 0.5 / dimensions  # the variance is shrunk towards this where the runners-up are few
    variance = (((others - middle) ** 2).sum() + 3 * prior) / (len(others) + 3)
    return (links.scores - middle) / variance**0.5


def marginals(links: Links, log_odds: np.ndarray) -> np.ndarray:
    """Each link's probability, where a matching's weight is the product of its links' odds.

    It is computed by belief propagation, which is exact if the links form no cycle.
    """
    odds = np.exp(np.minimum(log_odds, MAX_LOG_ODDS + np.log1p(np.abs(log_odds))))

    def competition(items: np.ndarray, values: np.ndarray) -> np.ndarray:
        return 1 + (np.bincount(items, values)[items] - values).clip(min=0)

    messages = odds
    for _ in range(ROUNDS):
        messages = odds / competition(links.labels, odds / competition(links.queries, messages))
    return messages / (messages + competition(links.queries, messages))
