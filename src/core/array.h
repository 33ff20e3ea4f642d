/* Checking arrays, and bringing any array into the form that kernels take. */
#ifndef RN_CORE_ARRAY_H
#define RN_CORE_ARRAY_H

#include "rensha/core.h"

size_t rn_array_row_bytes(const rn_array *array);

/* `role` names the array in the message. */
rn_status rn_array_check(rn_context *context, const rn_array *array, const char *role);
rn_status rn_array_check_size(rn_context *context, const rn_array *array, const char *role, int width,
                              int height, int channels);

bool rn_array_overlap(const rn_array *a, const rn_array *b);

/* Interleaved pixels with no gaps, in aligned rows that run forwards. */
bool rn_array_is_dense(const rn_array *array);

/* Kernels take dense arrays on the context's device. These give the array itself when it is one and
 * `always` is false, and otherwise a stand-in in scratch memory, which an input is copied to. */
rn_status rn_stage_input(rn_context *context, const rn_array *array, bool always, rn_array *staged);
rn_status rn_stage_output(rn_context *context, const rn_array *array, bool always, rn_array *staged);

/* Copies a stand-in to the output that it stands for. */
rn_status rn_unstage_output(rn_context *context, const rn_array *staged, const rn_array *array);

#endif
