"""Operations on neighbourhoods."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _core
from ._types import Array, Border, DType, Layout, Size, Table

DerivativeSize: TypeAlias = int | Literal["scharr"]
Weights: TypeAlias = Literal["box", "gaussian"]
MatchMethod: TypeAlias = Literal["squared_difference", "correlation", "correlation_coefficient"]


def separable_filter(
    image: Array,
    across: Table,
    down: Table,
    *,
    border: Border = "reflect_101",
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Correlates rows with `across` and columns with `down`. Tap i of n weighs pixel x + i - n // 2."""
    return _core.separable_filter(image, across, down, border, dtype, out, layout)


def filter_2d(
    image: Array,
    taps: Table,
    *,
    border: Border = "reflect_101",
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Correlates with a matrix of taps, whose centre is (width // 2, height // 2)."""
    return _core.filter_2d(image, taps, border, dtype, out, layout)


def gaussian_blur(
    image: Array,
    size: int | Size = 0,
    sigma: float | Sequence[float] = 0,
    *,
    border: Border = "reflect_101",
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Blurs by a Gaussian of odd `size`, of deviation `sigma`, or both.

    Each is one number or (across, down), and 0 follows from the other as in OpenCV.
    """
    return _core.gaussian_blur(image, size, sigma, border, dtype, out, layout)


def box_blur(
    image: Array,
    size: int | Size,
    *,
    border: Border = "reflect_101",
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The mean over a square, or a rectangle of (width, height)."""
    return _core.box_blur(image, size, border, dtype, out, layout)


def derivative(
    image: Array,
    dx: int,
    dy: int,
    *,
    size: DerivativeSize = 3,
    scale: float = 1,
    border: Border = "reflect_101",
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Sobel's derivative of orders `dx` and `dy`, 0 to 2, times `scale`; in float32 by default.

    `size` is odd and at most 31, or "scharr". Size 1 is the three-tap difference without smoothing.
    """
    return _core.derivative(image, dx, dy, size, scale, border, dtype, out, layout)


def gradient(
    image: Array,
    *,
    size: DerivativeSize = 3,
    border: Border = "reflect_101",
    out: Sequence[Array] | None = None,
    layout: Layout = None,
) -> tuple[Array, Array]:
    """The magnitude and angle of the two first derivatives, as from `derivative` and `to_polar`."""
    magnitude, angle = _core.gradient(image, size, border, True, out, layout)
    return magnitude, angle


def gradient_magnitude(
    image: Array,
    *,
    size: DerivativeSize = 3,
    border: Border = "reflect_101",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The first result of `gradient` alone."""
    magnitude: Array = _core.gradient(image, size, border, False, out, layout)
    return magnitude


def structure_tensor(
    image: Array,
    window: int = 3,
    *,
    weights: Weights = "box",
    size: DerivativeSize = 3,
    border: Border = "reflect_101",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """From one channel to three of float32: the means of dx dx, dx dy and dy dy over a window of odd side.

    The derivatives are of `size`, and scaled so that a slope of 1 gives 1.
    """
    return _core.structure_tensor(image, window, weights, size, border, out, layout)


def adaptive_threshold(
    image: Array,
    window: int,
    offset: float = 0,
    value: float | None = None,
    *,
    mode: Literal["binary", "binary_inverted"] = "binary",
    weights: Weights = "box",
    border: Border = "replicate",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """`threshold`, at the mean over a window of odd side less `offset`."""
    return _core.adaptive_threshold(image, window, offset, value, mode, weights, border, out, layout)


def match_template(
    image: Array,
    template: Array,
    *,
    method: MatchMethod = "correlation_coefficient",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Scores each place where `template` fits, by its top left corner, in float32.

    The best place has the least squared difference, or the greatest correlation. Correlations are normalised
    to at most 1, and the coefficient first takes out each channel's mean.
    """
    return _core.match_template(image, template, method, out, layout)


def pyramid_down(
    image: Array, *, border: Border = "reflect_101", out: Array | None = None, layout: Layout = None
) -> Array:
    """Blurs by 1 4 6 4 1 and keeps the even pixels: each side becomes (side + 1) // 2."""
    return _core.pyramid_down(image, border, out, layout)


def pyramid_up(
    image: Array,
    size: Size | None = None,
    *,
    border: Border = "reflect_101",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Doubles each side. `size`, as (width, height), may ask for one less."""
    return _core.pyramid_up(image, size, border, out, layout)


def pyramid(
    image: Array,
    levels: int,
    *,
    border: Border = "reflect_101",
    out: Sequence[Array] | None = None,
    layout: Layout = None,
) -> list[Array]:
    """`levels` images: `image` itself, then each from the last by `pyramid_down`. `out` holds those."""
    return [image, *_core.pyramid(image, levels, border, out, layout)]
