#include "train/update_kernel.h"

#include "core/lanes.h"

enum { THREADS = 512 };

KERNEL(sum_parts, RN_UPDATE_TILE, 1) {
    vf squares = splat(0.0f);
    FOR_LANES(i, rn_min(RN_UPDATE_TILE, a->count - tile.x)) {
        vf sum = splat(0.0f);
        for (int part = 0; part < a->parts; part++)
            sum += load(a->gradients + (ptrdiff_t)part * a->count + tile.x + i);
        store(a->gradient + tile.x + i, sum * a->scale);
        squares += square(sum * a->scale);
    }
    const float total = team_sum(squares);
    if (LEADER) a->squares[tile.x / RN_UPDATE_TILE] = total;
}

KERNEL(update, RN_UPDATE_TILE, 1) {
    const rn_layer *layer = &a->shape.layer[tile.z];
    const int begin = a->first[tile.z], count = a->first[tile.z + 1] - begin;
    if (tile.x >= count) return;
    const int tiles = rn_ceil_div(a->first[a->shape.count], RN_UPDATE_TILE);
    vf squares = splat(0.0f);
    FOR_LANES(i, tiles) squares += load_some(a->squares + i, 1, tiles - i);
    const float norm = sqrtf(team_sum(squares)), usual = *a->usual_norm > 0 ? *a->usual_norm : norm;
    const bool finite = norm < INFINITY;
    const float limited = rn_fmin(norm, 2 * usual);
    if (LEADER && tile.x == 0 && tile.z == 0)
        *a->next_usual_norm = finite ? usual + (limited - usual) * 0.05f : *a->usual_norm;

    FOR_LANES(i, rn_min(RN_UPDATE_TILE, count - tile.x)) {
        const int at = begin + tile.x + i, past_weights = tile.x + i - rn_weight_count(layer);
        const bool by_muon = tile.z < a->muon_layers && past_weights < 0;
        if (!finite || norm == 0) {
            store(a->direction + at, splat(0.0f));
            continue;
        }
        const vf gradient = load(a->gradient + at) * (limited / norm);
        vf step = mix(gradient, load(a->mean + at), splat(by_muon ? RN_MUON_BETA : RN_BETA_1)),
           value = load(a->parameters + at);
        store(a->mean + at, step);
        step /= a->mean_bias;
        if (by_muon) {
            store(a->direction + at,
                  mix(gradient, load(a->mean + at), splat(RN_MUON_BETA))); /* Nesterov's look ahead */
            step = splat(0.0f);
        } else if (a->adam) {
            const vf mean_square = mix(gradient * gradient, load(a->mean_square + at), splat(RN_BETA_2));
            store(a->mean_square + at, mean_square);
            step /= vsqrt(mean_square / a->square_bias) + 1e-12f;
        }
        value -= (past_weights < 0 ? step + value * a->decay : step) * a->rate;
        if (past_weights >= layer->outputs && layer->activation == RN_PRELU)
            value = vmax(value, RN_LEAST_SLOPE);
        store(a->parameters + at, value);
    }
}
