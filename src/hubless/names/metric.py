"""A distance learned from cannot-link pairs alone (Oyama and Tanaka)."""

from dataclasses import asdict
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import lapack
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import validated
from hubless.errors import InputError, require_choice, warn
from hubless.names.kernels import KERNELS, Kernel, Rows, squared_norms
from hubless.names.solver import CannotLink, laplacian, solve
from hubless.pickling import VersionedPickle

# The dual holds the squares of inner products and their inverses, which must stay within float64.
LONGEST_ROW = 1e50
# Past this, rounding in γ‖x − y‖² leaves a row unlike itself.
LARGEST_EXPONENT = 1e12


class CannotLinkMetric(
    VersionedPickle, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Learn a distance from pairs of rows that do not belong together.

    It finds the smallest matrix A for which every such pair has (x − x′)ᵀA(x − x′) ≥ 1.

    Parameters
    ----------
    C : float
        The penalty for a pair that is left inside the margin. `float("inf")` is a hard margin.
    kernel : str
        "linear", "poly" for (γ⟨x, y⟩ + coef0)^degree, or "rbf" for exp(−γ‖x − y‖²). γ is `gamma`,
        which by default is 1 / the number of features.
    tol : float
        How far a pair's squared distance may be from its optimality condition. The search for
        violated pairs stops there, or after `max_iter` rounds.

    Attributes
    ----------
    pairs_, dual_coef_
        The support pairs, and their α in A = Σ α δδᵀ.
    objective_, duality_gap_
        The value of the dual, and (primal − dual) / primal, which bounds its relative error.
    n_iter_, converged_
        The rounds taken, and whether they reached `tol`.

    Examples
    --------
    >>> metric = hubless.CannotLinkMetric().fit([[0, 0], [2, 0], [0, 9], [2, 9]], list("abab"))
    >>> a, b, c = metric.transform([[0, 0], [2, 0], [0, 9]])
    >>> np.linalg.norm([a - b, a - c], axis=1).round(1)
    array([1., 0.])
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int = 2,
        coef0: float = 1.0,
        tol: float = 1e-3,
        max_iter: int = 100,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        pairs: ArrayLike | None = None,
    ) -> Self:
        """Learn from each row's group, as `y` or `groups`, or from `pairs` of row numbers, (m, 2).

        Rows of different groups cannot link. Each unordered pair counts once.
        """
        y = y if groups is None else groups
        self._check_parameters()
        X = self._rows(X, reset=True)
        if (y is None) == (pairs is None):
            raise InputError(
                "fit requires y to be passed, but the target y is None. Give groups, or pairs=."
                if y is None
                else "give each row's group or pairs=, not both."
            )
        n, features = X.shape
        cannot_link = _between_groups(y, n) if pairs is None else _listed(pairs, n)
        gamma = self.gamma or 1 / features
        self._kernel = Kernel(self.kernel, gamma, self.degree, self.coef0)
        # Where only differences matter, centring keeps a large offset from eating the precision.
        self._centre = None if sparse.issparse(X) or self.kernel == "poly" else X.mean(axis=0)
        X = self._centred(X)
        _check_scale(X, self._kernel)

        solution = solve(X, self._kernel, cannot_link, float(self.C), self.tol, self.max_iter)
        self.pairs_, self.dual_coef_ = solution.pairs, solution.alpha
        self.objective_, self.duality_gap_ = solution.objective, solution.gap
        self.n_iter_, self.converged_ = solution.rounds, solution.converged
        support, L = laplacian(solution.pairs, solution.alpha)
        self._support, self._factor = X[support], _square_root(L)
        self._n_features_out = self._factor.shape[1]
        if solution.identical:
            warn(f"{solution.identical:,} cannot-link pairs are identical rows, and stay together.")
        if not solution.converged:
            warn(
                f"the metric has not converged in {solution.rounds} rounds (duality gap "
                f"{solution.gap:.2g}). Raise max_iter or tol, lower C, or scale the features."
            )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Coordinates in which Euclidean distance is the learned distance."""
        check_is_fitted(self)
        return self._kernel(self._centred(self._rows(X, reset=False)), self._support) @ self._factor

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self).copy()
        return state | ({"_kernel": asdict(self._kernel)} if "_kernel" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if isinstance(state.get("_kernel"), dict):  # up to version 0.2.0, it is the object itself
            self._kernel = Kernel(**state["_kernel"])

    def _rows(self, X: Any, reset: bool) -> Rows:
        X = validated(self, X, accept_sparse="csr", dtype=np.float64, reset=reset)
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def _centred(self, X: Rows) -> Rows:
        return X if self._centre is None else X - self._centre

    def _check_parameters(self) -> None:
        require_choice("kernel", self.kernel, KERNELS)
        positive = {"C": Real, "tol": Real, "degree": Integral, "max_iter": Integral}
        for name, kind in (positive | ({} if self.gamma is None else {"gamma": Real})).items():
            value: Any = getattr(self, name)
            if not (isinstance(value, kind) and float(value) > 0):
                number = "whole number" if kind is Integral else "number"
                raise InputError(f"{name} is {value!r}. Give a {number} above 0.")
        if not self.coef0 >= 0:
            raise InputError(f"coef0 is {self.coef0!r}. Give 0 or more, or this is no kernel.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


def _check_scale(X: Rows, kernel: Kernel) -> None:
    largest = abs(X).max()
    with np.errstate(all="ignore"):
        longest = np.sqrt(kernel.diagonal(X).max())
        exponent = kernel.gamma * squared_norms(X).max() if kernel.name == "rbf" else 0
    if largest and not (1 / LONGEST_ROW < longest < LONGEST_ROW and exponent < LARGEST_EXPONENT):
        raise InputError(
            f"the features have a scale of {largest:.0e}, at which the {kernel.name} kernel "
            "overflows or rounds away. Scale them to about 1, as StandardScaler does."
        )


def _between_groups(groups: Any, n: int) -> CannotLink:
    groups = np.asarray(groups, object)
    if groups.shape != (n,):
        raise InputError(f"{n:,} rows, but groups of shape {groups.shape}. Give one group a row.")
    # Not np.unique, which must sort, and so fails on groups of mixed types.
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    for group, number in numbers.items():
        if not isinstance(group, str) and str(group) in ("None", "nan", "<NA>", "NaT"):
            raise InputError(
                f"row {np.argmax(codes == number):,} has the group {group}. Give every row a "
                "group, or leave out those that have none."
            )
    if not codes.any():
        raise InputError(
            "all rows are in one class, so no pair cannot link. Give two groups or more."
        )
    return lambda start, stop: codes[:stop, None] != codes[start:stop]


def _listed(pairs: ArrayLike, n: int) -> CannotLink:
    ends = np.asarray(pairs)
    if ends.ndim != 2 or ends.shape[1] != 2 or not ends.size or ends.dtype.kind not in "iu":
        raise InputError("pairs must be an (m, 2) array of row numbers, with one pair or more.")
    if ends.min() < 0 or ends.max() >= n or (ends[:, 0] == ends[:, 1]).any():
        raise InputError(f"each pair must name two different rows from 0 to {n - 1:,}.")
    listed = sparse.csc_array((np.ones(len(ends), bool), tuple(np.sort(ends).T)), shape=(n, n))
    return lambda start, stop: listed[:stop, start:stop].toarray(order="C")


def _square_root(L: sparse.csr_array) -> np.ndarray:
    """R with RRᵀ = L. Cholesky's method with pivoting, since a Laplacian is singular."""
    if not L.shape[0]:
        return np.zeros((0, 1))
    factor, pivots, rank, _ = lapack.dpstrf(L.toarray(order="F"), lower=True, overwrite_a=True)
    for column in range(rank):
        factor[:column, column] = 0
    return factor[np.argsort(pivots), :rank]
