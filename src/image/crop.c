#include "rensha/crop.h"

#include <stdlib.h>

#include "image/call.h"
#include "image/resample.h"
#include "rensha/reduce.h"

/* The images or the crops of a call. */
typedef struct group {
    const rn_array *arrays;
    int count;
    int64_t stride; /* between crops that are all like the first; 0 for a list */
    bool listed;
    rn_view *views; /* one, or one for each of a list */
    bool staged;
    int64_t view_stride;
} group;

rn_crop_options rn_crop_defaults(void) {
    return (rn_crop_options){
        .interpolation = RN_INTERPOLATE_LINEAR, .order = {0, 1, 2, 3}, .scale = 1, .deviation = {1, 1, 1, 1}};
}

static int described(const group *g) { return g->listed ? g->count : 1; }

static rn_array member(const group *g, int i) {
    rn_array array = g->arrays[g->listed ? i : 0];
    array.data = (char *)array.data + i * g->stride;
    return array;
}

static rn_status check_group(rn_context *context, const group *g, const char *role, unsigned types) {
    RN_TRY(rn_check_input(context, g->arrays, role, types));
    for (const rn_array *a = g->arrays + 1; a < g->arrays + described(g); a++)
        RN_TRY(rn_check_shaped(context, a, role, RN_ONLY(g->arrays->type), a->width, a->height,
                               g->arrays->channels));
    return RN_OK;
}

/* The bytes from the first of a group on a device to its last. */
static void find_extent(const group *g, rn_device device, intptr_t *extent) {
    extent[0] = INTPTR_MAX, extent[1] = INTPTR_MIN;
    for (int i = 0; i < g->count; i = g->listed || i == g->count - 1 ? i + 1 : g->count - 1) {
        const rn_array array = member(g, i);
        intptr_t begin, end;
        rn_array_extent(&array, &begin, &end);
        if (array.device == device)
            extent[0] = begin < extent[0] ? begin : extent[0], extent[1] = end > extent[1] ? end : extent[1];
    }
}

static bool overlaps(const rn_array *array, rn_device device, const intptr_t *extent) {
    intptr_t begin, end;
    rn_array_extent(array, &begin, &end);
    return array->device == device && begin < extent[1] && extent[0] < end;
}

/* Whether the kernel can take every array as it is, all planar or all not. */
static bool take_views(const rn_context *context, group *g, bool written) {
    bool usable = g->stride % rn_element_bytes(g->arrays->type) == 0;
    for (int i = 0; usable && i < described(g); i++)
        usable = rn_try_view(context, &g->arrays[i], &g->views[i]) &&
                 g->views[i].layers == g->views->layers && (g->views[i].stride > 0 || !written);
    g->view_stride = g->stride;
    return usable;
}

/* Gives the group packed stand-ins in one block of scratch. */
static rn_status stage(rn_context *context, group *g) {
    rn_arena arena = {0};
    for (int round = 0; round < 2; round++) {
        if (round) RN_TRY(rn_open_arena(context, &arena));
        for (int i = 0; i < described(g); i++) {
            const rn_array *a = &g->arrays[i];
            const size_t bytes = rn_array_row_bytes(a) * (size_t)a->height;
            const rn_array packed =
                rn_array_wrap(rn_arena_take(&arena, bytes * (size_t)(g->listed ? 1 : g->count)), a->type,
                              context->device, a->width, a->height, a->channels);
            g->views[i] = rn_view_of(&packed), g->view_stride = g->listed ? 0 : (int64_t)bytes;
        }
    }
    g->staged = true;
    return RN_OK;
}

static rn_status copy_staged(rn_context *context, const group *g, bool inwards) {
    for (int i = 0; g->staged && i < g->count; i++) {
        const rn_array own = member(g, i);
        rn_array stand_in = rn_array_of(context, &g->views[g->listed ? i : 0]);
        stand_in.data = (char *)stand_in.data + i * g->view_stride;
        RN_TRY(rn_copy(context, inwards ? &own : &stand_in, inwards ? &stand_in : &own));
    }
    return RN_OK;
}

/* Copies to a lone image's stand-in only the pixels that boxes touch. A GPU would have to wait to learn
 * those. */
static rn_status copy_touched(rn_context *context, const group *images, const rn_array *boxes,
                              rn_border_mode mode) {
    if (!images->staged || images->count > 1 || context->device != RN_CPU || mode > RN_BORDER_REPLICATE)
        return copy_staged(context, images, true);
    rn_array corners = rn_array_region(boxes, boxes->width - 4, 0, 1, boxes->height);
    corners.channels = 4, corners.channel_stride = boxes->pixel_stride;
    double extremes[RN_EXTREME_FIGURES][4];
    const rn_array result = rn_array_wrap(extremes, RN_F64, RN_CPU, RN_EXTREME_FIGURES, 1, 4);
    RN_TRY(rn_min_max(context, &corners, NULL, &result));
    int begin[2], sides[] = {images->arrays->width, images->arrays->height};
    for (int i = 0; i < 2; i++) {
        begin[i] = (int)fmin(fmax(extremes[RN_LEAST][i], 0), sides[i] - 1);
        sides[i] = (int)fmax(fmin(ceil(extremes[RN_GREATEST][2 + i]), sides[i]), begin[i] + 1) - begin[i];
    }
    const rn_array stand_in = rn_array_of(context, images->views),
                   from = rn_array_region(images->arrays, begin[0], begin[1], sides[0], sides[1]),
                   to = rn_array_region(&stand_in, begin[0], begin[1], sides[0], sides[1]);
    return rn_copy(context, &from, &to);
}

static rn_status put_list(rn_context *context, const group *g, const rn_view **list) {
    return described(g) > 1
               ? rn_scratch_put(context, g->views, (size_t)g->count * sizeof *g->views, (void **)list)
               : RN_OK;
}

static rn_status run(rn_context *context, group *images, const rn_array *boxes, group *crops,
                     resample_args *args) {
    intptr_t written[2];
    find_extent(crops, context->device, written);
    bool spoiled = overlaps(boxes, context->device, written);
    for (int i = 0; i < images->count; i++) spoiled |= overlaps(&images->arrays[i], context->device, written);
    if (spoiled || !take_views(context, crops, true)) RN_TRY(stage(context, crops));
    /* Planar images are done a layer at a time, and that needs planar crops. */
    if (!take_views(context, images, false) || (images->views->layers > 1 && crops->views->channels > 1))
        RN_TRY(stage(context, images));
    RN_TRY(copy_touched(context, images, boxes, args->edge.mode));
    rn_array staged_boxes = *boxes;
    if (boxes->device != context->device || !rn_array_is_dense(boxes))
        RN_TRY(rn_stage_settings(context, boxes, false, &staged_boxes));
    RN_TRY(put_list(context, images, &args->images));
    RN_TRY(put_list(context, crops, &args->crops));
    args->from = images->views[0], args->to = crops->views[0], args->boxes = rn_view_of(&staged_boxes);
    args->image_count = images->count, args->crop_stride = crops->view_stride;
    args->shortest_side = RN_MAX_SIDE;
    for (const rn_view *v = images->views; v < images->views + images->count; v++)
        args->shortest_side = rn_min(args->shortest_side, rn_min(v->width, v->height));
    int width = 0, height = 0;
    for (int i = 0; i < described(crops); i++)
        width = rn_max(width, crops->arrays[i].width), height = rn_max(height, crops->arrays[i].height);
    RN_TRY(rn_launch_resample(context, args, width, height, crops->count));
    return copy_staged(context, crops, false);
}

static rn_status read_options(rn_context *context, const rn_crop_options *options, const rn_array *image,
                              int channels, resample_args *args) {
    const rn_crop_options o = options ? *options : rn_crop_defaults();
    *args = (resample_args){.method = {(int)o.interpolation, o.antialias, .bounded = true},
                            .letterbox = o.letterbox};
    RN_TRY(rn_check_choice(context, "interpolation", args->method.kind, RN_INTERPOLATE_LANCZOS));
    for (int c = 0; c < channels; c++) {
        if (o.order[c] < 0 || o.order[c] >= image->channels)
            return rn_fail(context, RN_ERROR_ARGUMENT,
                           "order: channel %d of a crop comes from %d, but the images have %d", c, o.order[c],
                           image->channels);
        args->order[c] = o.order[c], args->gain[c] = (float)(o.scale / o.deviation[c]),
        args->offset[c] = (float)(-o.mean[c] / o.deviation[c]);
        if (!isfinite(args->gain[c]) || !isfinite(args->offset[c]))
            return rn_fail(context, RN_ERROR_ARGUMENT,
                           "scale and mean must be finite, and the deviation not 0");
    }
    return rn_make_edge(context, &(rn_border){o.border, {o.fill[0], o.fill[1], o.fill[2], o.fill[3]}},
                        RN_BORDER_CONSTANT, RN_F32, &args->edge);
}

static rn_status crop(rn_context *context, group images, const rn_array *boxes, group crops,
                      const rn_crop_options *options) {
    if (images.count < 1 || images.count > RN_MAX_SIDE)
        return rn_fail(context, RN_ERROR_ARGUMENT, "there are %d images; use 1 to %d", images.count,
                       RN_MAX_SIDE);
    RN_TRY(check_group(context, &images, "image", RN_PIXEL_TYPES));
    if (!boxes) return rn_fail(context, RN_ERROR_ARGUMENT, "boxes: NULL");
    if (boxes->height == 0) return RN_OK;
    RN_TRY(rn_check_input(context, boxes, "boxes", RN_ANY_TYPE));
    if (boxes->channels != 1 || (boxes->width != 5 && (boxes->width != 4 || images.count > 1)))
        return rn_fail(context, RN_ERROR_ARGUMENT, "boxes: rows of %d, but must be %sx0, y0, x1, y1",
                       boxes->width * boxes->channels, images.count > 1 ? "the image's index, " : "");
    crops.count = boxes->height;
    RN_TRY(check_group(context, &crops, "crop", RN_PIXEL_TYPES));
    if (!crops.listed && !crops.stride && crops.count > 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "the stride between crops is 0");
    resample_args args;
    RN_TRY(read_options(context, options, images.arrays, crops.arrays->channels, &args));
    images.views = malloc((size_t)(images.count + described(&crops)) * sizeof(rn_view));
    if (!images.views) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    crops.views = images.views + images.count;
    const rn_status status = RN_WITH_SCRATCH(context, run(context, &images, boxes, &crops, &args));
    free(images.views);
    return status;
}

rn_status rn_crop_resize(rn_context *context, const rn_array *images, int image_count, const rn_array *boxes,
                         const rn_array *first, int64_t stride, const rn_crop_options *options) {
    return crop(context, (group){.arrays = images, .count = image_count, .listed = true}, boxes,
                (group){.arrays = first, .stride = stride}, options);
}

rn_status rn_crop_resize_each(rn_context *context, const rn_array *images, int image_count,
                              const rn_array *boxes, const rn_array *crops, const rn_crop_options *options) {
    return crop(context, (group){.arrays = images, .count = image_count, .listed = true}, boxes,
                (group){.arrays = crops, .listed = true}, options);
}
