#include "image/look_up_kernel.h"

#include "image/bytes_lanes.h"

enum { TILE_W = PER_DEVICE(16384, 2048), PIXELS = PER_DEVICE(1, 8) };

INLINE void look_up_by(const look_up_args *a, rn_tile tile, rn_type type, int bytes, int channels) {
    const uint8_t *from =
        rn_view_row(&a->from, tile.y, tile.z) + (ptrdiff_t)tile.x * channels * rn_element_bytes(type);
    uint8_t *to = rn_view_row(&a->to, tile.y, tile.z) + (ptrdiff_t)tile.x * channels * bytes;
    const int count = rn_min(TILE_W, a->to.width - tile.x), entry = a->table_channels * bytes,
              next = a->table_channels > 1 ? bytes : 0;
    const uint8_t *table = a->table + tile.z * next;
    FOR_EACH(x, rn_min(count, TILE_W / PIXELS)) {
        int index[PIXELS][4];
        TIMES(n, PIXELS) {
            const int at = rn_min(x + n * (TILE_W / PIXELS), PIXELS > 1 ? count - 1 : x) * channels;
            TIMES(c, channels) index[n][c] = type == RN_U8 ? from[at + c] : ((const uint16_t *)from)[at + c];
        }
        TIMES(n, PIXELS) {
            const int at = x + n * (TILE_W / PIXELS);
            if (at < count)
                TIMES(c, channels)
                    copy_elements(to + (at * channels + c) * bytes, table + index[n][c] * entry + c * next,
                                  bytes, 1);
        }
    }
}

KERNEL(look_up, TILE_W, 1) {
    const int bytes = rn_element_bytes(a->to.type);
    if (a->from.type == RN_U8)
        BY_ELEMENT_BYTES(bytes, BYTES, BY_CHANNELS(a->to.channels, C, look_up_by(a, tile, RN_U8, BYTES, C)))
    else
        BY_ELEMENT_BYTES(bytes, BYTES, BY_CHANNELS(a->to.channels, C, look_up_by(a, tile, RN_U16, BYTES, C)))
}

KERNEL(byte_table, BYTES_TILE, 1) {
    SCRATCH uint8_t table[256], ready[256];
    FOR_EACH(i, 256) table[i] = a->table[i * a->table_channels + (a->table_channels > 1 ? tile.z : 0)];
    FOR_EACH(i, 256) ready[i] = ready_byte(table, i);
    SYNC();
    const uint8_t *from = rn_view_row(&a->from, tile.y, tile.z);
    uint8_t *to = rn_view_row(&a->to, tile.y, tile.z);
    const int length = rn_row_elements(&a->to);
    MAP_BYTES(to, from, NULL, splat_bytes(0), tile.x, length, look_up_bytes(ready, x))
}
