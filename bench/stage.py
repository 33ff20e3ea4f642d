"""Times an image operation beside its peers and a copy of the bytes that it must move."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .gpu_clock import GpuClock
from .inputs import Buffer, Shape
from .library import RenshaError
from .measure import Row, Setup, Size, is_large, medians, show
from .npp import Npp

UHD = (3840, 2160)


def sets_for(size: Size) -> int:
    """How many buffers are taken in turn, so that a 4K image is not in the cache."""
    return 3 if is_large(size) else 10


@dataclass(frozen=True)
class Work:
    """Each call takes the sources and then the result: OpenCV's as NumPy arrays, the others as Buffers."""

    name: str
    sources: str  # their kinds, as in Shape, joined by +
    ours: Callable[..., int]
    opencv: Callable[..., object] | None
    result: str = ""  # its kind; default: the first source's
    size: Size | None = None  # the result's; default: the sources'
    gpu_peers: dict[str, Callable[..., object]] = field(default_factory=dict)
    recorded: float | None = (
        None  # the faster of OpenCV's CUDA modules and NPP on an H100 at 4K, in microseconds
    )
    target: float | None = None  # on an H100, in seconds; default: from `recorded`
    compared: bool = True  # OpenCV's call leaves the same result in the last array


class Stage:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.context = setup, setup.context
        self.lib, self.handle = self.context.lib, self.context.handle
        self.buffers = lru_cache(maxsize=64 if self.context.on_gpu else 6)(self.new_buffers)
        cv2.setNumThreads(self.context.threads)

    @cached_property
    def clock(self) -> GpuClock:
        return GpuClock(self.context)

    @cached_property
    def npp(self) -> Npp:
        return Npp(self.clock)

    def place(self, values: NDArray[Any]) -> Any:
        """A table as an rn_array on the device."""
        return self.context.upload(np.ascontiguousarray(np.atleast_2d(values)))

    def new_buffers(self, shape: Shape, source: int | None, count: int) -> list[Buffer]:
        first = Buffer(self.context, shape, shape.blank() if source is None else shape.picture())
        return [first, *(Buffer(self.context, shape, first) for _ in range(count - 1))]

    def copier(self, moved: int, count: int) -> Callable[[int], object]:
        """A copy that reads and writes this many bytes in all."""
        shape = Shape("u8", 4096, max(1, round(moved / 2 / 4096)))
        ends = self.buffers(shape, None, 2 * count)
        return lambda i: self.lib.rn_copy(self.handle, ends[i % count].array, ends[i % count + count].array)

    def disagreement(self, work: Work, buffers: tuple[Buffer, ...]) -> str:
        """Runs ours once, and says if it is on average more than a level from OpenCV."""
        self.context.check(work.ours(*buffers))
        if not (work.opencv and work.compared):
            return ""
        got = buffers[-1].read()
        expected = np.zeros_like(got)
        work.opencv(*(buffer.host for buffer in buffers[:-1]), expected)
        difference = np.abs(got.ravel()[::7].astype(np.float32) - expected.ravel()[::7]).mean()
        return "" if difference < 1 else f"DIFFERS from OpenCV by {difference:.3g} on average"

    def time(self, work: Work, name: str, size: Size) -> Row:
        kinds, count = work.sources.split("+"), sets_for(size)
        sources = [self.buffers(Shape(kind, *size), i, count) for i, kind in enumerate(kinds)]
        sets = list(
            zip(
                *sources,
                self.buffers(Shape(work.result or kinds[0], *(work.size or size)), None, count),
                strict=True,
            )
        )
        notes = [self.disagreement(work, sets[0])]
        copy = self.copier(sum(buffer.host.nbytes for buffer in sets[0]), count)

        def rotating(call: Callable[..., object], arguments: list[Any] = sets) -> Callable[[int], object]:
            return lambda i: call(*arguments[i % count])

        peers: dict[str, float] = {}
        if self.context.on_gpu:
            ours, floor = self.clock.median(rotating(work.ours)), self.clock.median(copy)
            for peer, call in work.gpu_peers.items():
                try:
                    peers[peer] = self.clock.median(rotating(call), rounds=3)
                except (ImportError, OSError, RuntimeError) as error:
                    notes.append(f"{peer}: {error}")
            target = self.gpu_target(work, size, floor, peers)
        else:
            hosts = [[buffer.host for buffer in buffers] for buffers in sets]
            calls = [rotating(work.ours), copy, *([rotating(work.opencv, hosts)] if work.opencv else [])]
            start = time.perf_counter()
            calls[0](0)
            queued = count * min(100, 1 + int(5e-4 / (time.perf_counter() - start)))
            ours, floor, *others = medians(calls, lambda: None, queued, rounds=5 if queued > count else 3)
            peers = {f"OpenCV {cv2.__version__}": seconds for seconds in others}
            target = min(others, default=None)
        best, *rest = sorted(peers, key=peers.__getitem__) or ["none"]
        notes += [f"{peer} {show(peers[peer])}" for peer in rest]
        return Row(name, ours, best, peers.get(best), "copy", floor, "; ".join(filter(None, notes)), target)

    def gpu_target(self, work: Work, size: Size, floor: float, peers: dict[str, float]) -> float | None:
        """From 4K up: half the fastest peer's time, or 1.25 copies where that is longer."""
        area = size[0] * size[1] / (UHD[0] * UHD[1])
        if not self.setup.on_h100:
            return None
        if work.recorded and area >= 1:
            return max(min([work.recorded * 1e-6 * area, *peers.values()]) / 2, 1.25 * floor)
        return work.target


def run_works(
    setup: Setup, works: Callable[[Stage, int, int], Iterator[Work]], sizes: tuple[Size, ...]
) -> Iterator[Row]:
    stage, ratios = Stage(setup), {}
    for size in sizes:
        for work in works(stage, *size):
            name = f"{work.name}, {work.sources.split('+')[0]}, {size[0]}x{size[1]}"
            if not setup.wants(name):
                continue
            try:
                row = stage.time(work, name, size)
            except RenshaError as error:
                print(f"{name}: not measured ({error})")
                continue
            yield row
            if row.peer:
                ratios[name] = row.peer / row.ours
    stage.buffers.cache_clear()
    if len(ratios) > 1:
        worst = min(ratios, key=ratios.__getitem__)
        mean = statistics.geometric_mean(ratios.values())
        print(f"peer over ours: geometric mean {mean:.2f} of {len(ratios)} rows")
        print(f"worst {ratios[worst]:.2f}: {worst}")
