/* bench-net DEVICE THREADS QUALITY WIDTH HEIGHT: the seconds that a built-in network's layers take for a
 * result of that size, in the tiles and margins that a merge uses. DEVICE and QUALITY are numbers of their
 * enums. */
#include <stdio.h>
#include <stdlib.h>

#include "burst/restore.h"
#include "core/half.h"
#include "core/system.h"

static size_t lay_out(rn_context *context, rn_restorer *r, const rn_shape *shape, int width, int height,
                      char *base) {
    rn_arena arena = {base, 0};
    *r = rn_restorer_take(context, &arena, shape, width, height);
    r->tensors[0] = rn_tensor_take(context, &arena, &r->grid, RN_FEATURES); /* to keep its values */
    return arena.bytes;
}

static rn_status fill_features(rn_context *context, const rn_restorer *r) {
    const size_t count = (size_t)rn_cell_at(&r->grid, RN_FEATURES / RN_BLOCK, 0, 0, 0);
    const bool halves = context->device == RN_CUDA;
    void *values = malloc(count * sizeof(float));
    if (!values) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) {
        const float value = (float)((uint32_t)(i * i + i) * 2654435761U >> 8) * 0x1p-24f - 0.5f;
        if (halves)
            ((uint16_t *)values)[i] = rn_to_half(value);
        else
            ((float *)values)[i] = value;
    }
    const rn_status status = rn_upload(context, r->tensors[0], values, count * (halves ? 2 : 4));
    free(values);
    return status;
}

static rn_status run_tiles(rn_context *context, const rn_restorer *r, rn_window image) {
    for (int y = 0; y < image.height; y += r->tile_height) {
        for (int x = 0; x < image.width; x += r->tile_width) {
            const rn_window tile = rn_net_reach((rn_window){x, y, r->tile_width, r->tile_height}, 0, image),
                            known = rn_net_reach(tile, r->net.shape->count, image);
            RN_TRY(rn_net_run(context, &r->net, &r->grid, r->tensors,
                              (rn_window){x - known.left, y - known.top, tile.width, tile.height},
                              (rn_window){0, 0, known.width, known.height}));
        }
    }
    return rn_synchronize(context);
}

/* Prints one time a line; the first warms up. */
static rn_status measure(rn_context *context, const rn_model *model, int width, int height) {
    rn_restorer r;
    void *block;
    RN_TRY(rn_scratch_take(context, lay_out(context, &r, &model->shape, width, height, NULL), &block));
    lay_out(context, &r, &model->shape, width, height, block);
    RN_TRY(rn_net_load(context, &r.net, model));
    RN_TRY(fill_features(context, &r));
    for (int round = 0; round < (context->device == RN_CUDA ? 16 : 4); round++) {
        const double start = rn_system_seconds();
        RN_TRY(run_tiles(context, &r, (rn_window){0, 0, width / 2, height / 2}));
        printf("%g\n", rn_system_seconds() - start);
    }
    return RN_OK;
}

int main(int count, char **arguments) {
    int number[5];
    if (count != 6) return 2;
    for (int i = 0; i < 5; i++) number[i] = (int)strtol(arguments[i + 1], NULL, 10);
    rn_context_options options = rn_context_defaults();
    options.device = (rn_device)number[0], options.threads = number[1];
    rn_context *context;
    rn_status status = rn_context_create(&options, &context);
    const rn_model *model = number[2] == RN_QUALITY_BEST ? &rn_best_model : &rn_standard_model;
    if (status == RN_OK) status = measure(context, model, number[3], number[4]);
    if (status != RN_OK) fprintf(stderr, "%s\n", rn_message(context));
    rn_context_destroy(context);
    return status != RN_OK;
}
