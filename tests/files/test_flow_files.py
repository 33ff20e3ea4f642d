"""flow and track on files."""

import io
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import rensha as rn
from command import COMMAND, rensha
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

NOISE = np.random.default_rng(0).random((3, 140, 260), np.float32)
SCENE = cv2.normalize(
    sum(cv2.GaussianBlur(plane, (0, 0), s) * s for plane, s in zip(NOISE, (1.5, 3, 8), strict=True)),
    None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U,
)  # fmt: skip
FRAMES = [SCENE[i : 120 + i, 8 * i : 160 + 8 * i] for i in range(12)]
SHIFT = np.array([-8, -1])
ALL = " ".join(f"f{i}.png" for i in range(12))


@pytest.fixture(autouse=True)
def frames(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for i, frame in enumerate(FRAMES):
        cv2.imwrite(f"f{i}.png", frame)


def tracks(text: str) -> Any:
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("", {}),
        (
            "--levels 4 --ratio 0.6 --iterations 9 --warps 2",
            {"levels": 4, "ratio": 0.6, "iterations": 9, "warps": 2},
        ),
        (
            "--smoothness 2 --illumination 0.2 --median 3 --tolerance 0.5",
            {"smoothness": 2, "illumination": 0.2, "median": 3, "tolerance": 0.5},
        ),
        (
            "--window 9 --shape gaussian --polynomial 7 --method farneback",
            {"method": "farneback", "window": 9, "shape": "gaussian", "polynomial": 7},
        ),
        ("--method lk --finest 1", {"method": "lk", "finest": 1}),
        (
            "--method blocks --block 12 --step 5 --range 7",
            {"method": "blocks", "block": 12, "step": 5, "range": 7},
        ),
        ("--method dis", {"method": "dis"}),
    ],
)
def test_flow_writes_the_librarys(line: str, options: Any) -> None:
    assert rensha(f"flow f0.png f1.png -o a.flo {line}").stdout == "Wrote a.flo\n"
    assert_array_equal(rn.read_flow("a.flo"), rn.flow(FRAMES[0], FRAMES[1], **options))


@pytest.mark.parametrize("threads", [1, 3])
def test_flows_of_a_video(threads: int) -> None:
    for output in "out", "%02d.flo", "%d.png --longest 10":
        assert (
            len(rensha(f"flow {ALL} --method dis --threads {threads} -o {output}").stdout.splitlines()) == 11
        )
    for i in range(11):
        flow = rn.flow(FRAMES[i], FRAMES[i + 1], "dis")
        assert_array_equal(rn.read_flow(f"out/f{i}.flo"), flow)
        assert_array_equal(rn.read_flow(f"{i:02}.flo"), flow)
        assert_array_equal(rn.read_picture(f"{i}.png"), rn.draw_flow(flow, 10))


def test_flow_starts_from_a_file() -> None:
    rn.write_flow("start.flo", np.broadcast_to(np.float32(5 * SHIFT), (120, 160, 2)))
    rensha("flow f0.png f5.png --initial start.flo --levels 1 -o a.flo")
    assert_allclose(rn.read_flow("a.flo")[10:-10, 50:-10] - 5 * SHIFT, 0, atol=0.02)


def test_frames_as_people_save_them() -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(FRAMES[1])).save("turned.png", exif=exif)
    Image.fromarray(FRAMES[1]).convert("RGBA").save("alpha.tif")
    cv2.imwrite("deep.png", FRAMES[1].astype(np.uint16) * 257)
    for name in "turned.png", "alpha.tif", "deep.png":
        rensha(f"flow f0.png {name} -o a.FLO --force")
        assert_array_equal(rn.read_flow("a.FLO"), rn.flow(FRAMES[0], FRAMES[1]))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("flow f0.png -o a.flo", 2, "two frames"),
        ("flow f0.png f1.png -o a.flo --window 9", 2, "tvl1 has no option 'window'"),
        ("flow f0.png f1.png -o a.flo --method lk --window 8", 2, "odd"),
        ("flow f0.png f1.png -o a.npy", 2, "a.npy: the name must end in .flo"),
        ("flow f0.png f1.png f2.png -o a.flo", 2, "%04d"),
        ("flow f0.png f1.png f0.png f1.png -o out", 2, "out/f0.flo: two frames have this name"),
        ("flow f1.png f2.png f3.png -o f%d.png --force", 2, "f1.png: is an input"),
        ("flow f5.png f6.png f7.png -o f%d.png", 1, "f0.png: exists already"),
        ("flow f0.png f1.png absent.png -o out", 1, "absent.png: No such file"),
        ("flow f0.png small.png -o out", 1, "small.png: is 80x120, but f0.png is 160x120"),
        ("flow small.png small.png --initial start.flo -o out", 1, "start.flo: is 160x120"),
        ("flow f0.png f1.png --initial start.flo -o start.flo --force", 2, "is an input"),
        ("flow f0.png f1.png -o nowhere/a.flo", 1, "nowhere/a.flo"),
        ("flow f0.png f1.png -o f%04d", 2, "must end in"),
        ("flow f0.png f1.png -o out --longest 5", 2, "no picture"),
        ("flow f0.png floats.tif -o a.flo", 1, "only one has floats"),
        ("track f0.png", 2, "two frames"),
        ("track -o f0.png f1.png f2.png --force", 2, "f0.png: is a picture's name"),
        ("corners -o f0.png f1.png --force", 2, "f0.png: is a picture's name"),
        ("track f0.png f1.png --draw f1.png --force", 2, "is an input"),
        ("track f0.png f1.png -o a.png --draw a.png", 2, "both"),
        ("track f0.png f1.png --mask small.png", 1, "small.png"),
        ("track f0.png f1.png f2.png cut.png -o a.csv --draw a.png", 1, "cut.png"),
    ],
)
def test_refusals_leave_everything_as_it_was(line: str, status: int, words: str) -> None:
    cv2.imwrite("floats.tif", FRAMES[1].astype(np.float32))
    cv2.imwrite("small.png", FRAMES[1][:, :80])
    Path("cut.png").write_bytes(Path("f3.png").read_bytes()[:500])
    rn.write_flow("start.flo", np.zeros((120, 160, 2), np.float32))
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    assert words in rensha(line, status).stderr
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


def test_earlier_flows_outlive_a_bad_frame() -> None:
    Path("f3.png").write_bytes(Path("f3.png").read_bytes()[:500])
    assert "f3.png" in rensha(f"flow {ALL} --method dis --threads 4 -o out%d.png", 1).stderr
    assert sorted(name for name in os.listdir() if not name.startswith("f")) == ["out0.png", "out1.png"]


def test_tracks_follow_the_scene_and_lost_ones_are_replaced() -> None:
    done = rensha(f"track {ALL} --max 40 --distance 12 -o a.csv --draw a.png")
    text = Path("a.csv").read_text()
    rows = tracks(text)
    assert (
        text.startswith("frame,track,x,y,error\n")
        and rensha(f"track {ALL} --max 40 --distance 12").stdout == text
    )
    assert f"({len(set(rows['track']))} tracks)" in done.stdout and len(set(rows["track"])) > 55
    assert np.bincount(rows["frame"].astype(int))[:-1].tolist() == [40] * 11
    places = np.c_[rows["x"], rows["y"]]
    for track in set(rows["track"]):
        own = rows["track"] == track
        assert (np.diff(rows["frame"][own]) == 1).all()
        assert_allclose(np.diff(places[own], axis=0) - SHIFT, 0, atol=0.05)
        others = (rows["frame"] == rows["frame"][own][0]) & ~own
        assert np.linalg.norm(places[others] - places[own][0], axis=1).min() > 11.99
    drawing = rn.read_picture("a.png").astype(int)
    for x, y in places[rows["frame"] == 11].round().astype(int):
        assert np.ptp(drawing[y, x]) > 50


def test_tracks_start_only_where_the_mask_allows() -> None:
    cv2.imwrite("mask.png", np.tile(np.uint8([0] * 100 + [255] * 60), (120, 1)))
    rows = tracks(rensha(f"track {ALL} --mask mask.png").stdout)
    assert rows["x"][np.unique(rows["track"], return_index=True)[1]].min() >= 100 > rows["x"].min()


def test_blank_frames_have_no_tracks() -> None:
    cv2.imwrite("blank.png", FRAMES[0] * 0)
    assert rensha("track blank.png blank.png").stdout == "frame,track,x,y,error\n"


def test_the_example_prints_the_motion() -> None:
    printed = subprocess.check_output([COMMAND.with_name("motion"), "f0.png", "f1.png", "f3.png"], text=True)
    assert_allclose(np.loadtxt(printed.splitlines()), [SHIFT, 2 * SHIFT], atol=0.2)


def test_a_percent_sign_may_be_text() -> None:
    assert rensha("flow f0.png f1.png -o my%20doc.flo").stdout == "Wrote my%20doc.flo\n"


@pytest.mark.parametrize(("dtype", "offset"), [(np.uint16, 29000), (np.float32, 0)])
def test_frames_of_any_range_are_tracked(dtype: Any, offset: int) -> None:
    for i in range(2):
        cv2.imwrite(f"{i}.tif", FRAMES[i].astype(dtype) + offset)
    rensha("track 0.tif 1.tif --max 20 -o a.csv --draw a.png")
    rows = tracks(Path("a.csv").read_text())
    assert (rows["frame"] == 1).sum() >= 15 and np.median(rn.read_picture("a.png")) < 200


def test_an_interrupt_in_the_last_pair_writes_nothing() -> None:
    line = "flow f0.png f1.png --iterations 1000 --warps 10 --tolerance 0 --threads 1 -o out"
    with subprocess.Popen([COMMAND, *line.split()]) as process:
        while not Path("out").exists() and process.poll() is None:
            time.sleep(0.002)
        time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM and not Path("out").exists()
