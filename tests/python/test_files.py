"""Merging, and pictures."""

import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise

BUILT = Path(rn.__file__).parents[2] / "rensha"
COMMAND = str(BUILT) if BUILT.is_file() else shutil.which("rensha")


def command(*arguments: object) -> None:
    if not COMMAND:
        pytest.skip("the rensha command is not here")
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True)


def simulate(folder: Path, *options: str) -> Path:
    command("simulate", "-o", folder, "--size", "160x300", "--frames", "4", *options)
    return folder


@pytest.fixture(scope="module")
def burst(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return simulate(
        tmp_path_factory.mktemp("files") / "burst", "--orientation", "6", "--margin", "8", "--vignette", "0.5"
    )


@pytest.fixture(scope="module")
def merged(burst: Path) -> rn.Merged[Any]:
    return rn.merge(burst, scale=2, device="cpu")


@pytest.mark.parametrize("extension", ["dng", "tif", "png", "jpg"])
def test_the_commands_file(burst: Path, merged: rn.Merged[Any], tmp_path: Path, extension: str) -> None:
    ours, theirs = tmp_path / f"ours.{extension}", tmp_path / f"theirs.{extension}"
    merged.save(ours)
    command("merge", "--device", "cpu", burst, "--scale", 2, "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()


def test_the_commands_options(burst: Path, tmp_path: Path) -> None:
    result = rn.merge(
        sorted(burst.glob("*.dng")),
        quality="fast",
        denoise=0.5,
        reference=2,
        pairs="all",
        keep_defects=True,
        crop=(10, 20, 110, 90),
        black=300,
        white=4000,
        device="cpu",
    )
    result.save(tmp_path / "ours.tif", exposure=1, white_balance=(4000, 5), colour_space="linear")
    options = (
        "--quality fast --denoise 0.5 --reference 2 --pairs all --keep-defects --crop 10,20,110,90 "
        "--black 300 --white 4000 --exposure 1 --white-balance 4000,5 --colour-space linear"
    )
    command("merge", "--device", "cpu", burst, *options.split(), "-o", tmp_path / "theirs.tif")
    assert (tmp_path / "ours.tif").read_bytes() == (tmp_path / "theirs.tif").read_bytes()
    assert result.summary.reference == 2


def test_bracket(tmp_path: Path) -> None:
    frames = simulate(tmp_path / "burst", "--bracket", "0,-2,2")
    result = rn.merge(frames, reference=0, device="cpu")
    assert result.pixels.dtype == np.float32
    assert result.summary.bracket_stops == pytest.approx(4, abs=0.1)
    for name in "a.png", "a.dng":
        result.save(tmp_path / name)
        command("merge", "--device", "cpu", frames, "--reference", 0, "-o", tmp_path / f"their-{name}")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "their-a.png").read_bytes()
    ours, theirs = (np.fromfile(tmp_path / name, np.uint8)[:250_000] for name in ("a.dng", "their-a.dng"))
    assert (ours != theirs).mean() < 0.01


def test_summary_pixels_and_render(burst: Path, merged: rn.Merged[Any], tmp_path: Path) -> None:
    summary = merged.summary
    assert [frame.path for frame in summary.frames] == sorted(map(str, burst.glob("*.dng")))
    assert np.array_equal(np.asarray(summary.frames[summary.reference].homography), np.eye(3))
    assert (summary.device, summary.orientation) == ("cpu", 6)
    assert (merged.pixels.shape, merged.pixels.dtype) == ((568, 288, 3), np.uint16)
    merged.save(tmp_path / "a.png", white_balance=(2, 1, 1.5))
    assert np.array_equal(
        merged.render(white_balance=(2, 1, 1.5), dtype="uint16"), rn.read_picture(tmp_path / "a.png")
    )
    assert merged.render().shape == (288, 568, 3)


def test_nothing_is_lost(burst: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    copy = shutil.copytree(burst, tmp_path / "copy")
    monkeypatch.chdir(copy)
    result = rn.merge(["frame_00.dng", "frame_01.dng"], quality="fast")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="is an input"):
        result.save(copy / "frame_01.dng", force=True)
    shutil.rmtree(copy)
    Path("a.jpg").write_text("mine")
    with pytest.raises(FileExistsError, match="force=True"):
        result.save("a.jpg")
    with pytest.raises(FileNotFoundError):
        result.save("nowhere/a.jpg")
    with pytest.raises(ValueError, match="must end in"):
        result.save("a.gif")
    assert (os.listdir(), Path("a.jpg").read_text()) == (["a.jpg"], "mine")
    result.save("a.jpg", force=True)
    pixels = result.pixels
    total = pixels.sum()
    del result
    assert pixels.sum() == total
    assert rn.read_picture("a.jpg").shape == (144, 284, 3)


def test_bad_files(burst: Path, tmp_path: Path) -> None:
    missing, damaged = tmp_path / os.fsdecode(b"caf\xe9.dng"), tmp_path / "damaged.dng"
    damaged.write_bytes((burst / "frame_00.dng").read_bytes()[:100])
    for read in rn.merge, rn.read_picture:
        with pytest.raises(FileNotFoundError) as caught:
            read(missing)
        assert caught.value.filename == str(missing)
        with pytest.raises(rn.InputError, match=r"damaged\.dng"):
            read(damaged)
    with pytest.raises(FileNotFoundError):
        rn.merge(burst, darks=missing)
    with pytest.raises(FileNotFoundError):
        rn.merge(burst, model=missing)


def test_progress_and_interruption(burst: Path) -> None:
    seen: list[float] = []

    def note(done: float) -> None:
        seen.append(done)
        assert rn.sum(np.ones((99, 99), np.uint8)) == 99 * 99  # while the thread's context is busy

    rn.merge(burst, quality="fast", progress=note)
    assert seen == sorted(seen) and seen[0] < 0.5 < seen[-1]
    with pytest.raises(ZeroDivisionError):
        rn.merge(burst, progress=lambda _: 1 / 0)


def test_ctrl_c_cancels() -> None:
    frames = list(np.tile(mosaics(1), (30, 10, 10)))
    seen: list[float] = []

    def interrupt() -> None:
        while not seen:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts without it
    other = threading.Thread(target=interrupt, daemon=True)
    other.start()
    # A built-in runs no signal handler, so the merge must look for the signal itself.
    with pytest.raises(KeyboardInterrupt):
        rn.merge(frames, cfa="RGGB", scale=3, quality="best", device="cpu", progress=seen.append)
    assert seen[-1] < 1


SCENE = np.kron(noise((6, 8, 3)), np.ones((16, 16, 1))) / 320 + 0.1


def mosaics(count: int, gains: Any = 1) -> Any:
    bayer = np.tile([[0, 1], [1, 2]], (48, 64))
    clean = np.take_along_axis(SCENE, bayer[..., None], 2)[..., 0] * np.reshape(gains, (-1, 1, 1))
    grain = np.random.default_rng(1).normal(0, 0.01, (count, *bayer.shape))
    return (64 + 4000 * (clean + grain)).clip(0, 4064).astype(np.uint16)


def error_inside_patches(pixels: Any) -> float:
    return float(abs(pixels - SCENE)[8::16, 8::16].mean())


def test_arrays(kind: Kind, tmp_path: Path) -> None:
    result = rn.merge(kind.make(mosaics(6)), cfa="RGGB", black=[[64, 64], [64, 64]], white=4064, reference=0)
    assert error_inside_patches(kind.read(result.pixels) / 65535) < 0.005
    result.save(tmp_path / "a.dng")
    result.save(tmp_path / "a.png")
    assert np.array_equal(kind.read(result.render(dtype="uint16")), rn.read_picture(tmp_path / "a.png"))
    assert error_inside_patches(rn.merge(tmp_path / "a.dng", quality="fast").pixels / 65535) < 0.005


def test_bracket_of_arrays() -> None:
    result = rn.merge(
        list(mosaics(2, [1, 4])), cfa="RGGB", black=64, white=4064, exposures=[1, 4], noise=(1e-6, 1e-4)
    )
    assert error_inside_patches(result.pixels) < 0.01
    assert result.summary.bracket_stops == pytest.approx(2, abs=0.1)


def test_srgb_arrays_come_back_as_they_were(kind: Kind) -> None:
    picture = (SCENE * 255).astype(np.uint8).transpose(2, 0, 1)
    result = rn.merge([kind.make(picture)] * 2, layout="chw", quality="fast")
    assert abs(kind.read(result.render()).astype(int) - picture)[:, 8::16, 8::16].max() <= 2


@pytest.mark.parametrize("device", ["cuda", "auto"])
def test_host_frames_on_a_gpu(burst: Path, merged: rn.Merged[Any], tmp_path: Path, device: str) -> None:
    try:
        result = rn.merge(burst, scale=2, device=device)
    except RuntimeError as error:
        assert device == "cuda" and "CUDA" in str(error)
        pytest.skip(str(error))
    assert abs(result.render().astype(int) - merged.render()).mean() < 0.5
    result.save(tmp_path / "a.dng")
    arrays = rn.merge(mosaics(6), cfa="RGGB", black=64, white=4064, device=device)
    assert error_inside_patches(arrays.pixels / 65535) < 0.005


@pytest.mark.parametrize(
    ("frames", "keywords", "error", "words"),
    [
        ([], {}, ValueError, "no frames"),
        (mosaics(2), {}, TypeError, "need a cfa"),
        (mosaics(2), {"cfa": "RGBG2"}, ValueError, "cfa is 'RGBG2'"),
        (mosaics(2), {"cfa": "RGGB", "scale": 4}, ValueError, "scale"),
        (mosaics(2), {"cfa": "RGGB", "reference": 2}, ValueError, "reference"),
        (mosaics(2), {"cfa": "RGGB", "exposures": [1]}, ValueError, "1 exposures for 2"),
        (mosaics(2), {"cfa": "RGGB", "crop": (0, 0, 9, 9)}, TypeError, "crop is only"),
        (mosaics(2).astype("f4"), {"cfa": "RGGB"}, TypeError, "uint16"),
        ([mosaics(1)[0], mosaics(1)[0, 2:]], {"cfa": "RGGB"}, ValueError, "frame 1"),
        ([mosaics(1)[0], "a.dng"], {}, TypeError, "all paths"),
        ("a.dng", {"device": "gpu"}, ValueError, "device is 'gpu'"),
        ("a.dng", {"neutral": 1}, TypeError, "neutral is only"),
    ],
)
def test_merge_refuses(frames: Any, keywords: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        rn.merge(frames, **keywords)


def test_pictures(kind: Kind, tmp_path: Path) -> None:
    for name, image in {
        "a.png": noise((9, 7)),
        "b.png": noise((9, 7, 4), "u2"),
        "c.tif": noise((9, 7, 3), "f4"),
    }.items():
        rn.write_picture(tmp_path / name, kind.make(image))
        back = rn.read_picture(tmp_path / name)
        assert back.dtype == image.dtype and np.array_equal(back, image)
    with pytest.raises(FileExistsError):
        rn.write_picture(tmp_path / "a.png", kind.make(noise((9, 7))))
    rn.write_picture(tmp_path / "a.png", kind.make(noise((3, 9, 7))), layout="chw", force=True)
    assert np.array_equal(rn.read_picture(tmp_path / "a.png"), noise((3, 9, 7)).transpose(1, 2, 0))


def test_profile_is_carried(merged: rn.Merged[Any], tmp_path: Path) -> None:
    merged.save(tmp_path / "a.jpg", colour_space="display-p3")
    pixels, profile = rn.read_picture_and_profile(tmp_path / "a.jpg")
    rn.write_picture(tmp_path / "b.png", pixels, profile=profile)
    assert profile and rn.read_picture_and_profile(tmp_path / "b.png")[1] == profile
