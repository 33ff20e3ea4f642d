"""Fourier transforms and matrix products."""

import math
from typing import Literal, TypeAlias

from . import _core
from ._types import Array, DType, Layout

Form: TypeAlias = Literal["plain", "transposed", "conjugate_transposed"]


def dft(signal: Array, *, rows: bool = False, half: bool = False, out: Array | None = None) -> Array:
    """The complex64 spectrum of float32 or complex64 with one or two axes, of any size.

    `rows` transforms each row alone. For a real signal, `half` keeps only the first width // 2 + 1 columns,
    as numpy.fft.rfft2 does.
    """
    return _core.dft(signal, rows, half, out)


def inverse_dft(
    spectrum: Array, *, rows: bool = False, real_width: int | None = None, out: Array | None = None
) -> Array:
    """Undoes `dft`, scale included.

    The result is complex64, or float32 given the `real_width` of a real signal, whose spectrum may be half.
    """
    return _core.inverse_dft(spectrum, rows, real_width, out)


def multiply_spectra(
    a: Array, b: Array, *, conjugate: bool = False, scale: float = 1, out: Array | None = None
) -> Array:
    """`a * b * scale` in complex64, or with the conjugate of `b`."""
    return _core.multiply_spectra(a, b, conjugate, scale, out)


def magnitude(spectrum: Array, *, squared: bool = False, out: Array | None = None) -> Array:
    """The absolute value of complex64, or its square, in float32."""
    return _core.magnitude(spectrum, squared, out)


def fourier_filter(
    image: Array,
    *,
    low: float = 0,
    high: float = math.inf,
    clear_axes: bool = False,
    dtype: DType = None,
    out: Array | None = None,
    layout: Layout = None,
) -> Array:
    """Keeps the frequencies from `low` to `high`, in cycles a pixel; in float32 by default.

    `high` alone is a low-pass, and `low` alone a high-pass. `clear_axes` also removes all that is constant
    along x or along y.
    """
    return _core.fourier_filter(image, low, high, clear_axes, dtype, out, layout)


def phase_correlate(a: Array, b: Array, *, out: Array | None = None, layout: Layout = None) -> Array:
    """The shift from `a` to `b`, which have one channel, as the float64 array (x, y, peak).

    `b[p + shift]` is `a[p]`, to a fraction of a pixel. The peak is 1 for equal images.
    """
    return _core.phase_correlate(a, b, out, layout)


def gemm(
    a: Array,
    b: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    a_form: Form = "plain",
    b_form: Form = "plain",
    out: Array | None = None,
) -> Array:
    """`alpha * a @ b + beta * out`, in float32, float64, complex64 or complex128.

    On a GPU it needs cuBLAS, which comes with `rensha[cuda]`.
    """
    if beta and out is None:
        raise ValueError("beta scales out, which is not given")
    return _core.gemm(a, a_form, b, b_form, (alpha.real, alpha.imag), (beta.real, beta.imag), out)
