"""A merge's result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._types import Array, DType, Layout, Path

HOST = -1  # in place of a GPU's number

Colours: TypeAlias = tuple[float, float, float]
ColourSpace: TypeAlias = Literal["srgb", "display-p3", "adobe-rgb", "prophoto", "linear", "linear-rec2020"]
Curve: TypeAlias = Literal["camera", "none"] | None
WhiteBalance: TypeAlias = float | Sequence[float] | None


@dataclass(frozen=True, eq=False)
class FrameSummary:
    """A frame's part in a merge.

    Attributes:
        path: None for an array.
        use: "used", or why it was left out.
        share: The part of the picture to which it added, 0 to 1.
        stops: Its brightness over the reference's; None if it was left out.
        homography: From the reference's pixels to its own, 3x3; likewise.
    """

    path: str | None
    use: Literal["used", "unlike", "blurred", "repeated"]
    share: float
    stops: float | None
    homography: NDArray[np.float64] | None


@dataclass(frozen=True, eq=False)
class Summary:
    """What a merge found.

    Attributes:
        reference: The index of the frame that the others were aligned to.
        skipped: "path: cause" for each file that was passed over in a folder.
        noise: The reference's (a, b), where variance = a * signal + b for red, green and blue.
        noise_origin: The frames' profile, measured for want of one, or measured because it was wrong.
        saturation: The signal at which the sensor clips; under 1 if its white level is too high.
        bracket_stops: From the shortest exposure to the longest.
        headroom_stops: From the reference's white to the result's.
        defects: The hot and dead pixels that were repaired.
        still: The frames hardly move, so they lower the noise but add no resolution.
        orientation: How the pixels lie, as in EXIF: 1 is upright.
        frames_read: More than there are, if memory was short.
        device: "cpu", or "cuda:0" and so on.
    """

    frames: list[FrameSummary]
    reference: int
    skipped: list[str]
    noise: tuple[Colours, Colours]
    noise_origin: Literal["profile", "measured", "overruled"]
    saturation: float
    bracket_stops: float
    headroom_stops: float
    defects: int
    still: bool
    orientation: int
    frames_read: int
    device: str


def _summarise_frame(
    path: str | None, use: Any, share: float, brightness: float, matrix: bytes
) -> FrameSummary:
    if use != "used":
        return FrameSummary(path, use, share, None, None)
    return FrameSummary(path, use, share, math.log2(brightness), np.frombuffer(matrix).reshape(3, 3))


def summarise(
    frames: list[Any], paths: list[str], gpu: int, exposure_range: float, headroom: float, **others: Any
) -> Summary:
    return Summary(
        frames=[_summarise_frame(paths[i] if paths else None, *frame) for i, frame in enumerate(frames)],
        bracket_stops=math.log2(exposure_range),
        headroom_stops=math.log2(headroom),
        device="cpu" if gpu == HOST else f"cuda:{gpu}",
        **others,
    )


def _balance(white_balance: WhiteBalance) -> tuple[object, object, object]:
    """Kelvin, tint and gains."""
    if white_balance is None:
        return 0, 0, 0
    numbers = np.ravel(white_balance).tolist()
    if not 1 <= len(numbers) <= 3 or isinstance(numbers[0], str) or not numbers[0] > 0:
        raise ValueError(
            f"white_balance is {white_balance!r}; use None, kelvin, (kelvin, tint) or three gains"
        )
    return (0, 0, numbers) if len(numbers) == 3 else (numbers[0], [*numbers, 0][1], 0)


class Merged(Generic[Array]):
    """The result of `merge`. It can be saved and rendered any number of times, without its files."""

    def __init__(self, pixels: Array, layout: Layout, handle: object, findings: dict[str, Any]) -> None:
        self._pixels = pixels
        self._layout = layout or "hwc"
        self._handle = handle
        self._gpu = findings["gpu"]
        self.summary = summarise(**findings)

    @property
    def pixels(self) -> Array:
        """Linear camera RGB without white balance, as the sensor lies.

        It is uint16, or in a bracket float32 whose white is 1. It is of the frames' kind, device and layout,
        and NumPy's for files.
        """
        return self._pixels

    def save(
        self,
        path: Path,
        *,
        force: bool = False,
        exposure: float = 0,
        white_balance: WhiteBalance = None,
        colour_space: ColourSpace = "srgb",
        curve: Curve = None,
    ) -> None:
        """Writes what `rensha merge` would: a linear .dng, or a rendered .tif, .png or .jpg.

        An existing file is replaced only with `force`, and a frame's never. The other arguments are those of
        `render`; a DNG takes the exposure and the white balance, as tags.
        """
        options = exposure, colour_space, curve, *_balance(white_balance)
        _core.save_merged(self._pixels, self._handle, self._gpu, *options, path, force, self._layout)

    def render(
        self,
        *,
        exposure: float = 0,
        white_balance: WhiteBalance = None,
        colour_space: ColourSpace = "srgb",
        curve: Curve = None,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        """The upright picture, in uint8 or uint16.

        Args:
            exposure: Stops, -16 to 16.
            white_balance: Kelvin, (kelvin, tint), or the gains of red, green and blue; by default as shot.
            curve: By default a camera's contrast, but none in a linear colour space.
        """
        options = exposure, colour_space, curve, *_balance(white_balance)
        return _core.render_merged(self._pixels, self._handle, self._gpu, *options, dtype, out, self._layout)

    def __repr__(self) -> str:
        shape = "x".join(map(str, self._pixels.shape))
        return f"<rensha.Merged {shape}, of {len(self.summary.frames)} frames on {self.summary.device}>"
