"""Streams, graphs and devices."""

from typing import Any

import kinds
import numpy as np
import pytest
import rensha as rn
from kinds import noise

IMAGE = noise((480, 640, 3))
BOXES = np.array([[10, 20, 110, 220], [300, 200, 500, 260]])
CYCLES = 200_000_000  # about a tenth of a second, which work on another stream would not wait for


def pipeline(image: Any, boxes: Any) -> tuple[Any, Any]:
    """It needs scratch memory, host tables and a conversion of its boxes."""
    opened = rn.opening(rn.filter_2d(image, [[0, 0, 0], [0, 0, 1], [0, 0, 0]]), 5)
    return rn.crop_resize(opened, boxes, (32, 32), interpolation="nearest"), rn.sum(opened)


def check(kind: kinds.Kind, results: tuple[Any, Any], image: Any) -> None:
    for result, expected in zip(results, pipeline(image, BOXES), strict=True):
        np.testing.assert_allclose(kind.read(result), expected, rtol=1e-6)


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_stream(own_stream: bool) -> None:
    kind = kinds.load("torch-cuda")
    cuda = kind.module.cuda
    source, boxes, image = kind.make(IMAGE), kind.make(BOXES), kind.make(IMAGE * 0)
    stream = cuda.Stream() if own_stream else cuda.default_stream()
    with cuda.stream(stream):
        pipeline(image, boxes)
        cuda.synchronize()
        cuda._sleep(CYCLES)
        image.copy_(source)
        results = pipeline(image, boxes)
        assert not stream.query(), "a call waited for the GPU"
        check(kind, results, IMAGE)


def test_cupy_streams_that_come_and_go() -> None:
    kind = kinds.load("cupy-cuda")
    cupy = kind.module
    pause = cupy.RawKernel(
        'extern "C" __global__ void spin(long long n) {'
        "for (long long t = clock64(); clock64() - t < n;) {} }",
        "spin",
    )
    source, boxes = kind.make(IMAGE), kind.make(BOXES)
    for _ in range(3):
        image = kind.make(IMAGE * 0)
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            pause((1,), (1,), (np.int64(CYCLES),))
            image[...] = source
            check(kind, pipeline(image, boxes), IMAGE)


def test_jax_work_in_flight() -> None:
    kind = kinds.load("jax-cuda")
    slow = kind.module.jit(lambda x: kind.module.lax.fori_loop(0, 2001, lambda _, y: y[::-1], x))
    check(kind, pipeline(slow(kind.make(IMAGE)), kind.make(BOXES)), IMAGE[::-1])


def test_torch_graph() -> None:
    kind = kinds.load("torch-cuda")
    cuda = kind.module.cuda
    image, boxes = kind.make(IMAGE * 0), kind.make(BOXES)
    pipeline(image, boxes)
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        results = pipeline(image, boxes)
    for values in IMAGE, IMAGE[::-1]:
        rn.free_scratch()
        image.copy_(kind.make(values))
        graph.replay()
        check(kind, results, values)
    check(kind, pipeline(image, boxes), IMAGE[::-1])


def test_pinned_transfers_are_queued() -> None:
    kind = kinds.load("torch-cuda")
    torch = kind.module
    source, back = (
        torch.from_numpy(IMAGE).pin_memory(),
        torch.zeros(IMAGE.shape, dtype=torch.uint8).pin_memory(),
    )
    there = kind.make(IMAGE * 0)
    rn.copy(there, out=back)
    torch.cuda._sleep(CYCLES)
    rn.copy(rn.copy(source, out=there, wait=False), out=back, wait=False)
    assert not torch.cuda.current_stream().query()
    torch.cuda.synchronize()
    assert np.array_equal(back.numpy(), IMAGE)


def test_mixtures_are_refused() -> None:
    tensor = kinds.load("torch-cuda").make(IMAGE)
    with pytest.raises(ValueError, match="b is on the CPU, but the first array is on cuda:0"):
        rn.add(tensor, IMAGE)
    with pytest.raises(TypeError, match="b is CuPy's, but the first array is PyTorch's"):
        rn.add(tensor, kinds.load("cupy-cuda").make(IMAGE))


FRAMES = rn.gaussian_blur(IMAGE, sigma=2), np.roll(rn.gaussian_blur(IMAGE, sigma=2), 2, 1)


def motions(first: Any, second: Any) -> list[Any]:
    flows = [rn.flow(first, second, method) for method in ("tvl1", "farneback", "lk", "blocks", "dis")]
    return [*flows, rn.track_points(first, second, [[100, 200]]).points]


def check_motions(kind: kinds.Kind, results: list[Any]) -> None:
    for flow in results[:-1]:
        np.testing.assert_allclose(kind.read(flow)[40:-40, 40:-40] - [2, 0], 0, atol=0.1)
    np.testing.assert_allclose(kind.read(results[-1]), [[102, 200]], atol=0.01)


def test_flow_follows_the_stream_and_does_not_wait() -> None:
    kind = kinds.load("torch-cuda")
    cuda = kind.module.cuda
    first, source, second = kind.make(FRAMES[0]), kind.make(FRAMES[1]), kind.make(FRAMES[1] * 0)
    with cuda.stream(stream := cuda.Stream()):
        motions(first, second)
        cuda.synchronize()
        cuda._sleep(CYCLES)
        second.copy_(source)
        results = motions(first, second)
        assert not stream.query(), "a call waited for the GPU"
        check_motions(kind, results)


def test_flow_in_a_graph() -> None:
    kind = kinds.load("torch-cuda")
    cuda = kind.module.cuda
    first, second = kind.make(FRAMES[0]), kind.make(FRAMES[0])
    motions(first, second)
    with cuda.graph(graph := cuda.CUDAGraph()):
        results = motions(first, second)
    graph.replay()
    assert not kind.read(results[0]).any()
    second.copy_(kind.make(FRAMES[1]))
    graph.replay()
    check_motions(kind, results)
