"""Every argument reaches the library, from every kind of array. Expected values are NumPy's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise
from numpy.lib.stride_tricks import sliding_window_view

RGB = noise((12, 14, 3))
A, B = noise((12, 14), np.float32, 1), noise((12, 14), np.float32, 2) + 1
Z = (A + 1j * B).astype(np.complex64)
MASK = B > 100
Y, X = np.mgrid[:12, :14].astype(np.float32)
PLACES = np.dstack([X[:, ::-1], Y])
FLOW = np.dstack([np.ones_like(X), np.zeros_like(Y)])
TABLE = noise((256, 3), np.uint16, 3)
TAPS = np.array([[1, 2, 0], [0, -1, 3], [4, 0, 0]])
SOBEL = np.outer([1, 2, 1], [-1, 0, 1])
CROSS = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
PRIMARIES = np.eye(3, dtype=np.uint8)[None].repeat(5, 0) * 255
HUES = np.array([[[0, 255, 255], [60, 255, 255], [120, 255, 255]]] * 5, np.uint8)
WAVES = np.cos(2 * np.pi * X / 14), np.cos(2 * np.pi * (X / 14 + Y / 3))
RIPPLE = (WAVES[0] + WAVES[1]).astype(np.float32)


def windows(image: Any, width: int = 3, height: int = 3, mode: Any = "reflect") -> Any:
    padded = np.pad(image, ((height // 2,) * 2, (width // 2,) * 2), mode)
    return sliding_window_view(padded, (height, width))


def correlated(image: Any, taps: Any, mode: str = "reflect") -> Any:
    return (windows(image, taps.shape[1], taps.shape[0], mode) * taps).sum((2, 3))


def least(image: Any) -> Any:
    return windows(image, mode="edge").min((2, 3))


def gaussian(side: int, sigma: float) -> Any:
    taps = np.exp(-((np.arange(side) - side // 2) ** 2) / (2 * sigma**2))
    return taps / taps.sum()


def halved(image: Any) -> Any:
    return correlated(image, np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256)[::2, ::2]


DX, DY = correlated(A, SOBEL), correlated(A, SOBEL.T)
SHIFTED = np.pad(A, ((0, 0), (2, 0)))[:, :14]
SMALL = A[2:5, 3:7]
SHIFT = [[1, 0, 2], [0, 1, 0], [0, 0, 1]]

# Each is (function, arguments, keywords, the expected values, their type).
Case = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any], Any, str]
CASES: list[Case] = [
    (rn.copy, (RGB,), {}, RGB, "u1"),
    (rn.copy, (MASK,), {}, MASK, "?"),
    (rn.convert, (RGB, "float16"), {"scale": 0.5, "offset": 1}, RGB / 2 + 1, "f2"),
    (rn.convert, (A, np.int8), {}, A.clip(0, 127), "i1"),
    (rn.convert, (MASK, "uint8"), {"scale": 255}, MASK * 255, "u1"),
    (rn.extract_channel, (RGB, 2), {}, RGB[..., 2], "u1"),
    (rn.split_channels, (RGB,), {}, tuple(RGB.transpose(2, 0, 1)), "u1"),
    (rn.transpose, (RGB,), {}, RGB.swapaxes(0, 1), "u1"),
    (rn.add, (A, B), {}, A + B, "f4"),
    (rn.add, (RGB, (1, 2, 300)), {"dtype": "int16"}, RGB + np.array([1, 2, 300]), "i2"),
    (rn.subtract, (RGB, np.array([9, 8, 7])), {}, (RGB - np.array([9, 8, 7])).clip(0), "u1"),
    (rn.multiply, (A, 2.5), {}, A * 2.5, "f4"),
    (rn.divide, (A, B), {}, A / B, "f4"),
    (rn.difference, (A, B), {}, abs(A - B), "f4"),
    (rn.minimum, (A, B), {}, np.minimum(A, B), "f4"),
    (rn.maximum, (A, 99), {}, np.maximum(A, 99), "f4"),
    (rn.add_weighted, (A, 2, B, 3, 4), {}, 2 * A + 3 * B + 4, "f4"),
    (rn.clamp, (A, 50, 99), {}, A.clip(50, 99), "f4"),
    (rn.threshold, (RGB, 99), {}, (RGB > 99) * 255, "u1"),
    (rn.threshold, (A, 99, 7), {"mode": "binary_inverted"}, (A <= 99) * 7, "f4"),
    (rn.threshold, (A, 99), {"mode": "truncate"}, A.clip(0, 99), "f4"),
    (rn.threshold, (A, 99), {"mode": "to_zero"}, A * (A > 99), "f4"),
    (rn.threshold, (A, 99), {"mode": "to_zero_inverted"}, A * (A <= 99), "f4"),
    (rn.in_range, (RGB, (9, 50, 0), 200), {}, ((RGB >= (9, 50, 0)) & (RGB <= 200)).all(2) * 255, "u1"),
    (rn.look_up, (RGB, TABLE[:, 0]), {}, TABLE[:, 0][RGB], "u2"),
    (rn.look_up, (RGB, TABLE), {}, TABLE[RGB, [0, 1, 2]], "u2"),
    (rn.to_grey, (RGB.astype("f4"),), {"order": "bgr"}, RGB @ [0.114, 0.587, 0.299], "f4"),
    (rn.to_hsv, (PRIMARIES,), {"layout": "hwc"}, HUES, "u1"),
    (rn.from_hsv, (HUES,), {"order": "bgr"}, PRIMARIES[..., ::-1], "u1"),
    (rn.to_polar, (A, B), {}, (abs(Z), np.angle(Z)), "f4"),
    (rn.pad, (A, (1, 2, 3, 4)), {"border": 7}, np.pad(A, ((2, 4), (1, 3)), constant_values=7), "f4"),
    (rn.pad, (A, 3), {"border": "replicate"}, np.pad(A, 3, "edge"), "f4"),
    (rn.pad, (A, 3), {"border": "reflect"}, np.pad(A, 3, "symmetric"), "f4"),
    (rn.pad, (A, 3), {"border": "reflect_101"}, np.pad(A, 3, "reflect"), "f4"),
    (rn.pad, (A, 3), {"border": "wrap"}, np.pad(A, 3, "wrap"), "f4"),
    (rn.pad, (MASK, 1), {"border": 255}, np.pad(MASK, 1, constant_values=True), "?"),
    (rn.resize, (np.array([[0, 10, 20, 30]], "u1"), (2, 1)), {}, [[5, 25]], "u1"),
    (rn.resize, (MASK, (28, 12)), {"interpolation": "nearest"}, MASK.repeat(2, 1), "?"),
    (rn.resize, (A, (7, 4)), {"interpolation": "area"}, A.reshape(4, 3, 7, 2).mean((1, 3)), "f4"),
    (rn.resize, (np.array([[0, 0, 32, 0]], "f4"), (2, 1)), {"interpolation": "cubic"}, [[-3, 19]], "f4"),
    (rn.resize, (np.array([[0, 0, 7, 0]], "f4"), (2, 1)), {"antialias": True}, [[1, 3]], "f4"),
    (rn.warp_affine, (A, SHIFT[:2]), {}, SHIFTED, "f4"),
    (rn.warp_affine, (A, np.array(SHIFT, "f4"), (5, 6)), {"inverse": True}, A[:6, 2:7], "f4"),
    (rn.warp_perspective, (A, np.array(SHIFT, "i4") * 2), {"border": "wrap"}, np.roll(A, 2, 1), "f4"),
    (rn.remap, (RGB, PLACES[:5]), {}, RGB[:5, ::-1], "u1"),
    (rn.warp_flow, (A, FLOW), {"border": "wrap"}, np.roll(A, -1, 1), "f4"),
    (rn.separable_filter, (A, [-1, 0, 1], np.array([[1], [2], [1]], "f4")), {}, DX, "f4"),
    (rn.filter_2d, (A, TAPS), {"border": "wrap", "dtype": "int16"}, correlated(A, TAPS, "wrap"), "i2"),
    (
        rn.gaussian_blur,
        (A, (5, 3), (2, 1)),
        {},
        correlated(A, np.outer(gaussian(3, 1), gaussian(5, 2))),
        "f4",
    ),
    (rn.box_blur, (A, (5, 3)), {}, windows(A, 5, 3).mean((2, 3)), "f4"),
    (rn.derivative, (A.astype("u1"), 0, 1), {"scale": 2}, 2 * DY, "f4"),
    (rn.derivative, (A, 1, 0), {"size": "scharr"}, correlated(A, np.outer([3, 10, 3], [-1, 0, 1])), "f4"),
    (rn.gradient, (A,), {}, (np.hypot(DX, DY), np.arctan2(DY, DX) % (2 * np.pi)), "f4"),
    (rn.gradient_magnitude, (A,), {}, np.hypot(DX, DY), "f4"),
    (
        rn.structure_tensor,
        (A, 5),
        {},
        np.dstack([windows(p / 64, 5, 5).mean((2, 3)) for p in (DX * DX, DX * DY, DY * DY)]),
        "f4",
    ),
    (rn.adaptive_threshold, (A, 3, 2.5, 9), {}, (windows(A, mode="edge").mean((2, 3)) - 2.5 < A) * 9, "f4"),
    (
        rn.match_template,
        (A, SMALL),
        {"method": "squared_difference"},
        ((sliding_window_view(A, (3, 4)) - SMALL) ** 2).sum((2, 3)),
        "f4",
    ),
    (rn.match_template, (SMALL, 9 - SMALL), {}, [[-1]], "f4"),
    (rn.erode, (A,), {}, least(A), "f4"),
    (rn.erode, (A, (5, 3)), {"border": 0}, windows(A, 5, 3, "constant").min((2, 3)), "f4"),
    (rn.dilate, (A, CROSS), {}, (windows(A, mode="edge") * CROSS).max((2, 3)), "f4"),
    (rn.dilate, (MASK,), {}, ~least(~MASK), "?"),
    (rn.opening, (A,), {}, -least(-least(A)), "f4"),
    (rn.closing, (A, np.ones((3, 3), bool)), {}, least(-least(-A)), "f4"),
    (rn.pyramid_down, (A,), {}, halved(A), "f4"),
    (rn.pyramid_up, (np.full((3, 4), 9, "u1"), (7, 6)), {}, np.full((6, 7), 9), "u1"),
    (rn.pyramid, (A, 3), {}, (A, halved(A), halved(halved(A))), "f4"),
    (rn.sum, (RGB,), {"mask": MASK}, RGB[MASK].sum(0), "f8"),
    (rn.sum, (MASK,), {}, MASK.sum(), "f8"),
    (rn.mean_std, (RGB,), {}, np.array([RGB.mean((0, 1)), RGB.std((0, 1))]), "f8"),
    (rn.mean_std, (A,), {"mask": MASK.astype("u1")}, np.array([A[MASK].mean(), A[MASK].std()]), "f8"),
    (rn.norm, (RGB, "l1"), {}, RGB.sum(), "f8"),
    (rn.norm, (A,), {}, np.linalg.norm(A), "f8"),
    (rn.norm, (A, "inf"), {"mask": MASK}, A[MASK].max(), "f8"),
    (rn.dft, (Z,), {}, np.fft.fft2(Z), "c8"),
    (rn.dft, (A[0],), {}, np.fft.fft(A[0]), "c8"),
    (rn.dft, (A,), {"rows": True, "half": True}, np.fft.rfft(A), "c8"),
    (rn.inverse_dft, (Z,), {"rows": True}, np.fft.ifft(Z), "c8"),
    (rn.inverse_dft, (np.fft.rfft2(A[:, :13]).astype("c8"),), {"real_width": 13}, A[:, :13], "f4"),
    (rn.multiply_spectra, (Z, Z[::-1]), {"conjugate": True, "scale": 2}, 2 * Z * Z[::-1].conj(), "c8"),
    (rn.magnitude, (Z,), {"squared": True}, abs(Z) ** 2, "f4"),
    (rn.fourier_filter, (RIPPLE,), {"high": 0.2}, WAVES[0], "f4"),
    (rn.fourier_filter, (RIPPLE,), {"low": 0.2}, WAVES[1], "f4"),
    (rn.fourier_filter, (RIPPLE,), {"clear_axes": True}, WAVES[1], "f4"),
    (rn.phase_correlate, (A, A), {}, [0, 0, 1], "f8"),
    (rn.gemm, (A, B), {"b_form": "transposed", "alpha": 2}, 2 * A @ B.T, "f4"),
    (
        rn.gemm,
        (Z, Z[:, :5]),
        {"a_form": "conjugate_transposed", "alpha": 1j},
        1j * Z.T.conj() @ Z[:, :5],
        "c8",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].__name__)
def test_result(kind: Kind, case: Case) -> None:
    function, arguments, keywords, expected, dtype = case

    def moved(value: Any) -> Any:
        return kind.make(value) if isinstance(value, np.ndarray) else value

    results = function(*map(moved, arguments), **{name: moved(value) for name, value in keywords.items()})
    if not isinstance(expected, tuple):
        results, expected = [results], [expected]
    if dtype == "f8" and kind.name.startswith("jax"):
        dtype = "f4"
    for result, values in zip(map(kind.read, results), map(np.asarray, expected), strict=True):
        assert (result.shape, result.dtype) == (values.shape, dtype)
        tolerance = 1e-4 * abs(values).max() if result.dtype.kind in "fc" else 0
        assert abs(result - values.astype(complex)).max() <= tolerance


def test_merge_channels(kind: Kind) -> None:
    planes = [kind.make(A), kind.make(B)]
    assert (kind.read(rn.merge_channels(planes)) == np.dstack([A, B])).all()
    assert (kind.read(rn.merge_channels(planes, layout="chw")) == np.stack([A, B])).all()


def test_in_place(mutable: Kind) -> None:
    image = mutable.make(RGB)
    assert rn.fill(image[2:8], (1, 2, 3)).shape == (6, 14, 3)
    assert rn.insert_channel(image, 1, mutable.make(RGB[..., 0])) is image
    expected = RGB.copy()
    expected[2:8] = 1, 2, 3
    expected[..., 1] = RGB[..., 0]
    assert (mutable.read(image) == expected).all()


def test_min_max(kind: Kind) -> None:
    image = np.zeros((5, 6, 2), np.float32)
    image[0, 0], image[1, 2], image[3, 4] = np.nan, (-1, 7), (8, -2)
    assert tuple(rn.min_max(kind.make(image[..., 0]))) == (-1, 8, (2, 1), (4, 3))
    both = rn.min_max(kind.make(image))
    assert (both.max, both.min_at) == ([8, 7], [(2, 1), (4, 3)])
    assert kind.read(both.figures).shape == (6, 2)


def test_gemm_accumulates_in_doubles(mutable: Kind) -> None:
    a = A.astype(np.float64) + 1e-7
    out = mutable.make(np.ones((12, 12)))
    rn.gemm(mutable.make(a), mutable.make(a).T, beta=3, out=out)
    np.testing.assert_allclose(mutable.read(out), a @ a.T + 3, rtol=1e-13)


def test_every_function_has_a_docstring() -> None:
    assert [name for name in rn.__all__ if not getattr(rn, name).__doc__] == []
