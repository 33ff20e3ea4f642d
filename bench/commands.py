"""Whole commands, from JPEGs or PNGs to their files. The peer is OpenCV reading, working and writing in this
process, with the time that our command takes to start added."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .inputs import Shape, moved
from .measure import Row, Setup, Size, is_large, medians, run_program
from .package import OTHER_USES, middle, third
from .tasks import HD

Peer = Callable[[Path], object]


def read(path: Path) -> Any:
    return cv2.imread(str(path))


def edit(source: str, result: str, work: Callable[[Any], Any]) -> Peer:
    """A JPEG has our quality, and like ours keeps the colours' resolution."""
    full_colour = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    options = full_colour if result.endswith(".jpg") else []
    return lambda folder: cv2.imwrite(str(folder / "out" / result), work(read(folder / source)), options)


def analysis(name: str, frames: int) -> Peer:
    """It writes nothing."""
    opencv: Any = next(use.opencv for use in OTHER_USES if use.name == name)
    return lambda folder: opencv(read(folder / "a.jpg"), read(folder / "b.jpg") if frames == 2 else None)


def shrink(image: Any) -> Any:
    return cv2.resize(image, third(image), interpolation=cv2.INTER_AREA)


def turn(image: Any) -> Any:
    size = image.shape[1::-1]
    return cv2.warpAffine(image, cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 3, 1), size)


def cut(image: Any) -> Any:
    x0, y0, x1, y1 = middle(image)
    return image[y0:y1, x0:x1]


def edits() -> Iterator[tuple[str, str, Peer | None]]:
    for kind in "jpg", "png", "tif":
        a, out = f"a.{kind}", f"x.{kind}"
        yield f"resize, {kind}", f"resize {a} --scale 0.3333 -o out/{out}", edit(a, out, shrink)
        yield f"warp, {kind}", f"warp {a} --rotate 3 -o out/{out}", edit(a, out, turn)
    yield "crop", "crop a.jpg --boxes boxes.csv -o out", edit("a.jpg", "x.png", cut)


def analyses(box: str) -> Iterator[tuple[str, str, Peer | None]]:
    yield "sift", "sift a.jpg -o out", analysis("sift", 1)
    yield "corners", "corners a.jpg --max 1000 -o out/x.txt", analysis("corners", 1)
    yield "match", "match a.jpg b.jpg --max 20000 --homography -o out/x.txt", None
    yield "flow, tvl1", "flow a.jpg b.jpg -o out/x.flo", None
    yield "flow, dis", "flow a.jpg b.jpg --method dis -o out/x.flo", analysis("flow, dis", 2)
    yield "track", "track a.jpg b.jpg -o out/x.csv", analysis("track_points", 2)
    yield "stereo", "stereo a.jpg b.jpg --disparities 64 -o out/x.pfm", analysis("stereo", 2)
    yield "cutout", f"cutout a.jpg --box {box} -o out/x.png", None
    yield "segment", "segment a.jpg -o out/x.png", None
    yield "skin", "skin a.jpg -o out/x.png", analysis("skin_mask", 1)


def write_inputs(folder: Path, size: Size) -> str:
    """Returns the box."""
    first = np.ascontiguousarray(Shape("u8x3", *size).picture()[..., ::-1])
    for name, image in ("a.jpg", first), ("a.png", first), ("a.tif", first), ("b.jpg", moved(first)):
        cv2.imwrite(str(folder / name), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1] if "tif" in name else [])
    box = ",".join(map(str, middle(first)))
    (folder / "boxes.csv").write_text(box)
    return box


def time_command(setup: Setup, name: str, line: str, peer: Peer | None) -> Row:
    context, folder, program, peaks = setup.context, setup.scratch, setup.build.resolve() / "rensha", []
    options = ["--device", "cuda" if context.on_gpu else "cpu", "--threads", str(context.threads)]

    def empty_output() -> None:
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir()

    calls: list[Callable[[int], object]] = [
        lambda _: peaks.append(run_program(program, *line.split(), *options, folder=folder)),
        lambda _: run_program(program, "--version"),
    ]
    if peer and not context.on_gpu:
        calls.append(lambda _: peer(folder))
    empty_output()
    ours, start, *others = medians(calls, empty_output, 1, 1 if context.on_gpu else 7)
    theirs = others[0] + start if others else None
    peer_name = f"OpenCV {cv2.__version__}" if others else "none"
    return Row(name, ours, peer_name, theirs, "start", start, "", theirs, "shell", max(peaks))


def run(setup: Setup) -> Iterator[Row]:
    cv2.setNumThreads(setup.context.threads)
    for size in setup.sizes or (HD,):
        box = write_inputs(setup.scratch, size)
        others = [(work, line, None if is_large(size) else peer) for work, line, peer in analyses(box)]
        for work, line, peer in *edits(), *others:
            if setup.wants(name := f"rensha {work}, {size[0]}x{size[1]}"):
                yield time_command(setup, name, line, peer)
