/* The network's layers against brute force in double precision. */
#include "core/half.h"
#include "harness.h"
#include "net/net.h"

static const float poison = 30000;

/* [channel][row][column] */
typedef struct picture {
    int width, height;
    double *values;
} picture;

static double *at(const picture *p, int c, int x, int y) {
    return &p->values[(c * p->height + y) * p->width + x];
}

static picture blank(int channels, int width, int height) {
    return (picture){width, height, calloc((size_t)channels * width * height, sizeof(double))};
}

static picture apply_layer(const rn_layer *layer, const float *weights, const picture *from,
                           const picture *before) {
    const float *bias = weights + rn_weight_count(layer), *slope = bias + layer->outputs;
    const picture to = blank(layer->outputs, from->width, from->height);
    for (int o = 0; o < layer->outputs; o++) {
        EACH_PIXEL(x, y, from) {
            double sum = bias[o] + (layer->residual ? *at(before, o, x, y) : 0);
            for (int tap = 0; tap < RN_TAPS; tap++) {
                const int column = x + tap % 3 - 1, row = y + tap / 3 - 1;
                if (column < 0 || row < 0 || column >= from->width || row >= from->height) continue;
                for (int i = 0; i < layer->inputs; i++)
                    sum += weights[(o * layer->inputs + i) * RN_TAPS + tap] * *at(from, i, column, row);
            }
            *at(&to, o, x, y) = sum > 0 ? sum : sum * slope[o];
        }
    }
    return to;
}

static float *random_parameters(const rn_shape *shape) {
    float *parameters = host_array(RN_F32, rn_parameter_count(shape), 1, 1).data, *next = parameters;
    for (const rn_layer *layer = shape->layer; layer < shape->layer + shape->count; layer++) {
        for (int i = 0; i < rn_weight_count(layer); i++)
            *next++ = (float)(random_real(-0.7, 0.7) / sqrt(layer->inputs));
        for (int i = 0; i < layer->outputs; i++) *next++ = (float)random_real(-1, 1);
        for (int i = 0; i < layer->outputs; i++)
            *next++ = layer->activation == RN_PRELU ? (float)random_real(-1, 1.5)
                                                    : rn_fixed_slope(layer->activation);
    }
    return parameters;
}

/* Runs the net on a window, with poison wherever it must not read, and returns the worst error. */
static double worst_error(rn_context *context, const rn_shape *shape, int width, int height,
                          rn_window window) {
    const bool halves = context->device == RN_CUDA;
    const rn_grid grid = {width + 3, height, 1};
    const rn_window image = {0, 0, width, height}, known = rn_net_reach(window, shape->count, image);
    const float *parameters = random_parameters(shape);
    const int values = (int)rn_cell_at(&grid, rn_widest(shape) / RN_BLOCK, 0, 0, 0);
    const rn_array staged = host_array(halves ? RN_U16 : RN_F32, values, 1, 1);
    picture y[RN_MAX_LAYERS + 1] = {blank(shape->layer[0].inputs, width, height)};
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the pictures are freed below
    for (int i = 0; i < values; i++) set(&staged, i, 0, 0, halves ? (float)rn_to_half(poison) : poison);
    for (int c = 0; c < shape->layer[0].inputs; c++) {
        EACH_PIXEL(x, row, &image) {
            const float value = (float)(*at(y, c, x, row) = random_real(-1, 1));
            if (rn_window_holds(&known, x, row))
                set(&staged, (int)rn_cell_at(&grid, c / RN_BLOCK, 0, x, row) + c % RN_BLOCK, 0, 0,
                    halves ? (float)rn_to_half(value) : value);
        }
    }

    rn_net net;
    void *two[2], *tensors[RN_MAX_LAYERS + 1];
    rn_arena arena = {0};
    const int mark = rn_scratch_mark(context);
    for (int pass = 0; pass < 2; pass++) {
        if (pass) OK(rn_scratch_take(context, arena.bytes, (void **)&arena.base));
        arena.bytes = 0;
        net = rn_net_take(context, &arena, shape);
        for (int i = 0; i < 2; i++) two[i] = rn_tensor_take(context, &arena, &grid, rn_widest(shape));
    }
    rn_net_alternate(context, shape, two[0], two[1], tensors);
    OK(rn_upload(context, net.parameters, parameters, (size_t)rn_parameter_count(shape) * sizeof(float)));
    for (int i = 0; i < 2; i++) OK(rn_upload(context, two[i], staged.data, (size_t)staged.row_stride));
    OK(rn_net_arrange(context, &net, false));
    OK(rn_net_run(context, &net, &grid, tensors, window, image));
    OK(rn_download(context, staged.data, tensors[shape->count], (size_t)staged.row_stride));
    rn_scratch_rewind(context, mark, RN_OK);

    for (int i = 0; i < shape->count; i++)
        y[i + 1] = apply_layer(&shape->layer[i], parameters + rn_first_parameter(shape, i), &y[i],
                               &y[i ? i - 1 : 0]);
    double worst = 0;
    for (int c = 0; c < shape->layer[shape->count - 1].outputs; c++) {
        EACH_PIXEL(x, row, &image) {
            const double found =
                get(&staged, (int)rn_cell_at(&grid, c / RN_BLOCK, 0, x, row) + c % RN_BLOCK, 0, 0);
            const double error =
                fabs((halves ? rn_from_half((uint16_t)found) : found) - *at(&y[shape->count], c, x, row));
            if (rn_window_holds(&window, x, row) && !(error <= worst))
                worst = isnan(error) ? INFINITY : error;
        }
    }
    for (int i = 0; i <= shape->count; i++) free(y[i].values);
    return worst;
}

static double tolerance(const rn_context *context) {
    return context->device == RN_CUDA ? 0.02 : context->isa == RN_ISA_AMX ? 0.12 : 2e-4;
}

TEST(a_layer_of_any_width_matches_brute_force) {
    for (int blocks = 1; blocks <= RN_MAX_CHANNELS / RN_BLOCK; blocks++) {
        const rn_shape shape = {1,
                                {{RN_MAX_CHANNELS + RN_BLOCK - blocks * RN_BLOCK, blocks * RN_BLOCK,
                                  (rn_activation)(blocks % 4), false}}};
        const int width = random_int(1, 21), height = random_int(1, 19);
        BETWEEN(worst_error(context, &shape, width, height, (rn_window){0, 0, width, height}), 0,
                tolerance(context));
    }
}

TEST(a_window_of_a_chain_matches_brute_force) {
    const rn_shape shape = {4,
                            {{16, 32, RN_RELU, false},
                             {32, 16, RN_LEAKY_RELU, true},
                             {16, 32, RN_PRELU, true},
                             {32, 16, RN_LINEAR, false}}};
    for (int trial = 0; trial < 4; trial++) {
        const int width = random_int(50, 70), height = random_int(17, 24), left = trial * 3, top = trial * 2;
        const rn_window window = {left, top, width - left - random_int(0, trial * 2),
                                  height - top - random_int(0, trial * 2)};
        BETWEEN(worst_error(context, &shape, width, height, window), 0, tolerance(context));
    }
}

/* A GPU runs two such layers as one kernel, unless a later one adds the tensor between them. */
TEST(narrow_layers_match_brute_force_with_any_residuals) {
    for (int residuals = 0; residuals < 8; residuals++) {
        rn_shape shape = {4, {{32, 32, RN_PRELU, false}}};
        for (int i = 1; i < 4; i++)
            shape.layer[i] =
                (rn_layer){32, 32, (rn_activation)((i + residuals) % 4), residuals >> (i - 1) & 1};
        const int width = residuals == 5 ? 131 : random_int(8, 66), height = random_int(7, 13),
                  margin = residuals / 2;
        const rn_window window = {2 * margin, margin, width - 2 * margin - 1, height - 2 * margin};
        BETWEEN(worst_error(context, &shape, width, height, window), 0, tolerance(context));
    }
}

TEST_ONCE(halves_round_to_nearest) {
    for (int bits = 0; bits < 0x7c00; bits++) {
        const float value = rn_from_half((uint16_t)bits), next = rn_from_half((uint16_t)(bits + 1));
        assert_int_equal(rn_to_half(-value), bits | 0x8000);
        if (bits + 1 < 0x7c00) assert_int_equal(rn_to_half((value + next) / 2), (bits + 1) & ~1);
    }
    assert_true(rn_from_half(0x3c00) == 1 && rn_from_half(1) == 0x1p-24f &&
                rn_from_half(0x7bff) == RN_HALF_MAX);
    assert_true(isinf(rn_from_half(0x7c00)) && isnan(rn_from_half(0x7e00)));
}
