from typing import Any

import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise

IMAGES = noise((2, 20, 30, 3))
BOXES = [[1, 2, 9, 8], [20, 10, 28, 16]]
CROPS = np.stack([IMAGES[0, 2:8, 1:9], IMAGES[0, 10:16, 20:28]])
PLANAR = CROPS.transpose(0, 3, 1, 2)


@pytest.mark.parametrize("dtype", ["int64", "int32", "float64", "float32", "float16"])
def test_boxes_of_any_type_and_place(kind: Kind, dtype: str) -> None:
    image, boxes = IMAGES[0], np.array(BOXES, dtype)
    for given in BOXES, boxes, kind.make(boxes), list(boxes):
        crops = kind.read(rn.crop_resize(kind.make(image), given, (8, 6)))
        assert crops.dtype == np.float32
        assert np.array_equal(crops, PLANAR)
    assert np.array_equal(rn.crop_resize(image, kind.make(boxes), (8, 6)), PLANAR)


def test_normalising(kind: Kind) -> None:
    mean, std = np.array([0.4, 0.5], np.float32), (0.2, 0.3)
    crops = rn.crop_resize(
        kind.make(IMAGES[0]),
        BOXES,
        (8, 6),
        mean=kind.make(mean),
        std=std,
        scale=1 / 255,
        channels=(2, 0),
        out_layout="hwc",
    )
    np.testing.assert_allclose(kind.read(crops), (CROPS[..., [2, 0]] / 255 - mean) / std, atol=1e-5)


def test_warns_of_a_forgotten_scale() -> None:
    with pytest.warns(UserWarning, match="scale=1 / 255") as caught:
        rn.crop_resize(IMAGES[0], BOXES, (8, 6), mean=0.45, std=0.22)
    assert caught[0].filename == __file__


def test_several_images(kind: Kind) -> None:
    boxes = [[1, *BOXES[0]], [0, *BOXES[1]]]
    expected = np.stack([IMAGES[1, 2:8, 1:9], CROPS[1]]).transpose(0, 3, 1, 2)
    sources: list[tuple[Any, Any]] = [
        (kind.make(IMAGES), None),
        ([kind.make(IMAGES[0]), kind.make(IMAGES[1, :9, :9])], None),
        (kind.make(IMAGES.transpose(0, 3, 1, 2)), "chw"),
    ]
    for images, layout in sources:
        assert np.array_equal(
            kind.read(rn.crop_resize(images, boxes, (8, 6), layout=layout, dtype="uint8")), expected
        )
    with pytest.raises(ValueError, match="an image's index"):
        rn.crop_resize(kind.make(IMAGES), BOXES, (8, 6))


def test_no_boxes_and_many(kind: Kind) -> None:
    image = kind.make(IMAGES[0])
    for none in (), kind.make(np.zeros((0, 4), np.int64)):
        assert kind.read(rn.crop_resize(image, none, (8, 6))).shape == (0, 3, 6, 8)
    assert rn.crop_resize(image, [], []) == []
    assert (kind.read(rn.crop_resize(image, BOXES[:1] * 1001, (8, 6))) == PLANAR[0]).all()


def test_a_size_for_each_box(kind: Kind) -> None:
    first, second = rn.crop_resize(
        kind.make(IMAGES[0]), BOXES, [(8, 6), (16, 6)], interpolation="nearest", dtype="float16"
    )
    assert np.array_equal(kind.read(first), PLANAR[0])
    assert np.array_equal(kind.read(second), PLANAR[1].repeat(2, 2))
    with pytest.raises(ValueError, match="1 sizes for 2 boxes"):
        rn.crop_resize(kind.make(IMAGES[0]), BOXES, [(8, 6)])


def test_a_score_after_the_corners_is_not_taken_for_an_index() -> None:
    with pytest.raises(ValueError, match="row 0 names no image"):
        rn.crop_resize(IMAGES[0], [[1, 2, 9, 8, 0.9]], (8, 6))
    assert not rn.crop_resize(IMAGES[0], [[-1, 1, 2, 9, 8]], (8, 6)).any()


def test_letterbox_and_border() -> None:
    grey = IMAGES[0, ..., 0]
    boxed = rn.crop_resize(grey, BOXES[:1], (8, 8), letterbox=True, fill=114)
    assert np.array_equal(boxed[0, 0], np.pad(grey[2:8, 1:9], ((1, 1), (0, 0)), constant_values=114))
    off_edge = [[-2, 0, 2, 1]]
    assert rn.crop_resize(grey, off_edge, (4, 1), border=7).ravel().tolist() == [7, 7, *grey[0, :2]]
    assert rn.crop_resize(grey, off_edge, (4, 1), border="replicate")[0, 0, 0, 0] == grey[0, 0]


def test_out_may_be_part_of_a_batch(mutable: Kind) -> None:
    batch = mutable.make(np.zeros((4, 3, 6, 8), np.float16))
    rn.crop_resize(mutable.make(IMAGES[0]), BOXES, (8, 6), out=batch[1::2])
    assert np.array_equal(mutable.read(batch)[1::2], PLANAR)
    assert not mutable.read(batch)[::2].any()
