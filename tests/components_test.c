#include "regions.h"

/* Near a density of 0.4 or 0.6, components are long and tangled. */
static rn_array random_mask(int attempt) {
    const int width = attempt % 10 == 9 ? 2100 : ONE_OF(1, 15, 16, 33, 64, 150),
              height = attempt % 10 == 8 ? 700 : ONE_OF(1, 2, 19, 60);
    const int density = ONE_OF(0, 10, 42, 42, 60, 60, 95, 100), grain = ONE_OF(1, 1, 7);
    const rn_array mask = host_array(RN_U8, width, height, 1);
    note("%dx%d at %d%%", width, height, density);
    EACH_PIXEL(x, y, &mask)
        set(&mask, x, y, 0, x % grain ? get(&mask, x - 1, y, 0) : random_int(0, 99) < density);
    return mask;
}

TEST(components_equal_a_flood_fill) {
    for (int attempt = 0; attempt < 80; attempt++) {
        release_arrays();
        int count;
        const int neighbours = ONE_OF(4, 8);
        const rn_array mask = random_mask(attempt), expected = flood(&mask, neighbours, &count);
        EACH_PIXEL(x, y, &mask) set(&mask, x, y, 0, get(&mask, x, y, 0) * random_int(1, 255));
        const rn_array given = to_awkward(&mask), labels = awkward_array(RN_S32, mask.width, mask.height, 1);
        rn_list regions = {0};
        OK(rn_connected_components(context, &given, &labels, &regions, neighbours));
        check_same_bytes(&labels, &expected);
        assert_int_equal(regions.count, count);
        check_regions(&regions, &expected, count);
        rn_list_destroy(&regions);
    }
}

TEST(a_list_of_components_keeps_the_first_and_can_stay_on_the_device) {
    const rn_array mask = host_array(RN_U8, 90, 40, 1), counter = packed_array(RN_S32, 1, 1, 1, false);
    EACH_PIXEL(x, y, &mask) set(&mask, x, y, 0, x % 9 < 5 && y % 10 < 3 + x / 20);
    int count;
    const rn_array labels = flood(&mask, 8, &count);
    assert_int_equal(count, 40);
    for (int i = 0; i < 4; i++) {
        const int rows = i % 2 ? 7 : 50;
        rn_list list = {{awkward_array(RN_S32, 4, rows, 1), awkward_array(RN_S32, 1, rows, 1)},
                        .device_count = i < 2 ? NULL : counter.data};
        OK(rn_connected_components(context, &mask, NULL, &list, 8));
        const rn_array counted = to_host(&counter), boxes = to_host(&list.arrays[0]);
        assert_int_equal(i < 2 ? list.count : (int)get(&counted, 0, 0, 0), rn_min(rows, count));
        check_regions(&list, &labels, rn_min(rows, count));
        for (int k = 0; i == 2 && k < 4; k++) assert_true(get(&boxes, k, 45, 0) == 0);
    }
}

TEST(small_components_are_removed_or_all_but_the_largest) {
    for (int attempt = 0; attempt < 40; attempt++) {
        release_arrays();
        int count, largest = 0;
        const int neighbours = ONE_OF(4, 8), least = ONE_OF(0, 2, 9, 100), only = attempt % 2;
        const rn_array mask = random_mask(attempt), labels = flood(&mask, neighbours, &count),
                       sizes = host_array(RN_S32, count + 1, 1, 1);
        int *areas = sizes.data;
        EACH_PIXEL(x, y, &mask) areas[(int)get(&labels, x, y, 0)] += (int)get(&mask, x, y, 0);
        for (int i = 1; i <= count; i++) largest = areas[i] > areas[largest] ? i : largest;
        const rn_array given = to_awkward(&mask);
        OK(rn_keep_components(context, &given, &given, neighbours, least, only));
        EACH_PIXEL(x, y, &mask) {
            const int label = (int)get(&labels, x, y, 0);
            set(&mask, x, y, 0, label && areas[label] >= least && (!only || label == largest) ? 255 : 0);
        }
        check_same_bytes(&given, &mask);
    }
}

TEST_ONCE(wrong_calls_for_components_are_refused) {
    const rn_array mask = host_array(RN_U8, 5, 4, 1), colour = host_array(RN_U8, 5, 4, 3),
                   real = host_array(RN_F32, 5, 4, 1);
    const rn_array vast = {mask.data, RN_U8, RN_CPU, 20000, 20000, 1, 0, 0, 1};
    INVALID(rn_connected_components(context, &mask, NULL, NULL, 6), "use 4 or 8");
    INVALID(rn_connected_components(context, &colour, NULL, NULL, 4), "mask");
    INVALID(rn_connected_components(context, &mask, &real, NULL, 4), "labels");
    INVALID(rn_keep_components(context, &mask, &mask, 4, -1, false), "least_area");
    UNSUPPORTED(rn_connected_components(context, &real, NULL, NULL, 4), "must be u8");
    UNSUPPORTED(rn_connected_components(context, &vast, NULL, NULL, 4), "100 megapixels");
}
