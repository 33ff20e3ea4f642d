"""sift, corners and match on files, and their features in COLMAP."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import rensha as rn
from command import COMMAND, rensha
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

NOISE = np.random.default_rng(0).random((3, 240, 320), np.float32)
SCENE = cv2.normalize(
    sum(cv2.GaussianBlur(plane, (0, 0), s) * s for plane, s in zip(NOISE, (2, 4, 8), strict=True)),
    None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U,
)  # fmt: skip
TURN = np.array([[0.8, -0.3, 60], [0.3, 0.8, -20], [0, 0, 1]])
needs_colmap = pytest.mark.skipif(not shutil.which("colmap"), reason="COLMAP is not installed")


@pytest.fixture(autouse=True)
def pictures(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    cv2.imwrite("images/a.png", SCENE)
    cv2.imwrite("images/b.png", cv2.warpPerspective(SCENE, TURN, (320, 240), flags=cv2.INTER_CUBIC))


def colmap(line: str) -> None:
    subprocess.run(["colmap", *line.split(), "--database_path", "db"], check=True, capture_output=True)


def table(name: str, dtype: str) -> list[Any]:
    with closing(sqlite3.connect("db")) as database:
        found = database.execute(f"select * from {name} order by 1").fetchall()
    return [np.frombuffer(data, dtype).reshape(rows, columns) for _, rows, columns, data, *_ in found]


def test_sift_writes_the_librarys_features_half_a_pixel_on() -> None:
    rensha("sift images/a.png --max 100 --no-root --upright -o a.txt")
    keypoints, descriptors = rn.sift(SCENE, max_features=100, root=False, orientations=0)
    rows = np.loadtxt("a.txt", skiprows=1)
    assert Path("a.txt").read_text().startswith("100 128\n")
    assert_allclose(rows[:, :4], keypoints[:, :4] + [0.5, 0.5, 0, 0], rtol=1e-6)
    assert_array_equal(rows[:, 4:], descriptors)


@needs_colmap
def test_colmap_imports_and_matches_the_features() -> None:
    rensha("sift images/a.png images/b.png -o features")
    colmap("feature_importer --image_path images --import_path features")
    colmap("exhaustive_matcher --SiftMatching.use_gpu 0")
    a, b = table("keypoints", "f4")
    (pairs,) = table("two_view_geometries", "u4")
    assert len(pairs) > 100
    moved = (a[pairs[:, 0], :2] - 0.5) @ TURN[:2, :2].T + TURN[:2, 2]
    assert np.median(np.linalg.norm(moved + 0.5 - b[pairs[:, 1], :2], axis=1)) < 0.2


@needs_colmap
def test_descriptors_are_laid_out_as_colmaps() -> None:
    Path("images/b.png").unlink()
    colmap("feature_extractor --image_path images --SiftExtraction.use_gpu 0")
    (shapes,), (expected,) = table("keypoints", "f4"), table("descriptors", "u1")
    x, y, across, _, down, _ = shapes.T
    rows = np.c_[x - 0.5, y - 0.5, np.hypot(across, down), np.arctan2(down, across)]
    assert np.median((rn.sift_describe(SCENE, rows, dtype="float32") * expected).sum(1)) > 0.99 * 512


def test_only_sift_leaves_a_picture_as_it_is_stored() -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(SCENE)).save("turned.png", exif=exif)
    Image.fromarray(np.rot90(SCENE)).save("stored.png")
    assert rensha("corners turned.png").stdout == rensha("corners images/a.png").stdout
    rensha("sift turned.png stored.png -o .")
    assert Path("turned.png.txt").read_text() == Path("stored.png.txt").read_text()


def test_alpha_and_depth_change_nothing_that_shows() -> None:
    expected = rensha("corners images/a.png").stdout
    cv2.imwrite("opaque.png", np.dstack([SCENE, SCENE, SCENE, SCENE * 0 + 255]))
    assert rensha("corners opaque.png").stdout == expected
    cv2.imwrite("deep.png", SCENE.astype(np.uint16) * 257)
    assert_allclose(
        np.loadtxt(rensha("corners deep.png").stdout.splitlines()),
        np.loadtxt(expected.splitlines()),
        rtol=1e-3,
    )
    cv2.imwrite("hidden.png", np.dstack([SCENE, SCENE, SCENE, SCENE * 0]))
    assert rensha("corners hidden.png").stdout == ""


@pytest.mark.parametrize(("name", "white"), [("mask.png", 255), ("mask.png", 1), ("mask.jpg", 255)])
def test_masks_as_people_save_them(name: str, white: int) -> None:
    allowed = np.arange(320) + np.arange(240)[:, None] > 250
    labels = allowed * (white if white > 1 else 1 + np.arange(320) // 99)
    cv2.imwrite(name, np.dstack([labels] * 3).astype(np.uint8))
    rensha(f"corners images/a.png --mask {name} --harris --distance 4 --max 300 -o corners.txt")
    assert_allclose(
        np.loadtxt("corners.txt"),
        rn.corners(SCENE, 300, distance=4, measure="harris", mask=allowed),
        rtol=1e-6,
    )


def test_white_suits_12_bits_in_16() -> None:
    cv2.imwrite("deep.tif", SCENE.astype(np.uint16) * 16)
    rensha("sift deep.tif --white 4080 -o deep.txt")
    assert abs(len(np.loadtxt("deep.txt", skiprows=1)) - len(rn.sift(SCENE).keypoints)) <= 2
    assert len(rn.sift(SCENE > 128).keypoints) > 100


def test_match_verifies_prints_and_draws() -> None:
    every = np.loadtxt(rensha("match images/a.png images/b.png --ratio 1").stdout.splitlines())
    assert (np.diff(every[:, 4]) >= 0).all()
    printed = rensha(
        "match images/a.png images/b.png --ratio 1 --affine --draw both.png -o matches.txt"
    ).stdout
    assert_allclose(np.loadtxt(printed.splitlines()), TURN, atol=0.002, rtol=0.003)
    kept = np.loadtxt("matches.txt")
    assert 100 < len(kept) < len(every)
    assert np.linalg.norm(kept[:, :2] @ TURN[:2, :2].T + TURN[:2, 2] - kept[:, 2:4], axis=1).max() < 3.2
    drawing = cv2.imread("both.png").astype(int)
    coloured = np.ptp(drawing, axis=2) > 50
    assert drawing.shape == (240, 640, 3) and coloured.mean() < 0.3
    x1, y1, x2, y2 = kept[:, :4].round().astype(int).T
    assert coloured[y1, x1].mean() > 0.98 and coloured[y2, x2 + 320].mean() > 0.98


def test_the_example_prints_the_homography() -> None:
    printed = subprocess.check_output(
        [COMMAND.with_name("register"), "images/a.png", "images/b.png"], text=True
    )
    assert_allclose(np.loadtxt(printed.splitlines()), TURN, atol=0.003, rtol=0.01)


def test_a_blank_picture_has_no_features_and_no_homography() -> None:
    cv2.imwrite("blank.png", SCENE * 0)
    rensha("sift blank.png -o blank.txt")
    rensha("match blank.png images/a.png -o none.txt --draw none.png")
    assert (Path("blank.txt").read_text(), Path("none.txt").read_text()) == ("0 128\n", "")
    assert (
        "blank.png: has no features" in rensha("match blank.png images/a.png --homography -o h.txt", 1).stderr
    )
    assert not Path("h.txt").exists()


def test_a_bad_picture_does_not_stop_the_others() -> None:
    Path("bad.jpg").write_text("no picture")
    errors = rensha("sift images/a.png bad.jpg images/b.png -o features", 1).stderr
    assert "bad.jpg: " in errors and "1 of 3 pictures failed" in errors
    assert sorted(path.name for path in Path("features").iterdir()) == ["a.png.txt", "b.png.txt"]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("sift images/a.png images/b.png -o one.txt", 2, "name a folder"),
        ("sift images/a.png images/../images/a.png -o out", 2, "have one name"),
        ("sift absent.png -o out", 1, "absent.png"),
        ("sift images/a.png -o kept.txt", 1, "kept.txt: exists"),
        ("sift images/a.png", 2, "-o OUT"),
        ("corners images/a.png -o images/a.png --force", 2, "is an input"),
        ("corners images/a.png --mask small.png", 1, "small.png is 9x9"),
        ("corners images/a.png --mask black.png", 1, "allows nothing"),
        ("corners images/a.png -o -", 2, "print without it"),
        ("match absent.png absent.png --draw d.gif", 2, "d.gif"),
        ("corners images/a.png --window 4", 2, "odd"),
        ("match images/a.png images/b.png --draw d.png -o kept.txt", 1, "kept.txt: exists"),
        ("match images/a.png images/b.png --draw small.png -o out.txt", 1, "small.png: exists"),
        ("match images/a.png images/b.png --draw x.png -o ./x.png", 2, "for both"),
        ("match images/a.png images/b.png --threshold 2", 2, "--homography or --affine"),
    ],
)
def test_refusals_leave_nothing(line: str, status: int, words: str) -> None:
    Path("kept.txt").write_text("mine")
    cv2.imwrite("small.png", SCENE[:9, :9])
    cv2.imwrite("black.png", SCENE * 0)
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert words in rensha(line, status).stderr
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before
