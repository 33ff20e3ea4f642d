/* A command's one or two files, which are written whole or not at all. Each is a picture, or a map in PFM. */
#ifndef RN_IO_OUTCOME_H
#define RN_IO_OUTCOME_H

#include "rensha/picture.h"

typedef struct rn_outcome {
    const char *paths[2];   /* the second may be NULL */
    rn_picture pictures[2]; /* packed on the host */
    bool first_is_map;
    rn_save_options save;
} rn_outcome;

/* Refuses before the work what writing would refuse after it. */
rn_status rn_check_outcome(rn_context *context, const rn_outcome *outcome);

/* Writes the files if `status` is RN_OK, and destroys the pictures. Returns the final status. */
rn_status rn_end_outcome(rn_context *context, rn_outcome *outcome, rn_status status);

#endif
