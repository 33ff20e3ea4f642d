"""The merge: as one call on frames in memory, and as a whole process."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .library import Context, ffi
from .measure import Row, Setup, medians, run_program

QUALITIES = ("fast", "standard", "best")  # in the order of rn_quality

# Targets for 15 frames: in times of dcraw_emu for a whole process, and for 12 MP in milliseconds on an H100.
ON_A_CPU = {("merge", "fast"): 2.5, ("merge", "standard"): 5, ("develop", "standard"): 2.5}
ON_AN_H100 = {(15, 1, "fast"): 16, (15, 2, "fast"): 25, (15, 1, "standard"): 20, (15, 2, "standard"): 40}
ON_AN_H100[1, 1, "standard"] = 5


def load(context: Context, paths: list[Path]) -> Any:
    """Frames on the host; pinned if the context is a GPU's."""
    frames, info = ffi.new("rn_frame[]", len(paths)), ffi.new("rn_raw_info *")
    for frame, path in zip(frames, paths, strict=True):
        context.read_raw(os.fsencode(path), info, ffi.addressof(frame, "pixels"))
        frame.sensor = info.sensor
    return frames


def merger(context: Context, frames: Any, scale: float, quality: str) -> tuple[Callable[[int], object], Any]:
    options = ffi.new("rn_merge_options *", context.lib.rn_merge_defaults())
    options.scale = scale
    options.quality = QUALITIES.index(quality)
    width, height = (
        context.lib.rn_merge_side(side, scale) for side in (frames[0].pixels.width, frames[0].pixels.height)
    )
    result = context.empty(np.uint16, width, height, 3)
    return lambda _: context.merge(frames, len(frames), options, result, ffi.NULL), result


def psnr(one: NDArray[Any], other: NDArray[Any]) -> float:
    """Of the square root of light."""
    error = np.sqrt(one / np.float32(65535)) - np.sqrt(other / np.float32(65535))
    return float(-10 * np.log10(np.mean(error**2, dtype=np.float64)))


def time_call(setup: Setup, frames: Any, scale: int, quality: str) -> Row:
    context, first = setup.context, frames[0].pixels
    merge, result = merger(context, frames, scale, quality)
    copy = context.empty(np.uint16, first.width, first.height, 1)
    ours, floor = medians(
        [merge, lambda _: [context.copy(ffi.addressof(frame, "pixels"), copy) for frame in frames]],
        context.synchronize,
        queued=1,
        rounds=15 if context.on_gpu else 3,
    )
    note = ""
    if context.on_gpu and not setup.sizes:
        cpu = Context(setup.build, "cpu", context.threads)
        merge_on_cpu, expected = merger(cpu, frames, scale, quality)
        merge_on_cpu(0)
        cpu.context_trim()
        note = f"agrees with the CPU to {psnr(context.download(result), cpu.download(expected)):.1f} dB"
    area = first.width * first.height / (4032 * 3024)
    allowed = ON_AN_H100.get((len(frames), scale, quality)) if setup.on_h100 and area >= 1 else None
    work = f"rn_merge {quality} of {len(frames)} at {scale}x, {first.width}x{first.height}"
    floor_name = "upload" if context.on_gpu else "copy"
    return Row(work, ours, "none", None, floor_name, floor, note, allowed and allowed * area / 1e3)


def time_process(setup: Setup, name: str, paths: list[Path], verb: str, quality: str) -> Row:
    """dcraw_emu develops only one frame, so it is a yardstick and no peer."""
    context, output, peaks = setup.context, setup.scratch / "out.dng", list[int]()
    options = ["--quality", quality, "--device", "cuda" if context.on_gpu else "cpu"]

    def run_anew(*command: str | Path) -> int:
        output.unlink(missing_ok=True)
        return run_program(*command, OMP_NUM_THREADS=str(context.threads))

    ours: list[str | Path] = [setup.build / "rensha", verb, *paths, "-o", output, *options]
    ours += ["--threads", str(context.threads)]
    calls: list[Callable[[int], object]] = [
        lambda _: peaks.append(run_anew(*ours)),
        lambda _: [len(path.read_bytes()) for path in paths],
    ]
    if shutil.which("dcraw_emu"):
        calls.append(lambda _: run_anew("dcraw_emu", "-w", "-4", "-T", "-Z", output, paths[0]))
    seconds, floor, *others = medians(calls, lambda: None, queued=1, rounds=5)
    note = f"{seconds / others[0]:.2f} times dcraw_emu for one frame" if others else ""
    allowed = ON_A_CPU.get((verb, quality)) if others and not context.on_gpu else None
    without_bf16 = 1.6 if quality != "fast" and context.name != "amx" else 1
    target = allowed and allowed * without_bf16 * others[0]
    return Row(name, seconds, "none", None, "reading", floor, note, target, "shell", max(peaks))


def run_burst(setup: Setup, paths: list[Path]) -> Iterator[Row]:
    frames = load(setup.context, paths)
    size = f"{frames[0].pixels.width}x{frames[0].pixels.height}"
    for quality in QUALITIES:
        for verb, given in ("merge", paths), ("develop", paths[:1]):
            if setup.wants(name := f"rensha {verb} {quality}, {size}"):
                yield time_process(setup, name, given, verb, quality)
        for count, scale in (1, 1), (len(paths), 1), (len(paths), 2):
            if setup.wants(f"rn_merge {quality} of {count} at {scale}x, {size}"):
                yield time_call(setup, frames[0:count], scale, quality)
    for frame in frames:
        setup.context.array_destroy(ffi.addressof(frame, "pixels"))


def run(setup: Setup) -> Iterator[Row]:
    simulated = setup.scratch / "burst"
    if not setup.bursts and not simulated.exists():
        run_program(setup.build / "rensha", "simulate", "--size", "4032x3024", "-o", simulated)
    for burst in setup.bursts or (simulated,):
        yield from run_burst(setup, sorted(burst.glob("*.dng")))
