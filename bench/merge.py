"""The merge: as one call on frames in memory, and as a whole process."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .library import Context, ffi
from .measure import Row, Setup, medians

QUALITIES = ("fast", "standard", "best")  # in the order of rn_quality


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


def time_call(setup: Setup, frames: Any, scale: float, quality: str) -> Row:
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
    if context.on_gpu:
        cpu = Context(setup.build, "cpu", context.threads)
        merge_on_cpu, expected = merger(cpu, frames, scale, quality)
        merge_on_cpu(0)
        note = f"agrees with the CPU to {psnr(context.download(result), cpu.download(expected)):.1f} dB"
    work = f"rn_merge {quality}, {len(frames)} x {first.width}x{first.height}, {scale:g}x"
    return Row(work, ours, "none", None, "upload" if context.on_gpu else "copy", floor, note)


def time_process(setup: Setup, verb: str, quality: str) -> Row:
    context, output = setup.context, setup.scratch / "out.dng"
    frames = setup.frames if verb == "merge" else setup.frames[:1]
    peak = 0

    def run_program(*command: str | Path) -> int:
        """Returns its peak memory in kilobytes. Its output is new, as a user's is."""
        output.unlink(missing_ok=True)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{command[0]} failed")
        return usage.ru_maxrss

    def merge(_: int) -> None:
        nonlocal peak
        options = ["--device", "cuda" if context.on_gpu else "cpu", "--threads", str(context.threads)]
        peak = max(
            peak,
            run_program(setup.build / "rensha", verb, *frames, "-o", output, "--quality", quality, *options),
        )

    environment = {**os.environ, "OMP_NUM_THREADS": str(context.threads)}
    calls: list[Callable[[int], object]] = [
        merge,
        lambda _: [len(path.read_bytes()) for path in frames],
    ]
    if shutil.which("dcraw_emu"):
        calls.append(lambda _: run_program("dcraw_emu", "-w", "-4", "-T", "-Z", output, setup.frames[0]))
    ours, floor, *others = medians(calls, lambda: None, queued=1, rounds=3 if quality == "best" else 5)
    peer = others[0] if others else None
    note = "" if context.on_gpu else f"peak {peak * 1024 / 1e6:.0f} MB"
    return Row(
        f"rensha {verb} {quality}, whole process", ours, "dcraw_emu, one frame", peer, "reading", floor, note
    )


def run(setup: Setup) -> Iterator[Row]:
    for verb in ("merge", "develop"):  # first: a child's peak memory starts from its parent's
        for quality in QUALITIES:
            if setup.wants(f"rensha {verb} {quality}, whole process"):
                yield time_process(setup, verb, quality)
    frames = load(setup.context, setup.frames)
    for quality in (quality for quality in QUALITIES if setup.wants(f"rn_merge {quality}")):
        yield time_call(setup, frames[0:1], 1, quality)
        for scale in (1,) if quality == "best" else (1, 2):
            yield time_call(setup, frames, scale, quality)
    for frame in frames:
        setup.context.array_destroy(ffi.addressof(frame, "pixels"))
