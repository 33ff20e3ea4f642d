"""Threads, scratch memory, and the libraries that are loaded on first use."""

import contextlib
import ctypes
import functools
import importlib
import importlib.util
import os

from . import _core
from ._arrays import elements, libraries
from ._errors import make_error

# In the order of loading: the last is the one that is wanted.
CUDA_LIBRARIES = {
    "dft": ["libnvJitLink.so.13", "libcufft.so.12"],
    "gemm": ["libcublasLt.so.13", "libcublas.so.13"],
}


def _load_from_wheel(name: str) -> None:
    """Leaves alone a copy that another package has loaded."""
    with contextlib.suppress(OSError):
        ctypes.CDLL(name, os.RTLD_NOLOAD)
        return
    nvidia = importlib.util.find_spec("nvidia")
    for folder in (nvidia and nvidia.submodule_search_locations) or []:
        path = os.path.join(folder, "cu13", "lib", name)
        if os.path.exists(path):
            ctypes.CDLL(path)
            return


@functools.cache
def _preload(feature: str, on_gpu: bool) -> None:
    """librensha asks the loader for these by name, and says what to install if one is not there."""
    if on_gpu:
        for name in CUDA_LIBRARIES[feature]:
            _load_from_wheel(name)
    elif feature == "gemm" and importlib.util.find_spec("scipy_openblas32"):
        importlib.import_module("scipy_openblas32")


_core.connect(libraries, elements, make_error, _preload)


def set_threads(count: int) -> None:
    """Sets how many CPU threads each later call may use, in every thread of this process.

    0, the default, is one for each CPU that the process may run on. Results do not depend on it.
    """
    _core.set_threads(count)


def get_threads() -> int:
    """The number of CPU threads that a call may use."""
    return _core.get_threads()


def free_scratch() -> None:
    """Gives back the memory that this thread keeps between calls, on the CPU and on each GPU."""
    _core.free_scratch()
