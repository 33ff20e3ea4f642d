#define RESIDENT_TEAMS 8
#include "stereo/paths_lanes.h"

enum { THREADS = 128, MIRRORED = PER_DEVICE(4096, 256) };

#ifdef __CUDACC__
#include "stereo/cuda/lines.h"
#else
#include "stereo/cpu/lines.h"
#endif

KERNEL(mirror_census, MIRRORED, ENTRY_BYTES) {
    const rn_pair *pair = &a->pair;
    const int y = tile.y / ENTRY_BYTES, length = a->mirror.length;
    const float *words = (const float *)pair->words[1] + y * pair->pitch;
    uint8_t *row = a->mirror.data + (size_t)y * length * ENTRY_BYTES;
    FOR_TURNS(i, rn_min(MIRRORED, length - tile.x)) {
        const vi x = iclamp(pair->width - 1 - pair->least - lane_index(tile.x + i), 0, pair->width - 1);
        const int lowest = LANE(x, LANES - 1);
        store_entries(row, length, tile.x + i,
                      float_bits(permute(load(words + lowest), x - lowest)) & RN_CENSUS_MASK);
    }
}

KERNEL(walk_paths, LINES, SPAN) { walk_tile(a, tile); }
