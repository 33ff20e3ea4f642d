"""Graph cuts beside PyMaxflow's solver, and cut-outs beside OpenCV's GrabCut, on the GrabCut photos.

PyMaxflow is under the GPL. It is only timed here, and is no part of Rensha.
"""

import importlib
import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .inputs import data
from .library import ffi
from .measure import Row, Setup, is_large, medians
from .stage import Stage
from .tasks import HD

FOLDER = Path(os.environ.get("RENSHA_DATA", "../shared/data")) / "segment/grabcut"
STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
Pixels = NDArray[Any]


def photo_and_box(name: str, size: tuple[int, int]) -> tuple[Pixels, list[int]]:
    photo = np.asarray(cv2.imread(str(FOLDER / f"{name}.jpg")))
    corners = np.loadtxt(FOLDER / f"{name}_box.txt") * np.tile(np.divide(size, photo.shape[1::-1]), 2)
    return cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC), [int(corner) for corner in corners]


def colour_costs(photo: Pixels, chosen: Pixels) -> Pixels:
    """Minus the log of the chosen pixels' histogram, in 16x16x16 bins."""
    bins = (photo >> 4) @ np.array([256, 16, 1])
    counts = np.bincount(bins[chosen], minlength=4096) + 0.1
    return np.asarray(-np.log(counts / counts.sum())[bins])


def energy(photo: Pixels, box: list[int], directions: int) -> tuple[Pixels, list[Pixels]]:
    """A first round of GrabCut, with histograms for its models."""
    height, width = photo.shape[:2]
    inside = np.zeros((height, width), bool)
    inside[box[1] : box[3], box[0] : box[2]] = True
    terminals = np.where(inside, colour_costs(photo, ~inside) - colour_costs(photo, inside), -450)
    padded = np.pad(photo.astype(np.float32), ((1, 1), (1, 1), (0, 0)), "edge")
    contrasts = [
        np.square(padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] - photo).sum(2)
        for x, y in STEPS[:directions]
    ]
    mean = np.mean(contrasts)
    edges = [
        50 * np.exp(-c / (2 * mean)) / np.hypot(*step) for c, step in zip(contrasts, STEPS, strict=False)
    ]
    return terminals.astype(np.float32), [edge.astype(np.float32) for edge in edges]


def pymaxflow(terminals: Pixels, edges: list[Pixels]) -> tuple[float, float]:
    """The seconds of its solver alone, and the flow. The edges are symmetric, so each pair is added once."""
    graph = importlib.import_module("maxflow").Graph[float]()
    nodes = graph.add_grid_nodes(terminals.shape)
    for (x, y), edge in zip(STEPS, edges, strict=False):
        if (y, x) > (0, 0):
            structure = np.zeros((3, 3))
            structure[1 + y, 1 + x] = 1
            graph.add_grid_edges(nodes, edge, structure, symmetric=True)
    graph.add_grid_tedges(nodes, terminals.clip(0), (-terminals).clip(0))
    start = time.perf_counter()
    flow = graph.maxflow()
    return time.perf_counter() - start, flow


def cut_row(s: Stage, name: str, terminals: Pixels, edges: list[Pixels]) -> Row:
    given, *planes = (s.context.upload(plane) for plane in (terminals, *edges))
    labels, value = s.context.empty(np.uint8, given.width, given.height, 1), ffi.new("double *")
    listed = ffi.new("rn_array[]", [plane[0] for plane in planes])
    cut = partial(s.context.graph_cut, given, listed, len(edges), labels, value)
    (ours,) = medians([lambda _: cut()], s.context.synchronize, 1, 5)
    if is_large((given.width, given.height)):
        return Row(name, ours, "none", None, "", None)
    theirs, flow = pymaxflow(terminals, edges)
    lead = 10 if s.context.on_gpu else 2
    verdict = "" if np.isclose(value[0], flow, rtol=1e-5) else f"DIFFERENT: {value[0]} and {flow}"
    return Row(name, ours, "PyMaxflow's solver", theirs, "", None, verdict, theirs / lead)


def cutout_row(s: Stage, name: str, photo: Pixels, box: list[int]) -> Row:
    image = s.context.upload(photo)
    mask, rectangle = (
        s.context.empty(np.uint8, image.width, image.height, 1),
        (*box[:2], *np.subtract(box[2:], box[:2])),
    )
    cut = partial(s.context.cutout, image, box, ffi.NULL, mask, ffi.NULL)
    (ours,) = medians([lambda _: cut()], s.context.synchronize, 1, 5)
    if s.context.on_gpu or is_large((image.width, image.height)):
        return Row(name, ours, "none", None, "", None, "")
    start, states, models = time.perf_counter(), np.zeros(photo.shape[:2], np.uint8), np.zeros((2, 1, 65))
    cv2.grabCut(photo, states, rectangle, models[0], models[1], 5, cv2.GC_INIT_WITH_RECT)
    theirs = time.perf_counter() - start
    return Row(name, ours, f"OpenCV {cv2.__version__}", theirs, "", None, "", theirs / 5)


def run(setup: Setup) -> Iterator[Row]:
    s = Stage(setup)
    if not FOLDER.is_dir():
        print(f"(no cuts: there is no {FOLDER})")
        return
    for size in setup.sizes or ((640, 480), HD):
        for photo in ("banana1", "bush", "llama", "stone2") if data("segment") else ("flower",):
            scene, about = photo_and_box(photo, size), f"{photo}, {size[0]}x{size[1]}"
            for directions in 4, 8:
                if setup.wants(name := f"cut, {directions} edges, {about}"):
                    yield cut_row(s, name, *energy(*scene, directions))
            if setup.wants(name := f"cutout, {about}"):
                yield cutout_row(s, name, *scene)
