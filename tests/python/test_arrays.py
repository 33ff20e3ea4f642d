"""Layouts, views, `out`, and what is refused."""

from collections.abc import Callable
from typing import Any

import kinds
import numpy as np
import pytest
import rensha as rn
from kinds import Kind, noise

IMAGE = noise((10, 12, 3))
ERODED = rn.erode(IMAGE)


def test_channels_first(kind: Kind) -> None:
    planar = kind.make(IMAGE.transpose(2, 0, 1))
    assert np.array_equal(kind.read(rn.erode(planar, layout="chw")), ERODED.transpose(2, 0, 1))
    with pytest.raises(ValueError, match='say layout="chw"'):
        rn.erode(planar)
    with pytest.raises(ValueError, match='say layout="hwc"'):
        rn.erode(kind.make(IMAGE), layout="chw")


def test_a_lone_channel_keeps_its_axis(kind: Kind) -> None:
    assert rn.erode(kind.make(IMAGE[..., :1])).shape == (10, 12, 1)
    assert rn.erode(kind.make(IMAGE[None, ..., 0]), layout="chw").shape == (1, 10, 12)
    assert rn.erode(kind.make(IMAGE[:, :1, 0])).shape == (10, 1)


def test_views(mutable: Kind) -> None:
    views: list[Callable[[Any], Any]] = [lambda a: a[1::2, 2:9, 1:], lambda a: a.swapaxes(0, 1)]
    if not mutable.name.startswith("torch"):
        views.append(lambda a: a[::-1, ::-2, ::-1])
    for dtype in np.uint8, np.float32:
        image = IMAGE.astype(dtype)
        for view in views:
            expected = rn.erode(view(image).copy())
            assert np.array_equal(mutable.read(rn.erode(view(mutable.make(image)))), expected)
            whole = mutable.make(np.zeros_like(image))
            rn.erode(mutable.make(view(image)), out=view(whole))
            assert np.array_equal(view(mutable.read(whole)), expected)
            assert mutable.read(whole).sum() == expected.sum()


def test_read_only_unaligned_and_broadcast_inputs() -> None:
    odd = np.frombuffer(b"\0" + IMAGE.astype(np.float32).tobytes(), np.float32, offset=1).reshape(IMAGE.shape)
    assert np.array_equal(rn.erode(odd), ERODED)
    assert (rn.erode(np.broadcast_to(np.uint8(7), (5, 6))) == 7).all()


def test_out(mutable: Kind) -> None:
    image = mutable.make(IMAGE)
    assert rn.erode(image, out=image) is image
    assert np.array_equal(mutable.read(image), ERODED)
    wide = mutable.make(np.zeros(IMAGE.shape, np.float32))
    assert np.array_equal(mutable.read(rn.multiply(image, 1000, out=wide)), ERODED * 1000.0)
    planes = [mutable.make(IMAGE[..., 0]) for _ in range(3)]
    assert rn.split_channels(image, out=planes)[2] is planes[2]
    assert np.array_equal(mutable.read(planes[2]), ERODED[..., 2])
    figures = mutable.make(np.zeros((3, 2)))
    rn.mean_std(image, out=figures.T)
    np.testing.assert_allclose(mutable.read(figures)[:, 0], ERODED.mean((0, 1)))


def test_overlapping_copy(mutable: Kind) -> None:
    image = mutable.make(IMAGE)
    rn.copy(image[:-1], out=image[1:])
    assert np.array_equal(mutable.read(image)[1:], IMAGE[:-1])


def test_copy_to_and_from_numpy(mutable: Kind) -> None:
    there, back = mutable.make(np.zeros_like(IMAGE)), np.zeros_like(IMAGE)
    assert rn.copy(IMAGE, out=there) is there
    assert rn.copy(there, out=back) is back
    assert np.array_equal(back, IMAGE)


def test_unfit_out_is_untouched(kind: Kind) -> None:
    image = kind.make(IMAGE)
    unfit = [
        (IMAGE[1:], ValueError, r"out has shape \(9, 12, 3\), but needs \(10, 12, 3\)"),
        (IMAGE.astype("f4"), TypeError, "out is of float32, but needs uint8"),
    ]
    for values, error, words in [(IMAGE, TypeError, "JAX")] if kind.name.startswith("jax") else unfit:
        out = kind.make(values)
        with pytest.raises(error, match=words):
            rn.erode(image, out=out)
        assert np.array_equal(kind.read(out), values)


READ_ONLY = np.frombuffer(IMAGE.tobytes(), np.uint8).reshape(IMAGE.shape)
BROADCAST = np.lib.stride_tricks.as_strided(IMAGE.copy(), strides=(0, 3, 1))
GREY = IMAGE[..., 0].astype(np.float32)
REFUSALS: list[tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any], type[Exception], str]] = [
    (rn.erode, (None,), {}, TypeError, "image must be an array"),
    (rn.erode, ("photo.png",), {}, TypeError, "not 'photo.png'"),
    (rn.erode, (object(),), {}, ValueError, r"shape \(\)"),
    (rn.erode, (IMAGE.astype(np.int64),), {}, TypeError, "image is of type int64"),
    (rn.erode, (IMAGE.astype(">u2"),), {}, TypeError, ">u2"),
    (rn.erode, (IMAGE.astype(np.float64),), {}, TypeError, "f64"),
    (rn.erode, (np.ma.masked_equal(IMAGE, 0),), {}, TypeError, "masked"),
    (rn.erode, (IMAGE[None],), {}, ValueError, "an image is HxW"),
    (rn.erode, (IMAGE[None, None],), {}, ValueError, "5 axes"),
    (rn.erode, (IMAGE[:0],), {}, ValueError, "sides are 1 to"),
    (rn.erode, (IMAGE,), {"layout": "nchw"}, ValueError, "hwc|chw"),
    (rn.erode, (IMAGE,), {"out": READ_ONLY}, ValueError, "out is read-only"),
    (rn.erode, (IMAGE,), {"out": BROADCAST}, ValueError, "share memory"),
    (rn.erode, (IMAGE,), {"out": IMAGE.tolist()}, TypeError, "not list"),
    (rn.fill, (READ_ONLY, 0), {}, ValueError, "image is read-only"),
    (rn.resize, (IMAGE, 5), {}, TypeError, r"size takes \(width, height\), not 5"),
    (rn.resize, (IMAGE, (5, 0)), {}, ValueError, r"size is \(5, 0\)"),
    (rn.resize, (IMAGE, (5.5, 4)), {}, TypeError, "whole numbers"),
    (rn.resize, (IMAGE, (2**32 + 5, 4)), {}, ValueError, "out of range"),
    (rn.resize, (IMAGE, (5, 4, 3)), {}, ValueError, "3 values, but needs 2"),
    (rn.resize, (IMAGE, (5, 4)), {"interpolation": "lin"}, ValueError, "interpolation is 'lin'"),
    (rn.resize, (IMAGE, (5, 4)), {"interpolation": 1}, TypeError, "interpolation is 1"),
    (rn.crop_resize, (IMAGE, [[0, 0, 4, 4]] * 99999, (2**20, 2**20)), {}, MemoryError, "allocate"),
    (rn.pad, (IMAGE, -1), {}, ValueError, "negative"),
    (rn.pad, (IMAGE, 1), {"border": (1, 2)}, ValueError, "border has 2 values, but needs 3"),
    (rn.convert, (IMAGE, "int64"), {}, TypeError, "dtype is 'int64'"),
    (rn.add, (IMAGE, IMAGE[1:]), {}, ValueError, "12x9x3"),
    (rn.warp_affine, (IMAGE, np.eye(2)), {}, ValueError, r"needs \(2, 3\)"),
    (rn.warp_affine, (IMAGE, np.ones((3, 3))), {}, ValueError, "warp_perspective"),
    (rn.separable_filter, (IMAGE, [], [1]), {}, ValueError, "across"),
    (rn.filter_2d, (IMAGE, [[1j]]), {}, TypeError, "taps"),
    (rn.match_template, (IMAGE[1:], IMAGE), {}, ValueError, "higher"),
    (rn.look_up, (IMAGE, np.arange(256)), {}, TypeError, "table is of type int64"),
    (rn.sum, (IMAGE,), {"mask": GREY}, TypeError, "mask"),
    (rn.split_channels, (IMAGE,), {"out": [GREY]}, ValueError, "1 arrays, but needs 3"),
    (rn.merge_channels, ([],), {}, ValueError, "planes"),
    (rn.merge_channels, ([GREY] * 5,), {}, ValueError, "planes"),
    (rn.pyramid, (IMAGE, 0), {}, ValueError, "levels"),
    (rn.crop_resize, (IMAGE, [0, 0, 4, 4], (2, 2)), {}, ValueError, r"\(N, 4\)"),
    (rn.crop_resize, (IMAGE, [[0, 0, 4, 4]], 2), {}, TypeError, "width, height"),
    (rn.crop_resize, (IMAGE, [[0, 0, 4, 4]], (2, 2)), {"channels": [0] * 5}, ValueError, "channels"),
    (rn.dft, (IMAGE,), {}, ValueError, "one or two axes"),
    (rn.dft, (GREY.astype(np.float64),), {}, TypeError, "f64"),
    (rn.inverse_dft, (GREY.astype("c8"),), {"real_width": 5}, ValueError, "real_width"),
    (rn.gemm, (GREY, GREY.T), {"beta": 1}, ValueError, "beta"),
    (rn.set_threads, (-1,), {}, ValueError, "count"),
]


@pytest.mark.parametrize("refusal", REFUSALS, ids=lambda refusal: refusal[0].__name__)
def test_refusal(refusal: Any) -> None:
    function, arguments, keywords, error, words = refusal
    with pytest.raises(error, match=words):
        function(*arguments, **keywords)


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_torch_peculiarities(name: str) -> None:
    kind = kinds.load(name)
    torch = kind.module
    learnt = kind.make(GREY).requires_grad_()
    with pytest.raises(ValueError, match="requires grad"):
        rn.erode(learnt)
    with torch.no_grad():
        assert np.array_equal(kind.read(rn.erode(torch.nn.Parameter(learnt))), ERODED[..., 0])
    saved = kind.make(GREY)
    loss = (learnt * saved).sum()
    rn.erode(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert rn.fill(rn.erode(learnt), 2).sum() == 2 * GREY.size
    spectrum = kind.make(GREY * np.complex64(1 + 2j))
    assert np.array_equal(kind.read(rn.copy(spectrum.conj().imag)), -2 * GREY)
    np.testing.assert_allclose(kind.read(rn.multiply_spectra(spectrum, spectrum.conj())), 5 * GREY**2, 1e-6)
    with pytest.raises(ValueError, match="conjugate"):
        rn.dft(spectrum, out=spectrum.conj())
    with pytest.raises(ValueError, match="fits both layouts"):
        rn.erode(kind.make(IMAGE[:3]))
    with pytest.raises(TypeError, match="bfloat16"):
        rn.erode(kind.make(GREY).bfloat16())
    assert rn.convert(kind.make(IMAGE), torch.float16).dtype == torch.float16


def test_jax_peculiarities() -> None:
    kind = kinds.load("jax-cpu")
    jax, image = kind.module, kind.make(IMAGE)
    with pytest.raises(TypeError, match="traced"):
        jax.jit(rn.erode)(image)
    assert rn.convert(image, jax.numpy.float16).dtype == np.float16
    assert np.array_equal(jax.jit(lambda x: jax.pure_callback(rn.erode, x, x))(image), ERODED)
