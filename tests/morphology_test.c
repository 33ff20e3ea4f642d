#include "harness.h"

static rn_array brute_force(const rn_array *source, int size, bool greatest) {
    const rn_array result = host_array(RN_U8, source->width, source->height, 1);
    const uint8_t *from = source->data;
    EACH_PIXEL(x, y, source) {
        int best = greatest ? 0 : 255;
        for (int v = y - size / 2; v <= y + size / 2; v++) {
            for (int u = x - size / 2; u <= x + size / 2; u++) {
                if (u < 0 || v < 0 || u >= source->width || v >= source->height) continue;
                const int value = from[v * source->width + u];
                if (greatest ? value > best : value < best) best = value;
            }
        }
        set(&result, x, y, 0, best);
    }
    return result;
}

static void compare(rn_context *context, int width, int height, rn_morphology_op op, int size,
                    bool in_place) {
    const rn_array source = host_array(RN_U8, width, height, 1);
    fill_randomly(&source, 0, 255);
    const bool greatest_first = op == RN_DILATE || op == RN_CLOSE;
    rn_array expected = brute_force(&source, size, greatest_first);
    if (op == RN_OPEN || op == RN_CLOSE) expected = brute_force(&expected, size, !greatest_first);

    const rn_array from = to_awkward(&source), to = in_place ? from : awkward_array(RN_U8, width, height, 1);
    OK(rn_morphology(context, &from, &to, op, size));
    const rn_array result = to_host(&to);
    NEAR(greatest_difference(&result, &expected), 0, 0);
}

TEST(morphology_equals_brute_force) {
    for (int i = 0; i < 96; i++)
        compare(context, random_int(1, i % 5 ? 70 : 300), random_int(1, i % 7 ? 12 : 140),
                (rn_morphology_op)(i % 4), 3 + i / 4 % 3 * 2, i % 11 == 0);
}

TEST(morphology_has_no_seams) {
    const int widths[] = {224, 225, 226, 227, 240, 896, 898, 960, 962, 992, 993, 1024, 2001};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        compare(context, widths[i], i % 4 ? 9 : 131, i % 2 ? RN_OPEN : RN_CLOSE, 7 - (int)i % 3 * 2, false);
}

TEST(morphology_refuses_what_it_cannot_do) {
    const rn_array grey = host_array(RN_U8, 8, 8, 1), wide = host_array(RN_U16, 8, 8, 1),
                   other = host_array(RN_U8, 9, 8, 1);
    REFUSED(rn_morphology(context, &grey, &grey, RN_CLOSE, 4), RN_ERROR_ARGUMENT, "3, 5 or 7");
    REFUSED(rn_morphology(context, &wide, &wide, RN_CLOSE, 5), RN_ERROR_UNSUPPORTED, "u8");
    REFUSED(rn_morphology(context, &grey, &other, RN_CLOSE, 5), RN_ERROR_ARGUMENT, "must be 8x8x1");
}
