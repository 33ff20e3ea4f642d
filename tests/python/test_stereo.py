"""The stereo calls through each array library, and their accuracy on real pairs."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise
from numpy.testing import assert_allclose, assert_array_equal

SCENE = noise((60, 140, 3))
LEFT, RIGHT = SCENE[:, :120], SCENE[:, 9:129]
PAIRS = Path(os.environ.get("RENSHA_DATA", "../shared/data")) / "stereo"


@pytest.mark.parametrize("method", ["sgm", "csbp"])
def test_a_shift_is_found_and_its_margin_filled(kind: Kind, method: Any) -> None:
    left, right = kind.make(LEFT), kind.make(RIGHT)
    disparity, valid = map(kind.read, rn.stereo_and_validity(left, right, 20, method, least=-3, step=None))
    assert disparity.dtype == np.float32 and valid.dtype == np.uint8
    assert_allclose(disparity, np.full((60, 120), 9), atol=1)
    assert valid[:, 12:-3].all() and not valid[:, :8].any()
    assert_array_equal(kind.read(rn.stereo(left, right, 20, method, least=-3)), disparity)


def test_planar_pairs_and_given_results(mutable: Kind) -> None:
    left, right = (mutable.make(image.transpose(2, 0, 1)) for image in (LEFT, RIGHT))
    out = mutable.make(np.zeros((60, 120), np.float32))
    assert rn.stereo(left, right, 16, paths=8, check=False, out=out, layout="chw") is out
    assert rn.filter_disparity(out, left, out=out, layout="chw") is out
    assert_allclose(mutable.read(out)[:, 20:], 9, atol=0.5)
    assert mutable.read(rn.draw_disparity(out, 0, 15, layout="chw")).shape == (3, 60, 120)


def test_wrong_calls_name_their_fault() -> None:
    with pytest.raises(ValueError, match="sgm has no option 'planes'"):
        rn.stereo(LEFT, RIGHT, planes=4)
    with pytest.raises(ValueError, match="whole number"):
        rn.stereo(LEFT, RIGHT, 16.5)
    with pytest.raises(ValueError, match="right image"):
        rn.stereo(LEFT, RIGHT[1:])


@pytest.mark.skipif(not PAIRS.is_dir(), reason="there is no Middlebury data")
def test_real_pairs_meet_their_targets(kind: Kind) -> None:
    bad = []
    for about in PAIRS.glob("*/about.txt"):
        facts = dict(line.split() for line in about.read_text().splitlines())
        left, right, truth = (
            rn.read_picture(about.with_name(f"{n}.png")) for n in ("left", "right", "truth")
        )
        truth = np.atleast_3d(truth)[..., 0] / float(facts["scale"])
        pair = kind.make(left), kind.make(right)
        maps = [rn.stereo(*pair, int(facts["disparities"]), method) for method in ("sgm", "csbp")]
        maps.append(rn.filter_disparity(maps[1], pair[0]))
        maps.append(rn.stereo(*pair, 600, "csbp", levels=12))
        bad.append([100 * np.mean(np.abs(kind.read(found) - truth)[truth > 0] > 1) for found in maps])
    sgm, csbp, _, wide = np.mean(bad, 0)
    assert sgm < 7 and csbp < 12 and wide < csbp + 1.5
    assert all(filtered < plain for _, plain, filtered, _ in bad)
