"""Components, cuts, mean shift and skin. Masks are uint8, with 255 for what was found. Colour is RGB."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple

from . import _core
from ._types import AnyArray, Array, Layout

Hsv = tuple[int, int, int]


class Components(NamedTuple, Generic[Array]):
    """All int32. `labels` count from 1 in the order of the first pixels, row by row, and are 0 outside.

    Row n - 1 of `boxes` (x0, y0, x1, y1, with the ends excluded) and of `areas` is for label n.
    """

    labels: Array
    boxes: Array
    areas: Array


class Segments(NamedTuple, Generic[Array]):
    """As `Components`. `colours` is a uint8 image with each region in its mean colour."""

    labels: Array
    colours: Array
    boxes: Array
    areas: Array


class Modes(NamedTuple, Generic[Array]):
    """`colours` is what `mean_shift` gives, and `places` two channels of int16: each mode's x and y."""

    colours: Array
    places: Array


class Cut(NamedTuple, Generic[Array]):
    """`labels` is 255 on the source's side and 0 on the sink's. `value` is the capacity that was cut."""

    labels: Array
    value: float


def connected_components(mask: Array, neighbours: int = 8, *, layout: Layout = None) -> Components[Array]:
    """Groups the pixels of a bool or uint8 mask that are not 0, by 4 or 8 `neighbours`. Waits for a GPU."""
    return Components(*_core.connected_components(mask, neighbours, layout))


def keep_components(
    mask: Array,
    least_area: int = 0,
    *,
    only_largest: bool = False,
    neighbours: int = 8,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The mask of the components with at least that many pixels, or of only the largest of them."""
    return _core.keep_components(mask, least_area, only_largest, neighbours, out, layout)


def graph_cut(terminals: Array, edges: Sequence[Array] | Array, *, out: Array | None = None) -> Cut[Array]:
    """The exact minimum cut of a grid, with the smallest source side. It waits for a GPU.

    `terminals` is HxW: each pixel's capacity from the source less that to the sink. `edges` are 4 or 8 such
    planes, in a list or stacked on a first axis, of the capacities from each pixel to its neighbour: right,
    down, left, up, and then down-right, down-left, up-left, up-right. All are int32, or all float32. Floats
    are rounded to steps of at most 2**-26 of the greatest edge. An infinite terminal fixes its pixel's side.
    """
    given: Any = edges
    planes = [given[i] for i in range(given.shape[0])] if getattr(given, "ndim", 0) == 3 else given
    value: list[float] = []
    return Cut(_core.graph_cut(terminals, planes, value, out, None), value[0])


def cutout(
    image: Array,
    box: Sequence[int] | None = None,
    *,
    strokes: Array | None = None,
    rounds: int = 5,
    smoothness: float = 50,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The mask of the object in a box of x0, y0, x1, y1, by its colours. It waits for a GPU.

    Without a box the object may be anywhere. `strokes` is uint8 and overrules both: 255 is object, 0 is
    ground, and any other value, such as 128, is open. A higher `smoothness` gives a shorter boundary.
    """
    if "bool" in str(getattr(strokes, "dtype", "")):
        raise TypeError(
            "strokes is of type bool; use uint8, with 255 for object, 0 for ground and 128 for open"
        )
    return _core.cutout(image, box, strokes, rounds, smoothness, out, layout)


def mean_shift(
    image: Array,
    radius: int = 10,
    colour_radius: int = 10,
    *,
    iterations: int = 5,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """A uint8 image with each pixel in the colour of its mode, which smooths it and keeps its edges.

    A pixel moves up to `iterations` times to the mean of those within `radius` pixels along each axis and
    `colour_radius` levels of 255. White is an integer type's greatest value, and 1 in floats.
    """
    return _core.mean_shift(image, radius, colour_radius, iterations, False, out, layout)


def mean_shift_modes(
    image: Array,
    radius: int = 10,
    colour_radius: int = 10,
    *,
    iterations: int = 5,
    out: tuple[Array, Array] | None = None,
    layout: Layout = None,
) -> Modes[Array]:
    """`mean_shift`, and where each pixel's mode is."""
    both: Any = _core.mean_shift(image, radius, colour_radius, iterations, True, out, layout)
    return Modes(*both)


def segment(
    image: Array,
    radius: int = 10,
    colour_radius: int = 10,
    least_area: int = 20,
    *,
    iterations: int = 5,
    layout: Layout = None,
) -> Segments[Array]:
    """Regions of pixels whose `mean_shift` modes are close, none under `least_area`. It waits for a GPU."""
    return Segments(*_core.segment(image, radius, colour_radius, iterations, least_area, layout))


def skin_mask(
    image: Array,
    low: Hsv | None = None,
    high: Hsv | None = None,
    *,
    smoothing: int | None = None,
    closing: int | None = None,
    least_area: int | None = None,
    only_largest: bool = False,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """The mask of what has the colour of skin, dark or light.

    `low` and `high` are hue (of 180), saturation and value. They are (172, 25, 16) and (14, 190, 255) by
    default, where the hues pass through red, and in bright pixels go on to 19. The mask takes the majority of
    a square of odd side `smoothing`, is closed by one of side `closing`, and loses regions of under
    `least_area` pixels. All three follow the image's size.
    """
    return _core.skin_mask(image, low, high, smoothing, closing, least_area, only_largest, out, layout)


def skin_range(sample: AnyArray, *, layout: Layout = None) -> tuple[Hsv, Hsv]:
    """`low` and `high` for `skin_mask`, from a patch of the skin such as `image[y0:y1, x0:x1]`."""
    return _core.skin_range(sample, layout)
