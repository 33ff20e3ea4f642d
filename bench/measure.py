"""Timing, and the table's rows."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .library import Context

Size = tuple[int, int]
PATIENCE = 1.0  # seconds, after which no further round starts
LARGE = 10_000_000  # pixels, from which peers that would take minutes are left out


@dataclass(frozen=True)
class Setup:
    build: Path
    context: Context
    scratch: Path
    bursts: tuple[Path, ...] = ()  # none: one is simulated
    rows: str = ""  # a regular expression
    sizes: tuple[Size, ...] = ()  # none: each area's own

    def wants(self, work: str) -> bool:
        return re.search(self.rows, work) is not None

    @property
    def on_h100(self) -> bool:
        return "H100" in self.context.name


@dataclass(frozen=True)
class Row:
    """Times are in seconds. A peer or floor of None could not be measured here."""

    work: str
    ours: float
    peer_name: str
    peer: float | None
    floor_name: str
    floor: float | None
    note: str = ""
    target: float | None = None
    interface: str = "C"
    peak: int | None = None  # bytes, of a whole process
    first: float | None = None  # the first call's time


def is_large(size: Size) -> bool:
    return size[0] * size[1] >= LARGE


def medians(
    calls: list[Callable[[int], object]], wait: Callable[[], object], queued: int, rounds: int
) -> list[float]:
    """The median time of each call. They take turns, so that a busy spell slows them all.

    A call gets a counter to rotate its buffers by. `queued` are issued before each `wait`. The first round
    only warms up, unless it takes seconds.
    """
    times: list[list[float]] = [[] for _ in calls]
    began = time.perf_counter()
    for turn in range(rounds + 1):
        for call, record in zip(calls, times, strict=True):
            start = time.perf_counter()
            for i in range(queued):
                call(turn * queued + i)
            wait()
            record.append((time.perf_counter() - start) / queued)
        if time.perf_counter() - began > PATIENCE * (1 if turn else 3):
            break
    return [statistics.median(record[1:] or record) for record in times]


def run_program(*command: str | Path, folder: Path | None = None, **variables: str) -> int:
    """Returns its peak memory in bytes, by GNU time: a child of this process would start from ours."""
    done = subprocess.run(
        ["time", "-f", "\n%M", *command],
        cwd=folder,
        env={**os.environ, **variables},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return 1024 * int(done.stderr.split()[-1])


def show(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * factor:.3g} {unit}"


def format_row(row: Row) -> str:
    peer = f"{row.peer_name} {show(row.peer)}" + (f" ({row.peer / row.ours:.2f}x ours)" if row.peer else "")
    floor = f"{row.floor_name} {show(row.floor)}".strip()
    notes = [
        row.target and f"target {show(row.target)} {'met' if row.ours <= row.target else 'MISSED'}",
        row.peak and f"peak {row.peak / 1e6:.0f} MB",
        row.first and f"first {show(row.first)}",
        row.note,
    ]
    remarks = "; ".join(str(note) for note in notes if note)
    return f"{row.work:<54}{show(row.ours):>9}   {peer:<48}{floor:<20}{remarks}".rstrip()
