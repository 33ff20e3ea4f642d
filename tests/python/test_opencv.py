"""Each operation beside OpenCV's on the CPU, and each difference that docs/opencv.md lists."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import rensha
from numpy.typing import NDArray

cv2 = pytest.importorskip("cv2", minversion="5")

Image = NDArray[Any]

WIDTH, HEIGHT = 151, 97
SIZE = (WIDTH, HEIGHT)
WARP = np.array([[0.95, 0.05, 4.3], [-0.04, 0.97, 8.1], [-5e-5, 4e-5, 1]])
BORDERS: dict[Any, int] = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect_101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
FILTER_BORDERS = [name for name in BORDERS if name != "wrap"]
INTERPOLATIONS: dict[Any, int] = {
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "lanczos": cv2.INTER_LANCZOS4,
}

each = pytest.mark.parametrize


def noise(dtype: Any = np.uint8, channels: int = 1, seed: int = 0) -> Image:
    """From 0 to 255 in every type, so that a level means the same in all."""
    values = np.random.default_rng(seed).uniform(0, 256, (HEIGHT, WIDTH, channels))
    return values.squeeze().astype(dtype)


def gap(ours: Any, theirs: Any) -> float:
    assert np.shape(ours) == np.shape(theirs)
    return float(np.abs(np.asarray(ours, np.float64) - np.asarray(theirs, np.float64)).max())


def check(ours: Image, theirs: Image, levels: float = 1) -> None:
    """Integers agree within `levels`, and floats within 1e-4 of their range."""
    assert ours.dtype == theirs.dtype
    assert gap(ours, theirs) <= (1e-4 * np.ptp(theirs) if ours.dtype.kind == "f" else levels)


@pytest.fixture(params=[("u1", 1), ("u1", 3), ("u2", 4), ("i2", 1), ("f4", 1), ("f4", 3)], ids=str)
def image(request: pytest.FixtureRequest) -> Image:
    return noise(*request.param)


@each(
    ("ours", "theirs"),
    [
        (rensha.add, cv2.add),
        (rensha.subtract, cv2.subtract),
        (rensha.multiply, cv2.multiply),
        (rensha.divide, cv2.divide),
        (rensha.difference, cv2.absdiff),
        (rensha.minimum, cv2.min),
        (rensha.maximum, cv2.max),
    ],
)
def test_arithmetic(image: Image, ours: Callable[..., Image], theirs: Callable[..., Image]) -> None:
    check(ours(image, image[::-1]), theirs(image, image[::-1]), 0)
    check(ours(image, 7), theirs(image, np.full_like(image, 7)), 0)


def test_weights_and_conversion(image: Image) -> None:
    check(
        rensha.add_weighted(image, 0.3, image[::-1], 0.9, -5),
        cv2.addWeighted(image, 0.3, image[::-1], 0.9, -5),
    )
    check(
        rensha.convert(image, np.uint8, scale=1.5, offset=2), cv2.convertScaleAbs(image, alpha=1.5, beta=2), 0
    )


def test_channels_and_transposing(image: Image) -> None:
    planes = cv2.split(image)
    check(np.array(rensha.split_channels(image)), np.array(planes), 0)
    check(rensha.merge_channels(planes).squeeze(), cv2.merge(planes), 0)
    check(rensha.extract_channel(image, len(planes) - 1), cv2.extractChannel(image, len(planes) - 1), 0)
    check(
        rensha.insert_channel(image.copy(), 0, planes[-1]), cv2.insertChannel(planes[-1], image.copy(), 0), 0
    )
    check(rensha.transpose(image), cv2.transpose(image), 0)


def test_thresholds(image: Image) -> None:
    modes: dict[Any, int] = {
        "binary": cv2.THRESH_BINARY,
        "binary_inverted": cv2.THRESH_BINARY_INV,
        "truncate": cv2.THRESH_TRUNC,
        "to_zero": cv2.THRESH_TOZERO,
        "to_zero_inverted": cv2.THRESH_TOZERO_INV,
    }
    for mode, flag in modes.items():
        check(rensha.threshold(image, 100.7, 200, mode=mode), cv2.threshold(image, 100.7, 200, flag)[1], 0)
    check(rensha.in_range(image, 30, 220), cv2.inRange(image, (30,) * 4, (220,) * 4), 0)


def test_look_up() -> None:
    image, tables = noise(channels=3), noise(channels=3, seed=1).reshape(-1, 3)[:256]
    check(rensha.look_up(image, tables), cv2.LUT(image, tables[None]), 0)
    check(rensha.look_up(image, tables[:, 0]), cv2.LUT(image, tables[:, 0].copy()), 0)


@each("dtype", ["u1", "f4"])
@each("order", ["rgb", "bgr"])
def test_colours(dtype: str, order: Any) -> None:
    image, name = noise(dtype, 3), order.upper()
    check(rensha.to_grey(image, order=order), cv2.cvtColor(image, getattr(cv2, f"COLOR_{name}2GRAY")))
    ours, theirs = rensha.to_hsv(image, order=order), cv2.cvtColor(image, getattr(cv2, f"COLOR_{name}2HSV"))
    turn, level = (180, 1) if dtype == "u1" else (360, 0.01)
    assert np.abs((ours[..., 0].astype(float) - theirs[..., 0] + turn / 2) % turn - turn / 2).max() <= level
    for channel in (1, 2):
        check(ours[..., channel], theirs[..., channel])
    check(rensha.from_hsv(theirs, order=order), cv2.cvtColor(theirs, getattr(cv2, f"COLOR_HSV2{name}")))


def test_polar() -> None:
    x, y = (noise(np.float32, seed=seed) - 128 for seed in (0, 1))
    (length, angle), (their_length, their_angle) = rensha.to_polar(x, y), cv2.cartToPolar(x, y)
    check(length, their_length)
    assert gap(np.exp(1j * angle).view(np.float32), np.exp(1j * their_angle).view(np.float32)) < 1e-3


@each("border", BORDERS)
def test_pad(image: Image, border: Any) -> None:
    theirs = cv2.copyMakeBorder(image, 2, 4, 1, 400, BORDERS[border])
    check(rensha.pad(image, (1, 2, 400, 4), border=border), theirs, 0)


@each("interpolation", INTERPOLATIONS)
@each("size", [(92, 59), (30, 20), (WIDTH * 2, HEIGHT * 2), (233, 130)])
def test_resize(image: Image, interpolation: Any, size: tuple[int, int]) -> None:
    theirs = cv2.resize(image, size, interpolation=INTERPOLATIONS[interpolation])
    check(rensha.resize(image, size, interpolation=interpolation), theirs)


@each("interpolation", ["linear", "cubic", "lanczos"])
@each("size", [(92, 59), (13, 7), (233, 130), (30, 130)])
def test_antialiasing_is_pillows(interpolation: Any, size: tuple[int, int]) -> None:
    pillow, image = pytest.importorskip("PIL.Image"), noise(np.float32)
    method = {"linear": pillow.BILINEAR, "cubic": pillow.BICUBIC, "lanczos": pillow.LANCZOS}[interpolation]
    theirs = np.asarray(pillow.fromarray(image).resize(size, method))
    check(rensha.resize(image, size, interpolation=interpolation, antialias=True), theirs)


@each("interpolation", ["linear", "cubic"])
@each("border", BORDERS)
def test_warps(image: Image, interpolation: Any, border: Any) -> None:
    flags, mode = INTERPOLATIONS[interpolation], BORDERS[border]
    options: dict[str, Any] = {"interpolation": interpolation, "border": border}
    if image.dtype == np.int16 and interpolation == "linear":  # OpenCV rounds its positions in this type
        theirs = cv2.warpPerspective(image.astype(np.float32), WARP, SIZE, None, flags, mode)
        assert gap(rensha.warp_perspective(image, WARP, **options), theirs) < 0.6
        return
    check(
        rensha.warp_perspective(image, WARP, **options),
        cv2.warpPerspective(image, WARP, SIZE, None, flags, mode),
    )
    check(
        rensha.warp_affine(image, WARP[:2], (90, 120), inverse=True, **options),
        cv2.warpAffine(image, WARP[:2], (90, 120), None, flags | cv2.WARP_INVERSE_MAP, mode),
    )
    flow = noise(np.float32, 2) / 32 - 4
    places = flow + np.dstack(np.meshgrid(range(WIDTH), range(HEIGHT))).astype(np.float32)
    theirs = cv2.remap(image, places, None, flags, None, mode)
    check(rensha.remap(image, places, **options), theirs)
    check(rensha.warp_flow(image, flow, **options), theirs)


@each("border", FILTER_BORDERS)
def test_linear_filters(image: Image, border: Any) -> None:
    mode, taps = {"borderType": BORDERS[border]}, noise(np.float32)[:4, :7] / 4000
    check(rensha.box_blur(image, (6, 9), border=border), cv2.blur(image, (6, 9), **mode))
    check(rensha.filter_2d(image, taps, border=border), cv2.filter2D(image, -1, taps, **mode))
    across, down = taps[0] * 4, taps[:, 0] * 7
    check(
        rensha.separable_filter(image, across, down, border=border),
        cv2.sepFilter2D(image, -1, across, down, **mode),
    )


@each(("side", "sigma"), [(3, 0), (5, 0), (7, 0), (9, 0), (11, 0), (7, 1.5), (31, 5), (0, 0.9), (0, 2.3)])
def test_gaussian(image: Image, side: int, sigma: float) -> None:
    check(rensha.gaussian_blur(image, side, sigma), cv2.GaussianBlur(image, (side, side), sigma))


@each(
    ("dx", "dy", "size"), [(1, 0, 1), (0, 2, 1), (1, 0, 3), (1, 1, 3), (2, 0, 5), (1, 2, 7), (0, 1, "scharr")]
)
def test_derivatives(image: Image, dx: int, dy: int, size: Any) -> None:
    theirs = cv2.Sobel(
        image, cv2.CV_32F, dx, dy, ksize=cv2.FILTER_SCHARR if size == "scharr" else size, scale=0.5
    )
    check(rensha.derivative(image, dx, dy, size=size, scale=0.5), theirs)


def test_gradient_and_structure_tensor() -> None:
    image = noise(np.float32)
    check(
        rensha.gradient_magnitude(image), cv2.magnitude(*(cv2.Sobel(image, -1, dx, 1 - dx) for dx in (1, 0)))
    )
    xx, xy, yy = np.moveaxis(4 * rensha.structure_tensor(image, 5), 2, 0)
    check((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy), cv2.cornerMinEigenVal(image, 5))


def test_morphology(image: Image) -> None:
    operations = {
        rensha.erode: cv2.MORPH_ERODE,
        rensha.dilate: cv2.MORPH_DILATE,
        rensha.opening: cv2.MORPH_OPEN,
        rensha.closing: cv2.MORPH_CLOSE,
    }
    for ours, theirs in operations.items():
        for element in (np.ones((5, 5), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 7))):
            check(ours(image, element), cv2.morphologyEx(image, theirs, element), 0)
    lopsided = np.array([[1, 1, 0, 0], [0, 0, 0, 1]], np.uint8)
    check(
        rensha.dilate(image, lopsided, border="reflect"),
        cv2.dilate(image, lopsided, borderType=cv2.BORDER_REFLECT),
        0,
    )


def test_pyramids(image: Image) -> None:
    check(rensha.pyramid(image, 2)[1], cv2.pyrDown(image))
    check(rensha.pyramid_up(image)[:-2, :-2], cv2.pyrUp(image)[:-2, :-2])


def test_template_matching() -> None:
    image, pattern = noise(channels=3), noise(channels=3)[20:33, 40:60]
    methods: dict[Any, int] = {
        "squared_difference": cv2.TM_SQDIFF,
        "correlation": cv2.TM_CCORR_NORMED,
        "correlation_coefficient": cv2.TM_CCOEFF_NORMED,
    }
    for method, flag in methods.items():
        check(rensha.match_template(image, pattern, method=method), cv2.matchTemplate(image, pattern, flag))


def test_reductions(image: Image) -> None:
    mask, plane = (noise(seed=1) > 99).view(np.uint8), cv2.extractChannel(image, 0)
    sums = np.atleast_1d(rensha.sum(image))
    assert sums == pytest.approx(cv2.sumElems(image)[: len(sums)], 1e-6)
    assert rensha.mean_std(image, mask=mask).ravel() == pytest.approx(
        np.ravel(cv2.meanStdDev(image, mask=mask)), 1e-5
    )
    assert tuple(rensha.min_max(plane, mask=mask)) == cv2.minMaxLoc(plane, mask)
    kinds: dict[Any, int] = {"l1": cv2.NORM_L1, "l2": cv2.NORM_L2, "inf": cv2.NORM_INF}
    for kind, flag in kinds.items():
        assert rensha.norm(image, kind, mask=mask) == pytest.approx(cv2.norm(image, flag, mask), 1e-6)


def pairs(spectrum: Image) -> Image:
    return np.dstack([spectrum.real, spectrum.imag])


def test_spectra_and_products() -> None:
    image = noise(np.float32) - 128
    for rows in (False, True):
        spectrum, flags = rensha.dft(image, rows=rows), cv2.DFT_ROWS * rows
        check(pairs(spectrum), cv2.dft(image, flags=flags | cv2.DFT_COMPLEX_OUTPUT))
        check(
            pairs(rensha.inverse_dft(spectrum, rows=rows)),
            cv2.idft(pairs(spectrum), flags=flags | cv2.DFT_SCALE),
        )
    product = rensha.multiply_spectra(spectrum, spectrum[::-1], conjugate=True)
    check(pairs(product), cv2.mulSpectrums(pairs(spectrum), pairs(spectrum[::-1]), 0, conjB=True))
    check(rensha.magnitude(spectrum), cv2.magnitude(spectrum.real.copy(), spectrum.imag.copy()))
    check(
        rensha.gemm(image, image, alpha=2, b_form="transposed"),
        cv2.gemm(image, image, 2, None, 0, flags=cv2.GEMM_2_T),
    )


def test_phase_correlation() -> None:
    image = noise(np.float32)[:96, :128]
    moved = np.roll(image, (3, -7), (0, 1))
    assert gap(rensha.phase_correlate(image, moved)[:2], cv2.phaseCorrelate(image, moved)[0]) < 0.01


def test_crops_are_a_blob() -> None:
    image, boxes, mean = noise(np.float32, 3), [(10, 5, 90, 80), (100, 60, 120, 97)], (120, 110, 100)
    cuts = [image[y0:y1, x0:x1] for x0, y0, x1, y1 in boxes]
    theirs = cv2.dnn.blobFromImages(cuts, 1 / 58, (48, 32), mean, swapRB=True)
    check(rensha.crop_resize(image, boxes, (48, 32), mean=mean, std=58, channels=(2, 1, 0)), theirs)


# The differences, in the order of docs/opencv.md.


def row(*values: float, dtype: Any = np.uint8) -> Image:
    return np.array([values], dtype)


def test_nearest_resizing_is_centred() -> None:
    ramp = row(*range(9))
    assert rensha.resize(ramp, (3, 1), interpolation="nearest").tolist() == [[1, 4, 7]]
    assert cv2.resize(ramp, (3, 1), interpolation=cv2.INTER_NEAREST_EXACT).tolist() == [[1, 4, 7]]
    assert cv2.resize(ramp, (3, 1), interpolation=cv2.INTER_NEAREST).tolist() == [[0, 3, 6]]


def test_area_averages_one_axis_while_enlarging_the_other() -> None:
    spike = row(0, 0, 0, 100, 0, 0, 0, 0)
    assert rensha.resize(spike, (2, 2), interpolation="area")[0].tolist() == [25, 0]
    assert cv2.resize(spike, (2, 2), interpolation=cv2.INTER_AREA)[0].tolist() == [0, 0]


def test_nearest_warps_take_the_later_of_two_pixels() -> None:
    ramp, shift = row(1, 2, 3, 4, 5), np.array([[1, 0, -0.5], [0, 1, 0]])
    assert rensha.warp_affine(ramp, shift, (4, 1), interpolation="nearest").tolist() == [[2, 3, 4, 5]]
    assert cv2.warpAffine(ramp, shift, (4, 1), flags=cv2.INTER_NEAREST).tolist() == [[1, 3, 3, 5]]
    image = noise()
    theirs = cv2.warpPerspective(image, WARP, SIZE, flags=cv2.INTER_NEAREST)
    assert np.mean(rensha.warp_perspective(image, WARP, interpolation="nearest") != theirs) < 1e-3


def test_lanczos_warps_do_not_round_positions() -> None:
    image = noise(np.float32)
    shifts = [np.array([[1, 0, x], [0, 1, 0]]) for x in (0.25, 0.26)]
    ours = [rensha.warp_affine(image, shift, interpolation="lanczos") for shift in shifts]
    theirs = [cv2.warpAffine(image, shift, SIZE, flags=cv2.INTER_LANCZOS4) for shift in shifts]
    check(ours[0], theirs[0])
    assert gap(*theirs) == 0
    assert gap(*ours) > 1


def test_a_matrix_without_an_inverse_is_refused() -> None:
    flattening = np.array([[1.0, 2, 0], [2, 4, 0]])
    assert np.ptp(cv2.warpAffine(noise(), flattening, SIZE)) == 0
    with pytest.raises(ValueError, match="inverse"):
        rensha.warp_affine(noise(), flattening)


def test_gaussian_taps_are_not_rounded_to_8_bits() -> None:
    stripes = np.tile(row(255, 0, 0), (3, 200))
    exact = cv2.GaussianBlur(stripes.astype(np.float64), (301, 1), 50)
    assert gap(rensha.gaussian_blur(stripes, (301, 1), 50), exact) < 1
    assert gap(cv2.GaussianBlur(stripes, (301, 1), 50), exact) > 1


def test_filters_can_wrap() -> None:
    assert rensha.box_blur(row(90, 0, 0, 0), (3, 1), border="wrap").tolist() == [[30, 30, 0, 30]]
    with pytest.raises(cv2.error):
        cv2.filter2D(noise(), -1, np.ones((3, 3)), borderType=cv2.BORDER_WRAP)


@each("weights", ["box", "gaussian"])
def test_adaptive_thresholds_are_not_rounded(weights: Any) -> None:
    image, method = (
        noise(),
        cv2.ADAPTIVE_THRESH_MEAN_C if weights == "box" else cv2.ADAPTIVE_THRESH_GAUSSIAN_C,
    )
    blur = cv2.blur if weights == "box" else lambda *given, **named: cv2.GaussianBlur(*given, 0, **named)
    excess = image - (blur(image.astype(np.float64), (11, 11), borderType=cv2.BORDER_REPLICATE) - 2)
    ours = rensha.adaptive_threshold(image, 11, 2, weights=weights)
    differs = ours != cv2.adaptiveThreshold(image, 255, method, cv2.THRESH_BINARY, 11, 2)
    assert differs.any()
    assert np.abs(excess[differs]).max() < 0.51
    assert ((ours > 0) == (excess > 0))[np.abs(excess) > 0.01].all()


def test_opening_by_an_even_element_does_not_shift() -> None:
    bar, pair = row(0, 0, 9, 9, 9, 0, 0), np.ones((1, 2), np.uint8)
    assert rensha.opening(bar, pair).tolist() == bar.tolist()
    assert cv2.morphologyEx(bar, cv2.MORPH_OPEN, pair).tolist() == np.roll(bar, 1).tolist()


def test_pyramid_up_has_one_border_on_all_sides() -> None:
    image = noise(np.float32)
    check(rensha.pyramid_up(image, border="replicate")[2:, 2:], cv2.pyrUp(image)[2:, 2:])
    assert gap(rensha.pyramid_up(image)[-2:], cv2.pyrUp(image)[-2:]) > 1


def test_a_flat_template_correlates_with_nothing() -> None:
    flat = np.full((5, 5), 7, np.uint8)
    assert (rensha.match_template(noise(), flat) == 0).all()
    assert (cv2.matchTemplate(noise(), flat, cv2.TM_CCOEFF_NORMED) == 1).all()


def test_figures_of_no_pixels_are_nan() -> None:
    image, nothing = noise(), np.zeros((HEIGHT, WIDTH), np.uint8)
    assert np.isnan([*rensha.mean_std(image, mask=nothing), rensha.min_max(image, mask=nothing).min]).all()
    assert not np.any([*np.ravel(cv2.meanStdDev(image, mask=nothing)), cv2.minMaxLoc(image, nothing)[0]])


def test_the_inverse_dft_is_scaled() -> None:
    ones = np.ones((4, 8), np.float32)
    assert gap(rensha.inverse_dft(rensha.dft(ones), real_width=8), ones) < 1e-6
    assert gap(cv2.idft(cv2.dft(ones)), 32 * ones) < 1e-4
