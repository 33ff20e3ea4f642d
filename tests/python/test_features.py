"""The feature calls through each array library, and beside OpenCV's."""

import subprocess
import sys
from typing import Any

import cv2
import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise
from numpy.testing import assert_allclose, assert_array_equal

SCENE = cv2.normalize(
    sum(cv2.GaussianBlur(noise((240, 320), np.float32, s), (0, 0), s) * s for s in (2, 4, 8)),
    None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U,
)  # fmt: skip
TURN = np.array([[0.8, -0.3, 60], [0.3, 0.8, -20], [1e-4, 0, 1]])
TURNED = cv2.warpPerspective(SCENE, TURN, (320, 240), flags=cv2.INTER_CUBIC)


def test_two_pictures_are_registered(kind: Kind) -> None:
    a, b = rn.sift(kind.make(SCENE)), rn.sift(kind.make(TURNED))
    pairs, distances = rn.match(a.descriptors, b.descriptors)
    count = len(kind.read(distances))
    assert kind.read(pairs).shape == (count, 2) and kind.read(a.descriptors).dtype == np.uint8
    matrix, inliers, error, significant = rn.fit_homography(a.keypoints, b.keypoints, pairs)
    assert inliers.shape == (count,) and inliers.sum() > max(100, 0.9 * count) and error < 0.5 and significant
    corners = np.array([[[0.0, 0], [319, 0], [0, 239], [319, 239]]])
    assert_allclose(
        cv2.perspectiveTransform(corners, matrix), cv2.perspectiveTransform(corners, TURN), atol=0.5
    )
    assert rn.fit_affine(a.keypoints, b.keypoints, pairs).matrix.shape == (2, 3)


def test_the_parts_of_sift_give_the_whole(kind: Kind) -> None:
    image = kind.make(SCENE)
    whole = rn.sift(image, orientations=1, max_features=50, dtype="float32", root=False)
    keypoints, descriptors = kind.read(whole.keypoints), kind.read(whole.descriptors)
    assert descriptors.shape == (50, 128)
    assert_array_equal(kind.read(rn.sift_keypoints(image, orientations=1))[:50], keypoints)
    assert_array_equal(kind.read(rn.sift_orient(image, keypoints[:, :3].tolist(), 2))[:, 0], keypoints[:, 3])
    for given in whole.keypoints, keypoints[:, :3].astype(np.float64):
        assert_array_equal(
            kind.read(rn.sift_describe(image, given, dtype="float32", root=False)), descriptors
        )
    upright = kind.read(rn.sift_describe(image, keypoints[:, :3], orient=False))
    assert_array_equal(upright, kind.read(rn.sift_describe(image, keypoints * [1, 1, 1, 0, 1])))


def test_nothing_found_is_empty_arrays(kind: Kind) -> None:
    blank = kind.make(np.zeros((3, 30, 40), np.uint8))
    keypoints, none = rn.sift(blank, layout="chw")
    some = kind.make(noise((3, 128)))
    assert kind.read(keypoints).shape == (0, 5) and kind.read(none).shape == (0, 128)
    assert kind.read(rn.corners(blank, layout="chw")).shape == (0, 3)
    assert kind.read(rn.sift_describe(blank, [], layout="chw")).shape == (0, 128)
    for query, train in (none, some), (some, none), (none, none):
        pairs, distances = rn.match(query, train)
        assert kind.read(pairs).shape == (0, 2) and kind.read(distances).shape == (0,)
        assert kind.read(rn.match_radius(query, train, 9).pairs).shape == (0, 2)
        assert_array_equal(kind.read(rn.match_nearest(query, train).indices), np.full((len(query), 2), -1))
    assert rn.fit_homography(keypoints, keypoints, pairs).matrix is None


@pytest.mark.parametrize(
    ("metric", "dtype"), [("l2", "u1"), ("l1", "u1"), ("hamming", "u1"), ("l2", "f4"), ("l1", "f4")]
)
def test_matches_are_opencvs(kind: Kind, metric: Any, dtype: str) -> None:
    query, train, mask = noise((70, 61), dtype), noise((300, 61), dtype, 1), noise((70, 300), seed=2) > 99
    matcher = cv2.BFMatcher(getattr(cv2, f"NORM_{metric.upper()}"))
    given = {"query": kind.make(query), "train": kind.make(train), "metric": metric, "mask": kind.make(mask)}
    expected = matcher.knnMatch(query, train, 3, mask.view(np.uint8))
    indices, distances = map(kind.read, rn.match_nearest(k=3, **given))
    assert_array_equal(indices, [[m.trainIdx for m in row] for row in expected])
    assert_allclose(distances, [[m.distance for m in row] for row in expected], rtol=1e-6)
    radius = float(np.median(distances)) + 0.01
    within = [
        (m.queryIdx, m.trainIdx)
        for row in matcher.radiusMatch(query, train, radius, mask.view(np.uint8))
        for m in row
    ]
    assert sorted(map(tuple, kind.read(rn.match_radius(radius=radius, **given).pairs).tolist())) == sorted(
        within
    )


def test_nearest_writes_to_out(mutable: Kind) -> None:
    rows = mutable.make(noise((9, 16)))
    out = mutable.make(np.zeros((9, 1), np.int32)), mutable.make(np.ones((9, 1), np.float32))
    assert rn.match_nearest(rows, rows, 1, out=out).indices is out[0]
    assert mutable.read(out[0]).ravel().tolist() == list(range(9)) and not mutable.read(out[1]).any()


@pytest.mark.parametrize("options", [{}, {"window": 7}, {"measure": "harris", "harris_k": 0.06}])
def test_corners_are_opencvs(kind: Kind, options: dict[str, Any]) -> None:
    image = np.pad(SCENE, 12, "linear_ramp", end_values=128)  # they mirror different things at the edge
    expected = cv2.goodFeaturesToTrack(
        image,
        150,
        0.05,
        7.5,
        blockSize=options.get("window", 3),
        useHarrisDetector="measure" in options,
        k=0.06,
    )
    found = kind.read(rn.corners(kind.make(image), 150, quality=0.05, distance=7.5, **options))
    assert len(found) == len(expected) == 150
    assert (
        len(set(map(tuple, found[:, :2].tolist())) & set(map(tuple, expected.reshape(-1, 2).tolist()))) >= 148
    )


def test_keypoints_and_descriptors_have_opencvs_conventions() -> None:
    theirs, expected = cv2.SIFT.create(enable_precise_upscale=True).detectAndCompute(SCENE, None)
    rows = np.array([(*k.pt, k.size / 2, np.radians(k.angle)) for k in theirs], np.float32)
    described = rn.sift_describe(SCENE, rows, root=False, dtype="float32")
    assert np.median((described * expected).sum(1) / np.linalg.norm(expected, axis=1)) > 0.99
    ours = rn.sift(SCENE, root=False, contrast=0.04)
    i, j = rn.match(ours.descriptors, expected.astype(np.uint8)).pairs.T
    assert len(i) > 0.75 * len(rows)
    assert_allclose(np.median(ours.keypoints[i, :4] - rows[j], axis=0), 0, atol=0.03)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: rn.sift(SCENE, dtype="float64"), TypeError, "uint8 or float32"),
        (lambda: rn.sift(SCENE, max_features=0), ValueError, "None for all"),
        (lambda: rn.sift(SCENE, mask=SCENE.T), ValueError, "mask"),
        (lambda: rn.sift_describe(SCENE, [[1, 2]]), ValueError, r"\(N, 3\)"),
        (lambda: rn.sift_orient(SCENE, [[1, 2, 3]], 0), ValueError, "orientations"),
        (lambda: rn.corners(SCENE, window=4), ValueError, "odd"),
        (lambda: rn.match(SCENE / 2, SCENE / 2), TypeError, "float64"),
        (lambda: rn.match(SCENE[0], SCENE), ValueError, "query has shape"),
        (lambda: rn.match(SCENE, SCENE, mask=SCENE), ValueError, r"needs \(240, 240\)"),
        (lambda: rn.match_nearest(SCENE, SCENE, 0), ValueError, "k is 0"),
        (lambda: rn.fit_affine(SCENE, SCENE, [[0, 240]]), ValueError, "names point 240"),
    ],
)
def test_wrong_calls(call: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call()


def test_large_work_takes_little_memory() -> None:
    """All the distances would take 6.4 GB, and the whole scale space 1.2."""
    program = """
import numpy as np, rensha
rows = np.random.default_rng(0).integers(0, 256, (40000, 32), np.uint8)
assert (rensha.match_nearest(rows, rows, 1, metric="hamming").indices.ravel() == np.arange(40000)).all()
image = np.kron(rows.ravel()[:90000].reshape(300, 300), np.ones((10, 10), np.uint8))
assert len(rensha.sift(image, max_features=900, memory=4e7).keypoints) == 900
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 170_000
