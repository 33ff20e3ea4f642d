/* Saving and rendering a merge's result. */
#include "files.h"

static const char capsule_name[] = "rensha.merged";

static void free_merged(PyObject *capsule) {
    rn_merged *merged = PyCapsule_GetPointer(capsule, capsule_name);
    rn_merged_destroy(merged);
    free(merged);
}

PyObject *make_merged(call *c, rn_merged **merged) {
    if (c->failed) return NULL;
    *merged = calloc(1, sizeof **merged);
    PyObject *capsule = *merged ? PyCapsule_New(*merged, capsule_name, free_merged) : PyErr_NoMemory();
    if (!capsule) free(*merged);
    return hold(c, capsule);
}

/* The pixels come as an array, so that the work follows its library's stream. `gpu` made them. */
static rn_merged take_merged(call *c, int *gpu) {
    const rn_array pixels = take_image(c, "pixels");
    PyObject *capsule = take(c);
    const rn_merged *kept = c->failed ? NULL : PyCapsule_GetPointer(capsule, capsule_name);
    c->failed = !kept;
    rn_merged merged = kept ? *kept : (rn_merged){0};
    merged.pixels = pixels;
    *gpu = take_int(c, "gpu");
    return merged;
}

static rn_render_options take_render_options(call *c) {
    rn_render_options options = rn_render_defaults();
    options.exposure = take_number(c, "exposure");
    options.space =
        take_choice(c, "colour_space", "srgb|display-p3|adobe-rgb|prophoto|linear|linear-rec2020");
    if (!take_none(c))
        options.curve = take_choice(c, "curve", "camera|none");
    else if (rn_describe_space(options.space).gamma == 1)
        options.curve = RN_CURVE_NONE;
    options.white_balance.kelvin = take_number(c, "kelvin");
    options.white_balance.tint = take_number(c, "tint");
    take_numbers(c, "gains", options.white_balance.gains, 3);
    return options;
}

OPERATION(save_merged) {
    int gpu;
    const rn_merged merged = take_merged(c, &gpu);
    rn_write_options options = rn_write_defaults();
    options.render = take_render_options(c);
    const char *path = path_of(c, take(c));
    options.force = take_flag(c);
    use_gpu(c, gpu);
    RUN(c, rn_write_merged(c->context, path, &merged, &options));
}

OPERATION(render_merged) {
    int gpu;
    const rn_merged merged = take_merged(c, &gpu);
    const rn_render_options options = take_render_options(c);
    const rn_array *pixels = &merged.pixels;
    const bool across = merged.camera.orientation >= 5;
    const rn_array picture = give_image(c, take_type(c, RN_U8), across ? pixels->height : pixels->width,
                                        across ? pixels->width : pixels->height, 3);
    use_gpu(c, gpu);
    RUN(c, rn_render_merged(c->context, &merged, &options, &picture));
}
