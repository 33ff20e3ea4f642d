#include "train/gradient_kernel.h"

#ifdef __CUDACC__
#include "train/cuda/outer_products.h"
#else
#include "train/cpu/outer_products.h"
#endif

KERNEL(weight_gradient, 1, 1) {
    const rn_layer *layer = &a->shape.layer[tile.z];
    const int across = rn_groups(layer->inputs), strips = rn_strips(&a->grid);
    if (tile.x >= across * rn_groups(layer->outputs)) return;
    add_outer_products(a, tile.z, tile.x % across * RN_GROUP_BLOCKS, tile.x / across * RN_GROUP_BLOCKS,
                       tile.y * strips / a->parts, (tile.y + 1) * strips / a->parts,
                       a->gradients + (ptrdiff_t)tile.y * a->parameter_count + a->first[tile.z]);
}

/* Below zero, output = slope x sum and change = slope x the output's gradient. */
KERNEL(bias_gradient, 1, 1) {
    const rn_layer *layer = &a->shape.layer[tile.z];
    if (tile.x * RN_BLOCK >= layer->outputs) return;
    const int rows = a->grid.images * a->grid.rows, begin = tile.y * rows / a->parts,
              end = (tile.y + 1) * rows / a->parts;
    const ptrdiff_t at = rn_cell_at(&a->grid, tile.x, 0, 0, begin);
    const bool learns_slopes = layer->activation == RN_PRELU;
    vf bias[RN_BLOCK] = {0}, slope[RN_BLOCK] = {0};
    FOR_LANES(i, (end - begin) * a->grid.pitch) {
        vf change[RN_BLOCK], output[RN_BLOCK] = {0};
        load_block((const stored *)a->changes[tile.z] + at + i * RN_BLOCK, change);
        if (learns_slopes) load_block((const stored *)a->values[tile.z + 1] + at + i * RN_BLOCK, output);
        UNROLL
        for (int c = 0; c < RN_BLOCK; c++)
            bias[c] += change[c], slope[c] += change[c] * vmin(output[c], 0.0f);
    }
    const int first_bias = a->first[tile.z] + rn_weight_count(layer) + tile.x * RN_BLOCK;
    float *to = a->gradients + (ptrdiff_t)tile.y * a->parameter_count + first_bias;
    const float *slopes = a->parameters + first_bias + layer->outputs;
    UNROLL
    for (int c = 0; c < RN_BLOCK; c++) {
        const float of_bias = team_sum(bias[c]), of_slope = team_sum(slope[c]);
        if (LEADER)
            to[c] = of_bias, to[layer->outputs + c] = learns_slopes ? of_slope / (slopes[c] * slopes[c]) : 0;
    }
}
