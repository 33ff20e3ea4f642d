#include "binding.h"

/* The result has an axis for the figures if there are several, and one for the channels if the image has. */
static rn_array give_figures(call *c, int figures, int channels, bool channel_axis) {
    const int64_t shape[] = {figures, channels};
    const view v = give_array(c, RN_F64, (figures > 1) + channel_axis, shape + (figures == 1));
    rn_array result = rn_array_wrap(v.data, RN_F64, v.gpu == HOST ? RN_CPU : RN_CUDA, figures, 1, channels);
    if (!c->failed && figures > 1) result.pixel_stride = v.strides[0];
    if (!c->failed && channels > 1) result.channel_stride = v.strides[figures > 1];
    return result;
}

typedef rn_status reduction(rn_context *, const rn_array *, const rn_array *, const rn_array *);

static void reduce(call *c, reduction *function, int figures) {
    const rn_array source = take_image(c, "image");
    rn_array chosen;
    const rn_array *mask = take_mask(c, &chosen);
    const rn_array result =
        give_figures(c, figures, source.channels, source.channels > 1 || c->lone_channel_axis);
    RUN(c, function(c->context, &source, mask, &result));
}

OPERATION(sum) { reduce(c, rn_sum, 1); }

OPERATION(mean_std) { reduce(c, rn_mean_deviation, 2); }

OPERATION(min_max) { reduce(c, rn_min_max, RN_EXTREME_FIGURES); }

OPERATION(norm) {
    const rn_array source = take_image(c, "image");
    const rn_norm_kind kind = take_choice(c, "kind", "l1|l2|inf");
    rn_array chosen;
    const rn_array *mask = take_mask(c, &chosen);
    const rn_array result = give_figures(c, 1, 1, false);
    RUN(c, rn_norm(c->context, &source, mask, &result, kind));
}
