#include "images.h"

static const char *const type_names[] = {"u8", "u16", "f32", "s8", "s16", "s32", "f16", "f64"};

rn_type pixel_type(void) {
    return (rn_type)ONE_OF(RN_U8, RN_U8, RN_U8, RN_F32, RN_F32, RN_U16, RN_S16, RN_F16);
}

rn_type any_type(void) { return random_int(0, 2) ? pixel_type() : (rn_type)ONE_OF(RN_S8, RN_S32, RN_F64); }

double range_of(rn_type type) { return rn_is_float(type) ? 600 : rn_greatest(type) - rn_least(type); }

rn_array random_image(rn_type type, int width, int height, int channels) {
    const rn_array image = host_array(type, width, height, channels);
    const double least = rn_is_float(type) ? -range_of(type) / 2 : rn_least(type);
    fill_randomly(&image, least, least + range_of(type));
    return image;
}

void spoil(const rn_array *image) {
    const double values[] = {NAN, INFINITY, -INFINITY, NAN};
    if (!rn_is_float(image->type)) return;
    note(", spoilt");
    for (int i = 0; i < COUNT(values); i++) {
        const int x = random_int(0, image->width - 1), y = random_int(0, image->height - 1);
        set(image, x, y, i % image->channels, values[i]);
    }
}

double stored(rn_type type, double value) {
    if (!rn_is_float(type)) {
        const double least = rn_least(type), greatest = rn_greatest(type);
        return isnan(value) ? 0 : value < least ? least : value > greatest ? greatest : rint(value);
    }
    double room;
    const rn_array element = {.data = &room, .type = type};
    set(&element, 0, 0, 0, value);
    return get(&element, 0, 0, 0);
}

trial trial_of(rn_context *context, trial_layout layout, rn_type type, int width, int height, int channels) {
    static const char *const names[] = {"packed",      "planar",     "awkward",   "in place",
                                        "overlapping", "far source", "far result"};
    release_arrays();
    note("%dx%dx%d %s, %s", width, height, channels, type_names[type], names[layout]);
    return (trial){
        .context = context, .layout = layout, .source = random_image(type, width, height, channels)};
}

trial random_trial(rn_context *context, int number, rn_type type, int channels) {
    if (!channels) channels = random_int(1, 4);
    trial_layout layout =
        ONE_OF(PACKED, PACKED, PACKED, PLANAR, AWKWARD, AWKWARD, AWKWARD, IN_PLACE, OVERLAPPING);
    const int wide = random_int(4200, 4500) / channels, tall = random_int(135, 150);
    int width = random_int(1, 90), height = random_int(1, 40);
    if (number % 10 == 0) width = random_int(1, 4);
    if (number % 10 == 1 || number % 20 == 0) height = random_int(1, 4);
    if (number % 10 == 2) width = wide, height = random_int(1, 9);
    if (number % 10 == 3) width = random_int(100, 300), height = tall;
    if (number % 20 == 19) width = wide, height = tall;
    if (number % 20 == 4) height = 3, layout = number % 40 == 4 ? FAR_SOURCE : FAR_RESULT;
    if (number % 10 && random_int(0, 1)) width = (width + 15) / 16 * 16;
    return trial_of(context, layout, type, width, height, channels);
}

rn_array output(const trial *t, rn_type type, int width, int height, int channels) {
    return t->layout == AWKWARD ? awkward_array(type, width, height, channels)
                                : packed_array(type, width, height, channels, t->layout == PLANAR);
}

rn_array input(const trial *t, const rn_array *image) {
    const rn_array copy = output(t, image->type, image->width, image->height, image->channels);
    OK(rn_copy(t->context, image, &copy));
    return copy;
}

/* Both arrays in one block: at its start, or one of them a pixel or a row and a pixel later. */
static void share_memory(trial *t) {
    const int64_t from_bytes = t->from.row_stride * t->from.height,
                  to_bytes = t->to.row_stride * t->to.height;
    const int64_t element = (int64_t)rn_type_size(t->to.type) * (int64_t)rn_type_size(t->from.type),
                  shift = t->layout == IN_PLACE
                              ? 0
                              : t->from.pixel_stride + random_int(0, 1) * t->from.row_stride,
                  aligned = (shift + element - 1) / element * element;
    const int rows = (int)(((from_bytes > to_bytes ? from_bytes : to_bytes) + aligned) / 64 + 1);
    char *block = packed_array(RN_U8, 64, rows, 1, false).data;
    const bool result_first = random_int(0, 1);
    t->from.data = block + (result_first ? aligned : 0);
    t->to.data = block + (result_first ? 0 : aligned);
}

void prepare(trial *t, rn_type type, int width, int height, int channels) {
    const rn_array *s = &t->source;
    note(", to %dx%dx%d %s", width, height, channels, type_names[type]);
    if (t->layout == IN_PLACE || t->layout == OVERLAPPING) {
        t->from = rn_array_wrap(NULL, s->type, target_options().device, s->width, s->height, s->channels);
        t->to = rn_array_wrap(NULL, type, t->from.device, width, height, channels);
        share_memory(t);
    } else {
        t->from = t->layout == FAR_SOURCE ? far_array(s->type, s->width, s->height, s->channels)
                                          : output(t, s->type, s->width, s->height, s->channels);
        t->to = t->layout == FAR_RESULT && height <= 3 ? far_array(type, width, height, channels)
                                                       : output(t, type, width, height, channels);
    }
    OK(rn_copy(t->context, s, &t->from));
}

void prepare_as(trial *t, rn_type type) {
    prepare(t, type, t->source.width, t->source.height, t->source.channels);
}

rn_array doubles(const rn_array *image) {
    const rn_array copy = host_array(RN_F64, image->width, image->height, image->channels);
    EACH_ELEMENT(x, y, c, image) *at(&copy, x, y, c) = get(image, x, y, c);
    return copy;
}

static bool is_close(rn_type type, double got, double wanted, double range) {
    if (!rn_is_float(type)) {
        if (isnan(wanted)) return got == 0;
        /* Just under a level, so that truncation fails. Sums far larger than the type lose more in f32. */
        const double allowed = type != RN_S32 && range > 5e5 ? 0.5 + 1e-6 * range : 0.99;
        return fabs(got - wanted) <= allowed || got == stored(type, wanted) ||
               (fabs(wanted - stored(type, wanted)) > 0.5 && fabs(got - stored(type, wanted)) <= allowed);
    }
    if (!isfinite(wanted)) return !isfinite(got);
    const double precision = type == RN_F16   ? 0x1p-10
                             : type == RN_F32 ? 1e-6
                                              : 1e-12,
                 allowed = (type == RN_F64 ? 1e-12 : 1e-4) * range + precision * fabs(wanted) +
                           (type == RN_F16 ? 0x1p-24 : 0);
    return fabs(got - wanted) <= allowed ||
           (isinf(got) && got == stored(type, wanted + copysign(allowed, got)));
}

void check_image(const rn_array *result, const rn_array *expected, bool exact, double range, const char *file,
                 int line) {
    assert_true(result->width == expected->width && result->height == expected->height &&
                result->channels == expected->channels);
    const rn_array host = to_host(result);
    int64_t wrong = 0;
    EACH_ELEMENT(x, y, c, &host) {
        const double got = get(&host, x, y, c), wanted = get(expected, x, y, c);
        if (got == wanted || (isfinite(wanted) && fabs(wanted) > 1e200)) continue;
        if (exact ? got == stored(host.type, wanted) || (isnan(got) && isnan(wanted))
                  : is_close(host.type, got, wanted, range))
            continue;
        if (wrong++ < 4) print_error("(%d, %d, %d) is %.10g, not %.10g\n", x, y, c, got, wanted);
    }
    if (!wrong) return;
    print_error("%lld elements are wrong\n", (long long)wrong);
    _fail(file, line);
}

void unwrap_angles(const rn_array *result, const rn_array *expected, double turn) {
    const rn_array host = to_host(result);
    EACH_ELEMENT(x, y, c, &host) {
        const double got = get(&host, x, y, c);
        BETWEEN(got, 0, rn_is_float(host.type) ? (float)turn : turn - 1);
        *at(expected, x, y, c) += turn * rint((got - *at(expected, x, y, c)) / turn);
    }
}

void check_polar(const rn_array *magnitude, const rn_array *angle, const rn_array *x, const rn_array *y,
                 double range) {
    const rn_array lengths = doubles(x), angles = doubles(x);
    EACH_ELEMENT(u, v, c, x) {
        const double across = get(x, u, v, c), down = get(y, u, v, c), length = hypot(across, down);
        *at(&lengths, u, v, c) = length;
        *at(&angles, u, v, c) = length ? atan2(down, across) : 0;
    }
    if (magnitude) CLOSE(magnitude, &lengths, range);
    if (!angle) return;
    unwrap_angles(angle, &angles, 2 * M_PI);
    /* The rounding of x and y decides the angle of a short vector. */
    EACH_ELEMENT(u, v, c, x)
        if (*at(&lengths, u, v, c) < 1e-3 * range) *at(&angles, u, v, c) = UNDECIDED;
    CLOSE(angle, &angles, 2 * M_PI);
}

const rn_border *random_border(rn_border *border, rn_type type, rn_border_mode otherwise) {
    const int mode = random_int(-1, RN_BORDER_WRAP);
    note(", border %d", mode);
    *border = (rn_border){.mode = mode < 0 ? otherwise : (rn_border_mode)mode};
    if (mode < 0) return NULL;
    for (int c = 0; c < 4; c++) border->value[c] = random_real(-0.1, 0.55) * range_of(type);
    return border;
}
