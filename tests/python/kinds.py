"""The array libraries and devices that tests run on."""

import functools
import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX shares the GPU here

NAMES = ["numpy", "torch-cpu", "jax-cpu", "torch-cuda", "cupy-cuda", "jax-cuda"]


@dataclass(frozen=True)
class Kind:
    name: str
    module: Any
    make: Callable[[Any], Any]  # from NumPy, as a copy

    def read(self, array: Any) -> Any:
        """To NumPy, having checked that the array is of this kind and on its device."""
        sample = self.make(np.zeros(1, np.uint8))
        assert type(array) is type(sample)
        assert array.__dlpack_device__() == sample.__dlpack_device__()
        if self.name.startswith("torch"):
            return array.cpu().numpy()
        return array.get() if self.name.startswith("cupy") else np.asarray(array)


@functools.cache
def _load(name: str) -> Kind | None:
    library, _, device = name.partition("-")
    try:
        module = importlib.import_module(library)
        place = module.devices(device)[0] if library == "jax" else device
        if library == "torch" and device == "cuda" and not module.cuda.is_available():
            return None
        if library == "cupy":
            module.cuda.runtime.getDeviceCount()
    except (ImportError, RuntimeError):
        return None
    makers: dict[str, Callable[[Any], Any]] = {
        "torch": lambda array: module.from_numpy(np.array(array, order="C")).to(place),
        "jax": lambda array: module.device_put(np.array(array), place),
    }
    return Kind(name, module, makers.get(library) or module.array)


def load(name: str) -> Kind:
    return _load(name) or pytest.skip(f"{name} is not here")


def noise(shape: tuple[int, ...], dtype: Any = np.uint8, seed: int = 0) -> Any:
    return np.random.default_rng(seed).integers(0, 256, shape).astype(dtype)
