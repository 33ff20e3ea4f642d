/* A dense flow from coarse to fine, and the step that each method takes on a level. */
#ifndef RN_FLOW_DENSE_H
#define RN_FLOW_DENSE_H

#include "flow/pyramid.h"

/* Checks the fields that the method uses. */
rn_status rn_check_flow_options(rn_context *context, const rn_flow_options *options);

rn_status rn_solve_flow(rn_context *context, const rn_pyramids *pyramids, const rn_array *initial,
                        const rn_array *flow);

typedef struct rn_flow_step {
    rn_context *context;
    const rn_pyramids *pyramids;
    const rn_flow_options *options;
    int level;
    /* Scratch of the level's size, of which the first holds the flow so far. A third channel is the change of
     * brightness. */
    rn_view fields[3];
    rn_view result; /* the last of those, or the caller's flow */
    void *room;     /* what the method has asked for */
} rn_flow_step;

/* The field of a level's size and pitch at `data`. */
static inline rn_view rn_field_like(const rn_flow_level *level, void *data, int channels) {
    return (rn_view){
        data,  level->pitch * channels * (int64_t)sizeof(float), 0, level->width, level->height, channels, 1,
        RN_F32};
}

static inline size_t rn_field_bytes(const rn_flow_level *level, int channels) {
    return (size_t)level->pitch * (size_t)level->height * (size_t)channels * sizeof(float);
}

/* A field with a flow for each block or patch, which is no larger than the level's. */
static inline rn_view rn_grid_field(const rn_flow_step *step, int columns, int rows) {
    rn_view grid = step->fields[1];
    grid.width = columns, grid.height = rows, grid.channels = 2;
    return grid;
}

rn_status rn_step_windows(const rn_flow_step *step);
rn_status rn_step_blocks(const rn_flow_step *step);
rn_status rn_step_patches(const rn_flow_step *step);

/* The bytes of `room` that rn_step_tvl1 needs on any level. */
size_t rn_tvl1_room(const rn_pyramids *pyramids, int channels);
rn_status rn_step_tvl1(const rn_flow_step *step);

#endif
