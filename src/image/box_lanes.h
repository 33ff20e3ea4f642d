/* What a resampling tile does: its image, its box and its result. A tile finds that itself, so boxes can stay
 * on the device and differ in any way. */
#ifndef RN_IMAGE_BOX_LANES_H
#define RN_IMAGE_BOX_LANES_H

#include "image/axis_lanes.h"
#include "image/resample_kernel.h"
#include "rensha/crop.h"

typedef struct job {
    rn_view from, to; /* at the tile's layer */
    rn_axis axes[2];
    /* By channel of the result. */
    float source[PER_DEVICE(LANES, 4)], gain[PER_DEVICE(LANES, 4)], offset[PER_DEVICE(LANES, 4)],
        fill[PER_DEVICE(LANES, 4)];
    bool fills;
} job;

/* A GPU gives each direction to a warp. */
#define FOR_DIRECTIONS(down)                                                                  \
    for (int down = PER_DEVICE(0, threadIdx.x % SPREAD ? 2 : threadIdx.x / SPREAD); down < 2; \
         down += PER_DEVICE(1, 2))

INLINE bool read_box(const resample_args *a, int index, float *box, rn_view *image) {
    const uint8_t *row = rn_view_row(&a->boxes, index, 0);
    const int bytes = rn_element_bytes(a->boxes.type), skip = a->boxes.width - 4;
    const float chosen = skip ? (float)load_one(row, a->boxes.type) : 0;
    bool valid = chosen >= 0 && chosen < (float)a->image_count && chosen == floorf(chosen);
    TIMES(i, 4)
        box[i] = (float)load_one(row + (skip + i) * bytes, a->boxes.type), valid &= fabsf(box[i]) <= 0x1p22f;
    if (valid && a->images) *image = a->images[(int)chosen];
    if (a->method.antialias || a->method.kind == RN_INTERPOLATE_AREA)
        valid &= box[2] - box[0] <= (float)(image->width + RN_MAX_BOX_EXCESS) &&
                 box[3] - box[1] <= (float)(image->height + RN_MAX_BOX_EXCESS);
    return valid && box[2] > box[0] && box[3] > box[1];
}

/* A box that is not valid covers no result. */
INLINE rn_axis axis_of_box(const resample_args *a, int index, int down, rn_view *from, const rn_view *to,
                           bool *fills) {
    float box[4];
    const bool valid = read_box(a, index, box, from);
    if (!valid) box[0] = box[1] = 0, box[2] = box[3] = 1;
    const double start = down ? box[1] : box[0], end = down ? box[3] : box[2];
    const int room = down ? to->height : to->width;
    int size = room;
    if (a->letterbox) {
        const double other = down ? (double)box[2] - box[0] : (double)box[3] - box[1];
        size =
            (int)fmin(fmax(rint((end - start) * (down ? to->width : to->height) / other), 1.0), (double)room);
    }
    const bool inside =
        box[0] >= 0 && box[1] >= 0 && box[2] <= (float)from->width && box[3] <= (float)from->height;
    *fills = !valid || a->letterbox || (!inside && a->edge.mode == RN_BORDER_CONSTANT);
    rn_axis s = rn_make_axis(a->method, start, end, size, room);
    if (!valid) s.begin = -size;
    return s;
}

/* Fills in one axis, and with the first all the rest. Returns the result. */
INLINE rn_view plan_job(const resample_args *a, int z, int down, job *j) {
    const int box = a->layers > 1 ? z / a->layers : z, index = a->first_box + box,
              layer = z - box * a->layers;
    rn_view from = a->from, to = a->crops ? a->crops[index] : a->to;
    bool fills = a->edge.mode == RN_BORDER_CONSTANT;
    j->axes[down] = a->boxes.data ? axis_of_box(a, index, down, &from, &to, &fills) : a->axes[down];
    if (down) return to;
    if (a->boxes.data)
        to.data += index * a->crop_stride;
    else
        from.data += a->from_plane[index], to.data += a->to_plane[index];
    if (from.layers > 1)
        from.data += a->order[layer] * from.layer_stride, to.data += layer * to.layer_stride, to.layers = 1;
    j->from = from, j->to = to, j->fills = fills;
    TIMES(c, 4) {
        const int own = (c + layer) & 3, source = a->order[own] & 3;
        j->source[c] = from.layers > 1 ? 0 : (float)source;
        j->gain[c] = a->gain[own], j->offset[c] = a->offset[own],
        j->fill[c] = a->edge.value[source] * a->gain[own];
    }
    return to;
}

#endif
