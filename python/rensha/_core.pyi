"""The extension, whose functions take their arguments by position. See extension/binding.h."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

_Array = TypeVar("_Array")

class _Operation(Protocol):
    def __call__(self, first: _Array, /, *others: object) -> _Array: ...

ELEMENTS: tuple[str, ...]
VERSION: str

# Most answer with an array of the first argument's kind. These do not.
connected_components: Callable[..., Any]
corners: Callable[..., Any]
crop_resize: Callable[..., Any]
fit: Callable[..., Any]
gradient: Callable[..., Any]
match: Callable[..., Any]
match_nearest: Callable[..., Any]
match_radius: Callable[..., Any]
merge_channels: Callable[..., Any]
merge_files: Callable[..., Any]
pyramid: Callable[..., Any]
read_disparity: Callable[..., Any]
read_flow: Callable[..., Any]
read_picture: Callable[..., Any]
segment: Callable[..., Any]
sequence_add: Callable[..., Any]
sequence_start: Callable[..., bytearray]
sequence_track: Callable[..., Any]
sift: Callable[..., Any]
sift_describe: Callable[..., Any]
skin_range: Callable[..., tuple[tuple[int, int, int], tuple[int, int, int]]]
split_channels: Callable[..., Any]
to_polar: Callable[..., Any]
track_points: Callable[..., Any]
free_scratch: Callable[[], None]
get_threads: Callable[[], int]

def __getattr__(name: str) -> _Operation: ...
