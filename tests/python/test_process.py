"""Importing, threads, forks and leaks."""

import contextlib
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
import rensha as rn
from kinds import Kind, load, noise

IMAGE = noise((300, 400, 3))
PRELUDE = """
import os, sys, threading, time
import numpy as np
import rensha
image = np.random.default_rng(0).integers(0, 256, (600, 800), np.uint8)
def count_threads():
    return len(os.listdir("/proc/self/task"))
"""


def run_alone(program: str, first: str = "") -> None:
    done = subprocess.run(
        [sys.executable, "-c", first + PRELUDE + program], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_import_and_cpu_work_load_nothing_heavy() -> None:
    run_alone("""
rensha.erode(image)
assert not {"torch", "cupy", "jax", "scipy_openblas32"} & set(sys.modules)
assert "libcuda.so" not in open("/proc/self/maps").read()
""")


def test_workers_reserve_little_and_those_that_cannot_start_are_not_missed() -> None:
    run_alone("""
import resource
def reserved():
    return int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
rensha.set_threads(1)
expected, before, threads = rensha.gaussian_blur(image, 9), reserved(), count_threads()
rensha.set_threads(16)
rensha.gaussian_blur(image, 9)
while count_threads() < threads + 15:
    time.sleep(0.001)
assert reserved() - before < 160e6
resource.setrlimit(resource.RLIMIT_AS, (reserved() + 20_000_000, resource.RLIM_INFINITY))
rensha.set_threads(64)
for _ in range(20):
    assert np.array_equal(rensha.gaussian_blur(image, 9), expected)
assert count_threads() < threads + 63
""")


def test_thread_count_and_contexts_that_end_with_their_thread() -> None:
    run_alone("""
before, seen = count_threads(), []
rensha.set_threads(3)
def work():
    rensha.erode(image)
    while count_threads() - before < 3:  # the first worker starts the other
        time.sleep(0.001)
    seen.append((rensha.get_threads(), count_threads() - before))
thread = threading.Thread(target=work)
thread.start()
thread.join()
assert seen == [(3, 3)], seen
while count_threads() > before:
    time.sleep(0.01)
rensha.set_threads(0)
assert rensha.get_threads() == len(os.sched_getaffinity(0))
""")


def test_fork_and_exit_while_another_thread_works() -> None:
    run_alone("""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
rensha.set_threads(2)
expected = rensha.opening(image)
def work():
    while True:
        rensha.opening(image)
threading.Thread(target=work, daemon=True).start()
for _ in range(5):
    if not (child := os.fork()):
        os._exit(int((rensha.opening(image) != expected).any()))
    assert os.waitpid(child, 0)[1] == 0
""")


@pytest.mark.parametrize("first", ["", "import torch"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_sixteen_threads_beside_pytorch(device: str, first: str) -> None:
    load(f"torch-{device}")
    program = f"""
import contextlib, torch
from concurrent.futures import ThreadPoolExecutor
pixels = torch.from_numpy(image[:200, :240]).to("{device}")
def work(i):
    with torch.cuda.stream(torch.cuda.Stream()) if pixels.is_cuda else contextlib.nullcontext():
        a = rensha.gaussian_blur(pixels.roll(i, 0), 3 + i % 4 * 2)
        b = a.roll(2, 1)
        product = rensha.gemm(a.float(), b.float().T) - a.double() @ b.double().T
        assert product.abs().max() < 100
        results = [rensha.flow(a, b), rensha.stereo(b, a, 16)]
        results += [rensha.sift(a).descriptors, rensha.dft(a.float())]
        return [result.cpu() for result in results]
serial = [work(i) for i in range(32)]
with ThreadPoolExecutor(16) as pool:
    for ones, others in zip(serial, pool.map(work, range(32)), strict=True):
        assert all(map(torch.equal, ones, others))
"""
    run_alone(program, first)


def test_a_fork_keeps_the_cpu_and_explains_the_gpu() -> None:
    load("torch-cuda")
    run_alone("""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
frames = np.stack([image[:64, :64]] * 2)
rensha.merge(frames, device="cuda")
expected = rensha.erode(image)
if not (child := os.fork()):
    try:
        rensha.merge(frames, device="cuda")
    except RuntimeError as error:
        os._exit(int("fork" not in str(error) or (rensha.erode(image) != expected).any()))
    os._exit(2)
assert os.waitpid(child, 0)[1] == 0
""")


def test_threads_agree(kind: Kind) -> None:
    image = kind.make(IMAGE)
    sizes = [3, 5, 7, 9] * 4
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda size: rn.opening(image, size), sizes))
    rn.free_scratch()
    for size, result in zip(sizes, results, strict=True):
        assert np.array_equal(kind.read(result), rn.opening(IMAGE, size))


def test_the_gil_is_released() -> None:
    """With no switch on a timer, the other thread can run only inside a call."""
    gate, ran = threading.Event(), threading.Event()

    def follow() -> None:
        gate.wait()
        ran.set()

    other = threading.Thread(target=follow)
    out = rn.erode(IMAGE)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.set()
        assert any(rn.erode(IMAGE, out=out) is out and ran.is_set() for _ in range(20000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def exercise(image: Any, boxes: Any) -> None:
    rn.resize(image, [5, 6], border=[1, 2, 3])
    rn.crop_resize([image, image], boxes, [(4, 4), (5, 5)], dtype="float16")
    rn.split_channels(image)
    rn.min_max(image)
    rn.separable_filter(image, [1, 2, 1], [1])
    for keywords in {"size": (0, 1)}, {"size": (2, 2), "out": image}, {"size": (2, 2), "border": "none"}:
        with contextlib.suppress(ValueError, TypeError):
            rn.resize(image, **keywords)
    with contextlib.suppress(ValueError):
        rn.gaussian_blur(image, 4)


def test_no_reference_is_kept(kind: Kind) -> None:
    image, boxes = kind.make(IMAGE[:8, :8]), kind.make(np.array([[0, 0, 0, 4, 4], [1, 1, 1, 5, 5]]))
    exercise(image, boxes)
    counts = sys.getrefcount(image), sys.getrefcount(boxes)
    for _ in range(3):
        exercise(image, boxes)
    assert (sys.getrefcount(image), sys.getrefcount(boxes)) == counts
    result = weakref.ref(rn.erode(image))
    assert result() is None


def test_no_object_leaks() -> None:
    image, boxes = IMAGE[:8, :8], [[0, 0, 0, 4, 4], [1, 1, 1, 5, 5]]
    sizes = []
    tracemalloc.start()
    try:
        for _ in range(3):
            for _ in range(500):
                exercise(image, boxes)
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[2] - sizes[1] < 500 * 16  # the least that one object a round would take
