"""Mean shift, components and skin with the defaults, on the mosaic."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .inputs import Shape
from .library import ffi
from .measure import Row, Setup
from .stage import Stage
from .tasks import HD, Task, run_tasks


def opencv_skin(image: NDArray[Any]) -> None:
    """The same steps, short of the last look-up."""
    hsv, side = cv2.cvtColor(image, cv2.COLOR_RGB2HSV), int(np.sqrt(image.size / 3))
    reds = [
        cv2.inRange(hsv, np.array([a, 25, 16]), np.array([b, 190, 255])) for a, b in ((0, 14), (172, 180))
    ]
    mask = cv2.threshold(cv2.blur(cv2.max(*reds), (side // 100 | 1,) * 2), 127, 255, cv2.THRESH_BINARY)[1]
    square = np.ones((side // 70 | 1,) * 2, np.uint8)
    cv2.connectedComponentsWithStats(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square))


def tasks(s: Stage, width: int, height: int) -> Iterator[Task]:
    photo = Shape("u8x3", width, height).picture()
    bright = (photo[..., 1] > 128).astype(np.uint8)
    image, given = s.context.upload(photo), s.context.upload(bright)
    colours, labels, mask = (
        s.context.empty(dtype, width, height, channels)
        for dtype, channels in ((np.uint8, 3), (np.int32, 1), (np.uint8, 1))
    )
    stop = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 5, 1)
    yield Task(
        "mean shift",
        partial(s.context.mean_shift, image, colours, ffi.NULL, ffi.NULL),
        partial(cv2.pyrMeanShiftFiltering, photo, 10, 10, None, 0, stop),
        recorded=("OpenCV CUDA", 4.44),
        target=2,
        lead=2,
        slow=True,
    )
    segment = partial(s.context.segment, image, labels, colours, ffi.NULL, ffi.NULL)
    yield Task("segment", segment, None, recorded=("OpenCV CUDA", 878), target=10, queued=8)
    yield Task(
        "components",
        partial(s.context.connected_components, given, labels, ffi.NULL, 8),
        partial(cv2.connectedComponents, bright, np.empty((height, width), np.int32)),
    )
    skin = partial(s.context.skin_mask, image, mask, ffi.NULL)
    yield Task("skin", skin, partial(opencv_skin, photo), target=0.5)


def run(setup: Setup) -> Iterator[Row]:
    return run_tasks(setup, tasks, (HD, (320, 240), (3840, 2160)))
