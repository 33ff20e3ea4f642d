"""Features as a Python program calls them, with new results: of every element type, and on views."""

import importlib
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
import rensha

from .inputs import WARP, Shape, moved
from .measure import Row, Setup, Size, is_large, medians, run_program
from .segment import opencv_skin
from .tasks import HD

PIXEL_TYPES = ("uint16", "int16", "float16", "float32")
ANY_TYPE = (*PIXEL_TYPES, "int8", "int32", "float64")
SQUARE = np.ones((5, 5), np.uint8)

# Each makes a view that has the pixels of a packed image. PyTorch has no negative strides.
VIEWS: dict[str, Callable[[Any, Callable[[Any], Any]], Any]] = {
    "region": lambda image, place: place(np.pad(image, ((0, 0), (3, 4), (0, 0))))[:, 3:-4],
    "RGB of RGBA": lambda image, place: place(np.pad(image, ((0, 0), (0, 0), (0, 1))))[..., :3],
    "planes": lambda image, place: place(image.swapaxes(0, 2).swapaxes(1, 2)).swapaxes(1, 2).swapaxes(0, 2),
    "every other": lambda image, place: place(image.repeat(2, 1))[:, ::2],
    "reversed channels": lambda image, place: place(image[..., ::-1])[..., ::-1],
    "mirrored": lambda image, place: place(image[:, ::-1])[:, ::-1],
    "upside down": lambda image, place: place(image[::-1])[::-1],
}
FORWARD_VIEWS = 4


@dataclass(frozen=True)
class Use:
    """Both calls take two RGB frames of a video."""

    name: str
    ours: Callable[[Any, Any], object]
    opencv: Callable[[Any, Any], object] | None = None
    types: tuple[str, ...] = ()  # beside uint8; with any, it is timed on views too
    lead: float = 1  # the target on a CPU


def third(image: Any) -> Size:
    return image.shape[1] // 3, image.shape[0] // 3


def grey(image: Any) -> Any:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def opencv_points(a: Any, b: Any) -> object:
    first = grey(a)
    points = cv2.goodFeaturesToTrack(first, 1000, 0.01, 10)
    return cv2.calcOpticalFlowPyrLK(first, grey(b), points, points.copy())


def middle(image: Any) -> tuple[int, int, int, int]:
    width, height = third(image)
    return width, height, 2 * width, 2 * height


IMAGE_USES = [
    Use("add", rensha.add, cv2.add, ANY_TYPE),
    Use(
        "threshold",
        lambda a, _: rensha.threshold(a, 99, 1),
        lambda a, _: cv2.threshold(a, 99, 1, 0),
        ANY_TYPE,
    ),
    Use("mean_std", lambda a, _: rensha.mean_std(a), lambda a, _: cv2.meanStdDev(a), ANY_TYPE),
    Use("to_grey", lambda a, _: rensha.to_grey(a), lambda a, _: grey(a), PIXEL_TYPES),
    Use(
        "resize",
        lambda a, _: rensha.resize(a, (331, 211)),
        lambda a, _: cv2.resize(a, (331, 211)),
        PIXEL_TYPES,
    ),
    Use(
        "warp_affine",
        lambda a, _: rensha.warp_affine(a, WARP[:2]),
        lambda a, _: cv2.warpAffine(a, WARP[:2], a.shape[1::-1]),
        PIXEL_TYPES,
    ),
    Use(
        "gaussian_blur",
        lambda a, _: rensha.gaussian_blur(a, 9, 2),
        lambda a, _: cv2.GaussianBlur(a, (9, 9), 2),
        PIXEL_TYPES,
    ),
    Use("erode", lambda a, _: rensha.erode(a, 5), lambda a, _: cv2.erode(a, SQUARE), PIXEL_TYPES),
    Use("pyramid_down", lambda a, _: rensha.pyramid_down(a), lambda a, _: cv2.pyrDown(a), PIXEL_TYPES),
    Use(
        "crop_resize",
        lambda a, _: rensha.crop_resize(a, [(9, 9, 150, 150)], (224, 224), out_layout="hwc"),
        lambda a, _: cv2.resize(a[9:150, 9:150], (224, 224)).astype(np.float32),
        PIXEL_TYPES,
    ),
]
OTHER_USES = [
    Use(
        "sift", lambda a, _: rensha.sift(a), lambda a, _: cv2.SIFT.create().detectAndCompute(a, None), lead=3
    ),
    Use(
        "corners",
        lambda a, _: rensha.corners(a, 1000),
        lambda a, _: cv2.goodFeaturesToTrack(grey(a), 1000, 0.01, 10),
        lead=2,
    ),
    Use(
        "track_points", lambda a, b: rensha.track_points(a, b, rensha.corners(a, 1000)), opencv_points, lead=2
    ),
    Use("flow, tvl1", rensha.flow),
    Use(
        "flow, dis",
        lambda a, b: rensha.flow(a, b, "dis"),
        lambda a, b: cv2.DISOpticalFlow.create(2).calc(grey(a), grey(b), np.empty(0, np.float32)),
        lead=2,
    ),
    Use(
        "stereo",
        lambda a, b: rensha.stereo(a, b, 64),
        lambda a, b: cv2.StereoSGBM.create(0, 64, 5, 200, 800, 1, 0, 10, 150, 1, 2).compute(grey(a), grey(b)),
        lead=2,
    ),
    Use("cutout", lambda a, _: rensha.cutout(a, middle(a))),
    Use("segment", lambda a, _: rensha.segment(a)),
    Use("skin_mask", lambda a, _: rensha.skin_mask(a), lambda a, _: opencv_skin(a)),
]


def time_use(setup: Setup, use: Use, name: str, frames: list[Any], wait: Callable[[], object]) -> Row:
    ours = partial(use.ours, *frames)
    start = time.perf_counter()
    ours(), wait()
    first = time.perf_counter() - start
    calls: list[Callable[[int], object]] = [lambda _: ours()]
    if (opencv := use.opencv) and not setup.context.on_gpu:
        calls.append(lambda _: opencv(*frames))
    if not use.types and is_large(frames[0].shape[:2]):
        del calls[1:]
    queued = 1 + min(50, int(2e-3 / first))
    try:
        seconds, *others = medians(calls, wait, queued, rounds=7)
    except cv2.error:  # not a type that it takes
        seconds, *others = medians(calls[:1], wait, queued, rounds=7)
    peer = min(others, default=None)
    peer_name, target = f"OpenCV {cv2.__version__}" if peer else "none", peer and peer / use.lead
    return Row(name, seconds, peer_name, peer, "", None, "", target, "Python", first=first)


def forms(setup: Setup, size: Size, place: Callable[[Any], Any]) -> Iterator[tuple[str, list[Any]]]:
    """Other types and views come only at about 1080p."""
    first = Shape("u8x3", *size).picture()
    frames = first, moved(first)
    yield "uint8", [place(frame) for frame in frames]
    if 1e6 < size[0] * size[1] < 4e6:
        for dtype in ANY_TYPE:
            yield dtype, [place(frame.astype(dtype)) for frame in frames]
        for name in list(VIEWS)[: FORWARD_VIEWS if setup.context.on_gpu else None]:
            yield name, [VIEWS[name](frame, place) for frame in frames]


def time_import() -> Row:
    importers = [
        partial(run_program, sys.executable, "-c", f"import {n}") for n in ("rensha", "cv2", "numpy")
    ]
    calls: list[Any] = [lambda _, run=run: run() for run in importers]
    ours, peer, floor = medians(calls, lambda: None, 1, 5)
    return Row("start and import", ours, "OpenCV", peer, "NumPy", floor, "", peer, "Python")


def run(setup: Setup) -> Iterator[Row]:
    rensha.set_threads(setup.context.threads)
    cv2.setNumThreads(setup.context.threads)
    torch = importlib.import_module("torch") if setup.context.on_gpu else None

    def place(image: Any) -> Any:
        return torch.from_numpy(image.copy()).cuda() if torch else image.copy()

    if not torch and setup.wants("start and import"):
        yield time_import()
    for size in setup.sizes or (HD,):
        for form, frames in forms(setup, size, place):
            for use in IMAGE_USES + OTHER_USES:
                name = f"rensha.{use.name}, {form}, {size[0]}x{size[1]}"
                if (form in ("uint8", *use.types) or (use.types and form in VIEWS)) and setup.wants(name):
                    yield time_use(
                        setup, use, name, frames, torch.cuda.synchronize if torch else lambda: None
                    )
    rensha.free_scratch()
