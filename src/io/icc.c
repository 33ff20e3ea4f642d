#include "io/icc.h"

#include <lcms2.h>
#include <math.h>

#include "core/matrix.h"

enum { SPACE_OFFSET = 16, DATE_OFFSET = 24, HEADER_BYTES = 128 };

bool rn_make_icc(const rn_space_info *space, rn_icc *icc) {
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    const double (*xy)[2] = space->primaries;
    const cmsCIExyY white = {space->white[0], space->white[1], 1};
    const cmsCIExyYTRIPLE primaries = {
        {xy[0][0], xy[0][1], 1}, {xy[1][0], xy[1][1], 1}, {xy[2][0], xy[2][1], 1}};
    cmsToneCurve *curve =
        space->gamma ? cmsBuildGamma(NULL, space->gamma) : cmsBuildParametricToneCurve(NULL, 4, srgb);
    cmsHPROFILE profile =
        curve ? cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve}) : NULL;
    cmsMLU *name = cmsMLUalloc(NULL, 1);
    const bool saved = profile && name && cmsMLUsetASCII(name, "en", "US", space->name) &&
                       cmsWriteTag(profile, cmsSigProfileDescriptionTag, name) &&
                       cmsSaveProfileToMem(profile, NULL, &icc->size) && icc->size <= sizeof icc->bytes &&
                       cmsSaveProfileToMem(profile, icc->bytes, &icc->size);
    if (name) cmsMLUfree(name);
    if (profile) cmsCloseProfile(profile);
    if (curve) cmsFreeToneCurve(curve);
    const uint8_t date[] = {2000 >> 8, 2000 & 0xff, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0};
    memcpy(icc->bytes + DATE_OFFSET, date, sizeof date); /* the same input gives the same bytes */
    return saved;
}

bool rn_icc_fits(const void *bytes, size_t size, int channels) {
    return bytes && size > HEADER_BYTES &&
           memcmp((const char *)bytes + SPACE_OFFSET, channels > 2 ? "RGB " : "GRAY", 4) == 0;
}

static bool read_matrix(cmsHPROFILE profile, rn_colour_profile *colour) {
    static const cmsTagSignature columns[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                              cmsSigBlueColorantTag};
    rn_matrix to_xyz;
    for (int c = 0; c < 3; c++) {
        const cmsCIEXYZ *xyz = cmsReadTag(profile, columns[c]);
        if (!xyz) return false;
        to_xyz.m[0][c] = xyz->X, to_xyz.m[1][c] = xyz->Y, to_xyz.m[2][c] = xyz->Z;
    }
    /* By Bradford's transform. LibRaw takes any DNG's matrix to be for D65. */
    static const rn_matrix d65_to_d50 = {{{1.0478112, 0.0228866, -0.0501270},
                                          {0.0295424, 0.9904844, -0.0170491},
                                          {-0.0092345, 0.0150436, 0.7521316}}};
    const rn_matrix from_xyz = rn_product(rn_inverse(to_xyz), d65_to_d50);
    if (!isfinite(from_xyz.m[0][0])) return false;
    memcpy(colour->calibration[0].colour, from_xyz.m, sizeof from_xyz.m);
    return true;
}

bool rn_read_icc(const void *bytes, size_t size, rn_colour_profile *colour, int codes, uint16_t *light) {
    static const cmsTagSignature of_colour[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    cmsHPROFILE profile = size ? cmsOpenProfileFromMem(bytes, (cmsUInt32Number)size) : NULL;
    if (!profile) return false;
    const bool grey = cmsGetColorSpace(profile) == cmsSigGrayData;
    *colour = rn_colour_profile_srgb((const float[]){1, 1, 1});
    bool usable = grey || read_matrix(profile, colour);
    for (int c = 0; c < 3 && usable; c++) {
        const cmsToneCurve *curve = cmsReadTag(profile, grey ? cmsSigGrayTRCTag : of_colour[c]);
        usable = curve;
        for (int i = 0; light && curve && i < codes; i++)
            light[c * codes + i] = cmsEvalToneCurve16(curve, (cmsUInt16Number)(i * (65535 / (codes - 1))));
    }
    cmsCloseProfile(profile);
    return usable;
}
