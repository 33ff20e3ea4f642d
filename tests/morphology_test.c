#include "images.h"

/* One erosion or dilation of doubles that stand for `type`. */
static rn_array extremes(const rn_array *image, rn_type type, const rn_array *element, bool greatest,
                         bool mirrored, const rn_border *border) {
    rn_border outside = {.mode = border ? border->mode : RN_BORDER_CONSTANT};
    for (int c = 0; c < 4; c++) outside.value[c] = border ? stored(type, border->value[c]) : NAN;
    const int width = element->width, height = element->height, sign = mirrored ? -1 : 1;
    const rn_array framed = padded(image, image->width + width, image->height + height, width / 2, height / 2,
                                   &outside),
                   result = host_array(RN_F64, image->width, image->height, image->channels);
    EACH_ELEMENT(x, y, c, &result) *at(&result, x, y, c) = greatest ? rn_least(type) : rn_greatest(type);
    EACH_PIXEL(u, v, element) {
        for (int y = 0; y < image->height && get(element, u, v, 0); y++) {
            const double *from =
                at(&framed, width / 2 + sign * (u - width / 2), y + height / 2 + sign * (v - height / 2), 0);
            double *best = at(&result, 0, y, 0);
            for (int i = 0; i < image->width * image->channels; i++) {
                const double larger = from[i] > best[i] ? from[i] : best[i],
                             smaller = from[i] < best[i] ? from[i] : best[i];
                best[i] = greatest ? larger : smaller;
            }
        }
    }
    return result;
}

static rn_array rectangle(int width, int height) {
    const rn_array element = host_array(RN_U8, width, height, 1);
    fill_randomly(&element, 1, 255);
    return element;
}

/* The element is the parts applied in turn. */
static rn_array brute_force(const rn_array *source, rn_morphology_op op, const rn_array *parts, int count,
                            const rn_border *border) {
    rn_array image = doubles(source);
    for (int step = 0; step < (op == RN_OPEN || op == RN_CLOSE ? 2 : 1); step++)
        for (int i = 0; i < count; i++)
            image = extremes(&image, source->type, &parts[i], (op == RN_DILATE || op == RN_CLOSE) != step,
                             step, border);
    return image;
}

/* Noise alone would leave nearly the same extreme in every large window. */
static void add_hills(const rn_array *image) {
    const double height = range_of(image->type) / 10;
    EACH_ELEMENT(x, y, c, image) {
        const double hills = abs((x + 40 * c) % 400 - 200) / 100.0 + abs(y % 120 - 60) / 30.0;
        set(image, x, y, c, get(image, x, y, c) / 8 + hills * height);
    }
}

static void check_square(trial *t, rn_morphology_op op, int size) {
    note(", op %d, size %d", op, size);
    if (size > 7) add_hills(&t->source);
    spoil(&t->source);
    prepare_as(t, t->source.type);
    OK(rn_morphology(t->context, &t->from, &t->to, op, size));
    const rn_array expected =
        brute_force(&t->source, op, (rn_array[]){rectangle(size, 1), rectangle(1, size)}, 2, NULL);
    EXACT(&t->to, &expected);
}

static rn_type morphology_type(void) { return random_int(0, 7) ? pixel_type() : RN_S32; }

TEST(morphology_with_squares) {
    for (int i = 0; i < 139; i++) {
        trial t = random_trial(context, i, morphology_type(), 0);
        const int size = random_int(0, 1) ? ONE_OF(3, 5, 7)
                         : i % 20 == 19   ? 15
                                          : ONE_OF(1, 9, 11, 15, 31, 33, 101);
        check_square(&t, (rn_morphology_op)random_int(0, 3), i == 20 ? RN_MAX_TAPS : i == 41 ? 301 : size);
    }
}

TEST(morphology_has_no_seams) {
    const int widths[] = {224, 225, 226, 227, 240, 896, 898, 960, 962, 992, 993, 1024, 4208};
    for (int i = 0; i < COUNT(widths); i++) {
        trial t = trial_of(context, i % 3 == 1 ? AWKWARD : PACKED, RN_U8, widths[i], i % 4 ? 9 : 141, 1);
        check_square(&t, i % 2 ? RN_OPEN : RN_CLOSE, 7 - (i + 1) % 3 * 2);
    }
}

TEST(morphology_by_a_lopsided_disc_with_runs_of_every_length) {
    const rn_array element = rectangle(150, 41);
    EACH_PIXEL(x, y, &element) set(&element, x, y, 0, hypot((x - 70) / 4.0, y - 20) < (x < 100 ? 20 : 19));
    for (int op = RN_ERODE; op <= RN_CLOSE; op++) {
        const rn_array source = host_array(op % 2 ? RN_U8 : RN_F32, 171, 23, 1 + op / 2);
        const rn_array result = host_array(source.type, source.width, source.height, source.channels);
        EACH_PIXEL(x, y, &source)
            for (int c = 0; c < source.channels; c++)
                set(&source, x, y, c, abs(x - 60 - c) + 3 * y + random_int(0, 9));
        OK(rn_morphology_with(context, &source, &result, (rn_morphology_op)op, &element, NULL));
        const rn_array expected = brute_force(&source, (rn_morphology_op)op, &element, 1, NULL);
        EXACT(&result, &expected);
    }
}

TEST(morphology_with_any_element_and_border) {
    for (int i = 0; i < 119; i++) {
        trial t = random_trial(context, i, morphology_type(), 0);
        const int elements = t.source.width * t.source.height * t.source.channels,
                  most = elements > 50000  ? 6
                         : elements > 2000 ? 15
                                           : 60,
                  width = random_int(1, most);
        const rn_morphology_op op = (rn_morphology_op)random_int(0, 3);
        const rn_array element = rectangle(width, random_int(1, most));
        if (i % 3) fill_randomly(&element, 0, i % 3 == 1 ? 2 : 0.55);
        for (int y = 0; i % 6 == 3 && y < element.height; y++)
            set(&element, random_int(0, width - 1), y, 0, 0);
        set(&element, random_int(0, width - 1), 0, 0, 1);
        rn_border border;
        const rn_border *given = i % 4 ? random_border(&border, t.source.type, RN_BORDER_CONSTANT) : NULL;
        note(", op %d, element %dx%d of kind %d", op, width, element.height, i % 6);
        spoil(&t.source);
        prepare_as(&t, t.source.type);
        OK(rn_morphology_with(context, &t.from, &t.to, op, &element, given));
        const rn_array expected = brute_force(&t.source, op, &element, 1, given);
        EXACT(&t.to, &expected);
    }
}

TEST_ONCE(morphology_refuses_what_does_not_fit) {
    const rn_array grey = host_array(RN_U8, 8, 8, 1), wide = host_array(RN_F64, 8, 8, 1),
                   other = host_array(RN_U8, 9, 8, 1), long_element = rectangle(RN_MAX_TAPS + 1, 1);
    INVALID(rn_morphology(context, &grey, &grey, RN_CLOSE, 4), "odd");
    INVALID(rn_morphology(context, &grey, &grey, RN_CLOSE, RN_MAX_TAPS + 2), "1023");
    INVALID(rn_morphology(context, &grey, &grey, (rn_morphology_op)4, 3), "");
    UNSUPPORTED(rn_morphology(context, &wide, &wide, RN_CLOSE, 5), "f64");
    INVALID(rn_morphology(context, &grey, &other, RN_CLOSE, 5), "must be 8x8x1");
    INVALID(rn_morphology_with(context, &grey, &grey, RN_ERODE, &other, NULL), "element");
    INVALID(rn_morphology_with(context, &grey, &grey, RN_ERODE, &long_element, NULL), "1023");
}

TEST(morphology_in_colour_and_in_rows_of_several_tiles) {
    for (int i = 0; i < 36; i++) {
        const int channels = ONE_OF(1, 3, 4);
        trial t = trial_of(context, AWKWARD, i % 3 ? RN_U8 : morphology_type(),
                           i % 6 ? random_int(60, 400) : random_int(6100, 6300) / channels,
                           random_int(1, 70 - i), channels);
        check_square(&t, (rn_morphology_op)random_int(0, 3), i % 3 ? ONE_OF(3, 5, 7) : ONE_OF(9, 29, 63));
    }
}
