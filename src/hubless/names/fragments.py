"""Bayesian merging of a name's records into fragments: sets that are nearly surely one author's.

An author is a Dirichlet-multinomial over the tokens of each field, centred on their frequencies p
under the *other* names, which is the cannot-link idea again. With concentration β and
g(a, b, c) = log Γ(a + b + c) Γ(c) / Γ(a + c) Γ(b + c), sets with token counts a and b are one
author's with log odds

    Σ_fields weight · (Σ_tokens g(a, b, βp) − g(Σa, Σb, β))  +  log Γ(m + n) / Γ(m) Γ(n),

where the last term is the Chinese-restaurant prior for sets of m and n records.
"""

from collections.abc import Iterator, Sequence
from math import lgamma

import numpy as np
from scipy import sparse

from hubless.names.weighting import frequencies, membership
from hubless.search.compiling import compiled

# For co-authors, title and venue.
CONCENTRATIONS = np.array([8.0, 400.0, 120.0])
WEIGHTS = np.array([0.75, 0.9, 0.55])
# A name's own records count a little, or a file of one name would show no word to be common.
OWN_SHARE = 0.1


def merge_records(
    fields: Sequence[sparse.csr_array],
    names: np.ndarray,
    signatures: np.ndarray,
    thresholds: Sequence[float],
    papers: np.ndarray,
    labels: np.ndarray,
) -> Iterator[np.ndarray]:
    """Yield each record's set after each round. `names` and sets are numbered in row order.

    The sets start as `labels`. Records with one number in `papers` count once in the frequencies.
    In a round, each set joins the best one that is no smaller, if the log odds pass the threshold.
    """
    X = sparse.hstack(fields, format="csr")
    field = np.repeat(np.arange(len(fields)), [part.shape[1] for part in fields])
    everywhere = frequencies(membership(papers) @ X)
    # A paper that a name has twice is no second piece of evidence.
    first_copies = np.unique(names * (papers.max() + 1) + papers, return_index=True)[1]
    counted = np.bincount(first_copies, minlength=len(names)) * 1.0
    lengths = np.column_stack([part.sum(axis=1) * counted for part in fields])
    X = sparse.diags_array(counted, format="csr") @ X
    X.eliminate_zeros()

    # From here on a column is a token under one name, so that only namesakes share columns.
    owners = np.repeat(names.astype(np.int64), np.diff(X.indptr))
    keys, columns, own = np.unique(
        owners * X.shape[1] + X.indices, return_inverse=True, return_counts=True
    )
    name, token = np.divmod(keys, X.shape[1])
    mass = np.bincount(field, everywhere) - (1 - OWN_SHARE) * (membership(names) @ lengths)
    mass += np.bincount(field) / 2
    prior = everywhere[token] - (1 - OWN_SHARE) * own + 0.5
    prior *= (CONCENTRATIONS / mass)[name, field[token]]
    X = sparse.csr_array((X.data, columns, X.indptr), shape=(len(names), len(keys)))

    for threshold in thresholds:
        members = membership(labels)
        counts = members @ X
        holders = counts.tocsc()
        joint = joint_signatures(signatures, labels)
        partners, odds = _best_partners(
            (counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data),
            (holders.indptr.astype(np.int64), holders.indices.astype(np.int64), holders.data),
            prior,
            WEIGHTS[field[token]],
            members @ lengths,
            np.bincount(labels, counted).astype(np.int64).clip(1),
            joint,
        )
        joining = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > threshold)]
        labels = np.unique(_join(joining, partners[joining], joint)[labels], return_inverse=True)[1]
        yield labels


def join_equal(keys: Sequence[np.ndarray], names: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """The sets of a name's records that agree in one of `keys`, where 0 is unknown."""
    labels = np.arange(len(names))
    for key in keys:
        # One who conflicts with the first holder of a key may still agree with the second.
        for rest in (signatures, signatures[:, :0]):
            known = np.flatnonzero(key)
            whole = np.column_stack([names[known], key[known], rest[known]])
            _, firsts, groups = np.unique(whole, axis=0, return_index=True, return_inverse=True)
            partners = np.arange(len(names))
            partners[known] = known[firsts[groups.ravel()]]
            joint = joint_signatures(signatures, labels)
            labels = _join(labels, labels[partners], joint)[labels]
            labels = np.unique(labels, return_inverse=True)[1]
    return labels


def joint_signatures(signatures: np.ndarray, labels: np.ndarray) -> np.ndarray:
    joint = np.zeros((labels.max() + 1, signatures.shape[1]), signatures.dtype)
    np.maximum.at(joint, labels, signatures)
    return joint


@compiled()
def _best_partners(
    counts: tuple[np.ndarray, np.ndarray, np.ndarray],
    holders: tuple[np.ndarray, np.ndarray, np.ndarray],
    prior: np.ndarray,
    weights: np.ndarray,
    lengths: np.ndarray,
    sizes: np.ndarray,
    signatures: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Find each set's best partner. `counts` and `holders` are one matrix, in CSR and CSC."""
    n = len(sizes)
    partners, best = np.arange(n), np.full(n, -np.inf)
    shared, met = np.zeros(n), np.empty(n, np.int64)
    log_gamma = np.array([lgamma(max(size, 1)) for size in range(2 * sizes.max() + 1)])
    for a in range(n):
        found = 0
        for entry in range(counts[0][a], counts[0][a + 1]):
            token, count = counts[1][entry], counts[2][entry]
            once = np.log1p(count / prior[token])  # g where the other count is 1, as it mostly is
            for other in range(holders[0][token], holders[0][token + 1]):
                b, held = holders[1][other], holders[2][other]
                if sizes[b] > sizes[a] or (sizes[b] == sizes[a] and b < a):
                    if not shared[b]:
                        met[found] = b
                        found += 1
                    shared[b] += weights[token] * (
                        once if held == 1 else _g(count, held, prior[token])
                    )
        for b in met[:found]:
            odds = shared[b] + log_gamma[sizes[a] + sizes[b]]
            odds -= log_gamma[sizes[a]] + log_gamma[sizes[b]]
            shared[b] = 0
            if odds <= best[a] or _conflict(signatures[a], signatures[b]):
                continue
            for field in range(len(WEIGHTS)):
                odds -= WEIGHTS[field] * _g(
                    lengths[a, field], lengths[b, field], CONCENTRATIONS[field]
                )
            if odds > best[a]:
                partners[a], best[a] = b, odds
    return partners, best


@compiled()
def _join(joining: np.ndarray, partners: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """Return each set's root by union-find, refusing joins that tie `John` to `Jane` by `J.`"""
    roots = np.arange(len(signatures))
    for a, b in zip(joining, partners):  # noqa: B905 (numba's zip has no `strict`)
        while roots[a] != a:
            a = roots[a]
        while roots[b] != b:
            b = roots[b]
        if not _conflict(signatures[a], signatures[b]):
            roots[max(a, b)] = min(a, b)
            signatures[min(a, b)] = np.maximum(signatures[a], signatures[b])
    for a in range(len(roots)):
        roots[a] = roots[roots[a]]
    return roots


@compiled()
def _g(a: float, b: float, c: float) -> float:
    return lgamma(a + b + c) + lgamma(c) - lgamma(a + c) - lgamma(b + c)


@compiled()
def _conflict(first: np.ndarray, second: np.ndarray) -> bool:
    for place in range(len(first)):
        if first[place] and second[place] and first[place] != second[place]:
            return True
    return False
