"""Exact matching of descriptors, and robust fits.

Descriptors are the rows of uint8 or float32 arrays. `metric` is "l2", which is not squared, "l1", or
"hamming" on the bits of uint8. `mask` has shape (queries, train rows), and allows the pairs where it is not
0. Of equal distances the lower index comes first.
"""

from typing import Any, Generic, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._types import Array, Table

Metric: TypeAlias = Literal["l2", "l1", "hamming"]


class Neighbours(NamedTuple, Generic[Array]):
    """Both have shape (queries, k), nearest first. Slots that nothing fills hold -1 and infinity."""

    indices: Array
    distances: Array


class Matches(NamedTuple, Generic[Array]):
    """`pairs` is Nx2 int32: the index of a query and of a train row. `distances` has shape (N,)."""

    pairs: Array
    distances: Array


class Fit(NamedTuple):
    """In NumPy, wherever the points were.

    `matrix` takes (x, y, 1) in the source to the target, or is None if the points determine none. `inliers`
    has a bool for each match, and `error` is the root of their mean squared distance. `significant` tells
    whether they are more than unrelated points would give.
    """

    matrix: NDArray[np.float64] | None
    inliers: NDArray[np.bool_]
    error: float
    significant: bool


def match_nearest(
    query: Array,
    train: Array,
    k: int = 2,
    *,
    metric: Metric = "l2",
    mask: Array | None = None,
    out: tuple[Array, Array] | None = None,
) -> Neighbours[Array]:
    """The `k` nearest train rows of each query. It does not wait for a GPU."""
    return Neighbours(*_core.match_nearest(query, train, metric, mask, k, out))


def match_radius(
    query: Array, train: Array, radius: float, *, metric: Metric = "l2", mask: Array | None = None
) -> Matches[Array]:
    """Every pair at most `radius` apart, by query and then by distance."""
    return Matches(*_core.match_radius(query, train, metric, mask, radius))


def match(
    query: Array,
    train: Array,
    *,
    ratio: float | None = 0.8,
    cross_check: bool = True,
    max_distance: float | None = None,
    metric: Metric = "l2",
    mask: Array | None = None,
) -> Matches[Array]:
    """Each query's nearest train row if it passes the tests, by rising distance.

    It must be nearer than `ratio` times the second nearest, and with `cross_check` the query must be its
    nearest.
    """
    return Matches(*_core.match(query, train, metric, mask, ratio, cross_check, max_distance))


def _fit(rows: int, source: Table, target: Table, pairs: Any, *options: object) -> Fit:
    given = pairs.pairs if isinstance(pairs, Matches) else pairs
    entries, error, significant, flags = _core.fit(source, target, given, *options)
    inliers = np.frombuffer(flags, np.bool_).copy()
    matrix = np.frombuffer(entries).reshape(3, 3)[:rows].copy() if inliers.any() else None
    return Fit(matrix, inliers, error, bool(significant))


def fit_homography(
    source: Table,
    target: Table,
    pairs: Table | Matches[Any] | None = None,
    *,
    threshold: float = 3,
    confidence: float = 0.9999,
    max_samples: int = 20000,
    seed: int = 0,
) -> Fit:
    """The 3x3 homography that puts the most of the source's points within `threshold` of their targets.

    Rows begin with x and y, as keypoints and corners do. Row i goes with row i, or as the rows of `pairs`
    say.
    """
    return _fit(3, source, target, pairs, "homography", threshold, confidence, max_samples, seed)


def fit_affine(
    source: Table,
    target: Table,
    pairs: Table | Matches[Any] | None = None,
    *,
    threshold: float = 3,
    confidence: float = 0.9999,
    max_samples: int = 20000,
    seed: int = 0,
) -> Fit:
    """As `fit_homography`, for a 2x3 affine map."""
    return _fit(2, source, target, pairs, "affine", threshold, confidence, max_samples, seed)
