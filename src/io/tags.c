#include "io/tags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 64 }; /* by which a list grows */

size_t rn_tag_bytes(int type, uint32_t count) {
    static const uint8_t bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    return type > 0 && type <= TIFF_IFD ? (size_t)bytes[type] * count : 0;
}

void rn_tags_destroy(rn_tags *tags) {
    for (int i = 0; i < tags->count; i++) free(tags->tag[i].values);
    free(tags->tag);
    *tags = (rn_tags){0};
}

static int place_of(const rn_tags *tags, rn_directory directory, int id) {
    int at = tags->count;
    while (at && (tags->tag[at - 1].directory != directory ? tags->tag[at - 1].directory > directory
                                                           : tags->tag[at - 1].id >= id))
        at--;
    return at;
}

const rn_tag *rn_find_tag(const rn_tags *tags, rn_directory directory, int id) {
    const int at = place_of(tags, directory, id);
    return at < tags->count && tags->tag[at].directory == directory && tags->tag[at].id == id ? &tags->tag[at]
                                                                                              : NULL;
}

void *rn_put_tag(rn_tags *tags, rn_directory directory, int id, int type, uint32_t count,
                 const void *values) {
    const size_t bytes = rn_tag_bytes(type, count);
    const int at = place_of(tags, directory, id);
    const bool replaces = rn_find_tag(tags, directory, id);
    rn_tag *grown =
        tags->count % BLOCK ? tags->tag : realloc(tags->tag, (size_t)(tags->count + BLOCK) * sizeof *grown);
    void *own = calloc(bytes + 1, 1);
    if (grown) tags->tag = grown;
    if (!grown || !own) {
        free(own);
        tags->out_of_memory = true;
        return NULL;
    }
    if (values) memcpy(own, values, bytes);
    if (replaces)
        free(grown[at].values);
    else
        memmove(grown + at + 1, grown + at, (size_t)(tags->count++ - at) * sizeof *grown);
    grown[at] = (rn_tag){directory, id, type, count, own};
    return own;
}

/* Shutter times stay 1/N. */
static void to_fraction(double number, int32_t *fraction) {
    const double inverse = number > 1e-6 ? 1 / number : 0.5, limited = fmin(fmax(number, -2e9), 2e9);
    const bool is_unit = inverse >= 1 && fabs(inverse - round(inverse)) < 2e-7 * inverse;
    double denominator = is_unit ? round(inverse) : 1;
    while (!is_unit && denominator < 1e8 && fabs(limited) * denominator < 2e8 &&
           fabs(round(limited * denominator) / denominator - limited) > 1e-7 * fabs(limited))
        denominator *= 10;
    fraction[0] = (int32_t)lround(limited * denominator), fraction[1] = (int32_t)denominator;
}

void rn_put_numbers(rn_tags *tags, rn_directory directory, int id, int type, uint32_t count,
                    const double *numbers) {
    void *values = rn_put_tag(tags, directory, id, type, count, NULL);
    for (size_t i = 0; values && i < count; i++) {
        switch (type) {
        case TIFF_BYTE:
        case TIFF_UNDEFINED: ((uint8_t *)values)[i] = (uint8_t)numbers[i]; break;
        case TIFF_SHORT: ((uint16_t *)values)[i] = (uint16_t)fmin(round(numbers[i]), UINT16_MAX); break;
        case TIFF_LONG: ((uint32_t *)values)[i] = (uint32_t)numbers[i]; break;
        case TIFF_DOUBLE: ((double *)values)[i] = numbers[i]; break;
        default: to_fraction(numbers[i], (int32_t *)values + 2 * i); break;
        }
    }
}

void rn_put_text(rn_tags *tags, rn_directory directory, int id, const char *text) {
    if (*text) rn_put_tag(tags, directory, id, TIFF_ASCII, (uint32_t)strlen(text) + 1, text);
}

static double number_of(const rn_tag *tag, size_t i) {
    const uint32_t *whole = tag->values;
    const int32_t *signed_whole = tag->values;
    switch (tag->type) {
    case TIFF_BYTE: return ((const uint8_t *)tag->values)[i];
    case TIFF_SHORT: return ((const uint16_t *)tag->values)[i];
    case TIFF_LONG:
    case TIFF_IFD: return whole[i];
    case TIFF_RATIONAL: return (double)whole[2 * i] / whole[2 * i + 1];
    case TIFF_SRATIONAL: return (double)signed_whole[2 * i] / signed_whole[2 * i + 1];
    case TIFF_FLOAT: return ((const float *)tag->values)[i];
    case TIFF_DOUBLE: return ((const double *)tag->values)[i];
    default: return NAN;
    }
}

bool rn_get_numbers(const rn_tags *tags, rn_directory directory, int id, uint32_t count, void *numbers) {
    const rn_tag *tag = rn_find_tag(tags, directory, id);
    if (!tag || tag->count != count) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!isfinite(number_of(tag, i))) return false;
    for (uint32_t i = 0; i < count; i++) ((double *)numbers)[i] = number_of(tag, i);
    return true;
}

double rn_get_number(const rn_tags *tags, rn_directory directory, int id, double absent) {
    const rn_tag *tag = rn_find_tag(tags, directory, id);
    return tag && isfinite(number_of(tag, 0)) ? number_of(tag, 0) : absent;
}

const char *rn_get_text(const rn_tags *tags, rn_directory directory, int id) {
    const rn_tag *tag = rn_find_tag(tags, directory, id);
    return tag && tag->type == TIFF_ASCII ? tag->values : "";
}
