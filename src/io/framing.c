#include "io/framing.h"

#include <math.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/orientation.h"

/* Merged round a crop, so that frames which have moved still cover it. */
enum { LEAST_MARGIN = 64, SIDES_PER_MARGIN = 32 };

/* From the upright picture to the sensor. */
static rn_status place_crop(rn_context *context, const rn_raw_info *info, rn_box *box) {
    const int turn = info->camera.orientation;
    const int stored[] = {info->crop.x1 - info->crop.x0, info->crop.y1 - info->crop.y0};
    const int width = stored[rn_transposes(turn)], height = stored[!rn_transposes(turn)];
    if (box->x0 < 0 || box->y0 < 0 || box->x1 <= box->x0 || box->y1 <= box->y0 || box->x1 > width ||
        box->y1 > height)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "the crop %d,%d,%d,%d is not a part of the picture, which is %dx%d", box->x0, box->y0,
                       box->x1, box->y1, width, height);
    if (rn_mirrors_across(turn)) *box = (rn_box){width - box->x1, box->y0, width - box->x0, box->y1};
    if (rn_mirrors_down(turn)) *box = (rn_box){box->x0, height - box->y1, box->x1, height - box->y0};
    if (rn_transposes(turn)) *box = (rn_box){box->y0, box->x0, box->y1, box->x1};
    *box = (rn_box){box->x0 + info->crop.x0, box->y0 + info->crop.y0, box->x1 + info->crop.x0,
                    box->y1 + info->crop.y0};
    return RN_OK;
}

/* It starts where the pattern does. */
static rn_box widen(rn_box box, const rn_raw_info *info) {
    const int margin = rn_max(LEAST_MARGIN, rn_max(info->width, info->height) / SIDES_PER_MARGIN),
              step = 2 * info->sensor.period;
    return (rn_box){rn_max(box.x0 - margin, 0) / step * step, rn_max(box.y0 - margin, 0) / step * step,
                    rn_min(box.x1 + margin, info->width), rn_min(box.y1 + margin, info->height)};
}

static rn_box enlarge(rn_box box, const rn_framing *f, double scale) {
    const int width = rn_merge_side(box.x1 - box.x0, scale), height = rn_merge_side(box.y1 - box.y0, scale);
    const int x = rn_min((int)lround((box.x0 - f->region.x0) * scale), f->width - width),
              y = rn_min((int)lround((box.y0 - f->region.y0) * scale), f->height - height);
    return (rn_box){x, y, x + width, y + height};
}

rn_status rn_choose_framing(rn_context *context, const rn_raw_info *info, rn_box crop, double scale,
                            bool keeps_margins, rn_framing *f) {
    const rn_box frame = {0, 0, info->width, info->height};
    const bool cropped = crop.x0 || crop.y0 || crop.x1 || crop.y1;
    if (cropped) RN_TRY(place_crop(context, info, &crop));
    f->orientation = cropped ? info->camera.orientation : 0;
    f->region = cropped ? widen(crop, info) : frame;
    f->width = rn_merge_side(f->region.x1 - f->region.x0, scale),
    f->height = rn_merge_side(f->region.y1 - f->region.y0, scale);
    f->whole = !cropped && keeps_margins;
    f->written = enlarge(cropped ? crop : f->whole ? frame : info->crop, f, scale);
    f->shown = f->whole ? enlarge(info->crop, f, scale)
                        : (rn_box){0, 0, f->written.x1 - f->written.x0, f->written.y1 - f->written.y0};
    return RN_OK;
}
