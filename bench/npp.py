"""NVIDIA's NPP: the system's, or that of the nvidia-npp package."""

import ctypes.util
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cffi

from .gpu_clock import GpuClock

STRUCTS = """
typedef struct { int x, y; } Pair;
typedef struct { int x, y, width, height; } Rect;
typedef struct { void *stream; int device, processors, threads_per_processor, threads_per_block;
                 size_t shared_memory; int major, minor; unsigned flags; int reserved; } Stream;
"""
PLAIN = "void *, int, void *, int, Pair"
BORDERED = "void *, int, Pair, Pair, void *, int, Pair"
WARP = "void *, Pair, int, Rect, void *, int, Rect, double *, int"

# Each function's library, and its arguments before the stream.
FUNCTIONS = {
    "Resize_8u_C3R": ("ig", "void *, int, Pair, Rect, void *, int, Pair, Rect, int"),
    "ResizeBatch_8u_C3R_Advanced": ("ig", "int, int, void *, void *, void *, unsigned, int"),
    "WarpPerspective_8u_C3R": ("ig", WARP),
    "WarpPerspective_32f_C1R": ("ig", WARP),
    "CopyReplicateBorder_8u_C3R": ("idei", "void *, int, Pair, void *, int, Pair, int, int"),
    "Copy_8u_C3P3R": ("idei", "void *, int, void **, int, Pair"),
    "Scale_8u32f_C1R": ("idei", f"{PLAIN}, float, float"),
    "LUTPalette_8u_C3R": ("icc", f"{PLAIN}, void **, int"),
    "RGBToHSV_8u_C3R": ("icc", PLAIN),
    "RGBToGray_8u_C3C1R": ("icc", PLAIN),
    "FilterGaussBorder_8u_C1R": ("if", f"{BORDERED}, int, int"),
    "FilterGaussBorder_32f_C1R": ("if", f"{BORDERED}, int, int"),
    "FilterGaussAdvancedBorder_8u_C1R": ("if", f"{BORDERED}, int, void *, int"),
    "FilterGaussAdvancedBorder_32f_C1R": ("if", f"{BORDERED}, int, void *, int"),
    "FilterMaxBorder_8u_C1R": ("if", f"{BORDERED}, Pair, Pair, int"),
    "FilterMinBorder_8u_C1R": ("if", f"{BORDERED}, Pair, Pair, int"),
    "FilterGaussPyramidLayerDownBorder_8u_C1R": ("if", f"{BORDERED}, float, int, void *, int"),
    "MinMaxIndxGetBufferHostSize_32f_C1R": ("ist", "Pair, size_t *"),
    "MinMaxIndx_32f_C1R": ("ist", "void *, int, Pair, void *, void *, void *, void *, void *"),
    "NormL2GetBufferHostSize_32f_C1R": ("ist", "Pair, size_t *"),
    "Norm_L2_32f_C1R": ("ist", "void *, int, Pair, void *, void *"),
}
LINEAR, CUBIC, SUPER = 2, 4, 8
REPLICATE = 2
MASK_7X7 = 400

npp_ffi = cffi.FFI()
npp_ffi.cdef(
    STRUCTS + "".join(f"int nppi{name}_Ctx({types}, Stream);" for name, (_, types) in FUNCTIONS.items())
)


@cache
def library(suffix: str) -> Any:
    folders = [Path("/usr/local/cuda/lib64"), *(Path(folder, "nvidia/cu13/lib") for folder in sys.path)]
    files = (str(file) for folder in folders for file in folder.glob(f"libnpp{suffix}.so.*"))
    path = ctypes.util.find_library(f"npp{suffix}") or next(files, None)
    if not path:
        raise OSError("NPP is not installed")
    return npp_ffi.dlopen(path)


class Npp:
    """`npp.Resize_8u_C3R(...)` queues nppiResize_8u_C3R_Ctx on the clock's stream. Structs are tuples."""

    def __init__(self, clock: GpuClock) -> None:
        properties = map(clock.attribute, (16, 39, 1, 8, 75, 76))  # CUdevice_attribute, in the struct's order
        self.stream = npp_ffi.new("Stream *", (clock.stream, 0, *properties, 0, 0))

    def __getattr__(self, name: str) -> Callable[..., None]:
        function = getattr(library(FUNCTIONS[name][0]), f"nppi{name}_Ctx")

        def call(*arguments: object) -> None:
            if (status := function(*arguments, self.stream[0])) < 0:  # a positive one is a warning
                raise RuntimeError(f"{name} answered {status}")

        return call
