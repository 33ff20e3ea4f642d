"""Times a whole algorithm: beside OpenCV on a CPU, and beside a recorded peer on a GPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2

from .measure import Row, Setup, Size, is_large, medians
from .stage import Stage

HD = (1920, 1080)


@dataclass(frozen=True)
class Task:
    name: str
    ours: Callable[[], object]
    opencv: Callable[[], object] | None
    count: Callable[[], int] | None = None  # of results
    recorded: tuple[str, float] | None = None  # the fastest peer on an H100 at 1080p, in milliseconds
    target: float | None = None  # likewise
    lead: float = 1  # the target on a CPU: OpenCV's time over ours
    waits: bool = False
    opencv_share: float = 1  # of the work
    slow: bool = False  # OpenCV is left out on large inputs
    queued: int = 20  # calls at once on a GPU, whose queue holds about a thousand launches


def time_task(s: Stage, task: Task, name: str, size: Size = HD) -> Row:
    """A GPU's target grows with the pixels. Below 1080p there is none."""
    peer, seconds, target = "none", None, None
    if s.context.on_gpu:
        if task.waits:
            (ours,) = medians([lambda _: task.ours()], s.context.synchronize, 20, 5)
        else:
            ours = s.clock.median(lambda _: task.ours(), queued=task.queued)
        area = size[0] * size[1] / (HD[0] * HD[1]) if s.setup.on_h100 else 0
        if task.recorded and abs(area - 1) < 0.02:
            peer, seconds = f"{task.recorded[0]}, recorded", task.recorded[1] / 1e3
        if task.target and area > 0.98:
            target = task.target / 1e3 * area
    elif not (opencv := task.opencv) or (task.slow and is_large(size)):
        (ours,) = medians([lambda _: task.ours()], lambda: None, 1, 5)
    else:
        task.ours()  # scratch is taken, even if the peer leaves time for only one round
        ours, theirs = medians([lambda _: task.ours(), lambda _: opencv()], lambda: None, 1, 7)
        peer, seconds = f"OpenCV {cv2.__version__}", theirs / task.opencv_share
        target = seconds / task.lead
    return Row(name, ours, peer, seconds, "", None, f"{task.count()} found" if task.count else "", target)


def run_tasks(
    setup: Setup, tasks: Callable[[Stage, int, int], Iterator[Task]], sizes: tuple[Size, ...]
) -> Iterator[Row]:
    s = Stage(setup)
    for size in setup.sizes or sizes:
        for task in tasks(s, *size):
            if setup.wants(name := f"{task.name}, {size[0]}x{size[1]}"):
                yield time_task(s, task, name, size)
