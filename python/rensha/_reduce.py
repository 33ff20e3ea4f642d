"""Reductions. Results are float64 arrays on the image's device, so none waits for a GPU."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Generic, Literal

from . import _core
from ._types import Array, Layout


class Extremes(Generic[Array]):
    """The result of `min_max`, which unpacks as `min, max, min_at, max_at`.

    These four are Python numbers and (x, y) tuples, or lists of them if the image has a channel axis. Reading
    one waits for a GPU. `figures` does not: it is the array of min, max, x and y of min, and x and y of max.
    """

    def __init__(self, figures: Array) -> None:
        self.figures = figures

    @cached_property
    def _values(self) -> list[Any]:
        return list(self.figures.tolist())

    def _place(self, first: int) -> Any:
        x, y = self._values[first : first + 2]
        if isinstance(x, float):
            return int(x), int(y)
        return [(int(a), int(b)) for a, b in zip(x, y, strict=True)]

    @property
    def min(self) -> Any:
        return self._values[0]

    @property
    def max(self) -> Any:
        return self._values[1]

    @property
    def min_at(self) -> Any:
        return self._place(2)

    @property
    def max_at(self) -> Any:
        return self._place(4)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.min, self.max, self.min_at, self.max_at))

    def __repr__(self) -> str:
        return f"Extremes(min={self.min}, max={self.max}, min_at={self.min_at}, max_at={self.max_at})"


def sum(image: Array, *, mask: Array | None = None, out: Array | None = None, layout: Layout = None) -> Array:
    """The sum of each channel, of shape (C,), or () for an HxW image.

    `mask` is HxW, of bool or uint8, and chooses the pixels where it is not 0.
    """
    return _core.sum(image, mask, out, layout)


def mean_std(
    image: Array, *, mask: Array | None = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """The mean and the population's standard deviation, of shape (2, C) or (2,).

    It unpacks as `mean, std`. Both are NaN if `mask` chooses no pixel.
    """
    return _core.mean_std(image, mask, out, layout)


def min_max(
    image: Array, *, mask: Array | None = None, out: Array | None = None, layout: Layout = None
) -> Extremes[Array]:
    """The extremes of each channel and their first places, row by row. NaN is skipped.

    Without a value, extremes are NaN and places (-1, -1). `out` has the shape (6, C) or (6,).
    """
    return Extremes(_core.min_max(image, mask, out, layout))


def norm(
    image: Array,
    kind: Literal["l1", "l2", "inf"] = "l2",
    *,
    mask: Array | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """A norm over all channels together, of shape ()."""
    return _core.norm(image, kind, mask, out, layout)
