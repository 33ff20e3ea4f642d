/* What a merge tells its caller. */
#include <math.h>

#include "burst/merge.h"
#include "core/median.h"

#define STILL 0.25f       /* sensor pixels */
#define ALWAYS_LEFT 0.02f /* of the variance in a flat patch, by the strongest denoising */

/* From unit coordinates to sensor pixels. */
static void to_pixels(const rn_merge_state *m, const rn_motion *motion, double out[3][3]) {
    const double half = rn_max(m->sensor.width, m->sensor.height) / 2.0;
    const double centre[] = {(m->sensor.width - 1) / 2.0, (m->sensor.height - 1) / 2.0};
    for (int row = 2; row >= 0; row--) {
        double h[3];
        for (int k = 0; k < 3; k++)
            h[k] = (row == k) + (3 * row + k < 8 ? (double)motion->h[3 * row + k] : 0);
        const double shifted[] = {h[0] / half, h[1] / half,
                                  h[2] - (h[0] * centre[0] + h[1] * centre[1]) / half};
        for (int k = 0; k < 3; k++)
            out[row][k] = row == 2 ? shifted[k] : shifted[k] * half + centre[row] * out[2][k];
    }
    for (int i = 0; i < 9; i++) out[i / 3][i % 3] /= out[2][2];
}

/* Whether nearly all frames move less than STILL, halfway from the centre to the corners. */
static bool hardly_move(const rn_merge_state *m, const rn_motion *motions) {
    const float half = (float)rn_max(m->sensor.width, m->sensor.height) / 2;
    const float x = (float)m->sensor.width / 4, y = (float)m->sensor.height / 4;
    float distances[RN_MAX_FRAMES];
    int count = 0;
    for (int i = 0; i < m->count; i++) {
        const float *h = motions[i].h;
        const float shift = hypotf(h[2], h[5]) * half,
                    turn = hypotf(hypotf(h[0], h[3]) * x, hypotf(h[1], h[4]) * y);
        if (i != m->summary.reference) distances[count++] = hypotf(shift, turn);
    }
    rn_sort_floats(distances, count);
    return count && distances[count - 1 - count / 8] < STILL;
}

rn_status rn_is_still(rn_merge_state *m, bool *still) {
    rn_motion motions[RN_MAX_FRAMES];
    RN_TRY(rn_download(m->context, motions, m->motions, (size_t)m->count * sizeof *motions));
    *still = hardly_move(m, motions);
    return RN_OK;
}

rn_window rn_map_size(const rn_merge_state *m) {
    const int step = rn_ceil_div(rn_max(m->level[0].width, m->level[0].height), RN_MAP_SIDE);
    return (rn_window){0, 0, rn_ceil_div(m->level[0].width, step), rn_ceil_div(m->level[0].height, step)};
}

static rn_status fill_map(rn_merge_state *m, rn_merge_details *details) {
    const rn_window size = rn_map_size(m);
    details->map_width = size.width, details->map_height = size.height;
    RN_TRY(rn_download(m->context, details->rejected, m->agreement, sizeof details->rejected));
    for (int i = 0; i < size.width * size.height; i++)
        details->rejected[i] = ((float)m->count - details->rejected[i]) / (float)rn_max(m->count - 1, 1);
    return RN_OK;
}

rn_status rn_summarise(rn_merge_state *m) {
    rn_merge_summary *summary = &m->summary;
    float totals[RN_MAX_FRAMES], precision = 0;
    rn_motion motions[RN_MAX_FRAMES];
    RN_TRY(rn_download(m->context, totals, m->totals, (size_t)m->count * sizeof *totals));
    RN_TRY(rn_download(m->context, motions, m->motions, (size_t)m->count * sizeof *motions));
    for (int i = 0; i < m->count; i++) {
        const float share = totals[i] / totals[summary->reference];
        precision += share * sqrtf(summary->noise.b[1] / rn_frame_noise(m, i).b[1]);
        if (!summary->frames) continue;
        rn_frame_summary *frame = &summary->frames[m->members[i].index];
        *frame = (rn_frame_summary){.share = share, .brightness = m->members[i].brightness};
        to_pixels(m, &motions[i], frame->homography);
    }
    summary->still = hardly_move(m, motions);
    const float grain = (float)(1 - m->options.denoise), left = (grain * grain + ALWAYS_LEFT) / precision;
    summary->result_noise = rn_scale_noise(summary->noise, m->result_gain);
    for (int c = 0; c < 3; c++) summary->result_noise.a[c] *= left, summary->result_noise.b[c] *= left;
    summary->reference = m->members[summary->reference].index;
    return m->options.details ? fill_map(m, m->options.details) : RN_OK;
}
