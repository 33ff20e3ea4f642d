/* The hardware wants different algorithms here, so each back end gives its own place_weights and
 * convolve_column. */
#include "net/convolve_kernel.h"

#ifdef __CUDACC__
#include "net/cuda/pairs.h"
#include "net/cuda/tensor_cores.h"
#elif defined(RN_TARGET_avx512)
#include "net/cpu/amx.h"
#else
#include "net/cpu/winograd.h"
#endif

KERNEL(arrange, RN_BLOCK, RN_BLOCK) {
    const rn_layer *layer = &a->shape.layer[tile.z];
    const int inputs = a->backwards ? layer->outputs : layer->inputs,
              outputs = a->backwards ? layer->inputs : layer->outputs;
    if (tile.x >= inputs || tile.y >= outputs) return;
    FOR_TILE(x, y, RN_BLOCK, RN_BLOCK) {
        const int input = tile.x + y, output = tile.y + x;
        const vi pair =
            a->backwards ? input * outputs + lane_index(output) : lane_index(output) * inputs + input;
        vf taps[RN_TAPS];
        UNROLL
        for (int i = 0; i < RN_TAPS; i++)
            taps[i] = gather(a->weights[tile.z] + (a->backwards ? RN_TAPS - 1 - i : i), pair * (int)RN_TAPS);
#ifdef AMX
        if (a->bf16) {
            place_bf16_weights(a->arranged[tile.z], inputs, input, output, taps);
            continue;
        }
#endif
        place_weights((stored *)a->arranged[tile.z], inputs, outputs, input, output, taps);
    }
}

KERNEL(convolve, TILE_W, TILE_H) {
    const int top = tile.y * a->stacked, bottom = rn_min(top + TILE_H * a->stacked, a->window.height);
#ifdef AMX
    if (a->bf16) {
        convolve_bf16_column(a, tile.z, a->window.left + tile.x, a->window.top + top, a->window.top + bottom);
        return;
    }
#endif
    convolve_column(a, tile.z, a->window.left + tile.x, a->window.top + top, a->window.top + bottom);
}
