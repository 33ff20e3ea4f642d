/* Between a caller's capacities and a grid. Each kernel is launched over the grid's nodes. */
#ifndef RN_SEGMENT_CAPACITIES_KERNEL_H
#define RN_SEGMENT_CAPACITIES_KERNEL_H

#include "segment/grid.h"

/* It starts as zeros. */
typedef struct rn_survey {
    int greatest; /* of the edges' bits, which for floats from 0 up are in order */
    int faults;   /* 0, or 1 + the last direction with a bad edge, or 9 for a bad terminal */
    uint64_t value;
} rn_survey;

typedef struct survey_capacities_args {
    rn_grid grid;
    rn_view terminals, edges[8];
    rn_survey *survey;
    float scale;
    bool light;
} survey_capacities_args, load_capacities_args, measure_cut_args;
RN_DECLARE_KERNEL(survey_capacities);
RN_DECLARE_KERNEL(load_capacities);
RN_DECLARE_KERNEL(measure_cut);

#endif
