"""Burst photography and image operations, with the same results on CPUs and NVIDIA GPUs.

Functions take arrays of NumPy, PyTorch, CuPy or JAX without a copy. They work on the first array's device and
its library's current stream, and answer with that library's arrays. These keywords mean the same everywhere:

layout: Images are HxW, or HxWxC with 1 to 4 channels. With "chw", all in the call are CxHxW.
out: An array to write the result to, which is then returned. It may be a view, or overlap an input.
dtype: The result's type, as any of those libraries names it; by default that of `out` or of the image.
border: What lies beyond the edge: "replicate", "reflect", "reflect_101", "wrap", or a constant's value.

Sizes are (width, height), and places (x, y).
"""

from . import _core
from ._crop import crop_resize
from ._errors import InputError
from ._features import Features, corners, sift, sift_describe, sift_keypoints, sift_orient
from ._filter import (
    adaptive_threshold,
    box_blur,
    derivative,
    filter_2d,
    gaussian_blur,
    gradient,
    gradient_magnitude,
    match_template,
    pyramid,
    pyramid_down,
    pyramid_up,
    separable_filter,
    structure_tensor,
)
from ._flow import (
    FlowOptions,
    FlowSequence,
    TrackOptions,
    Tracks,
    draw_flow,
    flow,
    read_flow,
    track_points,
    write_flow,
)
from ._fourier import dft, fourier_filter, gemm, inverse_dft, magnitude, multiply_spectra, phase_correlate
from ._matching import (
    Fit,
    Matches,
    Neighbours,
    fit_affine,
    fit_homography,
    match,
    match_nearest,
    match_radius,
)
from ._merge import merge
from ._merged import FrameSummary, Merged, Summary
from ._morphology import closing, dilate, erode, opening
from ._pictures import read_picture, read_picture_and_profile, write_picture
from ._pixels import (
    add,
    add_weighted,
    clamp,
    convert,
    copy,
    difference,
    divide,
    extract_channel,
    fill,
    from_hsv,
    in_range,
    insert_channel,
    look_up,
    maximum,
    merge_channels,
    minimum,
    multiply,
    split_channels,
    subtract,
    threshold,
    to_grey,
    to_hsv,
    to_polar,
    transpose,
)
from ._reduce import Extremes, mean_std, min_max, norm, sum
from ._runtime import free_scratch, get_threads, set_threads
from ._warp import pad, remap, resize, warp_affine, warp_flow, warp_perspective

__version__ = _core.VERSION

to_gray = to_grey

__all__ = [
    "Extremes",
    "Features",
    "Fit",
    "FlowOptions",
    "FlowSequence",
    "FrameSummary",
    "InputError",
    "Matches",
    "Merged",
    "Neighbours",
    "Summary",
    "TrackOptions",
    "Tracks",
    "adaptive_threshold",
    "add",
    "add_weighted",
    "box_blur",
    "clamp",
    "closing",
    "convert",
    "copy",
    "corners",
    "crop_resize",
    "derivative",
    "dft",
    "difference",
    "dilate",
    "divide",
    "draw_flow",
    "erode",
    "extract_channel",
    "fill",
    "filter_2d",
    "fit_affine",
    "fit_homography",
    "flow",
    "fourier_filter",
    "free_scratch",
    "from_hsv",
    "gaussian_blur",
    "gemm",
    "get_threads",
    "gradient",
    "gradient_magnitude",
    "in_range",
    "insert_channel",
    "inverse_dft",
    "look_up",
    "magnitude",
    "match",
    "match_nearest",
    "match_radius",
    "match_template",
    "maximum",
    "mean_std",
    "merge",
    "merge_channels",
    "min_max",
    "minimum",
    "multiply",
    "multiply_spectra",
    "norm",
    "opening",
    "pad",
    "phase_correlate",
    "pyramid",
    "pyramid_down",
    "pyramid_up",
    "read_flow",
    "read_picture",
    "read_picture_and_profile",
    "remap",
    "resize",
    "separable_filter",
    "set_threads",
    "sift",
    "sift_describe",
    "sift_keypoints",
    "sift_orient",
    "split_channels",
    "structure_tensor",
    "subtract",
    "sum",
    "threshold",
    "to_gray",
    "to_grey",
    "to_hsv",
    "to_polar",
    "track_points",
    "transpose",
    "warp_affine",
    "warp_flow",
    "warp_perspective",
    "write_flow",
    "write_picture",
]
