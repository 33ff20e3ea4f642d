#include "regions.h"

/* Patches, a slope and noise. */
static rn_array patchy_image(int width, int height, int channels) {
    const rn_array image = host_array(RN_U8, width, height, channels);
    const int noise = ONE_OF(0, 6, 14, 120);
    EACH_ELEMENT(x, y, c, &image)
        set(&image, x, y, c,
            rn_clamp((x / 13 * 37 + y / 9 * 71 * (c + 1)) % 200 + x % 50 + random_int(-noise, noise), 0,
                     255));
    note("%dx%dx%d with noise %d", width, height, channels, noise);
    return image;
}

static int colours_of(const rn_array *image) { return image->channels < 3 ? 1 : 3; }

/* A mode is x, y and the colours. */
static void climb(const rn_array *image, const rn_mean_shift_options *o, double *mode) {
    const int colours = colours_of(image);
    for (int i = 0; i < o->iterations; i++) {
        double sums[5] = {0}, count = 0, moved = 0, changed = 0;
        for (int v = 0; v <= 2 * o->radius; v++)
            for (int u = 0; u <= 2 * o->radius; u++) {
                const double *pixel = at(image, rn_clamp((int)mode[0] - o->radius + u, 0, image->width - 1),
                                         rn_clamp((int)mode[1] - o->radius + v, 0, image->height - 1), 0);
                double distance = 0;
                for (int c = 0; c < colours; c++)
                    distance += (pixel[c] - mode[2 + c]) * (pixel[c] - mode[2 + c]);
                if (distance * 3 / colours > o->colour_radius * o->colour_radius) continue;
                count++, sums[0] += u, sums[1] += v;
                for (int c = 0; c < colours; c++) sums[2 + c] += pixel[c];
            }
        if (!count) return;
        for (int k = 0; k < 2 + colours; k++) {
            double next = rint(sums[k] / count);
            if (k < 2)
                next = rn_clamp((int)(mode[k] + next) - o->radius, 0, (k ? image->height : image->width) - 1);
            *(k < 2 ? &moved : &changed) += fabs(next - mode[k]), mode[k] = next;
        }
        if (!moved || moved + changed <= 1) return;
    }
}

TEST(mean_shift_equals_brute_force) {
    for (int attempt = 0; attempt < 24; attempt++) {
        release_arrays();
        rn_mean_shift_options o = rn_mean_shift_defaults();
        if (attempt > 3)
            o.radius = ONE_OF(1, 3, 8, 10, 20, 127), o.colour_radius = ONE_OF(0, 12, 30, 442),
            o.iterations = ONE_OF(1, 5, 12);
        /* Round a GPU's halo, only some windows of a tile lie in its scratch. */
        const bool at_halo = attempt > 19;
        if (at_halo)
            o.radius = ((const int[]){24, 25, 31, 32})[attempt - 20], o.colour_radius = 30, o.iterations = 2;
        const int width = at_halo         ? 18
                          : o.radius > 20 ? 5
                                          : ONE_OF(1, 31, 70),
                  height = at_halo         ? 12
                           : o.radius > 10 ? 7
                                           : ONE_OF(2, 37),
                  channels = random_int(1, 4);
        const rn_type type = attempt % 3 ? RN_U8 : pixel_type();
        const rn_array image = patchy_image(width, height, channels), values = doubles(&image),
                       given = awkward_array(type, width, height, channels),
                       filtered = awkward_array(RN_U8, width, height, channels),
                       modes = awkward_array(RN_S16, width, height, 2),
                       places = host_array(RN_S16, width, height, 2);
        OK(rn_convert(context, &image, &given, (rn_is_float(type) ? 1 : rn_greatest(type)) / 255, 0));
        OK(rn_mean_shift(context, &given, &filtered, &modes, &o));
        EACH_PIXEL(x, y, &image) {
            double mode[5] = {x, y};
            for (int c = 0; c < colours_of(&image); c++) mode[2 + c] = *at(&values, x, y, c);
            climb(&values, &o, mode);
            for (int k = 0; k < 2 + colours_of(&image); k++)
                set(k < 2 ? &places : &image, x, y, k < 2 ? k : k - 2, mode[k]);
        }
        check_same_bytes(&filtered, &image);
        check_same_bytes(&modes, &places);
    }
}

static bool are_linked(const rn_array *colours, const rn_array *modes, int x, int y, int u, int v) {
    double distance = 0;
    for (int c = 0; c < colours_of(colours); c++)
        distance += pow(get(colours, x, y, c) - get(colours, u, v, c), 2);
    return distance * 3 / colours_of(colours) < 100 &&
           hypot(get(modes, x, y, 0) - get(modes, u, v, 0), get(modes, x, y, 1) - get(modes, u, v, 1)) <= 10;
}

/* On a grid twice as fine, the links are pixels too. */
static rn_array linked_regions(rn_context *context, const rn_array *image) {
    const int width = image->width, height = image->height;
    const rn_array colours = host_array(RN_U8, width, height, image->channels),
                   modes = host_array(RN_S16, width, height, 2),
                   fine = host_array(RN_U8, 2 * width - 1, 2 * height - 1, 1);
    OK(rn_mean_shift(context, image, &colours, &modes, NULL));
    EACH_PIXEL(x, y, &fine)
        set(&fine, x, y, 0,
            !(x & y & 1) && are_linked(&colours, &modes, x / 2, y / 2, (x + 1) / 2, (y + 1) / 2));
    rn_array labels = flood(&fine, 4, &(int){0});
    labels.width = width, labels.height = height, labels.row_stride *= 2, labels.pixel_stride *= 2;
    return labels;
}

TEST(segments_are_linked_modes_then_large_connected_and_in_their_mean_colours) {
    rn_context *plain = plainest_context();
    for (int attempt = 0; attempt < 20; attempt++) {
        release_arrays();
        rn_mean_shift_options o = rn_mean_shift_defaults();
        o.least_area = attempt % 4 ? ONE_OF(2, 20, 33, 340, 100000) : attempt % 8 / 4;
        const int width = ONE_OF(1, 16, 47, 130), height = ONE_OF(1, 20, 45), channels = random_int(1, 4);
        const rn_array image = patchy_image(width, height, channels), given = to_awkward(&image),
                       unmerged = linked_regions(context, &image),
                       found = awkward_array(RN_S32, width, height, 1),
                       colours = awkward_array(RN_U8, width, height, channels),
                       labels = host_array(RN_S32, width, height, 1),
                       sums = host_array(RN_F64, width * height + 1, 1, 4),
                       homes = host_array(RN_S32, width * height + 1, 1, 1);
        rn_list regions = {0};
        OK(rn_segment(context, &given, &found, &colours, &regions, &o));
        OK(rn_segment(plain, &image, &labels, NULL, NULL, &o));
        int count;
        const rn_array connected = flood(&labels, 4, &count);
        check_same_bytes(&found, &labels),
            check_same_bytes(&labels, o.least_area < 2 ? &unmerged : &connected);
        assert_int_equal(regions.count, count);
        check_regions(&regions, &labels, count);
        rn_list_destroy(&regions);
        EACH_PIXEL(x, y, &image) {
            const int label = (int)get(&labels, x, y, 0);
            int *home = (int *)homes.data + (int)get(&unmerged, x, y, 0);
            assert_true(!*home || *home == label);
            *home = label, ++*at(&sums, label, 0, 3);
            for (int c = 0; c < colours_of(&image); c++) *at(&sums, label, 0, c) += get(&image, x, y, c);
        }
        EACH_PIXEL(x, y, &image) {
            const double *sum = at(&sums, (int)get(&labels, x, y, 0), 0, 0);
            AT_LEAST(sum[3], rn_min(o.least_area, width * height));
            for (int c = 0; c < colours_of(&image); c++) set(&image, x, y, c, rint(sum[c] / sum[3]));
        }
        check_same_bytes(&colours, &image);
    }
    rn_context_destroy(plain);
}

TEST(a_small_region_joins_the_neighbour_of_the_nearer_colour) {
    for (int speck = 90; speck < 170; speck += 70) {
        const rn_array image = host_array(RN_U8, 40, 20, 1), labels = host_array(RN_S32, 40, 20, 1);
        EACH_PIXEL(x, y, &image)
            set(&image, x, y, 0, abs(x - 20) < 2 && abs(y - 9) < 2 ? speck : x < 20 ? 30 : 220);
        OK(rn_segment(context, &image, &labels, NULL, NULL, NULL));
        assert_true(get(&labels, 20, 9, 0) == (speck < 125 ? 1 : 2) && get(&labels, 39, 19, 0) == 2);
    }
}

TEST_ONCE(wrong_calls_for_mean_shift_are_refused) {
    const rn_array image = host_array(RN_U8, 6, 5, 3), grey = host_array(RN_U8, 6, 5, 1);
    rn_mean_shift_options o = rn_mean_shift_defaults();
    INVALID(rn_mean_shift(context, &image, &grey, NULL, NULL), "colours");
    INVALID(rn_mean_shift(context, &image, NULL, &grey, NULL), "modes");
    INVALID(rn_segment(context, &image, &grey, NULL, NULL, NULL), "labels");
    o.radius = 128;
    INVALID(rn_mean_shift(context, &image, &image, NULL, &o), "radius is 128");
}
