/* What every image operation does first and last: checking its arrays, and staging them for kernels. */
#ifndef RN_IMAGE_CALL_H
#define RN_IMAGE_CALL_H

#include "core/array.h"
#include "core/context.h"
#include "core/types.h"

/* Sets of element types. */
#define RN_ONLY(type) (1U << (type))
#define RN_PIXEL_TYPES \
    (RN_ONLY(RN_U8) | RN_ONLY(RN_U16) | RN_ONLY(RN_S16) | RN_ONLY(RN_F16) | RN_ONLY(RN_F32))
#define RN_ANY_TYPE (RN_PIXEL_TYPES | RN_ONLY(RN_S8) | RN_ONLY(RN_S32) | RN_ONLY(RN_F64))

/* Fails with RN_ERROR_UNSUPPORTED unless the array's type is in the set. */
rn_status rn_check_input(rn_context *context, const rn_array *array, const char *role, unsigned types);

/* The same for one whose shape follows from another's; a wrong type or shape is RN_ERROR_ARGUMENT. */
rn_status rn_check_shaped(rn_context *context, const rn_array *array, const char *role, unsigned types,
                          int width, int height, int channels);

/* Evaluates `call`, and gives back the scratch that it took. */
#define RN_WITH_SCRATCH(context, call)              \
    __extension__({                                 \
        const int mark_ = rn_scratch_mark(context); \
        rn_scratch_rewind(context, mark_, call);    \
    })

/* A packed array in scratch. */
rn_status rn_scratch_array(rn_context *context, rn_type type, int width, int height, int channels,
                           rn_array *array);

#endif
