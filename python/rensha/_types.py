"""The types of arguments that many functions share."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypeVar


class AnyArray(Protocol):
    """An array of NumPy, PyTorch, CuPy or JAX."""

    @property
    def shape(self) -> Any: ...

    def __dlpack_device__(self) -> Any: ...

    def tolist(self) -> Any: ...


Array = TypeVar("Array", bound=AnyArray)

# A dtype of any of those libraries, or its name.
DType: TypeAlias = object
Layout: TypeAlias = Literal["hwc", "chw"] | None
# (width, height)
Size: TypeAlias = Sequence[int]
# One number for every channel, or one for each.
Numbers: TypeAlias = float | Sequence[float] | AnyArray
# A small array on any device, or nested lists.
Table: TypeAlias = Sequence[float] | Sequence[Sequence[float]] | AnyArray
# A mode, or the values of a constant border.
Border: TypeAlias = Literal["constant", "replicate", "reflect", "reflect_101", "wrap"] | Numbers
Interpolation: TypeAlias = Literal["nearest", "linear", "cubic", "area", "lanczos"]
Path: TypeAlias = str | os.PathLike[str]
