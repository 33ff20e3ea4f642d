"""Components, cuts, mean shift and skin through each array library, beside SciPy and on photos."""

import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise
from numpy.testing import assert_array_equal
from scipy import ndimage, sparse

DATA = Path(os.environ.get("RENSHA_DATA", "../shared/data")) / "segment"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="there are no photos to segment")
STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]


@pytest.mark.parametrize("neighbours", [4, 8])
def test_components_are_scipys(kind: Kind, neighbours: int) -> None:
    mask = noise((300, 500)) < 128
    expected, _ = ndimage.label(mask, np.ones((3, 3)) if neighbours == 8 else None)
    labels, boxes, areas = map(kind.read, rn.connected_components(kind.make(mask), neighbours))
    assert_array_equal(labels, expected)
    assert_array_equal(areas, np.bincount(expected.ravel())[1:])
    assert boxes.tolist() == [[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(expected)]
    largest = rn.keep_components(kind.make(mask), only_largest=True, neighbours=neighbours)
    assert_array_equal(kind.read(largest), (expected == areas.argmax() + 1) * 255)
    assert kind.read(rn.connected_components(kind.make(mask & False)).boxes).shape == (0, 4)


def scipy_cut(terminals: Any, edges: Any) -> tuple[Any, int]:
    height, width = terminals.shape
    (y, x), source, sink = np.indices(terminals.shape), terminals.size, terminals.size + 1
    node = y * width + x
    arcs = [(node * 0 + source, node, terminals.clip(0)), (node, node * 0 + sink, (-terminals).clip(0))]
    for (u, v), edge in zip(STEPS, edges, strict=False):
        inside = (x + u >= 0) & (x + u < width) & (y + v >= 0) & (y + v < height)
        arcs.append((node[inside], node[inside] + v * width + u, edge[inside]))
    tails, heads, capacities = (np.concatenate([arc[i].ravel() for arc in arcs]) for i in range(3))
    graph = sparse.csr_array((capacities, (tails, heads)), shape=(sink + 1, sink + 1))
    found = sparse.csgraph.maximum_flow(graph, source, sink)
    reached = sparse.csgraph.breadth_first_order(graph - found.flow > 0, source, return_predecessors=False)
    return np.isin(node, reached) * 255, found.flow_value


@pytest.mark.parametrize("directions", [4, 8])
def test_large_cuts_are_scipys(kind: Kind, directions: int) -> None:
    blobs = cv2.GaussianBlur(noise((200, 330), np.float32) - 127.5, (0, 0), 14)
    terminals = (blobs * 6 + noise(blobs.shape, int, 1) / 4 - 32).astype(np.int32)
    edges = noise((directions, *blobs.shape), np.int32, 2) // 6
    expected, value = scipy_cut(terminals, edges)
    assert 0.2 < expected.mean() / 255 < 0.8
    eighths = [kind.make(plane.astype(np.float32) / 8) for plane in (terminals, *edges)]
    cuts = rn.graph_cut(kind.make(terminals), kind.make(edges)), rn.graph_cut(eighths[0], eighths[1:])
    assert [cut.value for cut in cuts] == [value, value / 8]
    for cut in cuts:
        assert_array_equal(kind.read(cut.labels), expected)


def test_wrong_calls_name_their_fault() -> None:
    plane = np.ones((4, 5), np.float32)
    with pytest.raises(rn.InputError, match="edges down: one is negative"):
        rn.graph_cut(plane, [plane, -plane, plane, plane])
    with pytest.raises(ValueError, match="3 planes"):
        rn.graph_cut(plane, [plane] * 3)
    with pytest.raises(ValueError, match="no pixel of a 5x4"):
        rn.cutout(plane, (7, 0, 9, 3))
    with pytest.raises(TypeError, match="strokes is of type bool"):
        rn.cutout(plane, strokes=plane > 0)
    with pytest.raises(ValueError, match="is grey"):
        rn.skin_mask(plane)


def test_a_square_of_skin_is_found_by_every_call(kind: Kind) -> None:
    square = np.zeros((50, 70), bool)
    square[10:40, 20:50] = True
    flat = np.where(square[..., None], np.uint8([200, 140, 110]), np.uint8([30, 90, 160]))
    image = kind.make((flat + noise(flat.shape) % 5 - 2).transpose(2, 0, 1))
    strokes = kind.make(np.where(np.arange(70) < 5, 0, np.full((50, 70), 128)).astype(np.uint8))
    low, high = rn.skin_range(image[:, 15:25, 25:35], layout="chw")
    for mask in (
        rn.cutout(image, [14, 5, 58, 46], layout="chw"),
        rn.cutout(image, strokes=strokes, layout="chw"),
        rn.skin_mask(image, layout="chw"),
        rn.skin_mask(image, low, high, only_largest=True, layout="chw"),
    ):
        assert_array_equal(kind.read(mask), square * 255)
    labels, colours, boxes, areas = map(kind.read, rn.segment(image, layout="chw"))
    assert_array_equal(labels, square + 1)
    assert boxes.tolist() == [[0, 0, 70, 50], [20, 10, 50, 40]] and areas.tolist() == [2600, 900]
    filtered, places = map(kind.read, rn.mean_shift_modes(image, layout="chw"))
    for smooth in colours, filtered, kind.read(rn.mean_shift(image, layout="chw")):
        assert np.abs(smooth.transpose(1, 2, 0).astype(int) - flat).max() <= 1
    assert square[places[1], places[0]][square].all()


@needs_data
def test_cutouts_meet_their_target(kind: Kind) -> None:
    overlaps = []
    for photo in DATA.glob("grabcut/*.jpg"):
        box = np.loadtxt(photo.with_name(f"{photo.stem}_box.txt"), int)
        truth = cv2.imread(str(photo.with_name(f"{photo.stem}_gt.png")), cv2.IMREAD_GRAYSCALE) > 127
        found = kind.read(rn.cutout(kind.make(rn.read_picture(photo)), box)) > 0
        overlaps.append((found & truth).sum() / (found | truth).sum())
    assert np.mean(overlaps) > 0.9 and min(overlaps) > 0.8


@needs_data
def test_mean_shift_is_close_to_opencv_cudas(kind: Kind) -> None:
    """OpenCV rounds every mean down, so its colours are about a level darker."""
    folder = DATA / "opencv_meanshift"
    image = kind.make(rn.read_picture(folder / "cones.png"))
    assert cv2.PSNR(kind.read(rn.mean_shift(image, 30, 30)), rn.read_picture(folder / "con_result.png")) > 40
    for least_area, decibels in (20, 26), (340, 22):
        theirs = rn.read_picture(folder / f"cones_segmented_sp10_sr10_minsize{least_area}.png")
        found = rn.segment(image, 10, 10, least_area)
        assert cv2.PSNR(kind.read(found.colours), theirs) > decibels
        assert 0.8 < len(found.areas) / len(np.unique(theirs.reshape(-1, 3), axis=0)) < 1.25


@needs_data
@pytest.mark.parametrize(
    ("name", "skin", "other"),
    [
        ("1933873", [(200, 110, 330, 230), (230, 400, 310, 500)], [(0, 380, 120, 512), (420, 0, 512, 200)]),
        ("2598024", [(170, 70, 400, 180), (130, 290, 420, 400)], [(0, 100, 50, 500), (480, 0, 512, 300)]),
        ("6096399", [(260, 200, 400, 290), (150, 450, 350, 512)], [(0, 230, 90, 400), (440, 130, 512, 290)]),
    ],
)
def test_portraits_of_each_tone(name: str, skin: Any, other: Any) -> None:
    """The boxes are model-labelled."""
    mask = rn.skin_mask(rn.read_picture(DATA / f"skin_unlabelled/pexels-photo-{name}.png")) > 0
    assert min(mask[y0:y1, x0:x1].mean() for x0, y0, x1, y1 in skin) > 0.85
    assert max(mask[y0:y1, x0:x1].mean() for x0, y0, x1, y1 in other) < 0.1
