"""256 boxes of a 1080p image, resized and normalised for a network."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from . import npp
from .inputs import Buffer
from .library import ffi
from .measure import Row, Setup
from .stage import Stage, Work, run_works

COUNT, SIDE = 256, 224
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
LEVELS = ((np.arange(256) / 255 - MEAN[:, None]) / DEVIATION[:, None]).astype(np.float32)  # for each channel


def random_boxes(width: int, height: int) -> NDArray[Any]:
    """Of whole pixels, which is all that OpenCV and NPP take."""
    random = np.random.default_rng(0)
    sides = random.integers(40, 401, (COUNT, 2))
    corners = random.integers(0, np.array([width, height]) - sides + 1)
    return np.hstack([corners, corners + sides])


def with_opencv(boxes: NDArray[Any]) -> Callable[..., None]:
    """Quicker than cv2.dnn.blobFromImages."""
    small, planes = np.empty((SIDE, SIDE, 3), np.uint8), list(np.empty((3, SIDE, SIDE), np.uint8))

    def call(image: NDArray[Any], result: NDArray[Any]) -> None:
        for (x0, y0, x1, y1), crop in zip(boxes.tolist(), result.reshape(COUNT, 3, SIDE, SIDE), strict=True):
            cv2.split(cv2.resize(image[y0:y1, x0:x1], (SIDE, SIDE), small), planes)
            for c in range(3):
                cv2.LUT(planes[c], LEVELS[c], crop[c])

    return call


def with_npp(s: Stage, boxes: NDArray[Any]) -> Callable[..., None]:
    """One batched resize, then passes over all crops at once. That leaves C x N x H x W, in NPP's favour."""
    rows, plane = COUNT * SIDE, COUNT * SIDE * SIDE
    small, planes = s.context.empty(np.uint8, SIDE, rows, 3), s.context.empty(np.uint8, SIDE, 3 * rows, 1)

    def descriptors(data: Any, stride: int, step: int, width: int, height: int) -> Any:
        table = np.zeros(COUNT, np.dtype("u8, i4, i4, i4", align=True))
        table[:] = [
            (int(ffi.cast("uintptr_t", data)) + i * stride, step, width, height) for i in range(COUNT)
        ]
        return s.place(table.view(np.uint8))

    results = descriptors(small.data, 3 * SIDE * SIDE, 3 * SIDE, SIDE, SIDE)
    regions = s.place(
        np.array([(x0, y0, x1 - x0, y1 - y0, 0, 0, SIDE, SIDE) for x0, y0, x1, y1 in boxes], np.int32)
    )
    sources = cache(lambda image: descriptors(image.data, 0, image.step, image.width, image.height))

    def call(image: Buffer, result: Buffer) -> None:
        starts = [ffi.cast("char *", planes.data) + c * plane for c in range(3)]
        s.npp.ResizeBatch_8u_C3R_Advanced(
            SIDE, SIDE, sources(image).data, results.data, regions.data, COUNT, npp.LINEAR
        )
        s.npp.Copy_8u_C3P3R(small.data, 3 * SIDE, starts, SIDE, (SIDE, rows))
        for c in range(3):
            to = ffi.cast("float *", result.data) + c * plane
            s.npp.Scale_8u32f_C1R(starts[c], SIDE, to, 4 * SIDE, (SIDE, rows), *LEVELS[c, [0, -1]].tolist())

    return call


def with_torchvision(s: Stage, boxes: NDArray[Any]) -> Callable[..., object]:
    """The image is normalised first, since it is smaller than the crops."""

    @cache
    def load(image: Buffer) -> Callable[[], object]:
        import torch
        from torchvision.ops import roi_align

        stream = torch.cuda.ExternalStream(int(ffi.cast("uintptr_t", s.clock.stream)))
        pixels = torch.tensor(image.host, device="cuda").permute(2, 0, 1)[None]
        indexed, scale, offset = (
            torch.tensor(values, dtype=torch.float32, device="cuda")
            for values in (
                np.insert(boxes, 0, 0, axis=1),
                1 / (255 * DEVIATION[:, None, None]),
                LEVELS[:, :1, None],
            )
        )
        torch.cuda.synchronize()

        def call() -> object:
            with torch.cuda.stream(stream):
                normal = torch.addcmul(
                    offset, pixels.to(torch.float32, memory_format=torch.contiguous_format), scale
                )
                return roi_align(normal, indexed, (SIDE, SIDE), sampling_ratio=1, aligned=True)

        return call

    return lambda image, _: load(image)()


def works(s: Stage, width: int, height: int) -> Iterator[Work]:
    boxes = random_boxes(width, height)
    placed = s.place(boxes.astype(np.float32))

    def ours(antialias: bool) -> Callable[..., int]:
        options = ffi.new("rn_crop_options *", s.lib.rn_crop_defaults())
        options.antialias, options.scale = antialias, 1 / 255
        options.mean, options.deviation = list(MEAN), list(DEVIATION)

        def call(image: Buffer, result: Buffer) -> Any:
            first = ffi.new("rn_array *", result.array[0])
            first.height, first.channels, first.channel_stride = SIDE, 3, SIDE * result.step
            return s.lib.rn_crop_resize(
                s.handle, image.array, 1, placed, first, 3 * first.channel_stride, options
            )

        return call

    name, size = f"{COUNT} crops of {SIDE}", (SIDE, 3 * COUNT * SIDE)
    peers = {"NPP": with_npp(s, boxes), "torchvision": with_torchvision(s, boxes)} if s.context.on_gpu else {}
    yield Work(f"{name} to f32", "u8x3", ours(False), with_opencv(boxes), "f32", size, peers, target=80e-6)
    yield Work(f"{name} to f16", "u8x3", ours(False), None, "f16", size)
    yield Work(f"{name} to f32, antialiased", "u8x3", ours(True), None, "f32", size)


def run(setup: Setup) -> Iterator[Row]:
    return run_works(setup, works, ((1920, 1080),))
