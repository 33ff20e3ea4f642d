"""Disparities of a rectified pair. What is at x in the left image is at x - disparity in the right one."""

from typing import Any, Generic, Literal, NamedTuple, TypedDict, Unpack

from numpy.typing import NDArray

from . import _core
from ._arrays import adopt
from ._types import AnyArray, Array, Layout, Path

Method = Literal["sgm", "csbp"]


class StereoOptions(TypedDict, total=False):
    """The options of `stereo`, whose defaults depend on the method. None is the default."""

    least: int | None
    step: int | None
    jump: int | None
    check: bool | None
    speckle: int | None
    filter: int | None
    paths: int | None
    levels: int | None
    iterations: int | None
    planes: int | None
    colour_cost: int | None
    census_cost: int | None


class Disparity(NamedTuple, Generic[Array]):
    """`disparity` is float32. `valid` is uint8: 255 where a pixel was matched, and 0 where it was filled."""

    disparity: Array
    valid: Array


def _numbers(disparities: int, options: StereoOptions) -> dict[str, object]:
    return {"disparities": disparities} | {
        name: value for name, value in options.items() if value is not None
    }


def stereo(
    left: Array,
    right: Array,
    disparities: int = 128,
    method: Method = "sgm",
    *,
    out: Array | None = None,
    layout: Layout = None,
    **options: Unpack[StereoOptions],
) -> Array:
    """The float32 disparity of every pixel of `left`, among that many from `least` (0) on.

    "sgm" is the more accurate, and "csbp" needs no more memory for a wider range. `step` is the cost of a
    change by 1 between neighbours, and `jump` the most that any costs. With `check`, pixels that the right
    image contradicts, and patches of under `speckle` pixels, are filled from their row. `filter` is a radius
    for `filter_disparity`, or 0. A method refuses the options of the other:

    sgm: 4 or 8 `paths`.
    csbp: `levels`, `iterations`, `planes`, and the data's `colour_cost` and `census_cost`.
    """
    return _core.stereo(left, right, method, _numbers(disparities, options), False, out, layout)


def stereo_and_validity(
    left: Array,
    right: Array,
    disparities: int = 128,
    method: Method = "sgm",
    *,
    out: tuple[Array, Array] | None = None,
    layout: Layout = None,
    **options: Unpack[StereoOptions],
) -> Disparity[Array]:
    """`stereo`, and which pixels it matched."""
    both: Any = _core.stereo(left, right, method, _numbers(disparities, options), True, out, layout)
    return Disparity(*both)


def filter_disparity(
    disparity: Array,
    guide: Array,
    *,
    radius: int = 6,
    iterations: int = 1,
    sigma: float = 10,
    edge: float = 1,
    limit: float = 2,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Moves the edges of a float32 map to those of `guide`, the left image.

    A pixel takes its own value or one from `radius` away, whichever suits the pixels of like colour round it.
    `sigma` is that likeness, in levels of 255. Only steps of more than `edge` are looked at, and no
    difference counts for more than `limit`. Values that are not finite stay.
    """
    return _core.filter_disparity(disparity, guide, radius, iterations, sigma, edge, limit, out, layout)


def draw_disparity(
    disparity: Array, least: float, most: float, *, out: Array | None = None, layout: Layout = None
) -> Array:
    """RGB uint8, from dark blue at `least` to dark red at `most`. What is not finite is black."""
    return _core.draw_disparity(disparity, least, most, out, layout)


def read_disparity(path: Path) -> NDArray[Any]:
    """A PFM file of one channel as HxW float32, top row first."""
    return adopt(*_core.read_disparity(path))[..., 0]


def write_disparity(path: Path, disparity: AnyArray, *, force: bool = False, layout: Layout = None) -> None:
    """Writes float32 as PFM. An existing file is replaced only with `force`."""
    _core.write_disparity(disparity, path, force, layout)
