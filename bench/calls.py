"""What a call from the Python package costs over the same call in C, on an image too small to matter."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import rensha

from .library import ffi
from .measure import Row, Setup, medians


def run(setup: Setup) -> Iterator[Row]:
    context, lib, handle = setup.context, setup.context.lib, setup.context.handle
    xp = importlib.import_module("torch") if context.on_gpu else np
    place: dict[str, Any] = {"dtype": xp.uint8, "device": "cuda" if context.on_gpu else "cpu"}
    image, out = (xp.ones((side, side, 3), **place) for side in (16, 8))
    source, result = (context.upload(np.ones((side, side, 3), np.uint8)) for side in (16, 8))

    def wait() -> None:
        context.synchronize()
        out.tolist()

    calls: dict[str, Callable[[int], object]] = {
        "into out": lambda _: rensha.resize(image, (8, 8), out=out),
        "with a new result": lambda _: rensha.resize(image, (8, 8)),
    }
    in_c, crossing, *times = medians(
        [
            lambda _: lib.rn_resize(handle, source, result, ffi.NULL),
            lambda _: lib.rn_type_size(0),
            *calls.values(),
        ],
        wait,
        queued=500,
        rounds=11,
    )
    for name, ours in zip(calls, times, strict=True):
        name, plain = f"rensha.resize of {xp.__name__} arrays, {name}", in_c - crossing
        yield Row(name, ours, "none", None, "C", plain, target=plain + 10e-6, interface="Python")
