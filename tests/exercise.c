#include "exercise.h"

#include "core/types.h"

static double scatter(unsigned seed, int x, int y) {
    unsigned bits = seed * 2654435761U + (unsigned)x * 40503U + (unsigned)y * 2246822519U;
    for (int i = 0; i < 2; i++) bits = (bits ^ bits >> 15) * 3266489917U;
    return bits / 0x1p32;
}

static const rn_array *add_array(exercise *e, bool written, rn_type type, int width, int height,
                                 int channels) {
    assert_true(e->count < MOST_OPERANDS);
    e->written[e->count] = written;
    e->arrays[e->count++] = e->awkward ? awkward_array(type, width, height, channels)
                                       : packed_array(type, width, height, channels, false);
    return &e->arrays[e->taken++];
}

const rn_array *result(exercise *e, rn_type type, int width, int height, int channels) {
    if (e->taken < e->count) return &e->arrays[e->taken++];
    const rn_array *made = add_array(e, true, type, width, height, channels);
    OK(rn_synchronize(harness_context()));
    return made;
}

const rn_array *given(exercise *e, rn_type type, int width, int height, int channels, double range) {
    static const double spoilers[] = {NAN, INFINITY, -INFINITY};
    if (e->taken < e->count) return &e->arrays[e->taken++];
    const rn_array values = host_array(type, width, height, channels);
    EACH_ELEMENT(x, y, c, &values) {
        const int moved = x + e->count;
        const double luck = scatter(e->seed + 9 + (unsigned)(c + 4 * e->count), x, y),
                     value = 0.8 * scatter(e->seed, moved / 5, y / 5) +
                             0.2 * scatter(e->seed + 1 + (unsigned)c, moved, y);
        set(&values, x, y, c,
            e->spoiled && rn_is_float(type) && luck < 0.01 ? spoilers[(int)(luck * 300)] : value * range);
    }
    const rn_array *made = add_array(e, false, type, width, height, channels);
    OK(rn_copy(harness_context(), &values, made));
    OK(rn_synchronize(harness_context()));
    return made;
}

void digest(exercise *e, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        e->digest = (e->digest + ((const uint8_t *)bytes)[i] + 1) * 1099511628211U;
}

static int one_of(unsigned set) {
    for (;;) {
        const int member = random_int(0, 7);
        if (set >> member & 1) return member;
    }
}

/* A third are among the smallest. */
static int random_side(const operation *op) {
    return random_int(op->least_side, random_int(0, 2) ? op->most_side : op->least_side + 3);
}

exercise random_exercise(const operation *op) {
    exercise e = {op, (rn_type)one_of(op->types), .seed = (unsigned)random_int(0, 1 << 20)};
    e.width = random_side(op), e.height = random_side(op), e.channels = one_of(op->channels);
    note("%s, type %d, %dx%dx%d ", op->name, e.type, e.width, e.height, e.channels);
    return e;
}

rn_status run_exercise(rn_context *context, exercise *e) {
    e->taken = 0, e->digest = 0;
    const rn_status status = e->operation->call(context, e);
    return status == RN_OK ? rn_synchronize(context) : status;
}

void blot_results(rn_context *context, const exercise *e) {
    for (int i = 0; i < e->count; i++)
        if (e->written[i]) OK(rn_fill(context, &e->arrays[i], (const double[]){77, 77, 77, 77}));
    OK(rn_synchronize(context));
}

static void check_same_array(const rn_array *one, const rn_array *other, double tolerance) {
    const rn_array a = to_host(one), b = to_host(other);
    double range = 0;
    EACH_ELEMENT(x, y, c, &a)
        if (isfinite(get(&a, x, y, c))) range = fmax(range, fabs(get(&a, x, y, c)));
    const double allowed = !tolerance             ? 0
                           : !rn_is_float(a.type) ? 1
                                                  : range * (a.type == RN_F16 ? 2e-3 : tolerance);
    EACH_ELEMENT(x, y, c, &a) {
        const double u = get(&a, x, y, c), v = get(&b, x, y, c);
        if (u != v && !(fabs(u - v) <= allowed) && !(isnan(u) && isnan(v)))
            fail_msg("%.9g and %.9g at (%d, %d, %d)", u, v, x, y, c);
    }
}

void check_same_results(const exercise *one, const exercise *other, double tolerance) {
    assert_int_equal(one->digest, other->digest);
    for (int i = 0; i < one->count; i++)
        if (one->written[i]) check_same_array(&one->arrays[i], &other->arrays[i], tolerance);
}
