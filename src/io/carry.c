#include <string.h>

#include "io/metadata.h"

enum { MOST_EXIF_BYTES = 1024 }; /* of one tag: a JPEG has 64 KB for all */

typedef struct id_range {
    int first, last;
} id_range;

static bool is_among(int id, const id_range *ranges) {
    for (; ranges->first; ranges++)
        if (id >= ranges->first && id <= (ranges->last ? ranges->last : ranges->first)) return true;
    return false;
}

static void carry(const rn_tag *tag, rn_tags *to) {
    rn_put_tag(to, tag->directory, tag->id, tag->type, tag->count, tag->values);
}

/* Scientific programs describe the old file's layout there. */
static bool is_layout(const rn_tag *tag) {
    const char *text = tag->values;
    return tag->id == TIFFTAG_IMAGEDESCRIPTION &&
           (*text == '{' || *text == '<' || strncmp(text, "ImageJ=", 7) == 0);
}

void rn_carry_exif(const rn_tags *from, rn_tags *to) {
    static const id_range kept[] = {{TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MODEL},
                                    {TIFFTAG_DATETIME, 0},
                                    {TIFFTAG_ARTIST, 0},
                                    {TIFFTAG_COPYRIGHT, 0},
                                    {0}};
    /* These describe the old file's pixels, or point into it. */
    static const id_range dropped[] = {{1, EXIFTAG_EXPOSURETIME - 1},
                                       {EXIFTAG_COMPONENTSCONFIGURATION, EXIFTAG_COMPRESSEDBITSPERPIXEL},
                                       {EXIFTAG_SUBJECTAREA, 0},
                                       {EXIFTAG_MAKERNOTE, 0},
                                       {EXIFTAG_FLASHPIXVERSION, TIFFTAG_INTEROPERABILITYIFD},
                                       {EXIFTAG_FOCALPLANEXRESOLUTION, EXIFTAG_SUBJECTLOCATION},
                                       {EXIFTAG_CFAPATTERN, 0},
                                       {EXIFTAG_IMAGEUNIQUEID, 0},
                                       {EXIFTAG_GAMMA, UINT16_MAX},
                                       {0}};
    size_t room = 40 * MOST_EXIF_BYTES;
    for (const rn_tag *tag = from->tag; tag < from->tag + from->count; tag++) {
        const size_t bytes = rn_tag_bytes(tag->type, tag->count) + 16;
        if (!tag->count || bytes > MOST_EXIF_BYTES || bytes > room) continue;
        if (tag->directory == RN_MAIN ? !is_among(tag->id, kept) || is_layout(tag)
                                      : tag->directory == RN_EXIF && is_among(tag->id, dropped))
            continue;
        carry(tag, to);
        room -= bytes;
        if (tag->directory == RN_GPS && !rn_find_tag(to, RN_GPS, GPSTAG_VERSIONID))
            RN_PUT(to, RN_GPS, GPSTAG_VERSIONID, TIFF_BYTE, 2, 3, 0, 0);
    }
}

void rn_carry_dng_tags(const rn_tags *from, bool whole_frame, rn_tags *to) {
    static const id_range kept[] = {{TIFFTAG_LOCALIZEDCAMERAMODEL, 0},
                                    {TIFFTAG_LINEARRESPONSELIMIT, TIFFTAG_LENSINFO},
                                    {50931, 50932}, /* calibration signatures */
                                    {50934, 0},     /* the profile: its name, */
                                    {50936, 50942}, /* hue map, tone curve and terms, */
                                    {50981, 50982}, /* look table, */
                                    {51107, 51110}, /* encodings, exposure and black, */
                                    {52529, 52535}, /* and third illuminant */
                                    {52537, 0},
                                    {0}};
    for (const rn_tag *tag = from->tag; tag < from->tag + from->count; tag++)
        if (tag->count && tag->directory == RN_MAIN &&
            (is_among(tag->id, kept) || (whole_frame && tag->id == RN_TAG_GAIN_TABLE)))
            carry(tag, to);
}
