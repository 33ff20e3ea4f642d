"""All that the extension knows about array libraries. None but NumPy is imported before its arrays appear."""

import importlib
import math
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

Shape = tuple[int, ...]
NUMPY_TYPES = [np.dtype(name) for name in _core.ELEMENTS]


class Library(NamedTuple):
    """The extension reads these by position. An element is an index into `_core.ELEMENTS`."""

    name: str
    # (array, its argument's name, whether it will be written) to a NumPy array or a DLPack capsule.
    export: Callable[[Any, str, bool], Any] | None
    # (like, shape, element) to an array to be filled, and (like, it or a list of them) to the result.
    empty: Callable[[Any, Shape, int], Any]
    finish: Callable[[Any, Any], Any] | None
    # An array on a GPU to the current stream's handle and owner. Without it, calls wait for their results.
    stream: Callable[[Any], tuple[int, object]] | None
    # (array, element) to a converted copy on its device.
    cast: Callable[[Any, int], Any]
    # An array to a copy in NumPy.
    fetch: Callable[[Any], Any]


NUMPY = Library(
    "NumPy",
    export=None,
    empty=lambda _, shape, element: np.empty(shape, NUMPY_TYPES[element]),
    finish=None,
    stream=None,
    cast=lambda array, element: np.asarray(array).astype(NUMPY_TYPES[element]),
    fetch=np.array,
)


def _export_other(array: Any, name: str, written: bool) -> Any:
    """Nested lists, and whatever else NumPy can read."""
    if written:
        raise TypeError(f"{name} must be an array of NumPy, PyTorch or CuPy, not {type(array).__name__}")
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else np.asarray(array)


def _refuse_masked(_: Any, name: str, __: bool) -> Any:
    raise TypeError(f"{name} is a masked array, whose mask would be ignored; pass .filled() or .data")


def _torch_library(torch: Any) -> Library:
    types = [getattr(torch, name, None) for name in _core.ELEMENTS]
    to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
    mark_changed = torch.autograd.graph.increment_version

    def export(tensor: Any, name: str, written: bool) -> Any:
        if tensor.requires_grad and torch.is_grad_enabled():
            raise ValueError(f"{name} requires grad, but Rensha has no gradients; use .detach() or no_grad()")
        if tensor.is_conj() or tensor.is_neg():
            if written:
                raise ValueError(f"{name} is a conjugate or negative view")
            tensor = tensor.resolve_conj().resolve_neg()
        if written and not tensor.is_inference():
            mark_changed(tensor)  # or autograd would not notice that a value it saved is gone
        return to_dlpack(tensor)

    def empty(like: Any, shape: Shape, element: int) -> Any:
        # Sides as separate arguments are parsed sooner than a tuple.
        return torch.empty(*(shape or [()]), dtype=types[element], device=like.device)

    def fetch(tensor: Any) -> Any:
        host = tensor.detach().to("cpu", copy=True)
        return (host.float() if host.dtype == torch.bfloat16 else host).numpy(force=True)

    return Library(
        "PyTorch",
        export,
        empty,
        finish=None,
        # torch.cuda.current_stream() would take longer than the rest of a call.
        stream=lambda like: (torch._C._cuda_getCurrentRawStream(like.get_device()), None),
        cast=lambda tensor, element: tensor.to(types[element]),
        fetch=fetch,
    )


def _cupy_library(cupy: Any) -> Library:
    def empty(like: Any, shape: Shape, element: int) -> Any:
        with like.device:
            return cupy.empty(shape, NUMPY_TYPES[element])

    def stream(like: Any) -> tuple[int, object]:
        current = cupy.cuda.get_current_stream(like.device.id)
        return current.ptr, current

    def cast(array: Any, element: int) -> Any:
        with array.device:
            return array.astype(NUMPY_TYPES[element])

    # Stream -1 asks for no ordering: the work goes on CuPy's own stream.
    return Library(
        "CuPy", lambda array, *_: array.__dlpack__(stream=-1), empty, None, stream, cast, cupy.asnumpy
    )


def _jax_library(jax: Any) -> Library:
    alignment = 64  # at which JAX adopts host memory without a copy
    with_doubles = (
        jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    ).enable_x64

    def export(array: Any, name: str, written: bool) -> Any:
        if written:
            raise TypeError(f"{name} is a JAX array, which cannot be written to")
        if len(array.devices()) > 1:
            raise ValueError(f"{name} is spread over several devices")
        return array.block_until_ready().__dlpack__()

    def empty(like: Any, shape: Shape, element: int) -> Any:
        (device,) = like.devices()
        dtype = NUMPY_TYPES[element]
        if device.platform != "cpu":
            with with_doubles(True):
                return jax.numpy.zeros(shape, dtype, device=device)
        # JAX would compile a program to make each new shape.
        memory = np.empty(math.prod(shape) * dtype.itemsize + alignment, np.uint8)
        return np.ndarray(shape, dtype, memory, -memory.ctypes.data % alignment)

    def finish(like: Any, result: Any) -> Any:
        if isinstance(result, list):
            return [finish(like, array) for array in result]
        if isinstance(result, np.ndarray):
            return jax.device_put(result, *like.devices())
        return result.astype(jax.dtypes.canonicalize_dtype(result.dtype))

    def cast(array: Any, element: int) -> Any:
        with with_doubles(True):
            return array.astype(NUMPY_TYPES[element])

    return Library("JAX", export, empty, finish, None, cast, np.array)


def _refuse_tracer(_: Any, name: str, __: bool) -> Any:
    raise TypeError(f"{name} is being traced by JAX; call Rensha outside jit, or through jax.pure_callback")


def _is_a(kind: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(kind, base)


class Libraries(dict[Any, Library]):
    """From an array's type to its library. Subclasses share their base's."""

    def __missing__(self, kind: type) -> Library:
        return self.setdefault(kind, self._find(kind))

    def _find(self, kind: type) -> Library:
        if _is_a(kind, "numpy.ma", "MaskedArray"):
            return NUMPY._replace(export=_refuse_masked)
        if _is_a(kind, "jax.core", "Tracer"):
            return NUMPY._replace(export=_refuse_tracer)
        if issubclass(kind, np.ndarray):
            return NUMPY
        makers = [
            ("torch", "Tensor", _torch_library),
            ("cupy", "ndarray", _cupy_library),
            ("jax", "Array", _jax_library),
        ]
        for module, name, make in makers:
            if _is_a(kind, module, name):
                return self.setdefault(module, make(sys.modules[module]))
        return NUMPY._replace(export=_export_other)


class Elements(dict[Any, int]):
    """From any library's dtype to an element, which is past the last if there is no such."""

    def __missing__(self, dtype: Any) -> int:
        name = str(dtype if _is_a(type(dtype), "torch", "dtype") else np.dtype(dtype)).removeprefix("torch.")
        return self.setdefault(dtype, (*_core.ELEMENTS, name).index(name))


def adopt(owner: object, address: int, shape: Shape, strides: Shape, element: int) -> NDArray[Any]:
    """A NumPy array of the library's own memory, which lasts as long as `owner`."""
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": shape,
        "strides": strides,
        "typestr": NUMPY_TYPES[element].str,
    }
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=interface))


libraries = Libraries()
elements = Elements()
