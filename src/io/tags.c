#include "io/tags.h"

#include <math.h>
#include <string.h>
#include <tiff.h>

enum { MOST_ENTRIES = 512, MOST_SUBDIRECTORIES = 8, ENTRY_BYTES = 12 };

typedef struct reader {
    FILE *file;
    bool big_endian;
} reader;

typedef struct entry {
    int tag, type;
    uint32_t count;
    long values; /* where they are in the file */
} entry;

/* Past the file's end all bits are set, which no later step takes for a sound value. */
static uint64_t read_unsigned(const reader *r, int bytes) {
    uint64_t value = 0;
    for (int i = 0; i < bytes; i++)
        value |= (uint64_t)(getc(r->file) & 0xff) << 8 * (r->big_endian ? bytes - 1 - i : i);
    return value;
}

static int type_bytes(int type) {
    static const int bytes[] = {
        [TIFF_ASCII] = 1,     [TIFF_SHORT] = 2, [TIFF_LONG] = 4,   [TIFF_RATIONAL] = 8,
        [TIFF_SRATIONAL] = 8, [TIFF_FLOAT] = 4, [TIFF_DOUBLE] = 8, [TIFF_IFD] = 4};
    return type <= TIFF_IFD ? bytes[type] : 0;
}

static double read_number(const reader *r, int type) {
    const bool fraction = type == TIFF_RATIONAL || type == TIFF_SRATIONAL;
    const union {
        uint64_t bits;
        double number;
    } wide = {read_unsigned(r, fraction ? 4 : type_bytes(type))};
    const union {
        uint32_t bits;
        int32_t whole;
        float number;
    } narrow = {(uint32_t)wide.bits};
    switch (type) {
    case TIFF_RATIONAL: return narrow.bits / (double)read_unsigned(r, 4);
    case TIFF_SRATIONAL: return narrow.whole / (double)(int32_t)read_unsigned(r, 4);
    case TIFF_FLOAT: return narrow.number;
    case TIFF_DOUBLE: return wide.number;
    default: return narrow.bits;
    }
}

/* Fills `numbers` only if the entry has just `count` of them, at most nine, all finite. */
static bool read_numbers(const reader *r, const entry *e, void *numbers, uint32_t count) {
    double values[9];
    if (e->count != count || type_bytes(e->type) < 2 || fseek(r->file, e->values, SEEK_SET) != 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = read_number(r, e->type);
        if (!isfinite(values[i]) || feof(r->file)) return false;
    }
    memcpy(numbers, values, count * sizeof *values);
    return true;
}

static void read_text(const reader *r, const entry *e, char *text, size_t size) {
    if (e->type != TIFF_ASCII || e->count < 2 || fseek(r->file, e->values, SEEK_SET) != 0) return;
    text[fread(text, 1, e->count < size ? e->count : size - 1, r->file)] = '\0';
}

/* One pair of numbers for all colours, or a pair each. */
static void read_noise(const reader *r, const entry *e, rn_noise *noise) {
    double pairs[3][2];
    if (!read_numbers(r, e, pairs, 6) && !read_numbers(r, e, pairs, 2)) return;
    for (int c = 0; c < 3; c++) {
        const double *pair = pairs[e->count == 6 ? c : 0];
        noise->a[c] = (float)pair[0], noise->b[c] = (float)pair[1];
    }
}

static void read_entry(const reader *r, const entry *e, rn_raw_info *info) {
    rn_camera *camera = &info->camera;
    rn_calibration *calibration = camera->colour.calibration;
    double number;
    switch (e->tag) {
    case TIFFTAG_MAKE: read_text(r, e, camera->make, sizeof camera->make); break;
    case TIFFTAG_MODEL: read_text(r, e, camera->model, sizeof camera->model); break;
    case TIFFTAG_UNIQUECAMERAMODEL: read_text(r, e, camera->unique_model, sizeof camera->unique_model); break;
    case TIFFTAG_ANALOGBALANCE: read_numbers(r, e, camera->colour.analog_balance, 3); break;
    case RN_TAG_NOISE_PROFILE: read_noise(r, e, &info->sensor.noise); break;
    case TIFFTAG_BASELINEEXPOSURE:
        if (read_numbers(r, e, &number, 1) && fabs(number) <= 16) camera->colour.baseline_exposure = number;
        break;
    case TIFFTAG_COLORMATRIX1:
    case TIFFTAG_COLORMATRIX2:
        read_numbers(r, e, calibration[e->tag - TIFFTAG_COLORMATRIX1].colour, 9);
        break;
    case TIFFTAG_CAMERACALIBRATION1:
    case TIFFTAG_CAMERACALIBRATION2:
        read_numbers(r, e, calibration[e->tag - TIFFTAG_CAMERACALIBRATION1].individual, 9);
        break;
    case RN_TAG_FORWARD_MATRIX_1:
    case RN_TAG_FORWARD_MATRIX_1 + 1:
        read_numbers(r, e, calibration[e->tag - RN_TAG_FORWARD_MATRIX_1].forward, 9);
        break;
    case TIFFTAG_CALIBRATIONILLUMINANT1:
    case TIFFTAG_CALIBRATIONILLUMINANT2:
        if (read_numbers(r, e, &number, 1) && number >= 0 && number <= UINT16_MAX)
            calibration[e->tag - TIFFTAG_CALIBRATIONILLUMINANT1].illuminant = (int)number;
        break;
    default: break;
    }
}

/* Returns how many subdirectories it lists. */
static int read_directory(const reader *r, long offset, rn_raw_info *info,
                          double subdirectories[MOST_SUBDIRECTORIES]) {
    if (fseek(r->file, offset, SEEK_SET) != 0) return 0;
    const long entries = (long)read_unsigned(r, 2);
    int listed = 0;
    for (long i = 0; i < entries && entries <= MOST_ENTRIES; i++) {
        const long start = offset + 2 + i * ENTRY_BYTES;
        if (fseek(r->file, start, SEEK_SET) != 0) break;
        entry e = {.values = start + 8};
        e.tag = (int)read_unsigned(r, 2);
        e.type = (int)read_unsigned(r, 2);
        e.count = (uint32_t)read_unsigned(r, 4);
        if ((uint64_t)e.count * (uint64_t)type_bytes(e.type) > 4) e.values = (long)read_unsigned(r, 4);
        const bool offsets = e.tag == TIFFTAG_SUBIFD && (e.type == TIFF_LONG || e.type == TIFF_IFD);
        if (offsets && e.count <= MOST_SUBDIRECTORIES && read_numbers(r, &e, subdirectories, e.count))
            listed = (int)e.count;
        read_entry(r, &e, info);
    }
    return listed;
}

void rn_read_tags(FILE *file, rn_raw_info *info) {
    reader r = {file, false};
    const uint64_t order = read_unsigned(&r, 2);
    r.big_endian = order == TIFF_BIGENDIAN;
    if ((order != TIFF_LITTLEENDIAN && !r.big_endian) || read_unsigned(&r, 2) != TIFF_VERSION_CLASSIC) return;
    double offsets[MOST_SUBDIRECTORIES], deeper[MOST_SUBDIRECTORIES];
    const int count = read_directory(&r, (long)read_unsigned(&r, 4), info, offsets);
    /* Backwards, so that the raw image, which comes first, has the last word over previews. */
    for (int i = count - 1; i >= 0; i--) read_directory(&r, (long)offsets[i], info, deeper);
}
