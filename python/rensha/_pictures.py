"""PNG, JPEG and TIFF files, with their values as they are stored."""

from typing import Any

from numpy.typing import NDArray

from . import _core
from ._arrays import adopt
from ._types import AnyArray, Layout, Path


def read_picture(path: Path) -> NDArray[Any]:
    """An upright picture of uint8, uint16 or float32: HxW if grey, or else grey and alpha, RGB or RGBA."""
    return read_picture_and_profile(path)[0]


def read_picture_and_profile(path: Path) -> tuple[NDArray[Any], bytes | None]:
    """`read_picture`, and the file's ICC profile if it has one."""
    description, profile = _core.read_picture(path)
    pixels = adopt(*description)
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels, profile


def write_picture(
    path: Path,
    image: AnyArray,
    *,
    quality: int = 95,
    profile: bytes | None = None,
    force: bool = False,
    layout: Layout = None,
) -> None:
    """Writes uint8, uint16, or floats whose white is 1, as .png, .jpg or .tif.

    A PNG takes floats as 16 bits, and a JPEG all as 8 bits, at a `quality` of 1 to 100. `profile` is an ICC
    profile. An existing file is replaced only with `force`, and a failure leaves nothing behind.
    """
    _core.write_picture(image, path, quality, force, profile, layout)
