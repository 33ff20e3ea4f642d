/* The energy of a cut-out. A pixel's state is RN_GROUND, RN_OBJECT, or any other value if it is open. */
#ifndef RN_SEGMENT_CUTOUT_KERNEL_H
#define RN_SEGMENT_CUTOUT_KERNEL_H

#include "segment/grid.h"
#include "segment/mixture.h"

enum { RN_GROUND = 0, RN_UNDECIDED = 128, RN_OBJECT = 255 };

/* Launched over the states, each of which stands for a cell of the region. The box and the strokes overrule
 * what is there, which without `guessed` is open. */
typedef struct mark_states_args {
    rn_view states, strokes;
    rn_window region, box;
    bool guessed;
} mark_states_args;
RN_DECLARE_KERNEL(mark_states);

/* Launched over the grid's nodes. */
typedef struct weigh_edges_args {
    rn_grid grid;
    rn_view image, states;
    uint64_t *contrast; /* the sum of the squared differences of neighbours; it starts as 0 */
    int *terminals;     /* as they were last added to the excess */
    float smoothness;
    rn_mixture mixtures[2];
} weigh_edges_args, measure_contrast_args, weigh_colours_args;
RN_DECLARE_KERNEL(measure_contrast);
RN_DECLARE_KERNEL(weigh_edges);
RN_DECLARE_KERNEL(weigh_colours);

#endif
