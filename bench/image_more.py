"""Further image operations, types and layouts, beside OpenCV on the CPU and a copy on the GPU."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from .image import gaussian, resize, warp
from .inputs import WARP
from .library import ffi
from .measure import Row, Setup
from .stage import UHD, Stage, Work, run_works


def planar(work: Work) -> Work:
    """OpenCV takes one plane at a time."""
    opencv: Any = work.opencv
    return replace(work, sources=f"{work.sources} planar", opencv=lambda a, b: list(map(opencv, a, b)))


def unary(s: Stage, name: str, *arguments: object) -> Callable[..., int]:
    """Calls rn_NAME(context, source, result, *arguments)."""
    return lambda a, b: getattr(s.lib, f"rn_{name}")(s.handle, a.array, b.array, *arguments)


def pixel_works(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib, handle = s.lib, s.handle
    for kind in ("u8x3", "f32"):
        yield Work(
            "add",
            f"{kind}+{kind}",
            lambda a, b, c: lib.rn_arithmetic(handle, a.array, b.array, c.array, lib.RN_ADD),
            cv2.add,
        )
    yield Work(
        "multiply",
        "s16+s16",
        lambda a, b, c: lib.rn_arithmetic(handle, a.array, b.array, c.array, lib.RN_MULTIPLY),
        cv2.multiply,
    )
    yield Work(
        "add weighted",
        "u8x3+u8x3",
        lambda a, b, c: lib.rn_add_weighted(handle, a.array, b.array, c.array, 0.3, 0.6, 5),
        lambda a, b, c: cv2.addWeighted(a, 0.3, b, 0.6, 5, c),
    )
    for kind in ("u8", "f32"):
        yield Work(
            "threshold",
            kind,
            unary(s, "threshold", lib.RN_THRESHOLD_BINARY, 100, 255),
            lambda a, b: cv2.threshold(a, 100, 255, cv2.THRESH_BINARY, b),
        )
    low, high = np.array([40.0, 50, 60]), np.array([200.0, 210, 220])
    limits = [ffi.new("double[]", list(values)) for values in (low, high)]
    yield Work(
        "in range", "u8x3", unary(s, "in_range", *limits), lambda a, b: cv2.inRange(a, low, high, b), "u8"
    )
    # OpenCV's convertTo has no Python form; these are its nearest calls.
    yield Work(
        "convert to u8",
        "f32",
        unary(s, "convert", 0.9, 2),
        lambda a, b: cv2.convertScaleAbs(a, b, 0.9, 2),
        "u8",
    )
    yield Work(
        "convert to f32",
        "u8",
        unary(s, "convert", 0.5, 0),
        lambda a, b: cv2.multiply(a, (0.5,), b, dtype=cv2.CV_32F),
        "f32",
    )
    yield Work(
        "split",
        "u8x3",
        lambda a, b: lib.rn_split_channels(handle, a.array, b.planes),
        lambda a, b: cv2.split(a, list(b)),
        "u8x3 planar",
    )
    yield Work(
        "merge",
        "u8x3 planar",
        lambda a, b: lib.rn_merge_channels(handle, a.planes, b.array),
        lambda a, b: cv2.merge(list(a), b),
        "u8x3",
    )
    for kind in ("u8", "u8x3", "f32"):
        yield Work("transpose", kind, unary(s, "transpose"), cv2.transpose, size=(height, width))
    yield Work(
        "to grey",
        "f32x3",
        unary(s, "to_grey", lib.RN_RGB),
        lambda a, b: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, b),
        "f32",
    )
    yield Work(
        "from HSV",
        "u8x3",
        unary(s, "from_hsv", lib.RN_RGB),
        lambda a, b: cv2.cvtColor(a, cv2.COLOR_HSV2RGB, b),
    )


def box(s: Stage, kind: str, side: int) -> Work:
    return Work(
        f"box {side}",
        kind,
        unary(s, "box_blur", side, side, ffi.NULL),
        lambda a, b: cv2.blur(a, (side, side), b),
    )


def erode(s: Stage, kind: str, side: int) -> Work:
    square = np.ones((side, side), np.uint8)
    return Work(
        f"erode {side}",
        kind,
        unary(s, "morphology", s.lib.RN_ERODE, side),
        lambda a, b: cv2.erode(a, square, b),
    )


def filter_works(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib = s.lib
    for kind, side in (
        ("u8", 3),
        ("u8x3", 5),
        ("u8x4", 7),
        ("u8x3", 15),
        ("u16", 7),
        ("f32x3", 5),
        ("f32", 101),
    ):
        yield gaussian(s, kind, side)
    yield planar(gaussian(s, "u8x3", 7))
    yield replace(gaussian(s, "f16", 7), opencv=None)
    for kind, side in (("u8", 3), ("u8x3", 5), ("u8", 31), ("f32", 15)):
        yield box(s, kind, side)
    sobel = unary(s, "derivative", 1, 0, 3, 1, ffi.NULL)
    yield Work("Sobel 3 to s16", "u8", sobel, lambda a, b: cv2.Sobel(a, cv2.CV_16S, 1, 0, b), "s16")
    yield Work("Sobel 3", "f32", sobel, lambda a, b: cv2.Sobel(a, -1, 1, 0, b))
    taps = np.random.default_rng(0).uniform(0, 0.08, (5, 5)).astype(np.float32)
    for kind in ("u8", "f32"):
        yield Work(
            "2-D filter 5x5",
            kind,
            unary(s, "filter_2d", s.context.wrap(taps), ffi.NULL),
            lambda a, b: cv2.filter2D(a, -1, taps, b),
        )
    yield Work(
        "adaptive threshold 11",
        "u8",
        unary(s, "adaptive_threshold", lib.RN_THRESHOLD_BINARY, lib.RN_WINDOW_BOX, 11, 2.5, 1, ffi.NULL),
        lambda a, b: cv2.adaptiveThreshold(a, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 11, 2.5, b),
    )
    for kind, side in (("u8x3", 3), ("u8", 15), ("f32", 5)):
        yield erode(s, kind, side)
    disc = np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    yield Work(
        "dilate by a disc of 7",
        "u8",
        unary(s, "morphology_with", lib.RN_DILATE, s.context.wrap(disc), ffi.NULL),
        lambda a, b: cv2.dilate(a, disc, b),
    )
    for kind in ("u8x3", "f32"):
        yield Work(
            "pyramid step",
            kind,
            unary(s, "pyramid_down", ffi.NULL),
            cv2.pyrDown,
            size=((width + 1) // 2, (height + 1) // 2),
        )
    yield Work("pyramid up", "u8", unary(s, "pyramid_up", ffi.NULL), cv2.pyrUp, size=(2 * width, 2 * height))


def geometry_works(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib, handle = s.lib, s.handle
    smaller, larger = ((int(width * ratio), int(height * ratio)) for ratio in (0.61, 1.5))
    for name in ("nearest", "linear", "cubic", "area", "Lanczos"):
        yield resize(s, "u8x3", name, "by 0.61", smaller)
    for kind in ("u8", "u8x4", "u16", "f32"):
        yield resize(s, kind, "linear", "by 0.61", smaller)
    yield planar(resize(s, "f32x3", "linear", "by 0.61", smaller))
    for name in ("linear", "cubic"):
        yield resize(s, "u8x3", name, "by 1.5", larger)
    for name in ("linear", "area"):
        yield resize(s, "u8x3", name, "to 200x200", (200, 200))
    # OpenCV's only way to antialias is the area.
    antialiased = unary(s, "resize", ffi.new("rn_resize_options *", (lib.RN_INTERPOLATE_LINEAR, True)))
    for to, size in (("by 0.61", smaller), ("to 200x200", (200, 200))):
        yield replace(
            resize(s, "u8x3", "area", to, size),
            name=f"resize {to}, antialiased",
            ours=antialiased,
            compared=False,
        )
    for kind, name in (
        ("u8", "linear"),
        ("u8x4", "linear"),
        ("u16", "linear"),
        ("u8x3", "nearest"),
        ("u8x3", "Lanczos"),
    ):
        yield warp(s, kind, name)
    yield planar(warp(s, "f32x3", "linear"))
    for name, matrix in (
        ("affine warp", WARP[:2]),
        ("turn by 30 degrees", cv2.getRotationMatrix2D((width / 2, height / 2), 30, 1)),
    ):
        yield Work(
            name,
            "u8x3",
            unary(s, "warp_affine", ffi.new("double[]", list(matrix.flat)), ffi.NULL),
            lambda a, b, matrix=matrix: cv2.warpAffine(a, matrix, (width, height), b),
        )
    no_map: Any = None
    for kind in ("u8x3", "f32"):
        yield Work(
            "remap, linear",
            f"{kind}+f32x2",
            lambda a, places, b: lib.rn_remap(handle, a.array, places.array, b.array, ffi.NULL),
            lambda a, places, b: cv2.remap(a, places, no_map, cv2.INTER_LINEAR, b),
        )


def reduction(s: Stage, name: str, kind: str, figures: int, opencv: Callable[[Any], object]) -> Work:
    def ours(a: Any, b: Any) -> Any:
        return getattr(s.lib, f"rn_{name}")(s.handle, a.array, ffi.NULL, b.array)

    result = "f64x3" if kind.endswith("x3") else "f64"
    return Work(
        name.replace("_", " and "), kind, ours, lambda a, _: opencv(a), result, (figures, 1), compared=False
    )


def works(s: Stage, width: int, height: int) -> Iterator[Work]:
    for part in (pixel_works, filter_works, geometry_works):
        yield from part(s, width, height)
    for kind in ("u8x3", "f32"):
        yield reduction(s, "sum", kind, 1, cv2.sumElems)
        yield reduction(s, "mean_deviation", kind, 2, cv2.meanStdDev)
    yield reduction(s, "min_max", "u8", 6, cv2.minMaxLoc)


def run(setup: Setup) -> Iterator[Row]:
    """Rows of the odd size are not aligned."""
    sizes = (UHD, (3839, 2159)) if setup.context.on_gpu else ((1920, 1080), (1001, 751))
    return run_works(setup, works, setup.sizes or sizes)
