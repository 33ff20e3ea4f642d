"""SIFT and corners. A call that decides the number of its results waits for a GPU to count them."""

from typing import Generic, Literal, NamedTuple, cast

from . import _core
from ._types import Array, DType, Layout, Table


class Features(NamedTuple, Generic[Array]):
    """`keypoints` is Nx5 float32: x, y, scale, angle and response. `descriptors` is Nx128.

    The scale is the Gaussian's sigma. The angle is in radians, from x towards y. The response is above 0 for
    a bright blob and below for a dark one.
    """

    keypoints: Array
    descriptors: Array


def sift(
    image: Array,
    *,
    mask: Array | None = None,
    max_features: int | None = None,
    doubled: bool = True,
    contrast: float = 0.05,
    edge: float = 10,
    orientations: int = 2,
    root: bool = True,
    dtype: DType = None,
    memory: float | None = None,
    white: float | None = None,
    layout: Layout = None,
) -> Features[Array]:
    """SIFT features of a grey or RGB image, strongest first.

    `max_features` keeps the strongest. `doubled` seeks features half the size too. `contrast` and `edge` are
    OpenCV's thresholds. A place gives up to 4 `orientations`, and 0 is upright. Descriptors are RootSIFT
    unless `root` is false, and uint8 (512 times the unit vector) unless `dtype` is float32. An image whose
    scale space needs more than `memory` bytes (1.5 GiB) is taken in bands, which changes no result.
    `white` is what `contrast` is a part of: by default an integer type's greatest value, and 1 in floats.
    """
    options = (max_features, doubled, contrast, edge, orientations, True, root, dtype, memory, white)
    return Features(*_core.sift(image, mask, *options, layout))


def sift_keypoints(
    image: Array,
    *,
    mask: Array | None = None,
    max_features: int | None = None,
    doubled: bool = True,
    contrast: float = 0.05,
    edge: float = 10,
    orientations: int = 2,
    memory: float | None = None,
    white: float | None = None,
    layout: Layout = None,
) -> Array:
    """The keypoints of `sift` alone."""
    options = (max_features, doubled, contrast, edge, orientations, False, True, None, memory, white)
    return cast(Array, _core.sift(image, mask, *options, layout)[0])


def sift_orient(
    image: Array,
    keypoints: Table,
    orientations: int = 1,
    *,
    doubled: bool = True,
    memory: float | None = None,
    white: float | None = None,
    layout: Layout = None,
) -> Array:
    """Angles of shape (N, orientations) for rows of x, y and scale: strongest first, then NaN."""
    found = _core.sift_describe(
        image, keypoints, orientations, False, doubled, True, None, memory, white, layout
    )
    return cast(Array, found[0])


def sift_describe(
    image: Array,
    keypoints: Table,
    *,
    orient: bool | None = None,
    doubled: bool = True,
    root: bool = True,
    dtype: DType = None,
    memory: float | None = None,
    white: float | None = None,
    layout: Layout = None,
) -> Array:
    """A descriptor for each row of x, y, scale and perhaps angle; zeros where there is nothing to describe.

    With `orient`, the default for rows without an angle, each is at its strongest orientation. Without, at
    its own angle or upright.
    """
    orientations = None if orient is None else int(bool(orient))
    found = _core.sift_describe(
        image, keypoints, orientations, True, doubled, root, dtype, memory, white, layout
    )
    return cast(Array, found[-1])


def corners(
    image: Array,
    max_corners: int | None = None,
    *,
    quality: float = 0.01,
    distance: float = 10,
    window: int = 3,
    measure: Literal["eigenvalue", "harris"] = "eigenvalue",
    harris_k: float = 0.04,
    mask: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Corners of a grey or RGB image as Nx3 float32: x, y and response, strongest first.

    A response is at least `quality` times the strongest that `mask` allows, and no two corners are nearer
    than `distance`. `window` is odd, from 3 to 15.
    """
    found = _core.corners(image, mask, max_corners, quality, distance, window, measure, harris_k, layout)
    return cast(Array, found[0])
