"""Headers that claim more than a file holds, or leave something out."""

import resource
import struct
import subprocess
import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import rensha
from command import COMMAND
from PIL import Image

PHOTOMETRIC, SAMPLE_FORMAT = 262, 339


def saved(kind: str) -> bytearray:
    file = BytesIO()
    Image.new("RGB", (32, 32), (9, 99, 199)).save(file, kind)
    return bytearray(file.getvalue())


def png(side: int) -> bytes:
    data = saved("png")
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def jpeg(side: int) -> bytes:
    data = saved("jpeg")
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    return bytes(data)


def tiff(side: int, changes: dict[int, int | None] | None = None) -> bytes:
    """One strip of grey, whose 256 bytes count up. Every tag is one LONG."""
    tags = {256: side, 257: side, 258: 8, 259: 1, PHOTOMETRIC: 1, 273: 8, 277: 1, 278: side, 279: 256}
    kept = sorted((tag, value) for tag, value in (tags | (changes or {})).items() if value is not None)
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in kept)
    return (
        struct.pack("<2sHI", b"II", 42, 264)
        + bytes(range(256))
        + struct.pack("<H", len(kept))
        + entries
        + bytes(4)
    )


def dng(side: int, changes: dict[int, int | None] | None = None) -> bytes:
    version = struct.pack("<HHII", 50706, 4, 1, 0x0401)
    data = tiff(side, {258: 16, PHOTOMETRIC: 34892, 50706: 0x0401} | (changes or {}))
    return data.replace(version, struct.pack("<HHII", 50706, 1, 4, 0x0401))


DEVELOP, RESIZE = "develop odd -o x.png", "resize odd --scale 0.5 -o x.png"
LIARS: dict[str, tuple[Callable[[int], bytes], list[str]]] = {
    "png": (png, [DEVELOP, RESIZE]),
    "jpeg": (jpeg, [DEVELOP, RESIZE]),
    "tiff": (tiff, [DEVELOP, RESIZE]),
    "tiles": (
        lambda side: tiff(16, {273: None, 279: None, 322: side, 323: side, 324: 8, 325: 256}),
        [RESIZE],
    ),
    "dng": (dng, [DEVELOP, "info odd"]),
    "floats": (lambda side: dng(side, {258: 32, SAMPLE_FORMAT: 3}), [DEVELOP]),
    "flo": (
        lambda side: struct.pack("<4sii", b"PIEH", side, side) + bytes(64),
        ["flow a.png a.png --initial odd -o x.flo"],
    ),
    "model": (lambda side: struct.pack("<Q", side**3) + bytes(64), ["develop a.png --model odd -o x.png"]),
}


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


@pytest.mark.parametrize("side", [4000, 20000, 60000])
@pytest.mark.parametrize("kind", LIARS)
def test_a_gigantic_claim_is_refused_within_a_gigabyte(kind: str, side: int, tmp_path: Path) -> None:
    make, lines = LIARS[kind]
    (tmp_path / "odd").write_bytes(make(side))
    (tmp_path / "a.png").write_bytes(png(32))
    for line in lines:
        done = subprocess.run(
            [COMMAND, *line.split()], cwd=tmp_path, preexec_fn=limit_memory, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), (line, done.stderr)
        assert done.stderr.startswith("rensha: odd: "), line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "odd"]


def test_a_gigantic_disparity_map_is_refused(tmp_path: Path) -> None:
    (tmp_path / "odd.pfm").write_bytes(b"Pf\n900000 900000\n-1.0\n" + bytes(64))
    with pytest.raises(rensha.InputError, match=r"odd\.pfm: has 86 bytes"):
        rensha.read_disparity(tmp_path / "odd.pfm")


@pytest.mark.parametrize("changes", [{PHOTOMETRIC: None}, {SAMPLE_FORMAT: 4}])
def test_a_tiff_that_does_not_say_what_it_holds(changes: dict[int, int | None], tmp_path: Path) -> None:
    (tmp_path / "a.tif").write_bytes(tiff(16, changes))
    assert np.array_equal(rensha.read_picture(tmp_path / "a.tif"), np.arange(256).reshape(16, 16))
