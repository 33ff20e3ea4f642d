"""Operations on each pixel alone."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _core
from ._types import AnyArray, Array, DType, Layout, Numbers, Table

Order: TypeAlias = Literal["rgb", "bgr"]
ThresholdMode: TypeAlias = Literal["binary", "binary_inverted", "truncate", "to_zero", "to_zero_inverted"]


def copy(image: Array, *, wait: bool = True, out: AnyArray | None = None, layout: Layout = None) -> Array:
    """A packed copy, or a copy into `out`, which may be on the host while `image` is on a GPU or the reverse.

    Without `wait`, a transfer from or to pinned memory is only queued on the stream: leave the host's array
    alive and untouched until the stream has passed it.
    """
    return _core.copy(image, wait, out, layout)


def convert(
    image: Array,
    dtype: DType = None,
    *,
    scale: float = 1,
    offset: float = 0,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """`image * scale + offset` as `dtype`. Integers round to nearest and saturate."""
    return _core.convert(image, dtype, scale, offset, out, layout)


def fill(image: Array, value: Numbers, *, layout: Layout = None) -> Array:
    """Sets every pixel in place, and returns `image`."""
    return _core.fill(image, value, layout)


def extract_channel(image: Array, channel: int, *, out: Array | None = None, layout: Layout = None) -> Array:
    """One channel, counted from 0, as an HxW array."""
    return _core.extract_channel(image, channel, out, layout)


def insert_channel(image: Array, channel: int, plane: Array, *, layout: Layout = None) -> Array:
    """Replaces one channel in place, and returns `image`."""
    return _core.insert_channel(image, channel, plane, layout)


def split_channels(
    image: Array, *, out: Sequence[Array] | None = None, layout: Layout = None
) -> tuple[Array, ...]:
    """An HxW array for each channel."""
    return tuple(_core.split_channels(image, out, layout))


def merge_channels(planes: Sequence[Array], *, out: Array | None = None, layout: Layout = None) -> Array:
    """One image from 1 to 4 HxW arrays."""
    image: Array = _core.merge_channels(planes, out, layout)
    return image


def transpose(image: Array, *, out: Array | None = None, layout: Layout = None) -> Array:
    """Swaps rows and columns."""
    return _core.transpose(image, out, layout)


def _is_numbers(operand: object) -> bool:
    return getattr(operand, "ndim", 0) < 2


def add(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """`a + b`, where `b` is an image of the same shape and type, a number, or a number for each channel.

    The result has the type of `a` or `dtype`, and integers saturate.
    """
    return _core.arithmetic(a, _is_numbers(b), b, "add", dtype, out, layout)


def subtract(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """`a - b`, as in `add`."""
    return _core.arithmetic(a, _is_numbers(b), b, "subtract", dtype, out, layout)


def multiply(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """`a * b`, as in `add`."""
    return _core.arithmetic(a, _is_numbers(b), b, "multiply", dtype, out, layout)


def divide(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """`a / b`, as in `add`. Dividing by zero gives 0 in an integer result."""
    return _core.arithmetic(a, _is_numbers(b), b, "divide", dtype, out, layout)


def difference(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """`abs(a - b)`, as in `add`."""
    return _core.arithmetic(a, _is_numbers(b), b, "difference", dtype, out, layout)


def minimum(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """The lesser of `a` and `b`, as in `add`. Of a number and NaN it is the number."""
    return _core.arithmetic(a, _is_numbers(b), b, "minimum", dtype, out, layout)


def maximum(
    a: Array, b: Array | Numbers, *, dtype: DType = None, out: Array | None = None, layout: Layout = None
) -> Array:
    """The greater of `a` and `b`, as in `add`. Of a number and NaN it is the number."""
    return _core.arithmetic(a, _is_numbers(b), b, "maximum", dtype, out, layout)


def add_weighted(
    a: Array,
    a_weight: float,
    b: Array,
    b_weight: float,
    offset: float = 0,
    *,
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """`a * a_weight + b * b_weight + offset`, rounded once."""
    return _core.add_weighted(a, a_weight, b, b_weight, offset, dtype, out, layout)


def clamp(image: Array, low: float, high: float, *, out: Array | None = None, layout: Layout = None) -> Array:
    """Limits values to the range from `low` to `high`. NaN stays."""
    return _core.clamp(image, low, high, out, layout)


def threshold(
    image: Array,
    level: float,
    value: float | None = None,
    *,
    mode: ThresholdMode = "binary",
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Replaces each value by whether it is above `level`.

    mode                above       elsewhere
    binary              value       0
    binary_inverted     0           value
    truncate            level       unchanged
    to_zero             unchanged   0
    to_zero_inverted    0           unchanged

    `value` is by default the greatest of an integer type, and 1 in floats.
    """
    return _core.threshold(image, level, value, mode, out, layout)


def in_range(
    image: Array, low: Numbers, high: Numbers, *, out: Array | None = None, layout: Layout = None
) -> Array:
    """An HxW mask of uint8: 255 where `low <= value <= high` in every channel, and 0 elsewhere."""
    return _core.in_range(image, low, high, out, layout)


def look_up(image: Array, table: Table, *, out: Array | None = None, layout: Layout = None) -> Array:
    """`table[image]`, in the table's type.

    The table has 256 entries for uint8, and 65536 for uint16. With one for each channel its shape is
    (entries, channels), or (channels, entries) in the layout "chw".
    """
    return _core.look_up(image, table, out, layout)


def to_grey(image: Array, *, order: Order = "rgb", out: Array | None = None, layout: Layout = None) -> Array:
    """0.299 R + 0.587 G + 0.114 B of three or four channels, as an HxW array."""
    return _core.to_grey(image, order, out, layout)


def to_hsv(image: Array, *, order: Order = "rgb", out: Array | None = None, layout: Layout = None) -> Array:
    """Hue, saturation and value. A fourth channel is copied.

    A whole turn of hue and full saturation are 180 and 255 in uint8, 65536 and 65535 in uint16, and 360 and 1
    in floats.
    """
    return _core.hsv(image, False, order, out, layout)


def from_hsv(image: Array, *, order: Order = "rgb", out: Array | None = None, layout: Layout = None) -> Array:
    """The inverse of `to_hsv`."""
    return _core.hsv(image, True, order, out, layout)


def to_polar(
    x: Array, y: Array, *, out: Sequence[Array] | None = None, layout: Layout = None
) -> tuple[Array, Array]:
    """The length and angle of (x, y) in float32. Angles are radians from 0 to 2 pi, from x towards y."""
    magnitude, angle = _core.to_polar(x, y, out, layout)
    return magnitude, angle
