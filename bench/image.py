"""The main image operations, beside OpenCV on the CPU and NPP on the GPU."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np

from . import npp
from .inputs import WARP, Buffer
from .library import ffi
from .measure import Row, Setup, Size
from .stage import UHD, Stage, Work, run_works

# Ours, OpenCV's and NPP's.
INTERPOLATIONS = {
    "nearest": (0, cv2.INTER_NEAREST_EXACT, None),
    "linear": (1, cv2.INTER_LINEAR, npp.LINEAR),
    "cubic": (2, cv2.INTER_CUBIC, npp.CUBIC),
    "area": (3, cv2.INTER_AREA, npp.SUPER),
    "Lanczos": (4, cv2.INTER_LANCZOS4, None),
}
NPP_TYPES = {"u8": "8u_C1R", "u8x3": "8u_C3R", "f32": "32f_C1R"}


def sides(image: Buffer) -> Size:
    return image.width, image.height


def whole(image: Buffer) -> tuple[int, ...]:
    return 0, 0, *sides(image)


def plain(a: Buffer, b: Buffer) -> tuple[Any, ...]:
    """How most of NPP's arguments begin."""
    return a.data, a.step, b.data, b.step, sides(a)


def bordered(a: Buffer, b: Buffer, size: Size | None = None) -> tuple[Any, ...]:
    return a.data, a.step, sides(a), (0, 0), b.data, b.step, size or sides(a)


def resize(s: Stage, kind: str, name: str, to: str, size: Size, recorded: float | None = None) -> Work:
    ours, opencv, mode = INTERPOLATIONS[name]
    options = ffi.new("rn_resize_options *", {"interpolation": ours})

    def peer(a: Buffer, b: Buffer) -> None:
        s.npp.Resize_8u_C3R(a.data, a.step, sides(a), whole(a), b.data, b.step, size, whole(b), mode)

    return Work(
        f"resize {to}, {name}",
        kind,
        lambda a, b: s.lib.rn_resize(s.handle, a.array, b.array, options),
        lambda a, b: cv2.resize(a, size, b, interpolation=opencv),
        size=size,
        gpu_peers={"NPP": peer} if recorded else {},
        recorded=recorded,
    )


def warp(s: Stage, kind: str, name: str, recorded: float | None = None) -> Work:
    ours, opencv, mode = INTERPOLATIONS[name]
    options, matrix = (
        ffi.new("rn_warp_options *", {"interpolation": ours}),
        ffi.new("double[]", list(WARP.flat)),
    )
    flags = cv2.INTER_NEAREST if name == "nearest" else opencv

    def peer(a: Buffer, b: Buffer) -> None:
        function = getattr(s.npp, f"WarpPerspective_{NPP_TYPES[kind]}")
        function(a.data, sides(a), a.step, whole(a), b.data, b.step, whole(b), matrix, mode)

    return Work(
        f"warp, {name}",
        kind,
        lambda a, b: s.lib.rn_warp_perspective(s.handle, a.array, b.array, matrix, options),
        lambda a, b: cv2.warpPerspective(a, WARP, a.shape[1::-1], b, flags),
        gpu_peers={"NPP": peer} if recorded else {},
        recorded=recorded,
    )


def gaussian(s: Stage, kind: str, side: int, recorded: float | None = None) -> Work:
    sigma = (side + 1) / 6
    taps = s.place(np.asarray(cv2.getGaussianKernel(side, sigma, cv2.CV_32F)).T)

    def any_taps(a: Buffer, b: Buffer) -> None:
        getattr(s.npp, f"FilterGaussAdvancedBorder_{NPP_TYPES[kind]}")(
            *bordered(a, b), side, taps.data, npp.REPLICATE
        )

    def fixed_taps(a: Buffer, b: Buffer) -> None:
        getattr(s.npp, f"FilterGaussBorder_{NPP_TYPES[kind]}")(*bordered(a, b), npp.MASK_7X7, npp.REPLICATE)

    peers: dict[str, Any] = {"NPP": any_taps} | ({"NPP, fixed taps": fixed_taps} if side == 7 else {})
    return Work(
        f"Gaussian {side}",
        kind,
        lambda a, b: s.lib.rn_gaussian_blur(s.handle, a.array, b.array, side, side, sigma, sigma, ffi.NULL),
        lambda a, b: cv2.GaussianBlur(a, (side, side), sigma, b),
        gpu_peers=peers if recorded else {},
        recorded=recorded,
    )


def pixel_works(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib, handle = s.lib, s.handle
    replicate, framed = ffi.new("rn_border *", {"mode": lib.RN_BORDER_REPLICATE}), (width + 64, height + 64)
    yield Work(
        "border 32",
        "u8x3",
        lambda a, b: lib.rn_pad(handle, a.array, b.array, 32, 32, replicate),
        lambda a, b: cv2.copyMakeBorder(a, 32, 32, 32, 32, cv2.BORDER_REPLICATE, b),
        size=framed,
        gpu_peers={
            "NPP": lambda a, b: s.npp.CopyReplicateBorder_8u_C3R(
                a.data, a.step, sides(a), b.data, b.step, framed, 32, 32
            )
        },
        recorded=23,
    )
    levels = np.sqrt(np.arange(256) * 255).astype(np.uint8)
    table = s.place(levels)
    yield Work(
        "look-up table",
        "u8x3",
        lambda a, b: lib.rn_look_up(handle, a.array, table, b.array),
        lambda a, b: cv2.LUT(a, levels, b),
        gpu_peers={"NPP": lambda a, b: s.npp.LUTPalette_8u_C3R(*plain(a, b), [table.data] * 3, 8)},
        recorded=28,
    )
    yield Work(
        "to HSV",
        "u8x3",
        lambda a, b: lib.rn_to_hsv(handle, a.array, b.array, lib.RN_RGB),
        lambda a, b: cv2.cvtColor(a, cv2.COLOR_RGB2HSV, b),
        gpu_peers={"NPP": lambda a, b: s.npp.RGBToHSV_8u_C3R(*plain(a, b))},
        recorded=55,
    )
    yield Work(
        "to grey",
        "u8x3",
        lambda a, b: lib.rn_to_grey(handle, a.array, b.array, lib.RN_RGB),
        lambda a, b: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, b),
        "u8",
        gpu_peers={"NPP": lambda a, b: s.npp.RGBToGray_8u_C3C1R(*plain(a, b))},
        recorded=18,
    )


def window_works(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib, handle, square = s.lib, s.handle, np.ones((5, 5), np.uint8)
    between = s.context.empty(np.uint8, width, height, 1)

    def npp_close(a: Buffer, b: Buffer) -> None:
        """Quicker than NPP's own close."""
        size, window = sides(a), ((5, 5), (2, 2), npp.REPLICATE)
        s.npp.FilterMaxBorder_8u_C1R(a.data, width, size, (0, 0), between.data, width, size, *window)
        s.npp.FilterMinBorder_8u_C1R(between.data, width, size, (0, 0), b.data, width, size, *window)

    yield Work(
        "close 5x5",
        "u8",
        lambda a, b: lib.rn_morphology(handle, a.array, b.array, lib.RN_CLOSE, 5),
        lambda a, b: cv2.morphologyEx(a, cv2.MORPH_CLOSE, square, b),
        gpu_peers={"NPP": npp_close},
        recorded=48,
    )
    taps = s.place(np.array([1, 4, 6, 4, 1], np.float32) / 16)

    def npp_step(a: Buffer, b: Buffer) -> None:
        s.npp.FilterGaussPyramidLayerDownBorder_8u_C1R(
            *bordered(a, b, sides(b)), 2, 5, taps.data, npp.REPLICATE
        )

    yield Work(
        "pyramid step",
        "u8",
        lambda a, b: lib.rn_pyramid_down(handle, a.array, b.array, ffi.NULL),
        lambda a, b: cv2.pyrDown(a, b),
        size=((width + 1) // 2, (height + 1) // 2),
        gpu_peers={"NPP": npp_step},
        recorded=25,
    )


def reductions(s: Stage, width: int, height: int) -> Iterator[Work]:
    lib, handle = s.lib, s.handle

    @cache
    def npp_room(name: str) -> Any:
        size = ffi.new("size_t *")
        getattr(s.npp, f"{name}GetBufferHostSize_32f_C1R")((width, height), size)
        return s.context.empty(np.uint8, 4096, size[0] // 4096 + 1, 1)

    def npp_extremes(a: Buffer, b: Buffer) -> None:
        figures = (ffi.cast("double *", b.data) + i for i in range(4))
        s.npp.MinMaxIndx_32f_C1R(a.data, a.step, sides(a), *figures, npp_room("MinMaxIndx").data)

    yield Work(
        "min and max with places",
        "f32",
        lambda a, b: lib.rn_min_max(handle, a.array, ffi.NULL, b.array),
        lambda a, _: cv2.minMaxLoc(a),
        "f64",
        (6, 1),
        {"NPP": npp_extremes},
        recorded=50,
        compared=False,
    )
    yield Work(
        "L2 norm",
        "f32",
        lambda a, b: lib.rn_norm(handle, a.array, ffi.NULL, b.array, lib.RN_NORM_L2),
        lambda a, _: cv2.norm(a, cv2.NORM_L2),
        "f64",
        (1, 1),
        {
            "NPP": lambda a, b: s.npp.Norm_L2_32f_C1R(
                a.data, a.step, sides(a), b.data, npp_room("NormL2").data
            )
        },
        recorded=22,
        compared=False,
    )


def works(s: Stage, width: int, height: int) -> Iterator[Work]:
    for name, recorded in (("area", 20), ("cubic", 38)):
        yield resize(s, "u8x3", name, "to half", (width // 2, height // 2), recorded)
    for kind, name, recorded in (
        ("u8x3", "linear", 47),
        ("u8x3", "cubic", 123),
        ("f32", "linear", 42),
        ("f32", "cubic", 86),
    ):
        yield warp(s, kind, name, recorded)
    yield from pixel_works(s, width, height)
    for kind, side, recorded in (("u8", 7, 35), ("f32", 7, 63), ("u8", 31, 156), ("f32", 31, 157)):
        yield gaussian(s, kind, side, recorded)
    yield from window_works(s, width, height)
    yield from reductions(s, width, height)


def run(setup: Setup) -> Iterator[Row]:
    sizes = (UHD,) if setup.context.on_gpu else ((224, 224), (1920, 1080), UHD)
    return run_works(setup, works, setup.sizes or sizes)
