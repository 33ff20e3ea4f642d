/* What every image operation does first and last: checking its arrays, and staging them for kernels. */
#ifndef RN_IMAGE_CALL_H
#define RN_IMAGE_CALL_H

#include "core/array.h"
#include "core/context.h"
#include "core/view.h"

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

/* A source of one of the types, and a destination of its size and channels: of its type if `results` is 0. */
rn_status rn_check_pair(rn_context *context, const rn_array *source, unsigned types,
                        const rn_array *destination, unsigned results);

/* The same for a destination of any size. */
rn_status rn_check_resized(rn_context *context, const rn_array *source, unsigned types,
                           const rn_array *destination);

/* Refuses an image beyond what some work takes. `name` starts the message. */
rn_status rn_check_size(rn_context *context, const char *name, const char *work, int width, int height,
                        int most_side, int most_pixels);

/* `name` is the enumeration's, and `last` its last value. */
rn_status rn_check_choice(rn_context *context, const char *name, int value, int last);

/* What an operation's kernels can do. */
enum {
    RN_LAYERED = 1,     /* take planar arrays if all are, a layer a channel */
    RN_ANY_LAYOUT = 2,  /* take each array planar or interleaved */
    RN_UPSIDE_DOWN = 4, /* read rows that run backwards */
    RN_POINTWISE = 8    /* do that, work in place, and on the rows of packed arrays as one */
};

typedef struct rn_operands {
    const rn_array *in[2], *out[2]; /* NULL if absent */
    int traits;
} rn_operands;

typedef rn_status rn_body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings);

/* Runs the body on checked arrays, or on stand-ins for those that its kernels cannot take as they are. */
rn_status rn_run(rn_context *context, const rn_operands *operands, rn_body *body, const void *settings);

/* rn_stage_input for a table or list, which comes out packed. One on the host is read before this returns,
 * even in a CUDA graph. */
rn_status rn_stage_settings(rn_context *context, const rn_array *array, bool always, rn_array *staged);

/* A dense array for a view of one layer; a planar one otherwise. */
rn_array rn_array_of(const rn_context *context, const rn_view *view);

/* The array as a view, if kernels can take it as it is. Not all take one whose stride is negative. */
bool rn_try_view(const rn_context *context, const rn_array *array, rn_view *view);

/* Of its pixels; 0 if it is absent. */
static inline int64_t rn_view_bytes(const rn_view *view) {
    return (int64_t)view->width * view->height * view->layers * rn_pixel_bytes(view);
}

/* If all the views' rows follow each other without a gap, each becomes one row, so that no row's end costs a
 * partial vector. */
void rn_join_rows(rn_view *views, int count);

/* A view in scratch, with the channels and layers of another, and bytes after it that may be read. */
enum { RN_VIEW_SLACK = 256 };
rn_status rn_scratch_view(rn_context *context, const rn_view *like, rn_type type, int width, int height,
                          rn_view *view);

/* A view of one layer as u8 or f32, with its values scaled: itself, or a copy in scratch. */
rn_status rn_view_as(rn_context *context, const rn_view *view, rn_type type, double scale,
                     rn_view *converted);

/* The same for colours of 8 bits, where white becomes 255. */
static inline rn_status rn_view_as_bytes(rn_context *context, const rn_view *view, rn_view *bytes) {
    return rn_view_as(context, view, RN_U8, 255 / rn_white_of(view->type), bytes);
}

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
