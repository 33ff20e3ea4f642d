#include "regions.h"

const int steps[8][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

rn_array flood(const rn_array *values, int neighbours, int *count) {
    const int width = values->width;
    const rn_array labels = host_array(RN_S32, width, values->height, 1),
                   room = host_array(RN_S32, width, values->height, 1);
    int *label = labels.data, *stack = room.data;
    *count = 0;
    EACH_PIXEL(x, y, values) {
        const double value = get(values, x, y, 0);
        if (!value || label[y * width + x]) continue;
        label[stack[0] = y * width + x] = ++*count;
        for (int held = 1; held > 0;) {
            const int pixel = stack[--held];
            for (int way = 0; way < neighbours; way++) {
                const int u = pixel % width + steps[way][0], v = pixel / width + steps[way][1];
                if (is_inside(values, u, v) && !label[v * width + u] && get(values, u, v, 0) == value)
                    label[stack[held++] = v * width + u] = *count;
            }
        }
    }
    return labels;
}

void check_regions(const rn_list *regions, const rn_array *labels, int count) {
    if (!count) return;
    const rn_array boxes = host_array(RN_S32, 4, count, 1), areas = host_array(RN_S32, 1, count, 1);
    EACH_PIXEL(x, y, labels) {
        const int row = (int)get(labels, x, y, 0) - 1;
        if (row < 0 || row >= count) continue;
        int *box = (int *)boxes.data + 4 * row;
        if (!((int *)areas.data)[row]++) box[0] = x, box[1] = y;
        box[0] = rn_min(box[0], x), box[2] = rn_max(box[2], x + 1), box[3] = y + 1;
    }
    for (int i = 0; i < 2; i++) {
        const rn_array rows = rn_array_region(&regions->arrays[i], 0, 0, i ? 1 : 4, count);
        check_same_bytes(&rows, i ? &areas : &boxes);
    }
}

rn_context *plainest_context(void) {
    rn_context_options options = rn_context_defaults();
    options.max_isa = RN_ISA_BASELINE, options.threads = 3;
    rn_context *context;
    assert_int_equal(rn_context_create(&options, &context), RN_OK);
    return context;
}
