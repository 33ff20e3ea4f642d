/* DNG opcode lists, which are always big-endian. Gain maps are applied and not passed on, because editors
 * differ in whether they apply one to a linear DNG. */
#include <endian.h>
#include <math.h>
#include <string.h>

#include "io/metadata.h"

enum { WARP = 1, FISHEYE = 2, VIGNETTE = 3, GAIN_MAP = 9, SECOND_WARP = 14 };
enum { HEADER_BYTES = 16 }; /* id, version, flags and the parameters' size */

/* A gain map's parameters, in words of four bytes. */
enum {
    TOP,
    LEFT,
    BOTTOM,
    RIGHT,
    PLANE,
    PLANES,
    ROW_PITCH,
    COLUMN_PITCH,
    ROWS,
    COLUMNS,
    SPACING,
    ORIGIN = SPACING + 4,
    MAP_PLANES = ORIGIN + 4,
    GAINS
};

typedef struct opcode {
    const uint8_t *start, *parameters;
    uint32_t id, bytes; /* of the parameters */
} opcode;

static uint32_t word(const uint8_t *bytes, size_t index) {
    uint32_t value;
    memcpy(&value, bytes + 4 * index, sizeof value);
    return be32toh(value);
}

static double real(const uint8_t *bytes, size_t index) {
    const union {
        uint64_t bits;
        double number;
    } value = {(uint64_t)word(bytes, index) << 32 | word(bytes, index + 1)};
    return value.number;
}

typedef union single {
    uint32_t bits;
    float number;
} single;

/* Start from all zero. */
static bool next_opcode(const rn_tag *list, opcode *op) {
    if (!list || list->type != TIFF_UNDEFINED || list->count < 4) return false;
    const uint8_t *end = (const uint8_t *)list->values + list->count;
    op->start = op->start ? op->parameters + op->bytes : (const uint8_t *)list->values + 4;
    if (end - op->start < HEADER_BYTES) return false;
    op->id = word(op->start, 0), op->bytes = word(op->start, 3), op->parameters = op->start + HEADER_BYTES;
    return op->bytes <= end - op->parameters;
}

static bool is_gain_map(const opcode *op) {
    const uint8_t *p = op->parameters;
    if (op->id != GAIN_MAP || op->bytes < 4 * GAINS) return false;
    const double gains = (double)word(p, ROWS) * word(p, COLUMNS) * word(p, MAP_PLANES);
    return gains >= 1 && 4 * (GAINS + gains) <= op->bytes && word(p, ROW_PITCH) && word(p, COLUMN_PITCH);
}

/* `at` is down, then across, from 0 to 1 over the frame. */
static float interpolate(const uint8_t *p, const double *at, uint32_t plane) {
    size_t index[2][2];
    double fraction[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const double last = word(p, ROWS + axis) - 1;
        const double place =
            fmin(fmax((at[axis] - real(p, ORIGIN + 2 * axis)) / real(p, SPACING + 2 * axis), 0), last);
        index[axis][0] = (size_t)place, index[axis][1] = (size_t)ceil(place),
        fraction[axis] = place - floor(place);
    }
    const uint32_t planes = word(p, MAP_PLANES);
    double gain = 0;
    for (int i = 0; i < 4; i++) {
        const size_t point = index[0][i / 2] * word(p, COLUMNS) + index[1][i % 2];
        gain += (single){word(p, GAINS + point * planes + (plane < planes ? plane : planes - 1))}.number *
                (i / 2 ? fraction[0] : 1 - fraction[0]) * (i % 2 ? fraction[1] : 1 - fraction[1]);
    }
    return gain > 1.0 / 64 && gain < 64 ? (float)gain : 1;
}

/* The part of a colour's pixels that a map covers. */
static float coverage(const uint8_t *p, const rn_sensor *sensor, bool by_plane, uint32_t colour) {
    const uint32_t plane = by_plane ? colour : 0, n = (uint32_t)sensor->period, side = 2 * n;
    if (plane < word(p, PLANE) || plane - word(p, PLANE) >= word(p, PLANES)) return 0;
    float covered = 0, pixels = 0;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            if (!by_plane && n > 1 &&
                sensor->colour[(y + word(p, TOP)) % n][(x + word(p, LEFT)) % n] != colour)
                continue;
            pixels++, covered += (float)(y % word(p, ROW_PITCH) == 0 && x % word(p, COLUMN_PITCH) == 0);
        }
    }
    return pixels ? covered / pixels : 0;
}

static void apply_map(const uint8_t *p, const rn_raw_info *info, bool by_plane, rn_gain_grid *grid) {
    const double slack = 2 * RN_MAX_PERIOD; /* a map's area may stop a few pixels short of the edge */
    for (uint32_t c = 0; c < 3; c++) {
        const float part = coverage(p, &info->sensor, by_plane, c);
        for (int i = 0; part && i < RN_SHADING_HEIGHT * RN_SHADING_WIDTH; i++) {
            const int row = i / RN_SHADING_WIDTH, column = i % RN_SHADING_WIDTH;
            const double at[] = {row / (RN_SHADING_HEIGHT - 1.0), column / (RN_SHADING_WIDTH - 1.0)};
            const double y = at[0] * info->height, x = at[1] * info->width;
            if (y + slack < word(p, TOP) || y - slack > word(p, BOTTOM) || x + slack < word(p, LEFT) ||
                x - slack > word(p, RIGHT))
                continue;
            grid->gain[row][column][c] *= powf(interpolate(p, at, by_plane ? c - word(p, PLANE) : 0), part);
        }
    }
}

bool rn_read_gain_maps(const rn_tags *tags, const rn_raw_info *info, rn_gain_grid *grid) {
    bool found = false;
    for (int i = 0; i < RN_SHADING_HEIGHT * RN_SHADING_WIDTH * 3; i++) ((float *)grid)[i] = 1;
    for (int demosaiced = 0; demosaiced < 2; demosaiced++) {
        const rn_tag *list = rn_find_tag(tags, RN_MAIN, demosaiced ? RN_TAG_OPCODES_3 : RN_TAG_OPCODES_2);
        const bool by_plane = info->channels == 3 || (demosaiced && info->sensor.period > 1);
        for (opcode op = {0}; next_opcode(list, &op);)
            if (is_gain_map(&op)) apply_map(op.parameters, info, by_plane, grid), found = true;
    }
    return found;
}

/* Green's gains: one map for each place in a 2x2 cell of a mosaic, as phones write them, or one for all
 * planes. */
void rn_put_gain_maps(const rn_gain_grid *grid, int width, int height, bool mosaic, rn_tags *tags) {
    enum { POINTS = RN_SHADING_HEIGHT * RN_SHADING_WIDTH, WORDS = HEADER_BYTES / 4 + GAINS + POINTS };
    const uint32_t maps = mosaic ? 4 : 1, pitch = mosaic ? 2 : 1, bytes = 4 * (1 + maps * WORDS);
    const double spacing[] = {1 / (RN_SHADING_HEIGHT - 1.0), 1 / (RN_SHADING_WIDTH - 1.0)};
    uint32_t *words = rn_put_tag(tags, RN_MAIN, RN_TAG_OPCODES_2, TIFF_UNDEFINED, bytes, NULL);
    if (!words) return;
    words[0] = maps;
    for (uint32_t i = 0; i < maps; i++) {
        const uint32_t start[] = {GAIN_MAP,          0x01030000,      1, 4 * (GAINS + POINTS), i / 2, i % 2,
                                  (uint32_t)height,  (uint32_t)width, 0, mosaic ? 1 : 3,       pitch, pitch,
                                  RN_SHADING_HEIGHT, RN_SHADING_WIDTH};
        uint32_t *op = words + 1 + (size_t)i * WORDS, *p = op + HEADER_BYTES / 4;
        memcpy(op, start, sizeof start);
        for (int axis = 0; axis < 2; axis++) {
            uint64_t bits;
            memcpy(&bits, &spacing[axis], sizeof bits);
            p[SPACING + 2 * axis] = (uint32_t)(bits >> 32), p[SPACING + 2 * axis + 1] = (uint32_t)bits;
        }
        p[MAP_PLANES] = 1;
        for (int k = 0; k < POINTS; k++)
            p[GAINS + k] = (single){.number = grid->gain[k / RN_SHADING_WIDTH][k % RN_SHADING_WIDTH][1]}.bits;
    }
    for (uint32_t i = 0; i < bytes / 4; i++) words[i] = htobe32(words[i]);
}

static bool is_carried(const opcode *op, bool flat) {
    return op->id == WARP || op->id == FISHEYE || op->id == SECOND_WARP || (op->id == VIGNETTE && !flat);
}

void rn_carry_lens_opcodes(const rn_tags *from, bool flat, rn_tags *to) {
    const rn_tag *list = rn_find_tag(from, RN_MAIN, RN_TAG_OPCODES_3);
    uint32_t count = 0, bytes = 4;
    for (opcode op = {0}; next_opcode(list, &op);)
        if (is_carried(&op, flat)) count++, bytes += HEADER_BYTES + op.bytes;
    uint8_t *values = count ? rn_put_tag(to, RN_MAIN, RN_TAG_OPCODES_3, TIFF_UNDEFINED, bytes, NULL) : NULL;
    if (!values) return;
    values = mempcpy(values, &(uint32_t){htobe32(count)}, 4);
    for (opcode op = {0}; next_opcode(list, &op);)
        if (is_carried(&op, flat)) values = mempcpy(values, op.start, HEADER_BYTES + op.bytes);
}
