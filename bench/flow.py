"""Flow and tracking with the defaults, on Middlebury's RubberWhale in grey, tiled to each size."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .inputs import Shape, data, moved, tiled
from .library import ffi
from .measure import Row, Setup
from .stage import Stage
from .tasks import HD, Task, run_tasks

Frames = list[NDArray[Any]]

# OpenCV CUDA's milliseconds on an H100 at 1080p, and our target.
METHODS = {
    "tvl1": (28.9, 6.0),
    "farneback": (5.76, 1.5),
    "lk": (11.3, 2.5),
    "dis": (None, 1.5),
    "blocks": (30.2, 1.0),
}


def frames_of(width: int, height: int) -> Frames:
    """Without the data, the mosaic and a warp of it."""
    if not (folder := data("flow/middlebury/RubberWhale")):
        grey = Shape("u8", width, height).picture()
        return [grey, moved(grey)]
    tiles = [np.asarray(cv2.imread(str(folder / f"frame{i}.png"), cv2.IMREAD_GRAYSCALE)) for i in (10, 11)]
    return [tiled(tile, width, height) for tile in tiles]


def opencv_flow(method: str, frames: Frames) -> Any:
    """Farneback has our window and iterations, and DIS the preset that is about as accurate as ours."""
    flow = np.empty((*frames[0].shape, 2), np.float32)
    if method == "farneback":
        return partial(cv2.calcOpticalFlowFarneback, frames[0], frames[1], flow, 0.5, 5, 13, 3, 5, 1.1, 0)
    if method == "dis":
        return partial(cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc, *frames, None)
    if method == "tvl1" and hasattr(cv2, "optflow"):
        return partial(cv2.optflow.DualTVL1OpticalFlow.create().calc, frames[0], frames[1], flow)
    return None


def dense_tasks(s: Stage, frames: Frames) -> Iterator[Task]:
    first, second = (s.context.upload(frame) for frame in frames)
    flow = s.context.empty(np.float32, first.width, first.height, 2)
    for method, (peer, target) in METHODS.items():
        options = ffi.new(
            "rn_flow_options *", s.lib.rn_flow_defaults(getattr(s.lib, f"RN_FLOW_{method.upper()}"))
        )
        yield Task(
            method,
            partial(s.context.flow, first, second, ffi.NULL, flow, options),
            opencv_flow(method, frames),
            recorded=("OpenCV CUDA", peer) if peer else None,
            target=target,
            queued=4,
            lead=2 if method == "dis" else 5,
            slow=method != "dis",
        )


def point_task(s: Stage, frames: Frames, count: int) -> Task:
    """Both sides make their pyramids within the time."""
    points = np.asarray(cv2.goodFeaturesToTrack(frames[0], count, 1e-5, 3))[:, 0]
    first, second, given = (s.context.upload(array) for array in (*frames, points))
    columns = (np.float32, 2), (np.uint8, 1), (np.float32, 1)
    results = [s.context.empty(dtype, width, len(points), 1) for dtype, width in columns]
    tracks = ffi.new("rn_tracks *", [given, ffi.NULL, *results])
    return Task(
        f"up to {count} points",
        lambda: (s.context.track_points(first, second, tracks, ffi.NULL), given),
        partial(cv2.calcOpticalFlowPyrLK, frames[0], frames[1], points, points.copy()),
        lambda: int(s.context.download(results[1]).sum()),
        recorded=("OpenCV CUDA", 0.61) if count == 10000 else None,
        target=0.2 if count == 10000 else None,
        lead=2,
    )


def tasks(s: Stage, width: int, height: int) -> Iterator[Task]:
    frames = frames_of(width, height)
    yield from dense_tasks(s, frames)
    yield from (point_task(s, frames, count) for count in (10000, 200))


def run(setup: Setup) -> Iterator[Row]:
    return run_tasks(setup, tasks, (HD, (320, 240), (3840, 2160)))
