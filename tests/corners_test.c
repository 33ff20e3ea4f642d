#include "scenes.h"

static double pixel(const rn_array *image, int x, int y) {
    x = abs(x), y = abs(y);
    return get(image, rn_max(rn_min(x, 2 * image->width - 2 - x), 0),
               rn_max(rn_min(y, 2 * image->height - 2 - y), 0), 0);
}

static rn_array responses_of(const rn_array *image, const rn_corner_options *options) {
    const rn_array responses = host_array(RN_F64, image->width, image->height, 1);
    const double unit = 8 * options->window * (rn_is_float(image->type) ? 1 : rn_greatest(image->type));
    EACH_PIXEL(x, y, image) {
        double xx = 0, xy = 0, yy = 0;
        for (int i = 0; i < options->window * options->window; i++) {
            const int u = x + i % options->window - options->window / 2,
                      v = y + i / options->window - options->window / 2;
            double across = 0, down = 0;
            for (int k = -1; k <= 1; k++) {
                across += (2 - abs(k)) * (pixel(image, u + 1, v + k) - pixel(image, u - 1, v + k)) / unit;
                down += (2 - abs(k)) * (pixel(image, u + k, v + 1) - pixel(image, u + k, v - 1)) / unit;
            }
            xx += across * across, xy += across * down, yy += down * down;
        }
        set(&responses, x, y, 0,
            options->measure == RN_HARRIS ? xx * yy - xy * xy - options->harris_k * pow(xx + yy, 2)
                                          : (xx + yy) / 2 - hypot((xx - yy) / 2, xy));
    }
    return responses;
}

static rn_list corners_of(rn_context *context, const rn_array *image, const rn_array *mask,
                          const rn_corner_options *options) {
    rn_list list = awkward_list();
    OK(rn_corners(context, image, mask, options, &list));
    if (list.count) list.arrays[0] = to_host(&list.arrays[0]);
    return list;
}

/* How far a response is above its neighbours, as a part of it. */
static double lead(const rn_array *responses, int x, int y) {
    double around = 0;
    for (int i = 0; i < 9; i++)
        if (i != 4) around = fmax(around, get(responses, x + i % 3 - 1, y + i / 3 - 1, 0));
    return get(responses, x, y, 0) > 0 ? 1 - around / get(responses, x, y, 0) : -1;
}

TEST(corners_are_the_peaks_of_the_response) {
    for (int attempt = 0; attempt < 16; attempt++) {
        release_arrays();
        const rn_array image =
                           random_image(pixel_type(), ONE_OF(1, 3, 20, 59, 140), ONE_OF(2, 18, 27, 40), 1),
                       awkward = to_awkward(&image);
        const rn_array mask = host_array(RN_U8, image.width, image.height, 1);
        EACH_PIXEL(x, y, &mask) set(&mask, x, y, 0, attempt % 2 || random_int(0, 2));
        const rn_corner_options options = {
            0,   random_real(0.01, 0.5), 0, ONE_OF(3, 3, 3, 5, 7, 15), (rn_corner_measure)random_int(0, 1),
            0.05};
        const rn_array responses = responses_of(&image, &options),
                       listed = host_array(RN_U8, image.width, image.height, 1);
        const rn_list list = corners_of(context, &awkward, attempt % 2 ? NULL : &mask, &options);
        const rn_array *rows = &list.arrays[0];
        const double strongest = list.count ? get(rows, RN_CORNER_RESPONSE, 0, 0) : 0;
        for (int i = 0; i < list.count; i++) {
            const int x = (int)get(rows, RN_CORNER_X, i, 0), y = (int)get(rows, RN_CORNER_Y, i, 0);
            assert_true(get(&mask, x, y, 0));
            AT_LEAST(lead(&responses, x, y), -1e-3);
            NEAR(get(rows, RN_CORNER_RESPONSE, i, 0) / get(&responses, x, y, 0), 1, 1e-3);
            BETWEEN(get(rows, RN_CORNER_RESPONSE, i, 0), 0.999 * options.quality * strongest,
                    get(rows, RN_CORNER_RESPONSE, rn_max(i - 1, 0), 0));
            set(&listed, x, y, 0, 1);
        }
        EACH_PIXEL(x, y, &image)
            if (x && y && x < image.width - 1 && y < image.height - 1 && get(&mask, x, y, 0) &&
                lead(&responses, x, y) > 1e-3 &&
                get(&responses, x, y, 0) > 1.001 * options.quality * strongest)
                assert_true(get(&listed, x, y, 0));
    }
}

/* The last picture's corners are all equal, so each waits on a long chain. */
TEST(corners_are_spaced_as_by_going_from_the_strongest) {
    for (int attempt = 0; attempt < 8; attempt++) {
        release_arrays();
        const rn_array image = random_image(RN_U8, attempt ? 310 : 1000, attempt ? 203 : 700, 1);
        if (attempt == 7)
            EACH_PIXEL(x, y, &image) set(&image, x, y, 0, (x / 4 + y / 4) % 2 * 200);
        rn_corner_options options = rn_corner_defaults();
        options.distance = 0;
        const rn_list all = corners_of(context, &image, NULL, &options);
        AT_LEAST(all.count, attempt ? 1000 : 33000);
        options.distance = (const double[]){30, 2.1, 3, 5, 7.5, 90, INFINITY, 6}[attempt];
        options.max_corners = attempt % 3 == 1 ? random_int(1, 900) : 0;
        const rn_list spaced = corners_of(context, &image, NULL, &options);
        const float (*rows)[RN_CORNER_COLUMNS] = all.arrays[0].data,
                    (*kept)[RN_CORNER_COLUMNS] = spaced.arrays[0].data;
        int count = 0;
        for (int i = 0; i < all.count && (!options.max_corners || count < options.max_corners); i++) {
            if (i) BETWEEN(rows[i][RN_CORNER_RESPONSE], 0, rows[i - 1][RN_CORNER_RESPONSE]);
            bool near = false;
            for (int k = 0; k < count && !near; k++) {
                const double x = rows[i][0] - kept[k][0], y = rows[i][1] - kept[k][1];
                near = x * x + y * y < options.distance * options.distance;
            }
            if (near) continue;
            assert_true(count < spaced.count);
            assert_memory_equal(rows[i], kept[count++], sizeof *rows);
        }
        assert_int_equal(spaced.count, count);
    }
}

TEST(corners_under_the_mask_hide_no_others) {
    const rn_array image = host_array(RN_U8, 100, 60, 1), mask = host_array(RN_U8, 100, 60, 1);
    EACH_PIXEL(x, y, &image) {
        set(&image, x, y, 0, y < 20 || y >= 40 ? 0 : x >= 20 && x < 45 ? 255 : x >= 52 && x < 80 ? 4 : 0);
        set(&mask, x, y, 0, x >= 45); /* which leaves the strong corners' skirts */
    }
    assert_int_equal(corners_of(context, &image, NULL, NULL).count, 4);
    const rn_list weak = corners_of(context, &image, &mask, NULL);
    assert_int_equal(weak.count, 4);
    for (int i = 0; i < 4; i++) NEAR(fabs(get(&weak.arrays[0], RN_CORNER_X, i, 0) - 65.5), 13.5, 1);
}

TEST(corners_of_blank_and_sloping_images_are_none) {
    const rn_array image = flat_scene(90, 70, 0.3);
    assert_int_equal(corners_of(context, &image, NULL, NULL).count, 0);
    EACH_PIXEL(x, y, &image) set(&image, x, y, 0, x > 40 ? 0.9 : 0.1 + 0.003 * x);
    set(&image, 70, 30, 0, NAN);
    assert_int_equal(corners_of(context, &image, NULL, NULL).count, 0);
    rn_list list = {0};
    INVALID(rn_corners(context, &image, NULL, &(rn_corner_options){.window = 4}, &list), "window");
    INVALID(rn_corners(context, &image, NULL, &(rn_corner_options){.window = 3, .distance = -1}, &list),
            "distance");
}
