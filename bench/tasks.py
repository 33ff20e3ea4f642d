"""Times a whole algorithm: beside OpenCV on a CPU, and beside a recorded peer on a GPU."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2

from .measure import Row, medians, show
from .stage import Stage

HD = (1920, 1080)


@dataclass(frozen=True)
class Task:
    name: str
    ours: Callable[[], object]
    opencv: Callable[[], object] | None
    count: Callable[[], int] | None = None  # of results
    recorded: tuple[str, float] | None = None  # the fastest peer on an H100, in milliseconds
    target: float | None = None  # likewise
    waits: bool = False
    opencv_share: float = 1  # of the work
    queued: int = 20  # calls at once on a GPU, whose queue holds about a thousand launches
    rounds: int = 5  # on a CPU


def time_task(s: Stage, task: Task, name: str, recorded: bool) -> Row:
    if s.context.on_gpu:
        known = recorded and "H100" in s.context.name
        if task.waits:
            (ours,) = medians([lambda _: task.ours()], s.context.synchronize, 20, 5)
        else:
            ours = s.clock.median(lambda _: task.ours(), queued=task.queued)
        peer, seconds = (
            (f"{task.recorded[0]}, recorded", task.recorded[1] / 1e3)
            if known and task.recorded
            else ("none", None)
        )
        verdict = (
            [f"target {show(task.target / 1e3)} {'met' if ours <= task.target / 1e3 else 'MISSED'}"]
            if known and task.target
            else []
        )
    elif not (opencv := task.opencv):
        (ours,), peer, seconds, verdict = (
            medians([lambda _: task.ours()], lambda: None, 1, 5),
            "none",
            None,
            [],
        )
    else:
        ours, theirs = medians([lambda _: task.ours(), lambda _: opencv()], lambda: None, 1, task.rounds)
        peer, seconds, verdict = f"OpenCV {cv2.__version__}", theirs / task.opencv_share, []
    counted = [f"{task.count()} found"] if task.count else []
    return Row(name, ours, peer, seconds, "", None, "; ".join(counted + verdict))
