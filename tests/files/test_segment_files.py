"""rensha cutout, skin and segment."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rensha as rn
from command import rensha
from numpy.testing import assert_array_equal

Y, X = np.indices((64, 96))
FACE, HAND = np.hypot(X - 34, Y - 32) < 20, np.hypot(X - 70, Y - 32) < 10
PHOTO = np.uint8([[70, 110, 160], [200, 150, 120], [150, 100, 80]])[FACE + 2 * HAND]
PHOTO += np.random.default_rng(0).integers(0, 5, PHOTO.shape, np.uint8)


@pytest.fixture(autouse=True)
def photo(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    rn.write_picture("p.png", PHOTO)


def test_masks_are_written_and_counted() -> None:
    said = rensha("cutout p.png --box 8,6,88.5,58 -o m.png").stdout
    assert said == f"Wrote m.png ({(FACE | HAND).sum()} pixels of object)\n"
    assert_array_equal(rn.read_picture("m.png"), (FACE | HAND) * 255)
    for options, expected in (
        ("", FACE | HAND),
        ("--largest", FACE),
        ("--least-area 400", FACE),
        ("--range 5,17,38,250,51,170", HAND),
        ("--sample 0,0,9,9", ~FACE & ~HAND),
    ):
        rensha(f"skin p.png -o m.png --force {options}")
        assert_array_equal(rn.read_picture("m.png"), expected * 255)


def test_alpha_keeps_the_depth_and_the_transparency_and_hides_nothing() -> None:
    deep = np.dstack([PHOTO, np.where(X < 30, 255, np.where(X < 90, 250, 0))]).astype(np.uint16) * 257
    rn.write_picture("deep.png", deep)
    rensha("skin deep.png --largest --alpha -o a.png")
    assert_array_equal(rn.read_picture("a.png"), deep * FACE[..., None])
    rensha("cutout p.png --box 8,6,58,58 --alpha -o b.png")
    assert_array_equal(rn.read_picture("b.png"), np.dstack([PHOTO, X * 0 + 255]) * FACE[..., None])


@pytest.mark.parametrize(
    ("name", "page", "paints"),
    [
        ("s.png", 128, (255, 0)),
        ("s.png", [0, 0, 0, 0], ([255, 255, 255, 255], [0, 0, 0, 255])),
        ("s.png", [255, 255, 255], ([34, 177, 76], [237, 28, 36])),
        ("s.jpg", [0, 0, 0], ([0, 255, 0], [255, 0, 0])),
        ("s.jpg", PHOTO, ([0, 255, 0], [255, 0, 0])),
        ("s.png", PHOTO, ([255, 255, 255], [0, 0, 0])),
        ("s.jpg", PHOTO, ([255, 255, 255], [0, 0, 0])),
        ("s.png", PHOTO // 2, ([52, 168, 83], [234, 67, 53])),
        ("s.jpg", PHOTO // 2 + 127, ([100, 203, 60], [203, 50, 40])),
        ("s.png", np.where(np.hypot(X - 50, Y - 32) < 40, 128, 0), (255, 0)),
    ],
)
def test_strokes_as_people_paint_them(name: str, page: Any, paints: Any) -> None:
    strokes = np.zeros(FACE.shape + np.shape(paints[0]), np.uint8) + np.uint8(page)
    strokes[28:36, 24:44], strokes[26:38, 64:76] = paints
    rn.write_picture(name, strokes)
    rensha(f"cutout p.png --box 8,6,88,58 --strokes {name} -o m.png")
    assert_array_equal(rn.read_picture("m.png"), FACE * 255)


@pytest.mark.parametrize(("page", "stroke", "expected"), [(0, 255, FACE | HAND), (255, 0, FACE)])
def test_a_black_or_white_page_is_no_stroke(page: int, stroke: int, expected: Any) -> None:
    soft = np.clip((9 - np.hypot(X - 70, Y - 32)) / 3, 0, 1)
    rn.write_picture("s.png", np.uint8(page + (stroke - page) * soft))
    rensha("cutout p.png --box [8,6,88,58] --strokes s.png -o m.png")
    assert_array_equal(rn.read_picture("m.png"), expected * 255)


def test_the_photos_own_red_and_green_are_no_strokes() -> None:
    gaudy = np.uint8([[20, 200, 30], [220, 20, 20], [0, 0, 0]])[(X // 3 + Y // 5) % 3]
    rn.write_picture("g.png", gaudy)
    for name, copy in ("c.jpg", gaudy), ("d.png", gaudy // 2):
        rn.write_picture(name, copy, quality=75)
        assert "has no strokes" in rensha(f"cutout g.png --strokes {name} -o m.png", 1).stderr


def test_grey_is_grey_however_it_is_stored() -> None:
    grey = np.uint8(X + Y % 7 * 9)
    rn.write_picture("one.png", grey)
    rn.write_picture("three.png", np.dstack([grey] * 3))
    for name in "one", "three":
        rensha(f"segment {name}.png -o s.png --force --labels {name}.tif")
        assert "is grey" in rensha(f"skin {name}.png -o m.png", 1).stderr
    assert_array_equal(rn.read_picture("one.tif"), rn.read_picture("three.tif"))


def test_segments_and_their_labels() -> None:
    expected = rn.segment(PHOTO, 5, 12, 30)
    for labels in "l.png", "l.tif":
        said = rensha(
            f"segment p.png -o s.png --radius 5 --colour-radius 12 --least-area 30 --labels {labels} --force"
        )
        assert "(3 regions)" in said.stdout
        assert_array_equal(rn.read_picture("s.png"), expected.colours)
        assert_array_equal(rn.read_picture(labels), expected.labels)
    rensha("segment p.png -o f.png --filter")
    assert_array_equal(rn.read_picture("f.png"), rn.mean_shift(PHOTO))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("cutout p.png -o m.png", 2, "--box"),
        ("cutout p.png -o m.png --box 1,2,3", 2, "X0,Y0,X1,Y1"),
        ("cutout p.png -o m.png --box 100,0,120,9", 2, "no pixel of a 96x64"),
        ("cutout p.png -o m.png --strokes blue.png", 1, "blue.png: has strokes of another colour"),
        ("cutout p.png -o m.png --box 40,30,20,20", 2, "not its size"),
        ("cutout p.png -o m.png --strokes p.png", 1, "p.png: has no strokes"),
        ("cutout p.png -o m.png --strokes noise.png", 1, "noise.png: is 300x300, but p.png is 96x64"),
        ("cutout p.png -o grey.png --strokes grey.png --force", 2, "never replaced"),
        ("skin grey.png -o m.png", 1, "grey.png: is grey"),
        ("skin p.png -o grey.png", 1, "grey.png"),
        ("skin p.png -o m.png --closing 4", 2, "odd"),
        ("skin p.png -o m.png --range 5,17,38,250,51,242 --sample 0,0,5,5", 2, "give one"),
        ("segment noise.png -o s.png --labels l.png --least-area 0", 1, "l.png: cannot number"),
        ("segment p.png -o s.png --labels l.jpg", 2, "JPEG"),
        ("segment none.png -o s.png", 1, "none.png"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(line: str, status: int, words: str) -> None:
    rn.write_picture("grey.png", FACE.astype(np.uint8) * 255)
    rn.write_picture("blue.png", np.uint8(FACE[..., None] * [0, 0, 255]))
    rn.write_picture("noise.png", np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in rensha(line, status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
