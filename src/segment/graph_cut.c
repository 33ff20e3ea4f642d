#include "rensha/cut.h"
#include "segment/capacities_kernel.h"
#include "segment/solve.h"

static const char *const roles[] = {"edges to the right", "edges down",           "edges to the left",
                                    "edges up",           "edges down and right", "edges down and left",
                                    "edges up and left",  "edges up and right"};

static rn_status view_of(rn_context *context, const rn_array *plane, rn_view *view) {
    rn_array staged;
    RN_TRY(rn_stage_input(context, plane, false, &staged));
    *view = rn_view_of(&staged);
    return RN_OK;
}

static rn_status cut(rn_context *context, const rn_array *terminals, const rn_array *edges, int directions,
                     const rn_array *labels, double *value) {
    survey_capacities_args args = {.scale = 1};
    const rn_grid *grid = &args.grid;
    rn_survey survey = {0};
    RN_TRY(view_of(context, terminals, &args.terminals));
    for (int i = 0; i < directions; i++) RN_TRY(view_of(context, &edges[i], &args.edges[i]));
    RN_TRY(rn_take_grid(context, terminals->width, terminals->height, directions, &args.grid));
    RN_TRY(rn_scratch_put(context, &survey, sizeof survey, (void **)&args.survey));
    RN_TRY(RN_LAUNCH(context, survey_capacities, &args, grid->pitch, grid->height, 1));
    RN_TRY(rn_download(context, &survey, args.survey, sizeof survey));
    if (survey.faults > 8) return rn_fail(context, RN_ERROR_INPUT, "terminals: one is NaN");
    if (survey.faults)
        return rn_fail(context, RN_ERROR_INPUT, "%s: one is negative%s", roles[survey.faults - 1],
                       terminals->type == RN_F32 ? ", infinite or NaN" : "");

    args.light = terminals->type == RN_F32 || survey.greatest < RN_LIGHT_EDGE;
    const int exponent = (survey.greatest >> 23) - 127;
    if (terminals->type == RN_F32) args.scale = ldexpf(1, rn_min(26 - exponent, 127));
    RN_TRY(RN_LAUNCH(context, load_capacities, &args, grid->pitch, grid->height, 1));
    RN_TRY(rn_solve_grid(context, grid, args.light));
    const rn_array sides = rn_sides_of(context, grid);
    if (value) RN_TRY(RN_LAUNCH(context, measure_cut, &args, grid->pitch, grid->height, 1));
    RN_TRY(rn_copy(context, &sides, labels));
    if (!value) return RN_OK;
    RN_TRY(rn_download(context, &survey, args.survey, sizeof survey));
    *value = (double)survey.value / args.scale;
    return RN_OK;
}

rn_status rn_graph_cut(rn_context *context, const rn_array *terminals, const rn_array *edges, int directions,
                       const rn_array *labels, double *value) {
    RN_TRY(rn_check_grid(context, terminals, "terminals", RN_ONLY(RN_S32) | RN_ONLY(RN_F32)));
    RN_TRY(rn_check_plane(context, terminals, "terminals", terminals->type, terminals));
    if (!edges || (directions != 4 && directions != 8))
        return rn_fail(context, RN_ERROR_ARGUMENT, "there are %d planes of edges; use 4 or 8",
                       edges ? directions : 0);
    for (int i = 0; i < directions; i++)
        RN_TRY(rn_check_plane(context, &edges[i], roles[i], terminals->type, terminals));
    RN_TRY(
        rn_check_shaped(context, labels, "labels", RN_ONLY(RN_U8), terminals->width, terminals->height, 1));
    return RN_WITH_SCRATCH(context, cut(context, terminals, edges, directions, labels, value));
}
