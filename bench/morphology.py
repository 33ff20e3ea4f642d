"""The 5x5 close, beside OpenCV on the CPU and NPP on the GPU."""

import ctypes.util
from collections.abc import Callable, Iterator
from typing import Any

import cffi
import cv2
import numpy as np

from .library import Context, ffi
from .measure import Row, Setup, medians

SETS = 10  # buffers taken in turn, so that a 4K image is not in the cache
SQUARE = np.ones((5, 5), np.uint8)

NPP = """
typedef struct { int x, y; } Pair;
typedef struct { void *stream; int device, processors, threads_per_processor, threads_per_block;
                 size_t shared_memory; int major, minor; unsigned flags; int reserved; } Stream;
typedef int Filter(void *, int, Pair, Pair, void *, int, Pair, Pair, Pair, int, Stream);
Filter nppiFilterMaxBorder_8u_C1R_Ctx, nppiFilterMinBorder_8u_C1R_Ctx;
"""


def npp_close(context: Context, sources: list[Any], results: list[Any]) -> Callable[[int], object] | None:
    """NPP's quickest way: a maximum and a minimum filter.

    They run on the default stream, which the context's own stream waits for.
    """
    path = ctypes.util.find_library("nppif")
    if not path:
        return None
    npp_ffi = cffi.FFI()
    npp_ffi.cdef(NPP)
    npp = npp_ffi.dlopen(path)
    width, height = sources[0].width, sources[0].height
    between = context.empty(np.uint8, width, height, 1)
    stream = npp_ffi.new("Stream *", (ffi.NULL, 0, 132, 2048, 1024, 49152, 9, 0, 0, 0))  # an H100
    size, origin, side, centre = (
        npp_ffi.new("Pair *", pair) for pair in ((width, height), (0, 0), (5, 5), (2, 2))
    )
    replicate = 2

    def apply(function: Any, source: Any, result: Any) -> None:
        images = (source.data, width, size[0], origin[0], result.data, width, size[0])
        if status := function(*images, side[0], centre[0], replicate, stream[0]):
            raise RuntimeError(f"NPP answered {status}")

    def call(i: int) -> None:
        apply(npp.nppiFilterMaxBorder_8u_C1R_Ctx, sources[i % SETS], between)
        apply(npp.nppiFilterMinBorder_8u_C1R_Ctx, between, results[i % SETS])

    return call


def time_close(context: Context, width: int, height: int) -> Row:
    images = [np.random.default_rng(i).integers(0, 256, (height, width), np.uint8) for i in range(SETS)]
    outputs = [image.copy() for image in images]
    sources, results = (
        [context.upload(image) for image in images],
        [context.upload(image) for image in images],
    )
    lib, handle, close = context.lib, context.handle, context.lib.RN_CLOSE

    def opencv(i: int) -> object:
        return cv2.morphologyEx(images[i % SETS], cv2.MORPH_CLOSE, SQUARE, dst=outputs[i % SETS])

    context.morphology(sources[0], results[0], close, 5)
    if not np.array_equal(context.download(results[0]), np.asarray(opencv(0))):
        raise RuntimeError("the close differs from OpenCV's")

    peer = npp_close(context, sources, results) if context.on_gpu else opencv

    def wait() -> None:
        context.copy(*markers)  # ordered after the default stream's work
        context.synchronize()

    markers = [context.empty(np.uint8, 1, 1, 1) for _ in range(2)]
    ours, floor, *others = medians(
        [
            lambda i: lib.rn_morphology(handle, sources[i % SETS], results[i % SETS], close, 5),
            lambda i: lib.rn_copy(handle, sources[i % SETS], results[i % SETS]),
            *([peer] if peer else []),
        ],
        wait,
        queued=200 if context.on_gpu else 20,
        rounds=11,
    )
    name = "NPP" if context.on_gpu else f"OpenCV {cv2.__version__}"
    return Row(f"close 5x5, u8, {width}x{height}", ours, name, others[0] if others else None, "copy", floor)


def run(setup: Setup) -> Iterator[Row]:
    cv2.setNumThreads(setup.context.threads)
    for width, height in ((3840, 2160), (1920, 1080), (1001, 751), (224, 224)):
        yield time_close(setup.context, width, height)
