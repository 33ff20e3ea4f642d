"""Transforms, template matching and matrix products, beside OpenCV and NumPy or NVIDIA's libraries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from .inputs import Buffer, Shape
from .library import ffi
from .measure import Row, Setup
from .stage import Stage, Work, run_works

LARGEST = (4096, 4096)
SIZES = ((224, 224), (1920, 1080), (3840, 2160))
AWKWARD_SIZES = ((1001, 999), (1009, 1013))  # odd with small factors, and prime


def with_torch(s: Stage, work: Callable[..., object]) -> Callable[..., object]:
    """Calls work(torch, *sources) on the context's stream, with tensors over the buffers' own memory."""

    @cache
    def load(*sources: Buffer) -> Callable[[], object]:
        import torch

        def tensor(buffer: Buffer) -> Any:
            data = (int(ffi.cast("uintptr_t", buffer.data)), False)
            view = {"shape": buffer.host.shape, "typestr": buffer.host.dtype.str, "data": data, "version": 2}
            return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=view), device="cuda")

        stream = torch.cuda.ExternalStream(int(ffi.cast("uintptr_t", s.clock.stream)))
        tensors = [tensor(source) for source in sources]

        def call() -> object:
            with torch.cuda.stream(stream):
                return work(torch, *tensors)

        return call

    return lambda *buffers: load(*buffers[:-1])()


def transforms(s: Stage, width: int, height: int) -> Iterator[Work]:
    """OpenCV's real spectra are in its packed layout, which is its quickest.

    PyTorch gets a batch of one: without that it makes two 1-D calls, and leaves the spectrum transposed.
    """

    def ours(inverse: bool = False) -> Callable[..., int]:
        options = ffi.new("rn_dft_options *", {"inverse": inverse})
        return lambda source, result: s.lib.rn_dft(s.handle, source.array, result.array, options)

    def packed(array: Any) -> Any:
        return array.reshape(-1)[: width * height].reshape(height, width)

    yield Work(
        "real DFT",
        "f32",
        ours(),
        lambda source, result: cv2.dft(source, packed(result)),
        "f32x2",
        (width // 2 + 1, height),
        {"cuFFT": with_torch(s, lambda torch, x: torch.fft.rfft2(x[None]))},
        target=1.02 * 151e-6 if (width, height) == LARGEST else None,
        compared=False,
    )
    if (width, height) == LARGEST:
        return
    inverse = ours(inverse=True)

    @cache
    def half(source: Buffer) -> Any:
        """The start of a buffer, as a packed half spectrum."""
        view = s.lib.rn_array_wrap(source.data, s.lib.RN_F32, s.context.device, width // 2 + 1, height, 2)
        return SimpleNamespace(array=ffi.new("rn_array *", view))

    def torch_inverse(torch: Any, x: Any) -> object:
        start = torch.view_as_complex(x).view(-1)[: height * (width // 2 + 1)]
        return torch.fft.irfft2(start.view(1, height, -1), (height, width))

    yield Work(
        "inverse real DFT",
        "f32x2",
        lambda source, result: inverse(half(source), result),
        lambda source, result: cv2.dft(packed(source), result, cv2.DFT_INVERSE | cv2.DFT_SCALE),
        "f32",
        gpu_peers={"cuFFT": with_torch(s, torch_inverse)},
        compared=False,
    )
    cufft = with_torch(s, lambda torch, x: torch.fft.fft2(torch.view_as_complex(x)))
    yield Work("complex DFT", "f32x2", ours(), cv2.dft, gpu_peers={"cuFFT": cufft}, compared=False)


def matching(s: Stage, width: int, height: int, side: int, coefficient: bool) -> Work:
    pattern = Shape("u8", width, height).picture()[100 : 100 + side, 100 : 100 + side].copy()
    placed = s.place(pattern)
    method = s.lib.RN_MATCH_CORRELATION_COEFFICIENT if coefficient else s.lib.RN_MATCH_SQUARED_DIFFERENCE
    their_method = cv2.TM_CCOEFF_NORMED if coefficient else cv2.TM_SQDIFF
    return Work(
        f"match {side}x{side}, {'coefficient' if coefficient else 'squared difference'}",
        "u8",
        lambda image, scores: s.lib.rn_match_template(s.handle, image.array, placed, scores.array, method),
        lambda image, scores: cv2.matchTemplate(image, pattern, their_method, scores),
        "f32",
        (width - side + 1, height - side + 1),
        compared=coefficient,
    )


def works(s: Stage, width: int, height: int) -> Iterator[Work]:
    yield from transforms(s, width, height)
    if (width, height) in (LARGEST, *AWKWARD_SIZES) or min(width, height) < 164:
        return
    window = cv2.createHanningWindow((width, height), cv2.CV_32F)
    yield Work(
        "phase correlation",
        "f32+f32",
        lambda a, b, shift: s.lib.rn_phase_correlate(s.handle, a.array, b.array, shift.array),
        lambda a, b, _: cv2.phaseCorrelate(a.copy(), b.copy(), window),  # it may taper them in place
        "f64",
        (3, 1),
        compared=False,
    )
    for side in (5, 16, 64):
        yield from (matching(s, width, height, side, coefficient) for coefficient in (False, True))


def products(s: Stage, _width: int, _height: int) -> Iterator[Work]:
    yield Work(
        "GEMM",
        "f32+f32",
        lambda a, b, c: s.lib.rn_gemm(s.handle, a.array, b.array, c.array, ffi.NULL),
        lambda a, b, c: np.matmul(a, b, out=c),
        gpu_peers={"cuBLAS": with_torch(s, lambda torch, a, b: torch.mm(a, b))},
        compared=False,
    )


def run(setup: Setup) -> Iterator[Row]:
    yield from run_works(setup, works, setup.sizes or (*SIZES, LARGEST, *AWKWARD_SIZES))
    side = 4096 if setup.context.on_gpu else 1024
    for row in run_works(setup, products, ((side, side),)):
        yield row if setup.context.on_gpu else replace(row, peer_name="NumPy")
