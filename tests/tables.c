/* Separable filters and resizing as tables of weights, applied in double precision. */
#include "images.h"

int fold(int64_t i, int size, rn_border_mode mode) {
    if (i >= 0 && i < size) return (int)i;
    if (mode == RN_BORDER_CONSTANT) return -1;
    if (mode == RN_BORDER_REPLICATE || size <= 1) return i < 0 ? 0 : size - 1;
    const int period = mode == RN_BORDER_WRAP      ? size
                       : mode == RN_BORDER_REFLECT ? 2 * size
                                                   : 2 * size - 2,
              phase = (int)((i % period + period) % period);
    return phase < size ? phase : period - phase - (mode == RN_BORDER_REFLECT);
}

rn_array padded(const rn_array *source, int width, int height, int left, int top, const rn_border *border) {
    const rn_array result = host_array(RN_F64, width, height, source->channels);
    EACH_PIXEL(x, y, &result) {
        const int u = fold(x - left, source->width, border->mode),
                  v = fold(y - top, source->height, border->mode);
        for (int c = 0; c < source->channels; c++)
            *at(&result, x, y, c) =
                u < 0 || v < 0 ? stored(source->type, border->value[c]) : get(source, u, v, c);
    }
    return result;
}

rn_array filter_table(int size, int step, const double *taps, int count) {
    const rn_array table = host_array(RN_F64, count, size, 2);
    const int centre = count / 2;
    EACH_PIXEL(i, place, &table) {
        *at(&table, i, place, 0) = place * step + i - centre;
        *at(&table, i, place, 1) = taps[i];
    }
    return table;
}

static int radius_of(rn_interpolation interpolation, bool antialias) {
    return interpolation == RN_INTERPOLATE_LANCZOS ? 4 - antialias
           : interpolation == RN_INTERPOLATE_CUBIC ? 2
                                                   : 1;
}

static double kernel(double distance, rn_interpolation interpolation, bool antialias) {
    const double d = fabs(distance), a = antialias ? -0.5 : -0.75,
                 radius = radius_of(interpolation, antialias);
    if (d >= radius) return 0;
    if (interpolation == RN_INTERPOLATE_LINEAR) return 1 - d;
    if (interpolation == RN_INTERPOLATE_CUBIC)
        return d < 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1 : a * (d * d * d - 5 * d * d + 8 * d - 4);
    return d ? radius * sin(M_PI * d) * sin(M_PI * d / radius) / (M_PI * M_PI * d * d) : 1;
}

/* Rounding may bring in a pixel this far beyond a kernel's end, with no weight. */
static const double slack = 1e-3;

int point_taps(double position, rn_interpolation interpolation, int64_t *first, double *weights) {
    const double reach = radius_of(interpolation, false) + slack;
    *first = (int64_t)ceil(position - reach);
    const int count = (int)((int64_t)floor(position + reach) - *first + 1);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] = kernel((double)(*first + i) - position, interpolation, false);
    for (int i = 0; i < count; i++) weights[i] /= sum;
    return count;
}

rn_array resize_table(int size, double begin, double end, rn_interpolation interpolation, bool antialias,
                      bool confined) {
    const bool nearest = interpolation == RN_INTERPOLATE_NEAREST, area = interpolation == RN_INTERPOLATE_AREA;
    const double step = (end - begin) / size, widening = antialias ? fmax(step, 1) : 1,
                 reach = slack + (area ? step / 2 + 0.5 : radius_of(interpolation, antialias) * widening);
    const rn_array table = host_array(RN_F64, nearest ? 1 : (int)(2 * reach) + 1, size, 2);
    for (int place = 0; place < size; place++) {
        const double edge = begin + (place + 0.5) * (end - begin) / size, centre = edge - 0.5;
        double sum = 0;
        for (int i = 0; i < table.width; i++) {
            const double from = nearest ? floor(edge) : ceil(centre - reach) + i,
                         inside = confined ? fmin(fmax(from, floor(begin)), ceil(end) - 1) : from,
                         covered = fmin(from + 1, edge + step / 2) - fmax(from, edge - step / 2);
            const bool absent = !nearest && (from > centre + reach || (antialias && inside != from));
            *at(&table, i, place, 0) = absent ? NAN : inside;
            if (absent) continue;
            sum += *at(&table, i, place, 1) =
                nearest ? 1
                : area  ? fmax(covered, 0)
                        : kernel((from - centre) / widening, interpolation, antialias);
        }
        for (int i = 0; i < table.width; i++) *at(&table, i, place, 1) /= sum;
    }
    return table;
}

/* Filters down the columns of an image whose last row is the constant, and transposes. The result's last
 * row, which the next pass takes for the constant, comes from the image's last column. */
static rn_array apply_and_transpose(const rn_array *image, const rn_array *table, rn_border_mode mode) {
    const int length = image->width * image->channels, constant = image->height - 1;
    const rn_array result = host_array(RN_F64, table->height, image->width, image->channels),
                   row = host_array(RN_F64, image->width, 1, image->channels);
    double *sums = row.data;
    for (int place = 0; place < table->height; place++) {
        memset(sums, 0, (size_t)length * sizeof *sums);
        for (int i = 0; i < table->width; i++) {
            const double *tap = at(table, i, place, 0), weight = tap[1];
            if (isnan(tap[0])) continue;
            const int y = fold((int64_t)tap[0], constant, mode);
            const double *values = at(image, 0, y < 0 ? constant : y, 0);
            for (int j = 0; j < length; j++) sums[j] += term(weight, values[j]);
        }
        EACH_ELEMENT(x, y, c, &row) *at(&result, place, x, c) = *at(&row, x, y, c);
    }
    return result;
}

rn_array apply_tables(const rn_array *source, const rn_array *across, const rn_array *down,
                      const rn_border *border) {
    rn_border constant = *border;
    constant.mode = RN_BORDER_CONSTANT;
    const rn_array framed = padded(source, source->width + 1, source->height + 1, 0, 0, &constant);
    const rn_array turned = apply_and_transpose(&framed, down, border->mode);
    return apply_and_transpose(&turned, across, border->mode);
}
