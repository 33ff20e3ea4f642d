"""Grey-level and binary morphology."""

from numbers import Integral
from typing import TypeAlias

from . import _core
from ._types import Array, Border, Layout, Size, Table

Element: TypeAlias = int | Size | Table


def _is_rectangle(element: Element) -> bool:
    side = element[0] if isinstance(element, tuple | list) and element else element
    return isinstance(side, int | Integral)


def erode(
    image: Array,
    element: Element = 3,
    *,
    border: Border | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The least value under `element`: a square's side, a (width, height), or a matrix that is not 0 on it.

    The element's centre is (width // 2, height // 2). Without a `border`, pixels outside take no part.
    """
    return _core.morphology(image, "erode", _is_rectangle(element), element, border, out, layout)


def dilate(
    image: Array,
    element: Element = 3,
    *,
    border: Border | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The greatest value under `element`, as in `erode`."""
    return _core.morphology(image, "dilate", _is_rectangle(element), element, border, out, layout)


def opening(
    image: Array,
    element: Element = 3,
    *,
    border: Border | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """`erode`, then `dilate`: removes bright details smaller than `element`."""
    return _core.morphology(image, "open", _is_rectangle(element), element, border, out, layout)


def closing(
    image: Array,
    element: Element = 3,
    *,
    border: Border | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """`dilate`, then `erode`: removes dark details smaller than `element`."""
    return _core.morphology(image, "close", _is_rectangle(element), element, border, out, layout)
