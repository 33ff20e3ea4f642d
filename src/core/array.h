/* Checking arrays, and bringing any array into the form that kernels take. */
#ifndef RN_CORE_ARRAY_H
#define RN_CORE_ARRAY_H

#include "core/types.h"

/* An integer type's greatest value, and 1 in floats. */
static inline double rn_white_of(rn_type type) { return rn_is_float(type) ? 1 : rn_greatest(type); }

size_t rn_array_row_bytes(const rn_array *array);

/* `role` names the array in the message. */
rn_status rn_array_check(rn_context *context, const rn_array *array, const char *role);
rn_status rn_array_check_size(rn_context *context, const rn_array *array, const char *role, int width,
                              int height, int channels);

/* The addresses from its first byte to after its last. */
void rn_array_extent(const rn_array *array, intptr_t *begin, intptr_t *end);
bool rn_array_overlap(const rn_array *a, const rn_array *b);

/* Whether each element of two arrays of one shape has the same bytes. */
bool rn_array_same_place(const rn_array *a, const rn_array *b);

rn_array rn_array_transposed(const rn_array *array);

/* Copies an image's channels to or from planes that do not overlap it. A split skips those without data. */
rn_status rn_copy_planes(rn_context *context, const rn_array *image, const rn_array *planes, bool split);

/* Interleaved pixels with no gaps, in aligned rows that run forwards. */
bool rn_array_is_dense(const rn_array *array);

/* The same in rows that run either way. */
bool rn_array_has_dense_rows(const rn_array *array);

/* Kernels take dense arrays on the context's device. These give the array itself when it is one and
 * `always` is false, and otherwise a stand-in in scratch memory, which an input is copied to. */
rn_status rn_stage_input(rn_context *context, const rn_array *array, bool always, rn_array *staged);
rn_status rn_stage_output(rn_context *context, const rn_array *array, bool always, rn_array *staged);

/* Copies a stand-in to the output that it stands for. */
rn_status rn_unstage_output(rn_context *context, const rn_array *staged, const rn_array *array);

#endif
