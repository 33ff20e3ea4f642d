/* Block matching by a team of one warp. A lane is one motion across, and keeps the sums of several motions
 * down, which share their loads. */
#include "flow/blocks_kernel.h"

#include "features/words_lanes.h"
#include "flow/planes_lanes.h"

enum {
    THREADS = 32,
    TILE_W = PER_DEVICE(512, 32),
    TILE_H = 8,
    MOTIONS = 11,
    ROWS_AT_ONCE = LANES == 4 || LANES == 8 ? 4 : 8
};

typedef enum spelling { BYTES, INTS, FLOATS } spelling;

INLINE int words_of(spelling kind) { return kind == BYTES ? turns_of(RN_BYTE_DIFFERENCES) : 1; }

KERNEL(spell_blocks, TILE_W, TILE_H) {
    const rn_flow_frame *frame = &a->frames[tile.z];
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int x = tile.x + column, y = tile.y + row;
        if (x >= a->level.width || y >= a->level.height) continue;
        const ptrdiff_t start = a->level.origin + y * a->level.pitch;
        const float *grey = frame->grey + start + x;
        float *to = frame->derived + RN_BLOCK_WORDS * start;
        if (a->type != RN_U8) {
            store(to + x, bits_float(to_int(load(grey))));
            continue;
        }
        vf words[RN_BLOCK_WORDS];
        TIMES(i, words_of(BYTES)) {
            const float *p = grey + 4 * i;
            words[i] = bits_float(pair_of(round_to_int(load(p) + load(p + 1) * 256.0f),
                                          round_to_int(load(p + 2) + load(p + 3) * 256.0f)));
        }
        store_whole_pixels(to + x * words_of(BYTES), RN_F32, words_of(BYTES), words);
    }
}

/* The bytes of a word that are among the first `count` of its pixel's. */
INLINE vi bytes_before(vi word, int count) {
    const vi kept = count - word * 4;
    return ipick(kept >= 4, -1, (isplat(1) << iclamp(kept, 0, 3) * 8) - 1);
}

/* Unsigned, since spare lanes may hold anything. */
INLINE vi add_difference(vi sum, vi a, vi b) { return (vi)((vu)sum + ((vu)imax(a, b) - (vu)imin(a, b))); }

/* Adds `rows` rows of one step across. Only `count` of its bytes are in the block, if `masked`. */
INLINE void add_rows(const float *own, const float *other, int pitch, spelling kind, int rows, bool masked,
                     int count, vi *sums) {
    const int words = words_of(kind);
    int pattern[ROWS_AT_ONCE][RN_BLOCK_WORDS];
    TIMES(y, rows) {
        copy_elements(pattern[y], own + y * pitch, sizeof(int), words);
        if (masked)
            TIMES(i, words) pattern[y][i] &= first(bytes_before(isplat(i), count));
    }
    TIMES(y, MOTIONS - 1 + rows) {
        vi seen = load_ints(other + y * pitch);
        if (masked) seen &= bytes_before(lane_index(0) & (words - 1), count);
        TIMES(i, rows) {
            const int motion = y - i;
            if (motion < 0 || motion >= MOTIONS) continue;
            const vi wanted = isplat(pattern[i][0]), sum = sums[motion];
            sums[motion] = kind == BYTES    ? add_packed(sum, seen, pattern[i], RN_BYTE_DIFFERENCES)
                           : kind == FLOATS ? add_distance(sum, seen, wanted, RN_F32, RN_METRIC_L1)
                                            : add_difference(sum, seen, wanted);
#if LANES > 4
            __asm__("" : "+v"(sums[motion])); /* or GCC puts off the additions, and runs out of registers */
#endif
        }
    }
}

INLINE void add_column(const match_blocks_args *a, const float *own, const float *other, int pitch,
                       spelling kind, bool masked, int count, vi *sums) {
    int y = 0;
    KEEP_LOOP
    for (; y + ROWS_AT_ONCE <= a->height; y += ROWS_AT_ONCE)
        add_rows(own + y * pitch, other + y * pitch, pitch, kind, ROWS_AT_ONCE, masked, count, sums);
    KEEP_LOOP
    for (; y < a->height; y++)
        add_rows(own + y * pitch, other + y * pitch, pitch, kind, 1, masked, count, sums);
}

/* Orders motions by their length, then from the top and the left. */
INLINE vi rank_of(vi x, int y) {
    return (x * x + y * y) << 16 | (y + RN_MAX_BLOCK_RANGE) << 8 | (x + RN_MAX_BLOCK_RANGE);
}

/* Gives the rank of the best motion from (left, top), among those that stay in the frame; INT32_MAX if none
 * does. Sums of floats are ordered as their bits are. */
INLINE int search(const match_blocks_args *a, int x, int y, int left, int top, spelling kind) {
    const int words = words_of(kind), each = kind == BYTES ? 4 * words : 1;
    const int pitch = a->pair.pitch * (kind == FLOATS ? 1 : RN_BLOCK_WORDS);
    const int first_x = -rn_min(a->range, left), last_x = rn_min(a->range, a->pair.width - a->width - left);
    const int first_y = -rn_min(a->range, top), last_y = rn_min(a->range, a->pair.height - a->height - top);
    if (first_x > last_x || first_y > last_y) return INT32_MAX;
    const float *own = a->pair.first + y * pitch + x * words;
    vi least = isplat(INT32_MAX), rank = least;
    FOR_AREA(lane, group, (last_x - first_x + 1) * words, rn_ceil_div(last_y - first_y + 1, MOTIONS)) {
        const int down = first_y + group * MOTIONS;
        const float *other = a->pair.second + (top + down) * pitch + (left + first_x) * words + lane;
        vi sums[MOTIONS] = {0};
        int done = 0;
        KEEP_LOOP
        for (; done + each <= a->width; done += each)
            add_column(a, own + done * words, other + done * words, pitch, kind, false, 0, sums);
        if (kind == BYTES && done < a->width)
            add_column(a, own + done * words, other + done * words, pitch, kind, true, a->width - done, sums);
        const vi across = first_x + (lane_index(lane) >> (words - 1));
        const vm real = (across <= last_x) & ((lane_index(lane) & (words - 1)) == 0);
        vi own_least = isplat(INT32_MAX), own_rank = own_least;
        TIMES(i, MOTIONS)
            own_least = imin(own_least, sums[i] = down + i > last_y ? isplat(INT32_MAX) : sums[i]);
        TIMES(i, MOTIONS)
            own_rank = imin(own_rank, ipick(sums[i] == own_least,
                                            rank_of(isplat(0), rn_min(down + i, last_y)), INT32_MAX));
        own_rank += rank_of(imin(across, last_x), 0) - rank_of(isplat(0), 0);
        const vm better = real & ((own_least < least) | ((own_least == least) & (own_rank < rank)));
        least = ipick(better, own_least, least), rank = ipick(better, own_rank, rank);
    }
    return warp_least(ipick(least == warp_least(least), rank, INT32_MAX));
}

KERNEL(match_blocks, 1, 1) {
    const int x = tile.x * a->step, y = tile.y * a->step;
    const float *start = field_at(&a->dense, 2, x + a->width / 2, y + a->height / 2);
    const int across = (int)rintf(start[0]), down = (int)rintf(start[1]);
    const int rank = a->type == RN_U8       ? search(a, x, y, x + across, y + down, BYTES)
                     : rn_is_float(a->type) ? search(a, x, y, x + across, y + down, FLOATS)
                                            : search(a, x, y, x + across, y + down, INTS);
    float *flow = field_at(&a->grid, 2, tile.x, tile.y);
    if (LEADER) {
        flow[0] = (float)(across + (rank < INT32_MAX ? (rank & 255) - RN_MAX_BLOCK_RANGE : 0));
        flow[1] = (float)(down + (rank < INT32_MAX ? (rank >> 8 & 255) - RN_MAX_BLOCK_RANGE : 0));
    }
}

/* The block whose centre is nearest, and of two the later. */
INLINE vi nearest_block(vi pixel, int side, int step) {
    return divided_by(imax(pixel * 2 + (step + 1 - side), 0), 2 * step);
}

KERNEL(spread_blocks, TILE_W, TILE_H) {
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int x = tile.x + column, y = tile.y + row;
        if (x >= a->pair.width || y >= a->pair.height) continue;
        store_flow(&a->dense, x, y, a->pair.width - x,
                   load_flow(&a->grid, nearest_block(lane_index(x), a->width, a->step),
                             first(nearest_block(isplat(y), a->height, a->step))));
    }
}
