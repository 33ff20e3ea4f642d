"""The flow calls through each array library, and their accuracy on real pairs."""

import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise
from numpy.testing import assert_allclose, assert_array_equal

METHODS: Any = ["tvl1", "farneback", "lk", "blocks", "dis"]
SCENE = cv2.normalize(
    sum(cv2.GaussianBlur(noise((140, 190, 3), np.float32, s), (0, 0), s) * s for s in (1, 3, 8)),
    None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U,
)  # fmt: skip
FRAMES = [SCENE[20 + 2 * i : 120 + 2 * i, 20 - 3 * i : 170 - 3 * i] for i in range(3)]
SHIFT = np.array([3, -2])
MIDDLEBURY = Path(os.environ.get("RENSHA_DATA", "../shared/data")) / "flow/middlebury"
needs_data = pytest.mark.skipif(not (MIDDLEBURY / "Venus").is_dir(), reason="there is no Middlebury data")


@pytest.mark.parametrize("method", METHODS)
def test_flow_brings_the_second_frame_back(kind: Kind, method: Any) -> None:
    first, second = kind.make(FRAMES[0]), kind.make(FRAMES[1])
    flow = rn.flow(first, second, method)
    assert kind.read(flow).shape == (100, 150, 2) and kind.read(flow).dtype == np.float32
    assert np.abs(kind.read(flow)[20:-20, 20:-20] - SHIFT).mean() < 0.1
    back = kind.read(rn.warp_flow(second, flow)).astype(int)
    assert np.abs(back - FRAMES[0])[20:-20, 20:-20].mean() < 0.5


def test_planar_frames_give_a_planar_flow_in_place(mutable: Kind) -> None:
    first, second = (mutable.make(frame.transpose(2, 0, 1)) for frame in (FRAMES[0], FRAMES[2]))
    flow = mutable.make(np.broadcast_to(np.float32([6, -4])[:, None, None], (2, 100, 150)))
    found = rn.flow(
        first, second, "lk", levels=1, shape="gaussian", window=None, initial=flow, out=flow, layout="chw"
    )
    assert found is flow
    assert_allclose(mutable.read(flow)[:, 20:-20, 20:-20] - [[[6]], [[-4]]], 0, atol=1e-3)
    assert mutable.read(rn.draw_flow(flow, layout="chw")).shape == (3, 100, 150)


def test_a_sequence_gives_its_pairs_results(kind: Kind) -> None:
    frames, points = [kind.make(frame) for frame in FRAMES], [[40.5, 30], [90, 60.25]]
    sequence, only_points = rn.FlowSequence("farneback", window=9), rn.FlowSequence(None)
    for i, frame in enumerate(frames):
        sequence.add(frame), only_points.add(frame)
        if not i:
            with pytest.raises(ValueError, match="second frame"):
                sequence.flow()
            continue
        assert_array_equal(
            kind.read(sequence.flow()), kind.read(rn.flow(frames[i - 1], frame, "farneback", window=9))
        )
        expected = kind.read(rn.track_points(frames[i - 1], frame, points, window=15).points)
        for tracker in sequence, only_points:
            assert_array_equal(kind.read(tracker.track_points(points, window=15).points), expected)
    with pytest.raises(ValueError, match="only for points"):
        only_points.flow()
    with pytest.raises(ValueError, match="150x50"):
        sequence.add(kind.make(FRAMES[0][:50]))
    with pytest.raises(ValueError, match="no option 'window'"):
        rn.FlowSequence(None, window=21)
    assert sequence.frames == 3


def test_corners_are_tracked(kind: Kind) -> None:
    first, second = kind.make(FRAMES[0]), kind.make(FRAMES[1])
    corners = rn.corners(first, 40)
    points, found, error = map(kind.read, rn.track_points(first, second, corners, round_trip=0.5))
    assert found.dtype == bool and found.sum() >= 35 and error[found].max() < 1e-3
    assert_allclose(points[found], kind.read(corners)[found, :2] + SHIFT, atol=0.02)
    as_in_opencv = kind.read(corners)[:, None, :2].astype(np.float64)
    guessed = rn.track_points(first, second, as_in_opencv, guesses=as_in_opencv + SHIFT, levels=1)
    assert_allclose(kind.read(guessed.points)[found], points[found], atol=0.02)
    assert [kind.read(part).shape for part in rn.track_points(first, second, [])] == [(0, 2), (0,), (0,)]


@pytest.mark.parametrize(
    ("error", "words", "options"),
    [
        (ValueError, "tvl1 has no option 'window'", {"window": 5}),
        (ValueError, "no option 'winsize'", {"method": "lk", "winsize": 5}),
        (ValueError, "box.gaussian", {"method": "lk", "shape": "round"}),
        (ValueError, "whole number", {"warps": 2.5}),
        (TypeError, "warps", {"warps": "2"}),
        (ValueError, "tvl1.farneback", {"method": "raft"}),
        (ValueError, "initial flow", {"initial": np.zeros((100, 150, 2))}),
    ],
)
def test_wrong_options_are_named(error: type[Exception], words: str, options: Any) -> None:
    with pytest.raises(error, match=words):
        rn.flow(FRAMES[0], FRAMES[1], **options)


def test_wrong_points_are_named() -> None:
    with pytest.raises(TypeError, match="winSize"):
        rn.track_points(FRAMES[0], FRAMES[1], [[1, 2]], winSize=5)
    with pytest.raises(ValueError, match="2 guesses for 1 points"):
        rn.track_points(FRAMES[0], FRAMES[1], [[1, 2]], guesses=[[1, 2], [3, 4]])


def test_flo_files_are_opencvs(kind: Kind, tmp_path: Path) -> None:
    flow = noise((7, 9, 2), np.float32)
    rn.write_flow(tmp_path / "ours.flo", kind.make(flow))
    cv2.writeOpticalFlow(str(tmp_path / "theirs.flo"), flow)
    assert (tmp_path / "ours.flo").read_bytes() == (tmp_path / "theirs.flo").read_bytes()
    assert_array_equal(rn.read_flow(tmp_path / "theirs.flo"), flow)


def test_damaged_flo_files_are_refused(tmp_path: Path) -> None:
    rn.write_flow(path := tmp_path / "a.flo", noise((3, 4, 2), np.float32))
    whole = path.read_bytes()
    sizes = [
        whole[:4] + np.int32(size).tobytes() + whole[12:] for size in ([-4, -3], [0, 3], [1 << 20, 1 << 20])
    ]
    for damaged in (
        *(whole[:length] for length in range(len(whole))),
        whole + b"0",
        b"HEIP" + whole[4:],
        *sizes,
    ):
        path.write_bytes(damaged)
        with pytest.raises(rn.InputError, match=r"a\.flo"):
            rn.read_flow(path)


def middlebury() -> list[tuple[Any, Any, Any]]:
    return [
        (
            rn.read_picture(pair / "frame10.png"),
            rn.read_picture(pair / "frame11.png"),
            rn.read_flow(pair / "flow10.flo"),
        )
        for pair in sorted(MIDDLEBURY.iterdir())
    ]


@needs_data
@pytest.mark.parametrize(
    ("method", "limit"), [("tvl1", 0.26), ("farneback", 0.35), ("lk", 0.4), ("dis", 0.35)]
)
def test_error_on_middlebury(kind: Kind, method: Any, limit: float) -> None:
    errors = []
    for first, second, truth in middlebury():
        flow, known = (
            kind.read(rn.flow(kind.make(first), kind.make(second), method)),
            (abs(truth) < 1e9).all(2),
        )
        errors.append(np.linalg.norm(flow[known] - truth[known], axis=1).mean())
    assert np.mean(errors) <= limit


@needs_data
def test_points_on_middlebury_are_no_worse_than_opencvs(kind: Kind) -> None:
    ours, theirs = [], []
    for first, second, truth in middlebury():
        first, second = rn.to_grey(first), rn.to_grey(second)
        points = cv2.goodFeaturesToTrack(first, 10000, 0.001, 4)[:, 0]
        shifts = truth[points[:, 1].astype(int), points[:, 0].astype(int)]
        points, shifts = (rows[(abs(shifts) < 1e9).all(1)] for rows in (points, shifts))
        moved = kind.read(rn.track_points(kind.make(first), kind.make(second), points).points)
        ours.append(np.linalg.norm(moved - points - shifts, axis=1))
        theirs.append(
            np.linalg.norm(cv2.calcOpticalFlowPyrLK(first, second, points, None)[0] - points - shifts, axis=1)
        )
    for measure in np.mean, np.median:
        assert measure(np.concatenate(ours)) <= measure(np.concatenate(theirs))
