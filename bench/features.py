"""SIFT and corners of the 1080p mosaic, and matching of 10,000 descriptors of the 4K one with its warp's."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .inputs import WARP, Shape
from .library import ffi
from .measure import Row, Setup
from .stage import UHD, Stage
from .tasks import HD, Task, run_tasks, time_task

ROWS = 10000


class Results:
    """A list with room for `rows`. Unless `waits`, its count stays on the device."""

    def __init__(self, s: Stage, columns: list[tuple[Any, int]], rows: int, waits: bool = False) -> None:
        self.context, self.list = s.context, ffi.new("rn_list *")
        self.arrays = [s.context.empty(dtype, width, rows, 1) for dtype, width in columns]
        for i, array in enumerate(self.arrays):
            self.list.arrays[i] = array[0]
        self.counter = s.context.empty(np.int32, 1, 1, 1)
        self.list.device_count = ffi.NULL if waits else ffi.cast("int32_t *", self.counter.data)

    def count(self) -> int:
        return int(self.list.count if self.list.count >= 0 else self.context.download(self.counter))


def sift_task(s: Stage, grey: NDArray[Any], doubled: bool, most: int, peer: float, target: float) -> Task:
    """The contrast is low enough to fill the cap at 1080p. OpenCV always doubles."""
    image, options = s.context.upload(grey), ffi.new("rn_sift_options *", s.lib.rn_sift_defaults())
    options.doubled, options.contrast = doubled, 0.029 if doubled else 0.007
    most = max(1, round(most * grey.size / (HD[0] * HD[1])))
    found = Results(s, [(np.float32, 5), (np.uint8, 128)], most)
    theirs = cv2.SIFT.create(most, contrastThreshold=0.025)
    smaller = grey if doubled else cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Task(
        f"SIFT, {'doubled' if doubled else 'not doubled'}",
        lambda: s.context.sift(image, ffi.NULL, options, found.list),
        lambda: theirs.detectAndCompute(smaller, None),
        found.count,
        ("CudaSift", peer),
        target,
        lead=3,
        slow=True,
    )


def image_tasks(s: Stage, width: int, height: int) -> Iterator[Task]:
    grey = Shape("u8", width, height).picture()
    yield sift_task(s, grey, True, 15000, 0.98, 0.5)
    yield sift_task(s, grey, False, 6000, 0.435, 0.25)
    image, found = s.context.upload(grey), Results(s, [(np.float32, 3)], 4000)
    yield Task(
        "corners",
        lambda: s.context.corners(image, ffi.NULL, ffi.NULL, found.list),
        lambda: cv2.goodFeaturesToTrack(grey, 4000, 0.01, 10),
        found.count,
        ("OpenCV CUDA", 3.6),
        0.3,
        lead=2,
    )


@cache
def descriptors(kind: str) -> list[NDArray[Any]]:
    """OpenCV's, which the peers had too; floats are made RootSIFT, so that they are not whole."""
    if kind == "f32":
        return [np.sqrt(rows / rows.sum(1, keepdims=True)).astype(np.float32) for rows in descriptors("u8")]
    grey = Shape("u8", *UHD).picture()
    finder = cv2.ORB.create(ROWS) if kind == "bits" else cv2.SIFT.create(ROWS)
    pictures = grey, cv2.warpPerspective(grey, WARP, UHD)
    return [
        np.asarray(finder.detectAndCompute(picture, None)[1])[:ROWS].astype(np.uint8) for picture in pictures
    ]


def matching_tasks(
    s: Stage, kind: str, metric: str, peer: tuple[str, float] | None, target: float | None
) -> Iterator[Task]:
    """OpenCV takes a fifth of the queries, and L2 as floats, at which it is much the quicker."""
    hosts = descriptors(kind)
    query, train = (s.context.upload(rows) for rows in hosts)
    code = getattr(s.lib, f"RN_METRIC_{metric.upper()}")
    matcher = cv2.BFMatcher(getattr(cv2, f"NORM_{metric.upper()}"))
    theirs = [rows.astype(np.float32) if metric == "L2" else rows for rows in hosts]
    some, name = theirs[0][::5].copy(), f"{'u8' if kind == 'bits' else kind} {metric}, {ROWS} x {ROWS}"
    results = [s.context.empty(dtype, 2, len(hosts[0]), 1) for dtype in (np.int32, np.float32)]
    nearest = partial(s.context.match_nearest, query, train, ffi.NULL, code, *results)
    yield Task(
        f"2 nearest, {name}",
        nearest,
        lambda: matcher.knnMatch(some, theirs[1], 2),
        None,
        peer,
        target,
        lead=5,
        opencv_share=0.2,
    )
    nearest()
    radius = float(np.median(s.context.download(results[1])[:, 1]))  # half the queries find two or more
    found = Results(s, [(np.int32, 2), (np.float32, 1)], 500000, waits=True)
    yield Task(
        f"radius, {name}",
        lambda: s.context.match_radius(query, train, ffi.NULL, code, radius, found.list),
        lambda: matcher.radiusMatch(some, theirs[1], radius),
        found.count,
        ("OpenCV CUDA", 3.77) if metric == "L2" else None,
        target and 1.5 * target,
        waits=True,
        lead=5,
        opencv_share=0.2,
    )


def run(setup: Setup) -> Iterator[Row]:
    yield from run_tasks(setup, image_tasks, (HD, (640, 480), (4032, 3024)))
    s = Stage(setup)
    for kind, metric, peer, target in (
        ("u8", "L2", ("PyTorch fp16", 0.42), 0.15),
        ("u8", "L1", None, None),
        ("bits", "Hamming", ("PyTorch", 1.0), 0.2),
        ("f32", "L2", ("PyTorch cdist", 2.87), 1.0),
        ("f32", "L1", ("OpenCV CUDA", 4.17), 1.5),
    ):
        if any(
            setup.wants(f"{work}, {'u8' if kind == 'bits' else kind} {metric}")
            for work in ("2 nearest", "radius")
        ):
            for task in matching_tasks(s, kind, metric, peer, target):
                if setup.wants(task.name):
                    yield time_task(s, task, task.name)
