#include "binding.h"

typedef struct search {
    rn_array query, train, allowed;
    const rn_array *mask;
    rn_metric metric;
} search;

static rn_array take_descriptors(call *c, const char *name) {
    const view v = view_of(c, take(c), name, false);
    if (v.element != RN_U8 && v.element != RN_F32)
        fail(c, PyExc_TypeError, "%s is of %s; use uint8 or float32", name, element_names[v.element]);
    return as_rows(c, &v, name, 1);
}

static void take_search(call *c, search *s) {
    s->query = take_descriptors(c, "query");
    s->train = take_descriptors(c, "train");
    s->metric = take_choice(c, "metric", "l2|l1|hamming");
    if ((s->mask = take_none(c) ? NULL : &s->allowed)) {
        const view v = view_of(c, take(c), "mask", false);
        const int64_t shape[] = {s->query.height, s->train.height};
        if (v.element != RN_U8 && v.element != BOOL)
            fail(c, PyExc_TypeError, "mask is of %s; use bool or uint8", element_names[v.element]);
        if (v.axes != 2 || v.shape[0] != shape[0] || v.shape[1] != shape[1])
            fail(c, PyExc_ValueError, "mask has shape %S, but needs %S", shape_of(c, v.shape, v.axes),
                 shape_of(c, shape, 2));
        if (shape[0] && shape[1]) s->allowed = as_matrix(c, &v, "mask");
    }
}

OPERATION(match_nearest) {
    search s = {0};
    take_search(c, &s);
    const int k = take_int(c, "k");
    if (k < 1 || k > RN_MAX_SIDE) fail(c, PyExc_ValueError, "k is %d; use 1 to %d", k, RN_MAX_SIDE);
    give_several(c, 2);
    const rn_array indices = give_rows(c, RN_S32, k, s.query.height, true),
                   distances = give_rows(c, RN_F32, k, s.query.height, true);
    RUN(c, rn_match_nearest(c->context, &s.query, &s.train, s.mask, s.metric, &indices, &distances));
}

OPERATION(match_radius) {
    search s = {0};
    take_search(c, &s);
    const double radius = take_number(c, "radius");
    rn_list list = give_list(c);
    RUN(c, rn_match_radius(c->context, &s.query, &s.train, s.mask, s.metric, radius, &list));
}

OPERATION(match) {
    search s = {0};
    take_search(c, &s);
    rn_match_options options = rn_match_defaults();
    options.metric = s.metric;
    options.ratio = take_none(c) ? 1 : take_number(c, "ratio");
    options.cross_check = take_flag(c);
    if (!take_none(c)) options.max_distance = take_number(c, "max_distance");
    rn_list list = give_list(c);
    RUN(c, rn_match(c->context, &s.query, &s.train, s.mask, &options, &list));
}

static rn_array take_points(call *c, const char *name) {
    view v = take_table(c, name, RN_F64, true);
    if (v.axes == 3 && v.shape[1] == 1)
        v.axes = 2, v.shape[1] = v.shape[2], v.strides[1] = v.strides[2]; /* OpenCV's */
    return as_rows(c, &v, name, 2);
}

/* Answers with the matrix's bytes, the error, its significance, and a byte for each match. */
OPERATION(fit) {
    const rn_array from = take_points(c, "source"), to = take_points(c, "target");
    const bool paired = !take_none(c);
    const rn_array pairs = paired ? take_points(c, "pairs") : from;
    rn_fit_options options = rn_fit_defaults();
    options.model = take_choice(c, "model", "homography|affine");
    options.threshold = take_number(c, "threshold");
    options.confidence = take_number(c, "confidence");
    options.max_samples = take_int(c, "max_samples");
    options.seed = (uint64_t)take_int(c, "seed");
    const rn_array inliers =
        rn_array_wrap(hold_memory(c, (size_t)pairs.height + 1, 1), RN_U8, RN_CPU, 1, pairs.height, 1);
    rn_fit fit = {0};
    RUN(c, rn_fit_transform(c->context, &from, &to, paired ? &pairs : NULL, &options, &fit, &inliers));
    if (!c->failed)
        answer(c,
               Py_BuildValue("y#diy#", (const char *)fit.matrix, (Py_ssize_t)sizeof fit.matrix, fit.error,
                             (int)fit.significant, (const char *)inliers.data, (Py_ssize_t)inliers.height));
}
