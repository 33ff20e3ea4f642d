"""Borders, resizing and warping."""

from collections.abc import Sequence

from . import _core
from ._types import Array, Border, Interpolation, Layout, Size, Table


def pad(
    image: Array,
    margins: int | Sequence[int],
    *,
    border: Border = 0,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Adds a border. `margins` is (left, top, right, bottom), or one number for all."""
    return _core.pad(image, margins, border, out, layout)


def resize(
    image: Array,
    size: Size,
    *,
    interpolation: Interpolation = "linear",
    antialias: bool = False,
    border: Border | None = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Resizes to `size`, which is (width, height).

    `antialias` widens a linear, cubic or Lanczos kernel by the reduction, as Pillow does. Without a `border`
    the edge repeats, or with `antialias` takes no weight.
    """
    return _core.resize(image, size, interpolation, antialias, border, out, layout)


def warp_affine(
    image: Array,
    matrix: Table,
    size: Size | None = None,
    *,
    interpolation: Interpolation = "linear",
    border: Border = 0,
    inverse: bool = False,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Warps by a 2x3 matrix that maps (x, y, 1) in `image` to the result, or with `inverse` the other way.

    `size` is (width, height), and by default the image's. Pixel centres are at whole numbers.
    """
    return _core.warp(image, True, matrix, size, interpolation, border, inverse, out, layout)


def warp_perspective(
    image: Array,
    matrix: Table,
    size: Size | None = None,
    *,
    interpolation: Interpolation = "linear",
    border: Border = 0,
    inverse: bool = False,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Warps by a 3x3 homography, as in `warp_affine`."""
    return _core.warp(image, False, matrix, size, interpolation, border, inverse, out, layout)


def remap(
    image: Array,
    positions: Array,
    *,
    interpolation: Interpolation = "linear",
    border: Border = 0,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Samples `image` at `positions`: two channels of float32, x then y, of the result's size."""
    return _core.remap(image, False, positions, interpolation, border, out, layout)


def warp_flow(
    image: Array,
    flow: Array,
    *,
    interpolation: Interpolation = "linear",
    border: Border = 0,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Samples `image` at `p + flow[p]` for each pixel p. `flow` is two channels of float32, x then y."""
    return _core.remap(image, True, flow, interpolation, border, out, layout)
