"""Timing, and the table's rows."""

import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .library import Context


@dataclass(frozen=True)
class Setup:
    build: Path
    context: Context
    frames: list[Path]
    scratch: Path
    rows: str = ""  # a regular expression
    sizes: tuple[tuple[int, int], ...] = ()  # none: each area's own

    def wants(self, work: str) -> bool:
        return re.search(self.rows, work) is not None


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


def medians(
    calls: list[Callable[[int], object]], wait: Callable[[], object], queued: int, rounds: int
) -> list[float]:
    """The median time of each call. They take turns, so that a busy spell slows them all.

    A call gets a counter to rotate its buffers by. `queued` are issued before each `wait`.
    """
    times: list[list[float]] = [[] for _ in calls]
    for turn in range(rounds + 1):
        for call, record in zip(calls, times, strict=True):
            start = time.perf_counter()
            for i in range(queued):
                call(turn * queued + i)
            wait()
            record.append((time.perf_counter() - start) / queued)
    return [statistics.median(record[1:]) for record in times]  # the first round warms up


def show(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * factor:.3g} {unit}"


def format_row(row: Row) -> str:
    peer = f"{row.peer_name} {show(row.peer)}" + (f" ({row.peer / row.ours:.2f}x ours)" if row.peer else "")
    floor = f"{row.floor_name} {show(row.floor)}".strip()
    return f"{row.work:<54}{show(row.ours):>9}   {peer:<48}{floor:<20}{row.note}".rstrip()
