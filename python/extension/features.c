#include "binding.h"

static int take_cap(call *c, const char *name) {
    if (take_none(c)) return 0;
    const int most = take_int(c, name);
    if (most < 1) fail(c, PyExc_ValueError, "%s is %d; use 1 or more, or None for all", name, most);
    return most < RN_MAX_FEATURES ? most : RN_MAX_FEATURES;
}

static rn_type take_descriptor_type(call *c) {
    const rn_type type = take_type(c, RN_U8);
    if (type != RN_U8 && type != RN_F32)
        fail(c, PyExc_TypeError, "dtype is %s; use uint8 or float32", element_names[type]);
    return type;
}

OPERATION(sift) {
    const rn_array image = take_image(c, "image");
    rn_array allowed;
    const rn_array *mask = take_mask(c, &allowed);
    rn_sift_options options = rn_sift_defaults();
    options.max_features = take_cap(c, "max_features");
    options.doubled = take_flag(c);
    options.contrast = take_number(c, "contrast");
    options.edge = take_number(c, "edge");
    options.orientations = take_int(c, "orientations");
    options.describe = take_flag(c);
    options.root = take_flag(c);
    options.type = take_descriptor_type(c);
    options.memory = take_memory(c);
    options.white = take_none(c) ? c->is_bool : take_number(c, "white");
    rn_list list = give_list(c);
    RUN(c, rn_sift(c->context, &image, mask, &options, &list));
}

/* Gives the angles if `orientations` is not 0, and then the descriptors if they are asked for. */
OPERATION(sift_describe) {
    const rn_array image = take_image(c, "image");
    const view given = take_table(c, "keypoints", RN_F32, false);
    const rn_array keypoints = as_rows(c, &given, "keypoints", 3);
    const int orientations =
        take_none(c) ? keypoints.width <= RN_KEYPOINT_ANGLE : take_int(c, "orientations");
    const bool describes = take_flag(c);
    if (orientations < !describes || orientations > RN_MAX_ORIENTATIONS)
        fail(c, PyExc_ValueError, "orientations is %d; use 1 to %d", orientations, RN_MAX_ORIENTATIONS);
    rn_sift_options options = rn_sift_defaults();
    options.doubled = take_flag(c);
    options.root = take_flag(c);
    const rn_type type = take_descriptor_type(c);
    options.memory = take_memory(c);
    options.white = take_none(c) ? c->is_bool : take_number(c, "white");
    give_new(c);
    const rn_array angles =
        orientations ? give_rows(c, RN_F32, orientations, keypoints.height, true) : keypoints;
    const rn_array descriptors =
        describes ? give_rows(c, type, RN_SIFT_LENGTH, keypoints.height, true) : keypoints;
    RUN(c, rn_sift_describe(c->context, &image, &keypoints, orientations ? &angles : NULL,
                            describes ? &descriptors : NULL, &options));
}

OPERATION(corners) {
    const rn_array image = take_image(c, "image");
    rn_array allowed;
    const rn_array *mask = take_mask(c, &allowed);
    rn_corner_options options = rn_corner_defaults();
    options.max_corners = take_cap(c, "max_corners");
    options.quality = take_number(c, "quality");
    options.distance = take_number(c, "distance");
    options.window = take_int(c, "window");
    options.measure = take_choice(c, "measure", "eigenvalue|harris");
    options.harris_k = take_number(c, "harris_k");
    rn_list list = give_list(c);
    RUN(c, rn_corners(c->context, &image, mask, &options, &list));
}
