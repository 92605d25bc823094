"""How likely each candidate link is to be right, from the links alone.

A link has odds of exp(b (z − z₀)) against leaving both its items alone, for its score z in
deviations of the runners-up. Its confidence is its share of all one-to-one matchings, so a close
rival on either side lowers it. A first pass with a high bar z₀ finds the clear matches, and they
set the bar: halfway to their mean score, and lower the more of the items they account for.
"""

import numpy as np

from hubless.linking.assignment import Links

SLOPE = 1.4  # b; fitted to known answers it was 1.1 to 1.8, on sentences and on generated vectors
FIRST_BAR = 4.5
LARGEST_LOG_ODDS = 25.0  # beyond this they grow slowly, so that sums keep their digits
ROUNDS = 20


def link_probabilities(links: Links, dimensions: int) -> np.ndarray:
    z = _standardised(links, dimensions)
    clear = marginals(links, SLOPE * (z - FIRST_BAR))
    # Half a match at a typical score keeps the estimates finite where there are none, or only such.
    count = clear.sum() + 0.5
    mean = (clear @ z + FIRST_BAR) / count
    left_alone = np.array(links.shape) - count + 1.5
    prior = count * max(links.shape) / left_alone.clip(min=1).prod()
    return marginals(links, SLOPE * (z - mean / 2) + np.log(prior))


def _standardised(links: Links, dimensions: int) -> np.ndarray:
    is_runner_up = np.zeros(len(links.scores), bool)
    for items, count in zip((links.queries, links.labels), links.shape, strict=True):
        best = np.full(count, -np.inf)
        np.maximum.at(best, items, links.scores)
        is_runner_up |= links.scores < best[items]
    others = links.scores[is_runner_up]
    middle = np.median(others) if len(others) else 0.0
    guess = 0.5 / dimensions  # the variance that few runners-up are drawn towards
    variance = (((others - middle) ** 2).sum() + 3 * guess) / (len(others) + 3)
    return (links.scores - middle) / variance**0.5


def marginals(links: Links, log_odds: np.ndarray) -> np.ndarray:
    """Each link's share of all matchings, which weigh the product of their links' odds.

    By belief propagation, which is exact where the links form no cycle.
    """
    odds = np.exp(np.minimum(log_odds, LARGEST_LOG_ODDS + np.log1p(np.abs(log_odds))))

    def rivals(items: np.ndarray, values: np.ndarray) -> np.ndarray:
        return 1 + (np.bincount(items, values)[items] - values).clip(min=0)

    claims = odds
    for _ in range(ROUNDS):
        claims = odds / rivals(links.labels, odds / rivals(links.queries, claims))
    return claims / (claims + rivals(links.queries, claims))
