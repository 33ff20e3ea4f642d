"""Cutting, resizing and normalising many boxes in one launch."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

from . import _core
from ._types import AnyArray, Array, Border, DType, Interpolation, Layout, Numbers, Size, Table


class _Options(TypedDict, total=False):
    mean: Numbers
    std: Numbers
    scale: float | None
    channels: Sequence[int] | None
    interpolation: Interpolation
    antialias: bool
    letterbox: bool
    border: Border
    fill: Numbers | None
    dtype: DType
    layout: Layout
    out_layout: Literal["chw", "hwc"]


def _has_several(size: Any) -> bool:
    if isinstance(size, tuple | list):
        return not size or isinstance(size[0], tuple | list) or getattr(size[0], "ndim", 0) > 0
    return getattr(size, "ndim", 0) > 1


@overload
def crop_resize(
    images: Array | Sequence[Array],
    boxes: Table,
    size: Size,
    *,
    out: Array | None = None,
    **options: Unpack[_Options],
) -> Array: ...
@overload
def crop_resize(
    images: Array | Sequence[Array],
    boxes: Table,
    size: Sequence[Size],
    *,
    out: Sequence[Array] | None = None,
    **options: Unpack[_Options],
) -> list[Array]: ...
def crop_resize(
    images: AnyArray | Sequence[AnyArray],
    boxes: Table,
    size: Sequence[Any],
    *,
    mean: Numbers = 0,
    std: Numbers = 1,
    scale: float | None = None,
    channels: Sequence[int] | None = None,
    interpolation: Interpolation = "linear",
    antialias: bool = False,
    letterbox: bool = False,
    border: Border = "constant",
    fill: Numbers | None = None,
    dtype: DType = None,
    out: AnyArray | Sequence[AnyArray] | None = None,
    layout: Layout = None,
    out_layout: Literal["chw", "hwc"] = "chw",
) -> Any:
    """Cuts out boxes, resizes them and normalises them: N x C x H x W float32 by default.

    Args:
        images: One image, a list of them, or a 4-D batch.
        boxes: A row for each of x0, y0, x1, y1, in pixel edges: 0, 0, width, height is the whole image. With
            several images, each row starts with its image's index. They may be fractional, off the edge, and
            on any device. An empty, reversed or non-finite box gives all `fill`, as does a negative
            index, one past the last on a GPU, or an averaged box 16384 pixels larger than its image.
        size: (width, height). A list of one size for each box gives a list of crops.
        mean, std, scale: A crop is `(value * scale - mean) / std`, and `scale` is 1 by default. For
            uint8 images, a mean and std between 0 and 1 go with `scale=1 / 255`; there is a warning without.
        channels: The image's channel for each of a crop's: (2, 1, 0) turns BGR into RGB. `mean` and `std` are
            in the crop's order.
        interpolation, antialias: As in `resize`.
        letterbox: Keeps each box's shape, and centres it amid `fill`.
        border: What lies off an image's edge; by default `fill`.
        fill: In the image's values and order, before normalising; by default 0.
        dtype: float32, float16, uint8, uint16 or int16.
        layout, out_layout: Of the images, and of each crop.
    """
    options = channels, interpolation, antialias, letterbox, scale, mean, std, border, fill, out_layout
    return _core.crop_resize(images, boxes, _has_several(size), size, *options, dtype, out, layout)
