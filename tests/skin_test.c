#include "regions.h"

static void paint(const rn_array *image, int left, int top, int width, int height, const double *colour) {
    const rn_array part = rn_array_region(image, left, top, width, height);
    EACH_ELEMENT(x, y, c, &part) set(&part, x, y, c, colour[c]);
}

static const double white[] = {255, 255, 255}, black[] = {0, 0, 0}, blue[] = {40, 90, 160};

TEST(dark_and_light_skin_is_found_at_any_size) {
    static const double tones[][3] = {{45, 30, 24},    {96, 65, 52},    {190, 130, 100},
                                      {245, 205, 185}, {225, 170, 172}, {235, 200, 150}},
                        grounds[][3] = {{40, 90, 160}, {128, 128, 128}, {0, 0, 0},
                                        {220, 20, 20}, {200, 180, 60},  {95, 81, 62}};
    for (int i = 0; i < COUNT(tones); i++) {
        release_arrays();
        const int unit = i == 2 ? 9 : 2;
        const rn_array image = host_array(RN_U8, 150 * unit, 100 * unit, 3),
                       expected = host_array(RN_U8, image.width, image.height, 1);
        paint(&image, 0, 0, image.width, image.height, grounds[i]);
        paint(&image, 50 * unit, 0, 60 * unit, image.height, tones[i]),
            paint(&expected, 50 * unit, 0, 60 * unit, image.height, white);
        paint(&image, 70 * unit, 40 * unit, unit, unit, grounds[i]);
        paint(&image, 10 * unit, 10 * unit, 3 * unit, 3 * unit, tones[i]);
        const rn_array given = to_awkward(&image), mask = awkward_array(RN_U8, image.width, image.height, 1);
        OK(rn_skin_mask(context, &given, &mask, NULL));
        check_same_bytes(&mask, &expected);
    }
    const rn_array pixel = host_array(RN_U8, 1, 1, 3), mask = host_array(RN_U8, 1, 1, 1);
    paint(&pixel, 0, 0, 1, 1, tones[0]);
    OK(rn_skin_mask(context, &pixel, &mask, NULL));
    assert_true(get(&mask, 0, 0, 0) == 255);
}

TEST(a_sample_or_a_range_chooses_the_colours) {
    static const double samples[][3] = {{150, 90, 200}, {200, 100, 103}};
    for (int i = 0; i < COUNT(samples); i++) {
        const rn_array image = host_array(RN_U8, 60, 20, 3), mask = host_array(RN_U8, 60, 20, 1),
                       expected = host_array(RN_U8, 60, 20, 1);
        paint(&image, 0, 0, 60, 20, blue), paint(&image, 0, 0, 10, 20, samples[i]),
            paint(&image, 30, 0, 20, 20, samples[i]);
        paint(&expected, 0, 0, 10, 20, white), paint(&expected, 30, 0, 20, 20, white);
        const rn_array patch = rn_array_region(&image, 31, 2, 8, 8), sample = to_awkward(&patch);
        rn_skin_options o = rn_skin_defaults();
        OK(rn_skin_range(context, &sample, &o.range));
        assert_int_equal(o.range.low[0] > o.range.high[0], i);
        OK(rn_skin_mask(context, &image, &mask, &o));
        check_same_bytes(&mask, &expected);
        o.only_largest = true;
        paint(&expected, 0, 0, 10, 20, black);
        OK(rn_skin_mask(context, &image, &mask, &o));
        check_same_bytes(&mask, &expected);
    }
}

TEST_ONCE(wrong_calls_for_skin_are_refused) {
    const rn_array image = host_array(RN_U8, 6, 5, 3), mask = host_array(RN_U8, 6, 5, 1);
    rn_skin_options o = rn_skin_defaults();
    INVALID(rn_skin_mask(context, &mask, &mask, NULL), "is grey");
    o.closing = 4;
    INVALID(rn_skin_mask(context, &image, &mask, &o), "closing");
    o.range.high[0] = 300;
    INVALID(rn_skin_mask(context, &image, &mask, &o), "hue");
}
