"""Deflated TIFFs and DNGs, whose checksums show any damage."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rensha
import tifffile
from numpy.typing import NDArray
from PIL import Image

DNG = [
    (50706, "B", 4, (1, 4, 0, 0)),
    (271, "s", 0, "Other"),
    (272, "s", 0, "Program"),
    (33421, "H", 2, (2, 2)),
    (33422, "B", 4, (0, 1, 1, 2)),
]
MASKED_AREAS = [(50829, "I", 4, (0, 8, 64, 80)), (50830, "I", 4, (0, 0, 64, 8))]
RAMP = np.add.outer(np.arange(64), np.arange(80)) + np.random.default_rng(0).integers(0, 3, (64, 80))


def write_dng(path: Path, tags: list[Any], **layout: Any) -> None:
    tifffile.imwrite(path, RAMP.astype(np.uint16) * 300, photometric="cfa", extratags=tags, **layout)


def read(path: Path) -> NDArray[Any]:
    if path.suffix == ".tif":
        return rensha.read_picture(path)
    return np.asarray(rensha.merge([path], quality="fast", device="cpu").pixels)


@pytest.mark.parametrize("name", ["strips.tif", "tiles.tif", "palette.tif", "strips.dng", "tiles.dng"])
def test_a_changed_bit_never_gives_other_pixels(name: str, tmp_path: Path) -> None:
    path, layout = tmp_path / name, {"tile": (32, 32)} if "tiles" in name else {"rowsperstrip": 24}
    if name == "palette.tif":
        Image.fromarray(RAMP.astype(np.uint8)).convert("P").save(path, compression="tiff_adobe_deflate")
    elif path.suffix == ".tif":
        tifffile.imwrite(path, RAMP.astype(np.uint8), compression="zlib", **layout)
    else:
        write_dng(path, DNG, compression="zlib", **layout)
    clean, expected, random = path.read_bytes(), read(path), np.random.default_rng(1)
    with tifffile.TiffFile(path) as file:
        chunks = list(zip(file.pages.first.dataoffsets, file.pages.first.databytecounts, strict=True))
    for start, count in random.choice(chunks, 100):
        damaged = bytearray(clean)
        damaged[start + random.integers(count)] ^= 1 << int(random.integers(8))
        path.write_bytes(damaged)
        with contextlib.suppress(rensha.InputError):
            assert np.array_equal(read(path), expected)


@pytest.mark.parametrize("rows", [32, 64])
@pytest.mark.parametrize("kind", ["grey", "palette", "planes"])
def test_the_last_strip_may_have_spare_rows(kind: str, rows: int, tmp_path: Path) -> None:
    steps = (np.arange(64 * 80).reshape(64, 80) // 7 % 5 * 40).astype(np.uint8)
    layouts: dict[str, Any] = {
        "grey": {"data": steps},
        "palette": {"data": steps, "colormap": np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))},
        "planes": {"data": np.stack([steps] * 3), "photometric": "rgb", "planarconfig": "separate"},
    }
    tifffile.imwrite(path := tmp_path / "a.tif", compression="zlib", rowsperstrip=rows, **layouts[kind])
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.pages.first.tags["ImageLength"].overwrite(50)
    found = np.atleast_3d(read(path))
    assert found.shape[0] == 50 and (found == steps[:50, :, None]).all()


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2", ">f4"])
@pytest.mark.parametrize("planes", [False, True])
@pytest.mark.parametrize("chunks", [{"tile": (32, 48)}, {"rowsperstrip": 24}])
def test_every_layout_is_read_whole(dtype: str, planes: bool, chunks: dict[str, Any], tmp_path: Path) -> None:
    colours = np.random.default_rng(2).integers(0, 65536, (50, 70, 3)).astype(dtype)
    for predictor in {False, "f" not in dtype}:
        tifffile.imwrite(
            tmp_path / "a.tif",
            np.moveaxis(colours, 2, 0) if planes else colours,
            photometric="rgb",
            planarconfig="separate" if planes else "contig",
            byteorder=">" if ">" in dtype else "<",
            compression="zlib",
            predictor=predictor,
            **chunks,
        )
        assert np.array_equal(read(tmp_path / "a.tif"), colours)


def test_a_dng_of_floats_may_have_spare_rows(tmp_path: Path) -> None:
    for name, rows in ("a.dng", 64), ("b.dng", 50):
        floats = (RAMP[:rows] / 200).astype(np.float32)
        tifffile.imwrite(tmp_path / name, floats, photometric="cfa", extratags=DNG, compression="zlib")
        with tifffile.TiffFile(tmp_path / name, mode="r+b") as file:
            file.pages.first.tags["ImageLength"].overwrite(50)
    assert np.array_equal(read(tmp_path / "a.dng"), read(tmp_path / "b.dng"))


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_tiles_far_larger_than_the_picture_are_damage(compression: str | None, tmp_path: Path) -> None:
    tifffile.imwrite(
        path := tmp_path / "a.tif", RAMP[:20, :20].astype("u2"), tile=(32, 32), compression=compression
    )
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.pages.first.tags["TileWidth"].overwrite(1 << 30)
    with pytest.raises(rensha.InputError, match=r"a\.tif: .*damaged"):
        read(path)


def test_bits_may_be_stored_in_either_order(tmp_path: Path) -> None:
    picture = Image.fromarray(RAMP.astype(np.uint8))
    picture.save(tmp_path / "a.tif", compression="tiff_adobe_deflate", tiffinfo={266: 2})
    assert np.array_equal(read(tmp_path / "a.tif"), RAMP)


def test_a_dng_with_masked_areas_may_be_deflated(tmp_path: Path) -> None:
    write_dng(tmp_path / "a.dng", DNG + MASKED_AREAS, compression="zlib")
    write_dng(tmp_path / "b.dng", DNG + MASKED_AREAS[:1])
    assert np.array_equal(read(tmp_path / "a.dng"), read(tmp_path / "b.dng"))
