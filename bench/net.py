"""The networks' layers alone, beside PyTorch running the same model files."""

import json
import statistics
import subprocess
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .measure import Row, Setup, medians

MODELS = Path(__file__).parent.parent / "models"
FEATURES = 48


def read_model(name: str) -> tuple[dict[str, str], dict[str, NDArray[np.float16]]]:
    data = (MODELS / f"{name}.safetensors").read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    metadata = header.pop("__metadata__")
    return metadata, {
        key: np.frombuffer(data[start:][slice(*entry["data_offsets"])], np.float16).reshape(entry["shape"])
        for key, entry in header.items()
    }


def torch_network(name: str, device: str, dtype: Any, width: int, height: int) -> Callable[[int], object]:
    import torch
    from torch.nn import functional

    def place(tensor: Any) -> Any:
        layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
        return tensor.to(device, dtype, memory_format=layout)

    metadata, arrays = read_model(name)
    values = {key: place(torch.tensor(array)) for key, array in arrays.items()}
    features = place(torch.rand(1, FEATURES, height // 2, width // 2, device=device) - 0.5)

    def forward(_: int) -> object:
        before = now = features
        with torch.inference_mode():
            for i in range(int(metadata["layers"])):
                layer = f"layers.{i}"
                made = functional.conv2d(now, values[f"{layer}.weight"], values[f"{layer}.bias"], padding=1)
                if metadata[f"{layer}.residual"] == "true":
                    made += before
                if metadata[f"{layer}.activation"] == "prelu":
                    made = functional.prelu(made, values[f"{layer}.slope"])
                before, now = now, made
        return now

    return forward


def time_torch(setup: Setup, name: str, width: int, height: int) -> tuple[str, float | None]:
    """The quickest of the types that the device has products for."""
    if not find_spec("torch"):
        return "PyTorch", None
    import torch

    context = setup.context
    torch.set_num_threads(context.threads)
    torch.backends.cudnn.benchmark = True
    types = ["float16"] if context.on_gpu else ["float32"]
    if not context.on_gpu and "avx512_bf16" in Path("/proc/cpuinfo").read_text():
        types.append("bfloat16")
    device = "cuda" if context.on_gpu else "cpu"
    calls = [torch_network(name, device, getattr(torch, dtype), width, height) for dtype in types]
    wait = torch.cuda.synchronize if context.on_gpu else lambda: None
    times = medians(calls, wait, queued=1, rounds=15 if context.on_gpu else 3)
    seconds, dtype = min(zip(times, types, strict=True))
    return f"PyTorch {dtype}", seconds


def run(setup: Setup) -> Iterator[Row]:
    context = setup.context
    for quality, name in enumerate(("standard", "best"), 1):
        weights = sum(array.size for array in read_model(name)[1].values() if array.ndim == 4)
        for width, height in ((768, 512), (4032, 3024)):
            numbers = (int(context.on_gpu), context.threads, quality, width, height)
            lines = subprocess.check_output([setup.build / "bench-net", *map(str, numbers)]).split()
            ours = statistics.median(map(float, lines[1:]))
            note = f"as {weights * width * height / 2 / ours / 1e12:.3g} TFLOP/s"
            peer_name, peer = time_torch(setup, name, width, height)
            yield Row(
                f"{name} network, {width}x{height}", ours, peer_name, peer, "", None, note, peer and peer / 2
            )
