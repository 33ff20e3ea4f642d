/* What a merge's result takes from its reference's file. */
#ifndef RN_IO_HERITAGE_H
#define RN_IO_HERITAGE_H

#include "io/frames.h"
#include "io/framing.h"
#include "io/writer.h"

/* Past seven stops, 16 bits would leave the reference only a few hundred levels. Floats come no sooner than
 * that, because not every editor reads them. */
#define RN_DNG_HEADROOM 140.0f

/* All zero is nothing. End with rn_tags_destroy. */
typedef struct rn_heritage {
    rn_tags tags;
    bool raw;  /* the tags on colour and lenses still fit the pixels */
    bool flat; /* flats have corrected the vignette */
} rn_heritage;

/* What an rn_merged keeps of its files. */
typedef struct rn_origin {
    rn_heritage heritage;
    rn_framing framing; /* for a DNG */
    rn_array written;   /* with the camera's margins */
    int input_count;
    char *inputs[]; /* absolute, so that they outlast a change of folder */
} rn_origin;

/* merged.c: gives an empty result its origin, with the size of its pixels, and room for its frames'
 * summaries. */
rn_status rn_make_origin(rn_context *context, const rn_frames *frames, const rn_framing *framing,
                         rn_merged *merged);

rn_status rn_read_heritage(rn_context *context, const rn_frames *frames, int reference,
                           rn_heritage *heritage);

/* Readies a writer for its first band. An empty heritage needs no framing. */
void rn_bequeath(const rn_heritage *heritage, const rn_camera *camera, const rn_framing *framing,
                 float headroom, rn_writer *writer);

/* rn_writer_finish, with what only the whole merge knows. */
rn_status rn_finish_result(rn_context *context, rn_writer *writer, const rn_merge_summary *summary);

/* Without a curve to hold the highlights, a picture stays at the shortest exposure's brightness. */
static inline float rn_shown_headroom(const rn_render_options *render, float headroom) {
    return render->curve == RN_CURVE_CAMERA ? headroom : 1;
}

#endif
