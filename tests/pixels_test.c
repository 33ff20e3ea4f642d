#include "images.h"

TEST(pixels_convert_between_all_types) {
    for (int i = 0; i < 192; i++) {
        const rn_type from = i < 128 ? (rn_type)(i % 8) : pixel_type(),
                      to = i < 128 ? (rn_type)(i / 8 % 8) : any_type();
        trial t = random_trial(context, i, from, 0);
        const double scale = i < 64 ? 1 : random_real(-2, 2) * range_of(to) / range_of(from),
                     offset = i < 64 ? 0 : random_real(-0.5, 0.5) * range_of(to);
        if (i % 3 == 0) spoil(&t.source);
        prepare_as(&t, to);
        OK(rn_convert(context, &t.from, &t.to, scale, offset));
        const rn_array expected = doubles(&t.source);
        EACH_ELEMENT(x, y, c, &expected) *at(&expected, x, y, c) = *at(&expected, x, y, c) * scale + offset;
        const bool rounds_twice = from == RN_F64 && to == RN_F16;
        check_image(&t.to, &expected, i < 64 && !rounds_twice, i < 64 ? 0 : range_of(to), __FILE__, __LINE__);
    }
}

TEST(pixels_round_ties_to_even_and_saturate) {
    const double values[] = {0.5,     1.5,     2.5,     -0.5,  -1.5,    254.5,    255.5,     127.5,  -128.5,
                             32767.5, 65504,   65519,   65520, 65535.5, 0x1p31,   -0x1p31,   0x1p32, -3e38,
                             3e38,    0x1p-24, 0x3p-25, 2049,  2051,    INFINITY, -INFINITY, NAN};
    for (int i = 0; i < 16; i++) {
        trial t = trial_of(context, PACKED, i < 8 ? RN_F32 : RN_F64, 5 * COUNT(values), 2, 1);
        EACH_PIXEL(x, y, &t.source) set(&t.source, x, y, 0, values[x % COUNT(values)]);
        prepare_as(&t, (rn_type)(i % 8));
        OK(rn_convert(context, &t.from, &t.to, 1, 0));
        EXACT(&t.to, &t.source);
    }
}

TEST(pixels_keep_the_sign_of_zero_in_another_float) {
    const rn_type types[] = {RN_F16, RN_F32, RN_F64};
    for (int i = 0; i < 9; i++) {
        const rn_array from = host_array(types[i / 3], 131, 1, 1), to = host_array(types[i % 3], 131, 1, 1);
        EACH_PIXEL(x, y, &from) set(&from, x, y, 0, x % 2 ? -0.0 : 0.0);
        OK(rn_convert(context, &from, &to, 1, 0));
        EACH_PIXEL(x, y, &to) assert_int_equal(signbit(get(&to, x, y, 0)) != 0, x % 2);
    }
}

TEST(pixels_fill_and_transpose) {
    for (int i = 0; i < 80; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        const rn_array *s = &t.source, expected = host_array(RN_F64, s->height, s->width, s->channels);
        spoil(s);
        prepare(&t, s->type, s->height, s->width, s->channels);
        OK(rn_transpose(context, &t.from, &t.to));
        EACH_ELEMENT(x, y, c, s) *at(&expected, y, x, c) = get(s, x, y, c);
        EXACT(&t.to, &expected);

        const double values[] = {(float)(random_real(-1, 1) * range_of(s->type)), 2.5, NAN, 16777217};
        OK(rn_fill(context, &t.to, values));
        EACH_ELEMENT(x, y, c, &expected) *at(&expected, x, y, c) = values[c];
        EXACT(&t.to, &expected);
    }
}

TEST(pixels_move_between_channels_and_planes) {
    for (int i = 0; i < 80; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        const rn_array *s = &t.source;
        const int chosen = random_int(0, s->channels - 1);
        const rn_array channel = rn_array_channels(s, chosen, 1);
        prepare(&t, s->type, s->width, s->height, 1);
        OK(rn_extract_channel(context, &t.from, chosen, &t.to));
        EXACT(&t.to, &channel);

        const rn_array image = input(&t, s), merged = output(&t, s->type, s->width, s->height, s->channels);
        rn_array planes[4];
        for (int c = 0; c < s->channels; c++) planes[c] = output(&t, s->type, s->width, s->height, 1);
        OK(rn_split_channels(context, &image, planes));
        for (int c = 0; c < s->channels; c++) {
            const rn_array expected = rn_array_channels(s, c, 1);
            EXACT(&planes[c], &expected);
        }
        OK(rn_merge_channels(context, planes, &merged));
        EXACT(&merged, s);

        OK(rn_insert_channel(context, &planes[0], &merged, chosen));
        EACH_PIXEL(x, y, s) set(s, x, y, chosen, get(s, x, y, 0));
        EXACT(&merged, s);
    }
}

TEST(pixels_swap_channels_through_views_of_one_image) {
    for (int i = 0; i < 20; i++) {
        const trial t = random_trial(context, i, any_type(), 3);
        const rn_array image = input(&t, &t.source), expected = doubles(&t.source);
        rn_array planes[3];
        for (int c = 0; c < 3; c++) planes[c] = rn_array_channels(&image, 2 - c, 1);
        OK(i % 2 ? rn_merge_channels(context, planes, &image) : rn_split_channels(context, &image, planes));
        EACH_ELEMENT(x, y, c, &expected) *at(&expected, x, y, c) = get(&t.source, x, y, 2 - c);
        EXACT(&image, &expected);
    }
}

static double calculate(rn_arithmetic_op op, double a, double b, rn_type into) {
    switch (op) {
    case RN_ADD: return a + b;
    case RN_SUBTRACT: return a - b;
    case RN_MULTIPLY: return a * b;
    case RN_DIVIDE: return b == 0 && !rn_is_float(into) ? 0 : a / b;
    case RN_DIFFERENCE: return fabs(a - b);
    case RN_MINIMUM: return fmin(a, b);
    default: return fmax(a, b);
    }
}

TEST(pixels_arithmetic_of_two_images) {
    for (int i = 0; i < 210; i++) {
        const rn_arithmetic_op op = (rn_arithmetic_op)(i % 7);
        const rn_type type = any_type(), into = random_int(0, 1) ? type : any_type();
        trial t = random_trial(context, i, type, 0);
        const rn_array *a = &t.source, b = random_image(type, a->width, a->height, a->channels);
        if (random_int(0, 1))
            fill_randomly(&b, fmax(rn_least(type), -6), 6); /* zeros, ties, small products */
        spoil(a), spoil(&b), note(", op %d", op);
        prepare_as(&t, into);
        const bool swapped = random_int(0, 3) == 0; /* so that the result overlaps either operand */
        const rn_array other = input(&t, &b), expected = doubles(a);
        OK(rn_arithmetic(context, swapped ? &other : &t.from, swapped ? &t.from : &other, &t.to, op));
        EACH_ELEMENT(x, y, c, a)
            *at(&expected, x, y, c) =
                calculate(op, get(swapped ? &b : a, x, y, c), get(swapped ? a : &b, x, y, c), into);
        check_image(&t.to, &expected, !rn_is_float(type) && !rn_is_float(into), 0, __FILE__, __LINE__);
    }
}

TEST(pixels_products_of_short_integers_saturate) {
    const rn_type types[] = {RN_U8, RN_S8, RN_U16, RN_S16};
    for (int i = 0; i < 16; i++) {
        const rn_type type = types[i % 4];
        trial t = trial_of(context, PACKED, type, random_int(100, 200), 3, 1);
        const rn_array *a = &t.source, b = random_image(type, a->width, a->height, 1), expected = doubles(a);
        if (i >= 4) fill_randomly(&b, fmax(rn_least(type), -3), 3);
        const rn_array other = input(&t, &b);
        prepare_as(&t, type);
        OK(rn_arithmetic(context, &t.from, &other, &t.to, RN_MULTIPLY));
        EACH_ELEMENT(x, y, c, a) *at(&expected, x, y, c) = get(a, x, y, c) * get(&b, x, y, c);
        EXACT(&t.to, &expected);
    }
}

TEST(pixels_arithmetic_with_numbers_and_weights) {
    for (int i = 0; i < 160; i++) {
        const rn_type type = any_type(), into = random_int(0, 1) ? type : any_type();
        trial t = random_trial(context, i, type, 0);
        const rn_array *a = &t.source, expected = doubles(a);
        const bool whole = random_int(0, 1);
        const int op = random_int(-2, RN_MAXIMUM);
        double n[4];
        for (int c = 0; c < 4; c++) n[c] = whole ? ONE_OF(-300, -3, 0, 2, 7, 100, 300) : random_real(-2, 2);
        note(", op %d with %g %g %g %g", op, n[0], n[1], n[2], n[3]);
        prepare_as(&t, into);
        if (op < 0) {
            const rn_array b = random_image(type, a->width, a->height, a->channels), other = input(&t, &b);
            OK(rn_add_weighted(context, &t.from, &other, &t.to, n[0], n[1], n[2]));
            EACH_ELEMENT(x, y, c, a)
                *at(&expected, x, y, c) = get(a, x, y, c) * n[0] + get(&b, x, y, c) * n[1] + n[2];
            CLOSE(&t.to, &expected, range_of(type) * (fabs(n[0]) + fabs(n[1])));
            continue;
        }
        OK(rn_arithmetic_scalar(context, &t.from, n, &t.to, (rn_arithmetic_op)op));
        EACH_ELEMENT(x, y, c, a)
            *at(&expected, x, y, c) = calculate((rn_arithmetic_op)op, get(a, x, y, c), n[c], into);
        check_image(&t.to, &expected, whole && !rn_is_float(type) && !rn_is_float(into), 1, __FILE__,
                    __LINE__);
    }
}

/* One of the image's values, a little beside one, or beyond them all. */
static double random_limit(const rn_array *image) {
    const double value = get(image, random_int(0, image->width - 1), 0, 0),
                 steps[] = {0, 0, 1e-9, -1e-9, 0.5, -0.7, 1e10, -1e10},
                 limit = value + steps[random_int(0, COUNT(steps) - 1)];
    note(", limit %.12g", limit);
    return limit;
}

static double as_compared(rn_type type, double limit) {
    return type == RN_F16 || type == RN_F32 ? (float)limit : limit;
}

TEST(pixels_clamp_and_threshold) {
    for (int i = 0; i < 180; i++) {
        const rn_type type = any_type();
        trial t = random_trial(context, i, type, 0);
        const int op = random_int(-1, RN_THRESHOLD_TO_ZERO_INVERTED);
        const double first = random_limit(&t.source), second = random_limit(&t.source),
                     value = ONE_OF(1, 255, 300, -7);
        const double low = fmin(first, second), high = fmax(first, second), limit = as_compared(type, first);
        spoil(&t.source), note(", op %d", op);
        prepare_as(&t, type);
        OK(op < 0 ? rn_clamp_values(context, &t.from, &t.to, low, high)
                  : rn_threshold(context, &t.from, &t.to, (rn_threshold_op)op, first, value));
        const rn_array expected = doubles(&t.source);
        const double least = as_compared(type, low), greatest = as_compared(type, high),
                     cut = rn_is_float(type) ? limit : floor(limit);
        EACH_ELEMENT(x, y, c, &expected) {
            const double v = *at(&expected, x, y, c), above[] = {value, 0, cut, v, 0},
                         elsewhere[] = {0, value, v, 0, v},
                         clamped = v < least      ? least
                                   : v > greatest ? greatest
                                                  : v;
            *at(&expected, x, y, c) = op < 0 ? clamped : v > limit ? above[op] : elsewhere[op];
        }
        EXACT(&t.to, &expected);
    }
}

TEST(pixels_in_range) {
    for (int i = 0; i < 80; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        const rn_array *s = &t.source, expected = host_array(RN_U8, s->width, s->height, 1);
        double low[4] = {0}, high[4] = {0};
        for (int c = 0; c < s->channels; c++) {
            const rn_array channel = rn_array_channels(s, c, 1);
            const double first = random_limit(&channel), second = random_limit(&channel);
            low[c] = fmin(first, second), high[c] = c && i % 2 ? INFINITY : fmax(first, second);
        }
        spoil(s);
        prepare(&t, RN_U8, s->width, s->height, 1);
        OK(rn_in_range(context, &t.from, &t.to, low, high));
        EACH_PIXEL(x, y, s) {
            bool inside = true;
            for (int c = 0; c < s->channels; c++)
                inside &= get(s, x, y, c) >= as_compared(s->type, low[c]) &&
                          get(s, x, y, c) <= as_compared(s->type, high[c]);
            set(&expected, x, y, 0, 255 * inside);
        }
        EXACT(&t.to, &expected);
    }
}

TEST(pixels_look_up) {
    for (int i = 0; i < 80; i++) {
        trial t = random_trial(context, i, random_int(0, 4) ? RN_U8 : RN_U16, 0);
        const rn_array *s = &t.source, expected = doubles(s),
                       table = random_image(random_int(0, 1) ? RN_U8 : any_type(), (int)range_of(s->type) + 1,
                                            1, random_int(0, 1) ? 1 : s->channels),
                       given = i % 3 ? input(&t, &table) : table;
        prepare_as(&t, table.type);
        OK(rn_look_up(context, &t.from, &given, &t.to));
        EACH_ELEMENT(x, y, c, s)
            *at(&expected, x, y, c) = get(&table, (int)get(s, x, y, c), 0, c % table.channels);
        EXACT(&t.to, &expected);
    }
}

TEST(pixels_to_grey) {
    for (int i = 0; i < 80; i++) {
        trial t = random_trial(context, i, pixel_type(), random_int(3, 4));
        const rn_array *s = &t.source, expected = host_array(RN_F64, s->width, s->height, 1);
        const int red = ONE_OF(0, 2);
        spoil(s);
        prepare(&t, s->type, s->width, s->height, 1);
        OK(rn_to_grey(context, &t.from, &t.to, red ? RN_BGR : RN_RGB));
        EACH_PIXEL(x, y, s)
            *at(&expected, x, y, 0) =
                0.299 * get(s, x, y, red) + 0.587 * get(s, x, y, 1) + 0.114 * get(s, x, y, 2 - red);
        CLOSE(&t.to, &expected, range_of(s->type));
    }
}

static void to_hsv(double *p, int red, double turn, double full) {
    const double r = p[red], g = p[1], b = p[2 - red], v = fmax(r, fmax(g, b)),
                 chroma = v - fmin(r, fmin(g, b));
    p[0] = chroma == 0 ? 0
                       : turn / 6 *
                             (v == r   ? (g - b) / chroma
                              : v == g ? 2 + (b - r) / chroma
                                       : 4 + (r - g) / chroma);
    p[1] = v ? full * chroma / v : 0;
    p[2] = v;
}

static void from_hsv(double *p, int red, double turn, double full) {
    const double sixths = 6 * p[0] / turn, chroma = p[2] * p[1] / full, v = p[2];
    for (int c = 0; c < 3; c++)
        p[abs(red - c)] = v - chroma * fmin(fmax(fabs(remainder(sixths - 2 * c, 6)) - 1, 0), 1);
}

TEST(pixels_to_and_from_hsv) {
    for (int i = 0; i < 100; i++) {
        const rn_type type = (rn_type)ONE_OF(RN_U8, RN_U8, RN_U16, RN_F16, RN_F32);
        const double turn = type == RN_U8    ? 180
                            : type == RN_U16 ? 65536
                                             : 360,
                     full = rn_is_float(type) ? 1 : rn_greatest(type);
        trial t = random_trial(context, i, type, random_int(3, 4));
        const rn_array *s = &t.source, hues = rn_array_channels(s, 0, 1);
        const bool forward = random_int(0, 1);
        const int red = ONE_OF(0, 2);
        fill_randomly(s, 0, full);
        EACH_ELEMENT(x, y, c, s) /* black, greys and equal channels */
            if (x % 5 == 1) set(s, x, y, c, stored(type, full * random_int(0, 2) / 2));
        if (!forward) fill_randomly(&hues, 0, turn - 1);
        note(", forward %d", forward);
        prepare_as(&t, type);
        OK((forward ? rn_to_hsv : rn_from_hsv)(context, &t.from, &t.to, red ? RN_BGR : RN_RGB));
        const rn_array expected = doubles(s);
        EACH_PIXEL(x, y, s) (forward ? to_hsv : from_hsv)(at(&expected, x, y, 0), red, turn, full);
        for (int c = 0; c < s->channels; c++) {
            const rn_array got = rn_array_channels(&t.to, c, 1), wanted = rn_array_channels(&expected, c, 1);
            const bool hue = forward && c == 0;
            if (hue) unwrap_angles(&got, &wanted, turn);
            /* In f16, a hue within half a step of a turn may be 0. */
            const double range = !hue ? full : type == RN_F16 ? 4 * turn : turn;
            check_image(&got, &wanted, c == 3 || (forward && c == 2), range, __FILE__, __LINE__);
        }
    }
}

TEST(pixels_to_polar) {
    for (int i = 0; i < 40; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_array *across = &t.source,
                       down = random_image(across->type, across->width, across->height, across->channels);
        EACH_ELEMENT(x, y, c, across) {
            if (x % 3 == 1) set(across, x, y, c, 0);
            if (y % 3 == 1) set(&down, x, y, c, 0);
        }
        prepare_as(&t, RN_F32);
        const rn_array given = input(&t, &down),
                       second = output(&t, RN_F32, down.width, down.height, down.channels),
                       *magnitude = i % 3 == 1 ? NULL : &t.to,
                       *angle = i % 3 == 2  ? NULL
                                : magnitude ? &second
                                            : &t.to;
        OK(rn_to_polar(context, &t.from, &given, magnitude, angle));
        check_polar(magnitude, angle, across, &down, 0);
    }
}

TEST_ONCE(pixels_refuse_what_does_not_fit) {
    const rn_array grey = host_array(RN_U8, 8, 6, 1), colour = host_array(RN_U8, 8, 6, 3),
                   wider = host_array(RN_U8, 9, 6, 1), floats = host_array(RN_F32, 8, 6, 1),
                   table = host_array(RN_U8, 256, 1, 1), pairs = host_array(RN_U8, 256, 1, 2),
                   signed_colour = host_array(RN_S16, 8, 6, 3), none = {0};
    const double numbers[4] = {0};
    INVALID(rn_convert(context, &none, &grey, 1, 0), "source");
    INVALID(rn_convert(context, &grey, NULL, 1, 0), "destination");
    INVALID(rn_convert(context, &grey, &wider, 1, 0), "8x6x1");
    INVALID(rn_fill(context, &grey, NULL), "");
    INVALID(rn_extract_channel(context, &colour, 3, &grey), "channel");
    INVALID(rn_insert_channel(context, &grey, &colour, -1), "channel");
    INVALID(rn_insert_channel(context, &floats, &colour, 0), "");
    INVALID(rn_split_channels(context, &colour, (rn_array[]){grey, grey, wider}), "8x6x1");
    INVALID(rn_merge_channels(context, NULL, &colour), "");
    INVALID(rn_transpose(context, &grey, &grey), "6x8x1");
    INVALID(rn_arithmetic(context, &grey, &floats, &grey, RN_ADD), "");
    INVALID(rn_arithmetic(context, &grey, &grey, &grey, (rn_arithmetic_op)7), "");
    INVALID(rn_arithmetic_scalar(context, &grey, NULL, &grey, RN_ADD), "");
    INVALID(rn_add_weighted(context, &grey, &wider, &grey, 1, 1, 0), "8x6x1");
    INVALID(rn_clamp_values(context, &grey, &grey, 2, 1), "");
    INVALID(rn_threshold(context, &grey, &floats, RN_THRESHOLD_BINARY, 1, 1), "destination");
    INVALID(rn_threshold(context, &grey, &grey, (rn_threshold_op)5, 1, 1), "");
    INVALID(rn_in_range(context, &grey, &floats, numbers, numbers), "mask");
    INVALID(rn_look_up(context, &grey, &wider, &grey), "table");
    INVALID(rn_look_up(context, &colour, &pairs, &colour), "table");
    UNSUPPORTED(rn_look_up(context, &floats, &table, &grey), "f32");
    INVALID(rn_to_grey(context, &grey, &grey, RN_RGB), "1 channel");
    INVALID(rn_to_hsv(context, &colour, &colour, (rn_channel_order)2), "order");
    UNSUPPORTED(rn_to_hsv(context, &signed_colour, &signed_colour, RN_RGB), "s16");
    INVALID(rn_to_polar(context, &grey, &grey, &grey, NULL), "magnitude");
}
