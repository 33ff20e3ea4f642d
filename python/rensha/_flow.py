"""Optical flow and point tracking. Frames are grey or RGB, of one type and size, and in any range."""

from typing import Any, Generic, Literal, NamedTuple, TypedDict, Unpack

from numpy.typing import NDArray

from . import _core
from ._arrays import adopt
from ._types import AnyArray, Array, Layout, Path, Table

Method = Literal["tvl1", "farneback", "lk", "blocks", "dis"]


class FlowOptions(TypedDict, total=False):
    """The options of `flow`, whose defaults depend on the method. None is the default."""

    levels: int | None
    ratio: float | None
    finest: int | None
    iterations: int | None
    warps: int | None
    smoothness: float | None
    tolerance: float | None
    illumination: float | None
    median: int | None
    window: int | None
    shape: Literal["box", "gaussian"] | None
    polynomial: int | None
    block: int | None
    step: int | None
    range: int | None


class TrackOptions(TypedDict, total=False):
    """The options of `track_points`. None is the default."""

    window: int | None
    levels: int | None
    iterations: int | None
    texture: float | None
    likeness: float | None
    round_trip: float | None


class Tracks(NamedTuple, Generic[Array]):
    """`points` is Nx2 float32, `found` bool and `error` float32.

    The error is the mean absolute difference of the two windows over white, which is an integer type's
    greatest value and 1 in floats. It is infinite for a point outside either frame.
    """

    points: Array
    found: Array
    error: Array


def _flow_numbers(options: FlowOptions) -> dict[str, object]:
    numbers = {name: value for name, value in options.items() if value is not None}
    if (shape := numbers.get("shape")) is not None:
        if shape not in ("box", "gaussian"):
            raise ValueError(f"shape is {shape!r}; use one of box|gaussian")
        numbers["shape"] = int(shape == "gaussian")
    return numbers


def _track_numbers(options: TrackOptions) -> list[object]:
    for name in options.keys() - TrackOptions.__annotations__:
        raise TypeError(f"tracking has no option {name!r}")
    return [options.get(name) for name in TrackOptions.__annotations__]


def flow(
    first: Array,
    second: Array,
    method: Method = "tvl1",
    *,
    initial: Array | None = None,
    out: Array | None = None,
    layout: Layout = None,
    **options: Unpack[FlowOptions],
) -> Array:
    """Two channels of float32, x then y: what is at p in `first` is at `p + flow[p]` in `second`.

    "tvl1" is the most accurate and "dis" the quickest on a CPU. `initial` is a flow to start from. A method
    refuses the options of the others:

    all but blocks: `levels` (by the size), their `ratio`, the `finest` that is solved, and `iterations`.
    tvl1, dis: `warps`, `smoothness`, `tolerance`, `median`, and `illumination` from 0 (off) to 1.
    farneback, lk: an odd `window` and its `shape`; for farneback a `polynomial` over 5 or 7 pixels.
    blocks: the side of a `block`, the `step` between blocks (also for dis), and the `range` of the search.
    """
    return _core.flow(first, second, method, _flow_numbers(options), initial, out, layout)


def track_points(
    first: Array,
    second: Array,
    points: Table,
    *,
    guesses: Table | None = None,
    layout: Layout = None,
    **options: Unpack[TrackOptions],
) -> Tracks[Array]:
    """Follows rows of x and y, such as `corners` gives, by pyramidal Lucas-Kanade.

    `guesses` are places in `second` to start from. The options are an odd `window` (21), `levels` (by the
    size) and `iterations` (5). A point is not found if it is outside either frame, if its window has less
    `texture` (0.001), if the two windows correlate by less than `likeness` (0.5), or if tracking it back
    misses its start by more than `round_trip` pixels (no test).
    """
    return Tracks(*_core.track_points(first, second, points, guesses, *_track_numbers(options), layout))


class FlowSequence:
    """The last two frames of a video, so that each frame's pyramid is made once.

    It takes the method and options of `flow`; a method of None only tracks points, and is quicker. Frames are
    of one library and device, and a sequence serves one thread at a time. `frames` counts those added.
    """

    def __init__(
        self, method: Method | None = "tvl1", *, layout: Layout = None, **options: Unpack[FlowOptions]
    ) -> None:
        numbers = _flow_numbers(options)
        if method is None and (others := numbers.keys() - {"levels"}):
            raise ValueError(f"a sequence for points has no option {min(others)!r}; see its track_points")
        self._state = _core.sequence_start("lk" if method is None else method, numbers, method is None)
        self._store: Any = None
        self._layout = layout
        self.frames = 0

    def add(self, frame: AnyArray) -> None:
        """Takes the next frame, which the caller may then change."""
        for store in _core.sequence_add(frame, self._store, self._state, self._layout):
            self._store = store
        self.frames += 1

    def _pair(self) -> tuple[Any, bytearray]:
        if self.frames < 2:
            raise ValueError("a sequence has no motion before its second frame")
        return self._store, self._state

    def flow(self, *, initial: AnyArray | None = None, out: AnyArray | None = None) -> Any:
        """`flow` from the frame before the last to the last."""
        return _core.sequence_flow(*self._pair(), initial, out, self._layout)

    def track_points(
        self, points: Table, *, guesses: Table | None = None, **options: Unpack[TrackOptions]
    ) -> Tracks[Any]:
        """`track_points` from the frame before the last to the last, on at most the sequence's levels."""
        return Tracks(*_core.sequence_track(*self._pair(), points, guesses, *_track_numbers(options), None))


def draw_flow(
    flow: Array, longest: float | None = None, *, out: Array | None = None, layout: Layout = None
) -> Array:
    """Middlebury's colour wheel as RGB uint8, with full colour at `longest` pixels or the flow's longest."""
    return _core.draw_flow(flow, longest, out, layout)


def read_flow(path: Path) -> NDArray[Any]:
    """A Middlebury .flo file as HxWx2 float32. Values beyond 1e9 mark vectors that are unknown."""
    return adopt(*_core.read_flow(path))


def write_flow(path: Path, flow: AnyArray, *, force: bool = False, layout: Layout = None) -> None:
    """Writes a Middlebury .flo file. An existing one is replaced only with `force`."""
    _core.write_flow(flow, path, force, layout)
