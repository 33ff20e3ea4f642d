#include "io/outcome.h"

#include "core/try.h"
#include "io/drawing.h"
#include "io/floats_file.h"
#include "io/write_picture.h"

static rn_status open_map(rn_context *context, const rn_outcome *outcome, rn_output *output) {
    const rn_save_options *save = &outcome->save;
    return rn_output_open(context, output, outcome->paths[0], save->force, save->inputs, save->input_count);
}

rn_status rn_check_outcome(rn_context *context, const rn_outcome *outcome) {
    const char *const *paths = outcome->paths;
    if (!paths[0]) return rn_fail(context, RN_ERROR_ARGUMENT, "an output is needed");
    if (paths[1] && rn_same_place(paths[0], paths[1]))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: is named for two results", paths[1]);
    RN_TRY(rn_check_drawing(context, paths[1], NULL, &outcome->save));
    if (!outcome->first_is_map) return rn_check_drawing(context, paths[0], NULL, &outcome->save);
    rn_output output;
    const rn_status status = open_map(context, outcome, &output);
    rn_output_end(context, &output, RN_ERROR_CANCELLED);
    return status;
}

rn_status rn_end_outcome(rn_context *context, rn_outcome *outcome, rn_status status) {
    const int first = outcome->first_is_map, count = outcome->paths[1] ? 2 : 1;
    rn_saving savings[2] = {0};
    if (status == RN_OK && first) status = open_map(context, outcome, &savings->output);
    if (status == RN_OK && first)
        status = rn_print_floats(context, &rn_pfm_format, &savings->output, &outcome->pictures->pixels);
    for (int i = first; status == RN_OK && i < count; i++)
        status =
            rn_saving_open(context, &savings[i], outcome->paths[i], &outcome->pictures[i], &outcome->save);
    if (status == RN_OK) rn_savings_encode(context, savings + first, count - first);
    for (int i = 0; i < count; i++) status = rn_saving_close(context, &savings[i], status);
    if (status == RN_OK)
        status = rn_ask_progress(context, outcome->save.progress, outcome->save.progress_user, 1);
    for (int i = 0; i < count; i++) status = rn_output_end(context, &savings[i].output, status);
    for (int i = 0; i < 2; i++) rn_picture_destroy(&outcome->pictures[i]);
    return status;
}
