"""The built libraries, called through their own headers."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cffi
import numpy as np
from numpy.typing import NDArray

HEADERS = Path(__file__).parent.parent / "include" / "rensha"
TYPES = [np.dtype(code) for code in ("u1", "u2", "f4", "i1", "i2", "i4", "f2", "f8")]  # as in rn_type


def declarations(name: str, seen: set[str]) -> str:
    """A header as cffi reads it, after those that it includes."""
    if name in seen:
        return ""
    seen.add(name)
    text = (HEADERS / name).read_text()
    included = [declarations(other, seen) for other in re.findall(r'#include "rensha/(.*)"', text)]
    return "".join(included) + re.sub(r"^#(?!define \w+ \d).*|RN_API|__attribute__.*\)", "", text, flags=re.M)


ffi = cffi.FFI()
read: set[str] = set()
ffi.cdef(declarations("rensha.h", read) + declarations("io.h", read))


class RenshaError(RuntimeError):
    pass


class Context:
    """One rn_context. `context.morphology(...)` calls rn_morphology on it, and raises if that fails."""

    def __init__(self, build: Path, device: str, threads: int, stream: int = 0) -> None:
        self.lib = ffi.dlopen(str(build.resolve() / "librensha-io.so"))
        options = ffi.new("rn_context_options *", self.lib.rn_context_defaults())
        self.device = options.device = self.lib.RN_CUDA if device == "cuda" else self.lib.RN_CPU
        options.threads = threads
        options.stream = ffi.cast("void *", stream)
        handle = ffi.new("rn_context **")
        status = self.lib.rn_context_create(options, handle)
        self.handle = handle[0]  # never destroyed: at exit, its arrays may be collected after it
        self.check(status)
        info = ffi.new("rn_device_info *")
        self.context_info(info)
        self.threads: int = info.threads
        self.name: str = ffi.string(info.name).decode()
        self.on_gpu = device == "cuda"

    def check(self, status: int | None) -> None:
        if status:
            raise RenshaError(ffi.string(self.lib.rn_message(self.handle)).decode())

    def __getattr__(self, name: str) -> Callable[..., None]:
        function = getattr(self.lib, f"rn_{name}")
        return lambda *arguments: self.check(function(self.handle, *arguments))

    def wrap(self, image: NDArray[Any]) -> Any:
        """An rn_array over a contiguous NumPy image, which must outlive it."""
        height, width, channels = np.atleast_3d(image).shape
        data = ffi.cast("void *", image.ctypes.data)
        view = self.lib.rn_array_wrap(
            data, TYPES.index(image.dtype), self.lib.RN_CPU, width, height, channels
        )
        return ffi.new("rn_array *", view)

    def empty(self, dtype: Any, width: int, height: int, channels: int, on_host: bool = False) -> Any:
        """An rn_array on the device, or in pinned memory, freed with the last reference to it."""
        array = ffi.new("rn_array *")
        device = self.lib.RN_CPU if on_host else self.device
        self.array_create(TYPES.index(np.dtype(dtype)), device, width, height, channels, array)
        return ffi.gc(array, self.array_destroy)

    def upload(self, image: NDArray[Any]) -> Any:
        source = self.wrap(image)
        array = self.empty(image.dtype, source.width, source.height, source.channels)
        self.copy(source, array)
        self.synchronize()
        return array

    def download(self, array: Any) -> NDArray[Any]:
        image = np.empty((array.height, array.width, array.channels), TYPES[array.type])
        self.copy(array, self.wrap(image))
        return image.squeeze()
