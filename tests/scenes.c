#include "scenes.h"

void add_blob(const rn_array *image, double x, double y, double sigma, double height) {
    const int reach = (int)(6 * sigma) + 2;
    for (int row = rn_max((int)y - reach, 0); row < rn_min((int)y + reach, image->height); row++)
        for (int column = rn_max((int)x - reach, 0); column < rn_min((int)x + reach, image->width); column++)
            set(image, column, row, 0,
                get(image, column, row, 0) +
                    height * exp(-(pow(column - x, 2) + pow(row - y, 2)) / (2 * sigma * sigma)));
}

rn_array flat_scene(int width, int height, double grey) {
    const rn_array image = host_array(RN_F32, width, height, 1);
    fill_randomly(&image, grey, grey);
    return image;
}

rn_array blob_scene(int width, int height) {
    const rn_array image = flat_scene(width, height, 0.5);
    for (int i = 0; i < width * height / 60; i++) {
        const double x = random_real(0, width), y = random_real(0, height),
                     sigma = 1.2 / sqrt(random_real(0.01, 1));
        add_blob(&image, x, y, sigma, random_real(-0.3, 0.3));
    }
    return image;
}

static rn_status allocate(void *awkward, rn_array *array) {
    if (array->height)
        *array = (awkward ? awkward_array : host_array)(array->type, array->width, array->height, 1);
    return RN_OK;
}

rn_list host_list(void) { return (rn_list){.allocate = allocate}; }

rn_list awkward_list(void) {
    static char yes;
    return (rn_list){.allocate = allocate, .user = &yes};
}

void check_same_rows(const rn_list *a, const rn_list *b, int count) {
    for (int i = 0; count && i < 2 && a->arrays[i].data; i++) {
        const rn_array one = rn_array_region(&a->arrays[i], 0, 0, a->arrays[i].width, count),
                       other = rn_array_region(&b->arrays[i], 0, 0, b->arrays[i].width, count);
        const rn_array ones = to_host(&one), others = to_host(&other);
        assert_memory_equal(ones.data, others.data, (size_t)ones.row_stride * (size_t)count);
    }
}
