/* Features of picture files, in librensha-io. docs/commands.md describes the files.
 *
 * Transparent parts of a picture are laid over middle grey. Text is the same in every locale. `options` may
 * not be NULL: start from rn_feature_file_defaults. */
#ifndef RENSHA_FEATURE_FILES_H
#define RENSHA_FEATURE_FILES_H

#include <stdio.h>

#include "rensha/features.h"
#include "rensha/matching.h"
#include "rensha/picture.h"

typedef struct rn_feature_file_options {
    rn_sift_options sift; /* its descriptors are always u8 */
    rn_corner_options corners;
    rn_match_options match;
    bool verify; /* keep only the matches that `fit` explains, and fail if they are too few; default false */
    rn_fit_options fit;
    const char
        *mask; /* a picture of the same size, black where nothing is sought; default NULL. In a match, A's */
    const char *output;  /* default NULL */
    FILE *stream;        /* takes corners or matches if there is no `output`; default NULL */
    const char *drawing; /* a picture of the matches; default NULL */
    bool force;          /* replace existing files, though never an input; default false */
    rn_progress *progress;
    void *user;
    /* Told of each picture that rn_sift_files has done. After a failure `features` is -1 and `text` is the
     * cause; otherwise it is the file written. May be NULL. */
    void (*report)(void *user, const char *text, int features);
} rn_feature_file_options;

RN_API rn_feature_file_options rn_feature_file_defaults(void);

/* Writes COLMAP's NAME.txt for each picture into the folder `output`, or for one picture to an `output` that
 * ends in .txt. As in COLMAP, pictures are not turned upright. One that fails does not stop the others, but
 * the call then fails. */
RN_API rn_status rn_sift_files(rn_context *context, const char *const *paths, int count,
                               const rn_feature_file_options *options);

/* Writes lines of x, y and response. */
RN_API rn_status rn_corners_file(rn_context *context, const char *path,
                                 const rn_feature_file_options *options, int *count);

typedef struct rn_match_summary {
    int features[2];
    int matches; /* before they are verified */
    rn_fit fit;  /* with `verify` */
} rn_match_summary;

/* Writes lines of x and y in A, x and y in B, and the descriptors' distance. */
RN_API rn_status rn_match_files(rn_context *context, const char *a, const char *b,
                                const rn_feature_file_options *options, rn_match_summary *summary);

#endif
