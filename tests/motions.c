#include "motions.h"

enum { OCTAVES = 6, LATTICE = 256 };

/* Each octave is smooth between random values on a lattice. */
static double texture(const float *lattice, double x, double y) {
    double sum = 0, scale = 1 / 3.1;
    for (int octave = 0; octave < OCTAVES; octave++, scale /= 2.3) {
        const double u = x * scale + 4096 + 37 * octave, v = y * scale + 4096;
        const int i = (int)u, j = (int)v;
        const double s = (u - i) * (u - i) * (3 - 2 * (u - i)), t = (v - j) * (v - j) * (3 - 2 * (v - j));
        for (int k = 0; k < 4; k++)
            sum += (k & 1 ? s : 1 - s) * (k & 2 ? t : 1 - t) *
                   lattice[(j + k / 2) % LATTICE * LATTICE + (i + k % 2) % LATTICE];
    }
    return sum / OCTAVES;
}

frames moving_frames(int width, int height, motion m) {
    const rn_array lattice = host_array(RN_F32, LATTICE, LATTICE, 1);
    fill_randomly(&lattice, 0, 1);
    const frames f = {host_array(RN_F32, width, height, 1), host_array(RN_F32, width, height, 1),
                      host_array(RN_F32, width, height, 2)};
    float *first = f.first.data, *second = f.second.data, *truth = f.truth.data;
    EACH_PIXEL(x, y, &f.first) {
        for (int c = 0; c < 2; c++)
            truth[c] = (float)(m.shift[c] + m.strain[c][0] * (x - width / 2.0) +
                               m.strain[c][1] * (y - height / 2.0));
        *first++ = (float)texture(lattice.data, (double)x + truth[0], (double)y + truth[1]);
        *second++ = (float)texture(lattice.data, x, y);
        truth += 2;
    }
    return f;
}

rn_array frame_as(rn_context *context, const rn_array *frame, rn_type type, double white, int channels) {
    const rn_array copy = host_array(type, frame->width, frame->height, channels);
    rn_array spread = *frame;
    spread.channels = channels, spread.channel_stride = 0;
    OK(rn_convert(context, &spread, &copy, white, 0));
    return copy;
}

rn_array flow_between(rn_context *context, const rn_array *first, const rn_array *second,
                      const rn_array *initial, const rn_flow_options *options) {
    const rn_array flow = packed_array(RN_F32, first->width, first->height, 2, false);
    OK(rn_flow(context, first, second, initial, &flow, options));
    return to_host(&flow);
}

double flow_error(const rn_array *flow, const rn_array *truth, int margin) {
    const float *found = flow->data, *right = truth->data;
    double sum = 0, count = 0;
    EACH_PIXEL(x, y, flow) {
        const double u = right[0], v = right[1];
        if (fmin(x, x + u) >= margin && fmax(x, x + u) < flow->width - margin && fmin(y, y + v) >= margin &&
            fmax(y, y + v) < flow->height - margin)
            sum += hypot(found[0] - u, found[1] - v), count++;
        found += 2, right += 2;
    }
    return sum / count;
}

void check_same_bytes(const rn_array *one, const rn_array *other) {
    const rn_array a = to_host(one), b = to_host(other);
    assert_true(a.row_stride == b.row_stride && a.height == b.height);
    assert_true(memcmp(a.data, b.data, (size_t)a.row_stride * (size_t)a.height) == 0);
}
