/* Small squares of u8 have a kernel of their own, as do a CPU's rectangles. Any other element is a list of
 * offsets into a padded copy and into the extremes of its short runs. A rectangle is two lines, each built
 * from shorter ones. */
#include "image/call.h"
#include "image/extreme_kernel.h"
#include "image/filter.h"
#include "image/morphology_kernel.h"
#include "image/pad_kernel.h"

enum { SHORT_LINE = 16, GROWTH = 8 };

/* Plane k has the extremes of runs of 4^k pixels across. Making one takes as long as reading so many places.
 */
enum { MOST_PLANES = 4, PLACES_A_PLANE = 16 };

typedef struct job {
    rn_morphology_op op;
    int width, height;
    const rn_array *element; /* NULL if it is a whole rectangle */
    const rn_border *border;
    int planes;
} job;

static bool holds(const rn_array *element, int x, int y) {
    return ((const uint8_t *)element->data)[y * element->row_stride + x * element->pixel_stride];
}

/* Of the run of the element's pixels that starts at (x, y), or 0. */
static int run_at(const rn_array *element, int x, int y) {
    int length = 0;
    if (x > 0 && holds(element, x - 1, y)) return 0;
    while (x + length < element->width && holds(element, x + length, y)) length++;
    return length;
}

static int reach_of(int plane) { return 1 << 2 * plane; }

static int plane_for(int length, int planes) {
    int plane = planes - 1;
    while (plane && reach_of(plane) > length) plane--;
    return plane;
}

static int best_planes(const rn_array *element) {
    int places[MOST_PLANES] = {0}, best = 0;
    for (int y = 0; y < element->height; y++)
        for (int x = 0; x < element->width; x++)
            for (int i = 0, length = run_at(element, x, y); length && i < MOST_PLANES; i++)
                places[i] += rn_ceil_div(length, reach_of(plane_for(length, i + 1)));
    for (int i = 1; i < MOST_PLANES; i++)
        if (places[i] + (i - best) * PLACES_A_PLANE < places[best]) best = i;
    return best + 1;
}

static rn_status launch(rn_context *context, const extreme_args *args) {
    const rn_view *to = &args->to;
    const rn_kernel *kernel = to->type == RN_U8      ? RN_KERNEL_FOR(context, extreme_bytes)
                              : rn_is_wide(to->type) ? RN_KERNEL_FOR(context, extreme_wide)
                                                     : RN_KERNEL_FOR(context, extreme);
    return rn_launch(context, kernel, args, rn_row_elements(to), to->height, to->layers);
}

/* Each pixel of `to` gets the extreme of the `length` pixels of `from` that start at its place. Those are
 * `reach` long already. */
static rn_status join(rn_context *context, const rn_view *from, const rn_view *to, int reach, int length,
                      bool down, bool greatest) {
    extreme_args args = {*from, *to, greatest, false, rn_ceil_div(length, reach), {0}};
    for (int i = 0; i < args.count; i++)
        args.offsets[i] = rn_min(i * reach, length - reach) * (down ? from->stride : rn_pixel_bytes(from));
    return launch(context, &args);
}

/* `buffers` are two of the padded size, and the first holds the image. */
static rn_status apply_rectangle(rn_context *context, rn_view *buffers, const rn_view *to, const job *j,
                                 bool greatest) {
    rn_view from = buffers[0];
    for (int down = 0, turn = 1; down < 2; down++) {
        const int length = down ? j->height : j->width;
        for (int reach = 1, next; reach < length; reach = next, turn ^= 1) {
            next = length <= reach * SHORT_LINE ? length : reach * GROWTH;
            rn_view result = buffers[turn];
            result.width = from.width - (down ? 0 : next - reach),
            result.height = from.height - (down ? next - reach : 0);
            if (result.width == to->width && result.height == to->height)
                return join(context, &from, to, reach, next, down, greatest);
            RN_TRY(join(context, &from, &result, reach, next, down, greatest));
            from = result;
        }
    }
    return join(context, &from, to, 1, 1, false, greatest);
}

/* The planes lie under the `padded` image, which is the first. */
static rn_status apply_element(rn_context *context, const rn_view *padded, const rn_view *to, const job *j,
                               bool greatest, bool mirrored) {
    const int64_t plane_bytes = padded->height * padded->stride;
    rn_view from = *padded;
    for (int plane = 1; plane < j->planes; plane++) {
        rn_view runs = from;
        runs.data += plane_bytes, runs.width = padded->width + 1 - reach_of(plane);
        RN_TRY(join(context, &from, &runs, reach_of(plane - 1), reach_of(plane), false, greatest));
        from = runs;
    }
    extreme_args args = {.from = *padded, .to = *to, .greatest = greatest};
    for (int y = 0; y < j->height; y++) {
        for (int x = 0; x < j->width; x++) {
            const int length = run_at(j->element, x, y), plane = plane_for(length, j->planes),
                      reach = reach_of(plane);
            const int left = mirrored ? j->width - x - length : x, row = mirrored ? j->height - 1 - y : y;
            for (int i = 0; i < length; i += reach) {
                if (args.count == RN_EXTREME_PLACES) {
                    RN_TRY(launch(context, &args));
                    args.count = 0, args.continues = true;
                }
                args.offsets[args.count++] =
                    plane * plane_bytes + row * padded->stride +
                    (int64_t)(left + rn_min(i, length - reach)) * rn_pixel_bytes(padded);
            }
        }
    }
    return launch(context, &args);
}

static rn_status step(rn_context *context, const rn_view *from, const rn_view *to, rn_view *buffers,
                      const job *j, bool greatest, bool mirrored) {
    const double loser = greatest ? -INFINITY : INFINITY;
    const rn_border neutral = {RN_BORDER_CONSTANT, {loser, loser, loser, loser}};
    pad_args pad = {.from = *from,
                    .to = buffers[0],
                    .left = (j->width - mirrored) / 2,
                    .top = (j->height - mirrored) / 2};
    RN_TRY(
        rn_make_edge(context, j->border ? j->border : &neutral, RN_BORDER_CONSTANT, from->type, &pad.edge));
    RN_TRY(rn_launch_pad(context, &pad));
    return j->element ? apply_element(context, buffers, to, j, greatest, mirrored)
                      : apply_rectangle(context, buffers, to, j, greatest);
}

static bool is_plain_rectangle(const job *j) {
    return !j->element && (!j->border || j->border->mode == RN_BORDER_REPLICATE);
}

static bool is_small_square(const job *j, const rn_view *image) {
    const int radius = j->width / 2, steps = j->op >= RN_OPEN ? 2 : 1;
    return image->type == RN_U8 && image->channels != 2 && j->width == j->height && j->width % 2 &&
           radius > 0 && radius <= RN_MORPHOLOGY_MAX_RADIUS &&
           steps * radius * image->channels <= RN_MORPHOLOGY_REACH;
}

static rn_status by_small_square(rn_context *context, const rn_view *in, const rn_view *out, const job *j) {
    for (int layer = 0; layer < in->layers; layer++) {
        const morphology_args args = {rn_view_row(in, 0, layer),
                                      rn_view_row(out, 0, layer),
                                      in->stride,
                                      out->stride,
                                      rn_row_elements(in),
                                      in->height,
                                      in->channels,
                                      j->width / 2,
                                      j->op};
        RN_TRY(RN_LAUNCH(context, morphology, &args, args.width, in->height, 1));
    }
    return RN_OK;
}

static bool suits_vectors(const job *j, const rn_view *image) {
    return image->type != RN_F16 &&
           image->width * rn_pixel_bytes(image) >= RN_MAX_LANES * (int)sizeof(float) && j->height >= 3 &&
           rn_max(j->width, j->height) <= RN_RECTANGLE_SIDE;
}

static rn_status by_vectors(rn_context *context, const rn_kernel *kernel, const rn_view *in,
                            const rn_view *out, const job *j, bool greatest) {
    const int bytes = in->width * rn_pixel_bytes(in);
    rectangle_args args = {*in, *out, j->width, j->height, j->width / 2, j->height / 2, greatest};
    if (j->op >= RN_OPEN) {
        RN_TRY(rn_scratch_view(context, in, in->type, in->width, in->height, &args.to));
        RN_TRY(rn_launch(context, kernel, &args, bytes, in->height, in->layers));
        args.from = args.to, args.to = *out, args.greatest = !greatest;
        args.left = (j->width - 1) / 2, args.top = (j->height - 1) / 2;
    }
    return rn_launch(context, kernel, &args, bytes, in->height, in->layers);
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const job *j = settings;
    const bool greatest = j->op == RN_DILATE || j->op == RN_CLOSE;
    const rn_kernel *rectangle = RN_AVX_KERNEL(context->target, rectangle);
    const bool by_rows = is_plain_rectangle(j) && rectangle && suits_vectors(j, in);
    if (is_plain_rectangle(j) && is_small_square(j, in) && (j->op >= RN_OPEN || !by_rows))
        return by_small_square(context, in, out, j);
    if (by_rows) return by_vectors(context, rectangle, in, out, j, greatest);
    rn_view buffers[2];
    const int height = in->height + j->height - 1;
    for (int i = 0; i < (j->element ? 1 : 2); i++) {
        RN_TRY(rn_scratch_view(context, in, in->type, in->width + j->width - 1, j->planes * height,
                               &buffers[i]));
        buffers[i].height = height;
    }
    RN_TRY(step(context, in, out, buffers, j, greatest, false));
    return j->op >= RN_OPEN ? step(context, out, out, buffers, j, !greatest, true) : RN_OK;
}

static rn_status run(rn_context *context, const rn_array *source, const rn_array *destination, const job *j) {
    RN_TRY(rn_check_pair(context, source, RN_PIXEL_TYPES | RN_ONLY(RN_S32), destination, 0));
    RN_TRY(rn_check_choice(context, "morphology operation", (int)j->op, RN_CLOSE));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED | RN_UPSIDE_DOWN}, body, j);
}

rn_status rn_morphology(rn_context *context, const rn_array *source, const rn_array *destination,
                        rn_morphology_op op, int size) {
    RN_TRY(rn_check_side(context, "size", size, true));
    return run(context, source, destination, &(job){op, size, size, NULL, NULL, 1});
}

rn_status rn_morphology_with(rn_context *context, const rn_array *source, const rn_array *destination,
                             rn_morphology_op op, const rn_array *element, const rn_border *border) {
    RN_TRY(rn_array_check(context, element, "element"));
    RN_TRY(rn_check_shaped(context, element, "element", RN_ONLY(RN_U8), element->width, element->height, 1));
    RN_TRY(rn_check_side(context, "the longer side of the element", rn_max(element->width, element->height),
                         false));
    if (element->device != RN_CPU) return rn_fail(context, RN_ERROR_ARGUMENT, "element: must be on the host");
    if (destination && rn_array_overlap(element, destination))
        return rn_fail(context, RN_ERROR_ARGUMENT, "element: overlaps the destination");
    int count = 0;
    for (int y = 0; y < element->height; y++)
        for (int x = 0; x < element->width; x++) count += holds(element, x, y);
    if (!count) return rn_fail(context, RN_ERROR_ARGUMENT, "element: all its pixels are 0");
    const bool whole = count == element->width * element->height;
    return run(context, source, destination,
               &(job){op, element->width, element->height, whole ? NULL : element, border,
                      whole ? 1 : best_planes(element)});
}
