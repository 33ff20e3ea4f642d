"""resize, warp and crop on the files of other programs, read back by those programs."""

import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from command import COMMAND
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageCms, ImageOps

NOISE = np.random.default_rng(0).integers(0, 256, (40, 56, 4), dtype=np.uint8)
RGB = cv2.GaussianBlur(NOISE[..., :3], (0, 0), 1)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def rensha(line: str) -> None:
    subprocess.run([COMMAND, *line.split()], check=True)


def copy(source: str, destination: str) -> str:
    rensha(f"resize {source} --scale 1 --interpolation nearest -o {destination}")
    return destination


@pytest.mark.parametrize("extension", ["png", "tif"])
@pytest.mark.parametrize(
    ("mode", "kept"), [("1", "L"), ("L", "L"), ("LA", "LA"), ("P", "RGB"), ("RGB", "RGB"), ("RGBA", "RGBA")]
)
def test_modes_survive(mode: str, kept: str, extension: str) -> None:
    picture = Image.fromarray(NOISE if "A" in mode else RGB).convert(mode)
    picture.save(f"a.{extension}", compression="tiff_lzw")
    result = Image.open(copy(f"a.{extension}", f"b.{extension}"))
    assert result.mode == kept
    assert_array_equal(result, picture.convert(kept))


def test_a_palette_keeps_its_transparency() -> None:
    Image.fromarray(NOISE).quantize(16).save("a.png")
    assert_array_equal(Image.open(copy("a.png", "b.png")), Image.open("a.png").convert("RGBA"))


@pytest.mark.parametrize("dtype", ["uint16", "float16", "float32", "float64"])
@pytest.mark.parametrize("layout", ["strips", "tiles", "planes"])
def test_deep_tiffs_survive(dtype: str, layout: str) -> None:
    pixels = (NOISE * 201.5).astype(dtype)
    tifffile.imwrite(
        "a.tif",
        pixels.transpose(2, 0, 1) if layout == "planes" else pixels,
        photometric="rgb",
        planarconfig="separate" if layout == "planes" else "contig",
        tile=(16, 32) if layout == "tiles" else None,
        byteorder=">",
        compression="zlib",
    )
    result = tifffile.imread(copy("a.tif", "b.tif"))
    assert result.dtype == (dtype if dtype == "uint16" else "float32")
    assert_array_equal(result, pixels)


def test_16_bit_png_survives() -> None:
    pixels = NOISE.astype(np.uint16) * 201
    cv2.imwrite("a.png", pixels)
    assert_array_equal(cv2.imread(copy("a.png", "b.png"), cv2.IMREAD_UNCHANGED), pixels)


def test_premultiplied_and_inverted_tiffs_are_put_right() -> None:
    tifffile.imwrite("a.tif", np.full((4, 4, 4), (10, 20, 30, 51), np.uint8), extrasamples=["assocalpha"])
    assert Image.open(copy("a.tif", "a.png")).getpixel((0, 0)) == (50, 100, 150, 51)
    tifffile.imwrite("b.tif", np.full((4, 4), 1000, np.uint16), photometric="miniswhite")
    assert Image.open(copy("b.tif", "b.png")).getpixel((0, 0)) == 64535


@pytest.mark.parametrize("extension", ["png", "jpg", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_upright(orientation: int, extension: str) -> None:
    picture = Image.fromarray(RGB)
    picture.save(f"plain.{extension}")
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    picture.save(f"a.{extension}", exif=picture.getexif())
    picture.paste(Image.open(f"plain.{extension}"))
    assert_allclose(Image.open(copy(f"a.{extension}", "b.png")), ImageOps.exif_transpose(picture), atol=1)


@pytest.mark.parametrize("source", ["a.png", "a.jpg", "a.tif"])
@pytest.mark.parametrize("destination", ["b.png", "b.jpg", "b.tif"])
def test_the_profile_survives(source: str, destination: str) -> None:
    Image.fromarray(RGB).save(source, icc_profile=PROFILE)
    assert Image.open(copy(source, destination)).info["icc_profile"] == PROFILE


def test_jpeg_quality_trades_size_for_error() -> None:
    Image.fromarray(RGB).save("a.png")
    rensha("resize a.png --scale 1 -o fine.jpg")
    rensha("resize a.png --scale 1 -o coarse.jpg --quality 40")
    fine, coarse = (np.abs(np.int16(Image.open(name)) - RGB).mean() for name in ("fine.jpg", "coarse.jpg"))
    assert fine < 3 < coarse
    assert os.path.getsize("coarse.jpg") < os.path.getsize("fine.jpg") / 2


def test_resize_agrees_with_pillow_and_opencv() -> None:
    Image.fromarray(RGB).save("a.png")
    rensha("resize a.png --width 21 -o b.png")
    assert_allclose(Image.open("b.png"), Image.fromarray(RGB).resize((21, 15)), atol=1)
    rensha("resize a.png --size 21x50 --interpolation linear -o c.png")
    assert_allclose(Image.open("c.png"), cv2.resize(RGB, (21, 50)), atol=1)


def test_warp_agrees_with_opencv() -> None:
    Image.fromarray(RGB).save("a.png")
    rensha("warp a.png --rotate 20 --fill 9,99,199 -o b.png")
    turn = cv2.getRotationMatrix2D((27.5, 19.5), 20, 1)
    assert_allclose(
        Image.open("b.png"), cv2.warpAffine(RGB, turn, (56, 40), borderValue=(9, 99, 199)), atol=1
    )
    rensha("warp a.png --matrix 0.9,0.1,3;-0.1,1,2;0.001,0.002,1 --border reflect --size 60x30 -o c.png")
    matrix = np.array([[0.9, 0.1, 3], [-0.1, 1, 2], [0.001, 0.002, 1]])
    expected = cv2.warpPerspective(RGB, matrix, (60, 30), borderMode=cv2.BORDER_REFLECT)
    assert_allclose(Image.open("c.png"), expected, atol=1)


def test_relative_boxes_scale_with_the_picture() -> None:
    Image.fromarray(RGB).save("a.png")
    Path("b.csv").write_text("cx,cy,w,h\n0.5,0.25,0.25,0.5\n")
    rensha("crop a.png --boxes b.csv --relative -o c")
    assert_array_equal(Image.open("c/0000.png"), RGB[:20, 21:35])


@pytest.mark.parametrize(
    ("row", "cause"), [("0.1,0.1,0.5,0.5", "--relative"), ("0,0,400000,9", "box 0 is over")]
)
def test_boxes_that_cannot_be_meant_are_refused(row: str, cause: str) -> None:
    Image.fromarray(RGB).save("a.png")
    Path("b.csv").write_text(row)
    line = "crop a.png --boxes b.csv --size 8x8 -o c"
    done = subprocess.run([COMMAND, *line.split()], check=False, capture_output=True, text=True)
    assert done.returncode == 1
    assert "b.csv" in done.stderr
    assert cause in done.stderr
    assert not Path("c").exists()


def test_a_batch_is_normalised() -> None:
    Image.fromarray(NOISE).save("a.png")
    Path("b.csv").write_text("4,2,36,26\n0,0,8,6\n")
    line = "crop a.png --boxes b.csv --size 8x6 --interpolation area"
    crops = np.array([NOISE[2:26, 4:36].reshape(6, 4, 8, 4, 4).mean(axis=(1, 3)), NOISE[:6, :8]])
    rensha(f"{line} --mean 0.4,0.5,0.6 --std 0.25 -o f.npy")
    expected = (crops[..., :3] / 255 - [0.4, 0.5, 0.6]) / 0.25
    assert_allclose(
        np.load("f.npy"), expected.transpose(0, 3, 1, 2).astype(np.float32), atol=1e-4, strict=True
    )
    rensha(f"{line} --type u8 --layout nhwc --bgr -o u.npy")
    assert_allclose(np.load("u.npy"), crops[..., [2, 1, 0, 3]], atol=0.501)


@pytest.mark.parametrize("count", [0, 1, 1001])
def test_a_letterboxed_batch_of_any_length(count: int) -> None:
    Image.new("L", (30, 30), 255).save("a.png")
    Path("b.csv").write_text("x,y,w,h\n" + "5,5,20,10\n" * count)
    rensha("crop a.png --boxes b.csv --size 96x96 --letterbox --fill 51 --mean 0,0,0 --type f16 -o c.npy")
    expected = np.full((count, 3, 96, 96), 0.2, np.float16)
    expected[:, :, 24:72] = 1
    assert_array_equal(np.load("c.npy"), expected, strict=True)
