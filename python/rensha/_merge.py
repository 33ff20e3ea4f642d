"""Merging a burst."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import adopt, elements
from ._merged import HOST, Merged
from ._pixels import convert, look_up
from ._types import AnyArray, Layout, Numbers, Path, Table

AUTO = -2  # in place of a GPU's number
PATH_TYPES = (str, bytes, os.PathLike)


def _gpu_of(device: object) -> int:
    name = str(device)
    if found := re.fullmatch(r"cuda(?::(\d{1,4}))?", name):
        return int(found[1] or 0)
    if name not in ("auto", "cpu"):
        raise ValueError(f"device is {device!r}; use auto, cpu, cuda, or cuda:1 and so on")
    return AUTO if name == "auto" else HOST


def _listed(items: Any) -> list[Any]:
    """No frame is only 3 pixels wide, so HxWx3 is one frame and not a stack."""
    shape: tuple[int, ...] = getattr(items, "shape", ())
    is_frame = len(shape) == 2 or (len(shape) == 3 and shape[2] == 3)
    return [items] if is_frame or isinstance(items, PATH_TYPES) else list(items)


def _refuse(kind: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise TypeError(f"{name} is only for frames that are {kind}")


def _flattened(numbers: Any) -> Any:
    listed = numbers.tolist() if hasattr(numbers, "tolist") else numbers
    return np.ravel(listed).tolist() if np.ndim(listed) else listed


def _as_sensor_values(frames: list[Any], is_srgb: bool, layout: Layout) -> tuple[list[Any], int]:
    """Frames of uint16, and their white."""
    types = {elements[frame.dtype] for frame in frames}
    if types == {elements["uint16"]} and is_srgb:
        raise TypeError(
            'frames of uint16 need a cfa: "RGGB" and the like, "mono", or "RGB" for three channels'
        )
    if types == {elements["uint16"]}:
        return frames, 65535
    if types != {elements["uint8"]}:
        raise TypeError("frames must be all of uint16, or all of uint8")
    if not is_srgb:
        return [convert(frame, np.uint16, layout=layout) for frame in frames], 255
    code = np.arange(256) / 255
    light = np.where(code <= 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)
    table = np.rint(light * 65535).astype(np.uint16)
    return [look_up(frame, table, layout=layout) for frame in frames], 65535


def merge(
    frames: Path | Iterable[Path] | AnyArray | Iterable[AnyArray],
    *,
    scale: float = 1,
    quality: Literal["fast", "standard", "best"] = "standard",
    denoise: float = 1,
    reference: int | None = None,
    pairs: Literal["reference", "block", "neighbours", "all"] = "reference",
    keep_defects: bool = False,
    model: Path | None = None,
    device: str = "auto",
    memory: float | None = None,
    progress: Callable[[float], object] | None = None,
    cfa: str | None = None,
    black: Numbers | Table | None = None,
    white: float | None = None,
    crop: Sequence[int] | None = None,
    darks: Path | Iterable[Path] | None = None,
    flats: Path | Iterable[Path] | None = None,
    neutral: Numbers | None = None,
    colour_matrix: Table | None = None,
    noise: tuple[Numbers, Numbers] | None = None,
    exposures: Sequence[float] | None = None,
    layout: Layout = None,
) -> Merged[Any]:
    """Merges a burst or bracket into one cleaner, sharper picture. One frame is demosaiced and denoised.

    Args:
        frames: RAW, JPEG, PNG or TIFF files, or folders of them. Or arrays, in a list or stacked: a sensor's
            linear values in uint16, or sRGB pictures in uint8.
        scale: Enlarges by 1 to 3.
        denoise: From 0, which keeps all of the grain, to 1.
        reference: The index of the frame that the others are aligned to; by default the sharpest.
        pairs: The frames between which motion is measured.
        keep_defects: Leaves hot and dead pixels as they are.
        model: A network from `rensha train`, in place of the quality's own.
        device: "cpu", "cuda", or "auto": the arrays' GPU, or else whichever finishes sooner.
        memory: The most bytes to work in, beside the result; by default half of what is free.
        progress: Is called with the part that is done, 0 to 1. Its exception cancels, as Ctrl-C does.
        cfa: Says that arrays or grey pictures hold a sensor's values: "RGGB" and the like, "xtrans", "quad",
            "mono", or "RGB" for three channels.
        black, white: The sensor's levels; by default the files', or the range of the arrays' type. For
            arrays, black may have a value for each place in the pattern.

    Only for files:
        crop: (left, top, right, bottom) in the upright picture, before `scale`.
        darks, flats: Frames taken with the lens covered, and of an evenly lit surface.

    Only for arrays:
        neutral: The sensor's red, green and blue for white; by default equal.
        colour_matrix: From XYZ under D65 to the sensor's RGB, 3x3; by default it has sRGB's primaries.
        noise: (a, b), where variance = a * signal + b and white is 1; by default it is measured.
        exposures: For a bracket, each frame's shutter time by ISO over f-number squared, in any one unit.
    """
    items = _listed(frames)
    if not items:
        raise ValueError("there are no frames")
    options = (
        scale,
        quality,
        denoise,
        reference,
        pairs,
        keep_defects,
        memory,
        _gpu_of(device),
        progress,
        model,
    )
    if all(isinstance(item, PATH_TYPES) for item in items):
        _refuse(
            "arrays",
            neutral=neutral,
            colour_matrix=colour_matrix,
            noise=noise,
            exposures=exposures,
            layout=layout,
        )
        masters = ([] if paths is None else _listed(paths) for paths in (darks, flats))
        description, handle, findings = _core.merge_files(items, *masters, cfa, black, white, crop, *options)
        return Merged(adopt(*description), None, handle, findings)

    if not all(hasattr(item, "dtype") for item in items):
        raise TypeError("frames must be all paths, or all arrays")
    _refuse("files", crop=crop, darks=darks, flats=flats)
    if cfa is None:
        _refuse("a sensor's values, as cfa says", black=black, white=white)
    if exposures is not None and len(exposures) != len(items):
        raise ValueError(f"there are {len(exposures)} exposures for {len(items)} frames")
    items, greatest = _as_sensor_values(items, cfa is None, layout)
    a, b = (0, 0) if noise is None else noise
    levels = 0 if black is None else _flattened(black), greatest if white is None else white
    sensor = "mono" if cfa is None else cfa, *levels, 1 if neutral is None else neutral, a, b, cfa is None
    times = None if exposures is None else tuple(exposures)
    rest: list[Any] = []
    pixels: Any = _core.merge_arrays(
        items, *sensor, _flattened(colour_matrix), times, *options, rest, None, layout
    )
    return Merged(pixels, layout, *rest[0])
