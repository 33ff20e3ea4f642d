"""Times queued work by the GPU's own clock, so that Python's call rate plays no part."""

import statistics
from collections.abc import Callable

import cffi
import numpy as np

from .library import Context

driver_ffi = cffi.FFI()
driver_ffi.cdef("""
int cuEventCreate(void **event, unsigned flags);
int cuEventRecord(void *event, void *stream);
int cuEventQuery(void *event);
int cuEventSynchronize(void *event);
int cuEventElapsedTime(float *milliseconds, void *start, void *end);
int cuMemsetD32Async(void *memory, unsigned value, size_t count, void *stream);
int cuDeviceGetAttribute(int *value, int attribute, int device);
""")
NOT_READY = 600
BALLAST_SIDE = 16384  # of floats: clearing them takes an H100 a third of a millisecond
MOST_DELAYS = 64


def check(status: int) -> None:
    if status:
        raise RuntimeError(f"the CUDA driver answered {status}")


class GpuClock:
    def __init__(self, context: Context) -> None:
        self.driver = driver_ffi.dlopen("libcuda.so.1")
        self.stream = context.lib.rn_context_stream(context.handle)
        self.ballast = context.empty(np.float32, BALLAST_SIDE, BALLAST_SIDE, 1)
        self.events = driver_ffi.new("void *[2]")
        for i in range(2):
            check(self.driver.cuEventCreate(self.events + i, 0))

    def attribute(self, number: int) -> int:
        value = driver_ffi.new("int *")
        check(self.driver.cuDeviceGetAttribute(value, number, 0))
        return int(value[0])

    def median(self, call: Callable[[int], object], queued: int = 50, rounds: int = 5) -> float:
        """Seconds a call. They queue behind other work, which grows until it outlasts the queueing.

        A call that waits for the GPU defeats that, and is timed with its waiting.
        """
        driver, (start, end), milliseconds = self.driver, self.events, driver_ffi.new("float *")
        delays, times = 2, list[float]()
        call(0)
        while len(times) < rounds:
            for _ in range(delays):
                check(driver.cuMemsetD32Async(self.ballast.data, 0, BALLAST_SIDE**2, self.stream))
            call(-1)
            check(driver.cuEventRecord(start, self.stream))
            for i in range(queued):
                call(i)
            check(driver.cuEventRecord(end, self.stream))
            ahead = driver.cuEventQuery(start) == NOT_READY
            check(driver.cuEventSynchronize(end))
            check(driver.cuEventElapsedTime(milliseconds, start, end))
            if ahead or delays == MOST_DELAYS:
                times.append(milliseconds[0] / 1e3 / queued)
            else:
                delays *= 2
        return statistics.median(times)
