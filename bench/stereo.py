"""Stereo with the defaults and 128 disparities, on Middlebury's Aloe at half size, tiled to each size."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .inputs import Shape, data, tiled
from .library import ffi
from .measure import Row, Setup
from .stage import Stage
from .tasks import HD, Task, run_tasks

DISPARITIES = 128
ALOE = Path(os.environ.get("RENSHA_ALOE", "/usr/share/doc/opencv-doc/examples/data"))


def pair_of(width: int, height: int) -> list[NDArray[Any]]:
    """In grey. Without Debian's opencv-doc, the mosaic and a shift of it."""
    if not (data("stereo") and (ALOE / "aloeL.jpg").is_file()):
        grey = Shape("u8", width, height).picture()
        return [grey, np.roll(grey, -40, 1)]
    whole = [np.asarray(cv2.imread(str(ALOE / f"aloe{side}.jpg"), cv2.IMREAD_GRAYSCALE)) for side in "LR"]
    halves = [cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for image in whole]
    return [tiled(half, width, height) for half in halves]


def tasks(s: Stage, width: int, height: int) -> Iterator[Task]:
    """OpenCV's quickest mode has three paths. It has no CSBP on a CPU, so that meets the same mode."""
    pair = pair_of(width, height)
    left, right = (s.context.upload(image) for image in pair)
    disparity, filtered = (s.context.empty(np.float32, left.width, left.height, 1) for _ in range(2))
    for name, method, paths, peer, target in (
        ("sgm, 4 paths", s.lib.RN_STEREO_SGM, 4, 2.75, 1.35),
        ("sgm, 8 paths", s.lib.RN_STEREO_SGM, 8, 3.77, None),
        ("csbp", s.lib.RN_STEREO_CSBP, 4, 5.81, 2.5),
    ):
        options = ffi.new("rn_stereo_options *", s.lib.rn_stereo_defaults(method))
        options.disparities, options.paths = DISPARITIES, paths
        ours = partial(s.context.stereo, left, right, disparity, ffi.NULL, options)
        mode = cv2.STEREO_SGBM_MODE_HH if paths == 8 else cv2.STEREO_SGBM_MODE_SGBM_3WAY
        opencv = cv2.StereoSGBM.create(0, DISPARITIES, 5, 200, 800, 1, 0, 10, 150, 1, mode)
        yield Task(
            name,
            ours,
            partial(opencv.compute, *pair),
            recorded=("OpenCV CUDA", peer),
            target=target,
            lead=2,
            slow=True,
            queued=8,
        )
    ours()  # the filter takes CSBP's map
    yield Task(
        "disparity filter",
        partial(s.context.filter_disparity, disparity, left, filtered, ffi.NULL),
        None,
        recorded=("OpenCV CUDA", 0.148),
        target=0.07,
    )


def run(setup: Setup) -> Iterator[Row]:
    return run_tasks(setup, tasks, (HD, (640, 480), (3840, 2160)))
