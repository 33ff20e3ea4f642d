/* Image operations. docs/images.md has the rules that they share:
 *
 * - Arrays have 1 to 4 channels, in any layout, on the host or the context's device. They may overlap.
 * - "Pixel types" are u8, u16, s16, f16 and f32. "Any type" adds s8, s32 and f64.
 * - A destination has its source's size, channels and type, unless a call says otherwise.
 * - Integer results round to nearest, ties to even, and saturate; NaN gives 0. */
#ifndef RENSHA_IMAGE_H
#define RENSHA_IMAGE_H

#include "rensha/components.h"
#include "rensha/crop.h"
#include "rensha/filter.h"
#include "rensha/fourier.h"
#include "rensha/gemm.h"
#include "rensha/pixels.h"
#include "rensha/reduce.h"
#include "rensha/warp.h"

#endif
