"""rensha stereo, and PFM files."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import rensha as rn
from command import rensha
from numpy.testing import assert_array_equal

SCENE = np.random.default_rng(0).integers(0, 256, (17, 40, 3), np.uint8)
LEFT, RIGHT = SCENE[:, :33], SCENE[:, 4:37]


@pytest.fixture(autouse=True)
def pair(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    rn.write_picture("l.png", LEFT)
    rn.write_picture("r.png", RIGHT)


def test_files_hold_what_the_library_gives() -> None:
    rensha(
        "stereo l.png r.png -o d.pfm --levels 5 --colour-cost 30 --disparities 8 --method csbp --valid v.png"
    )
    expected = rn.stereo_and_validity(LEFT, RIGHT, 8, "csbp", levels=5, colour_cost=30)
    assert_array_equal(cv2.imread("d.pfm", cv2.IMREAD_UNCHANGED), expected.disparity)
    assert_array_equal(rn.read_picture("v.png"), expected.valid)
    rensha("stereo l.png r.png -o d.png --disparities 12 --least -2")
    assert_array_equal(
        rn.read_picture("d.png"), rn.draw_disparity(rn.stereo(LEFT, RIGHT, 12, least=-2), -2, 9)
    )


def test_a_pair_may_differ_in_depth_colour_and_alpha() -> None:
    rn.write_picture("deep.png", np.dstack([RIGHT, RIGHT[..., 0] | 255]).astype(np.uint16) * 257)
    rn.write_picture("grey.png", rn.to_grey(RIGHT))
    rn.write_picture("rgb.png", np.dstack([rn.to_grey(RIGHT)] * 3))
    greys = rn.to_grey(LEFT), rn.to_grey(RIGHT)
    for right, pair in ("deep", (LEFT, RIGHT)), ("grey", greys), ("rgb", greys):
        rensha(f"stereo l.png {right}.png -o {right}.pfm")
        assert_array_equal(rn.read_disparity(f"{right}.pfm"), rn.stereo(*pair))


def test_a_swapped_pair_is_pointed_out_and_a_picture_spans_what_was_searched() -> None:
    assert "left first" in rensha("stereo r.png l.png -o s.pfm").stderr
    done = rensha("stereo l.png r.png -o d.png --disparities 2000")
    disparity, valid = rn.stereo_and_validity(LEFT, RIGHT)
    assert (done.stdout, done.stderr) == (f"Wrote d.png ({valid.mean() / 2.55:.0f} percent matched)\n", "")
    assert_array_equal(rn.read_picture("d.png"), rn.draw_disparity(disparity, 0, 32))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("l.png small.png -o d.pfm", 1, "small.png: is 33x9, but l.png is 33x17"),
        ("l.png none.png -o d.pfm", 1, "none.png"),
        ("l.png r.png -o r.png --force", 2, "never replaced"),
        ("l.png r.png -o d.pfm --valid small.png", 1, "small.png"),
        ("l.png r.png -o d.png --valid ./d.png", 2, "two results"),
        ("l.png r.png -o d.txt", 2, ".pfm"),
        ("l.png r.png -o d.pfm --planes 4", 2, "no option 'planes'"),
        ("l.png r.png -o d.pfm --least 40", 2, "all leave"),
        ("l.png -o d.pfm", 2, "two pictures"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(line: str, status: int, words: str) -> None:
    rn.write_picture("small.png", RIGHT[:9])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in rensha(f"stereo {line}", status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_pfm_is_read_in_both_byte_orders_and_refused_when_damaged() -> None:
    values = np.float32([[1, np.inf], [np.nan, -4], [5, 6.5]])
    rn.write_disparity("ours.pfm", values)
    Path("big.pfm").write_bytes(b"Pf\r\n2 3\r\n1.000000\r\n" + values[::-1].astype(">f4").tobytes())
    for name in "ours.pfm", "big.pfm":
        assert_array_equal(rn.read_disparity(name), values)
    whole = Path("ours.pfm").read_bytes()
    for content, words in (
        (whole[:-1], "bytes"),
        (b"PF" + whole[2:], "colour"),
        (b"P5" + whole[2:], "not a PFM"),
        (b"Pf\n999999 999999\n-1\n", "bytes"),
    ):
        Path("bad.pfm").write_bytes(content)
        with pytest.raises(rn.InputError, match=f"bad.pfm: .*{words}"):
            rn.read_disparity("bad.pfm")
