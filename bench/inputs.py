"""The images that operations are timed on, and the buffers that hold them."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .library import Context, ffi

DTYPES = {"u8": "u1", "u16": "u2", "s16": "i2", "f16": "f2", "f32": "f4", "f64": "f8"}
WARP = np.array([[0.95, 0.05, 40], [-0.04, 0.97, 80], [-5e-6, 4e-6, 1]])


def data(name: str) -> Path | None:
    """A folder or file of the real data. With $RENSHA_PHOTOS, none that the code was tuned on is used."""
    path = Path(os.environ.get("RENSHA_DATA", "../shared/data")) / name
    return path if path.exists() and "RENSHA_PHOTOS" not in os.environ else None


@cache
def mosaic() -> NDArray[Any]:
    """The photos of $RENSHA_PHOTOS, or Kodak's, in a 5x5 grid of 768x512, as RGB; or random pixels."""
    folder = data("kodak") or Path(os.environ.get("RENSHA_PHOTOS", "no photos"))
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".png", ".jpg"))[:25]
    if not paths:
        print("(random pixels: there are no photos)")
        return np.random.default_rng(0).integers(0, 256, (5 * 512, 5 * 768, 3), np.uint8)
    photos = [np.asarray(cv2.imread(str(paths[i % len(paths)]))) for i in range(25)]
    lying = [tiled(np.rot90(p, -1) if p.shape[0] > p.shape[1] else p, 768, 512) for p in photos]
    return np.vstack([np.hstack(lying[i : i + 5]) for i in range(0, 25, 5)])[..., ::-1]


def tiled(tile: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    repeats = (-(-height // tile.shape[0]), -(-width // tile.shape[1]), 1)[: tile.ndim]
    return np.tile(tile[:height, :width], repeats)[:height, :width].copy()


def moved(image: NDArray[Any]) -> NDArray[Any]:
    """The next frame of a video."""
    return cv2.warpPerspective(image, np.eye(3) + (WARP - np.eye(3)) / 20, image.shape[1::-1])


@dataclass(frozen=True)
class Shape:
    """`kind` is like u8, u8x3 or "u8x3 planar". Two channels of f32 are a map."""

    kind: str
    width: int
    height: int

    @property
    def planar(self) -> bool:
        return self.kind.endswith(" planar")

    def blank(self) -> NDArray[Any]:
        name, _, channels = self.kind.removesuffix(" planar").partition("x")
        sides, depth = (self.height, self.width), (int(channels),) if channels else ()
        return np.zeros(depth + sides if self.planar else sides + depth, DTYPES[name])

    def picture(self) -> NDArray[Any]:
        image = self.blank()
        pixels = np.moveaxis(image, 0, 2) if self.planar else np.atleast_3d(image)
        if self.kind == "f32x2":
            x, y = np.arange(self.width), np.arange(self.height)[:, None]
            pixels[..., 0], pixels[..., 1] = x + 9 * np.sin(y / 50), y + 9 * np.cos(x / 70)
            return image
        colour = tiled(mosaic(), self.width, self.height)
        if pixels.shape[2] == 1:
            pixels[..., 0] = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
        else:
            pixels[:] = colour if pixels.shape[2] == 3 else colour[..., [0, 1, 2, 0][: pixels.shape[2]]]
        return image


class Buffer:
    """An image on the context's device: `array` for us, `host` for OpenCV and `data` for NPP.

    On a CPU they are one memory, so that neither side has the luckier addresses.
    """

    def __init__(self, context: Context, shape: Shape, pixels: "NDArray[Any] | Buffer") -> None:
        self.context, self.width, self.height = context, shape.width, shape.height
        values = pixels.host if isinstance(pixels, Buffer) else pixels
        self.host: NDArray[Any] = values if context.on_gpu else values.copy()
        rows = self.host.reshape(-1, shape.width) if shape.planar else self.host
        self.memory: Any = context.wrap(rows)
        if context.on_gpu:
            source = pixels.memory if isinstance(pixels, Buffer) else self.memory
            self.memory = context.empty(rows.dtype, source.width, source.height, source.channels)
            context.copy(source, self.memory)
        self.array = ffi.new("rn_array *", self.memory[0])
        self.data, self.step = self.array.data, self.array.row_stride
        if shape.planar:
            self.array.height, self.array.channels = shape.height, len(values)
            self.array.channel_stride = self.step * shape.height
        views = [context.lib.rn_array_channels(self.array, c, 1) for c in range(self.array.channels)]
        self.planes = ffi.new("rn_array[]", views)

    def read(self) -> NDArray[Any]:
        return self.context.download(self.memory).reshape(self.host.shape)
