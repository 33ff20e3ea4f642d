#include "images.h"

/* On the host. */
typedef struct batch {
    rn_array images[3], boxes;
    int image_count;
    rn_crop_options options;
} batch;

/* The box at its new size, or nothing if it is unusable. Narrows `crop` to the place for it. */
static rn_array resized_box(const batch *b, int number, rn_array *crop) {
    const rn_crop_options *o = &b->options;
    const double index = b->boxes.width == 5 ? get(&b->boxes, 0, number, 0) : 0;
    double box[4];
    bool usable = index >= 0 && index < b->image_count;
    for (int i = 0; i < 4; i++) {
        box[i] = (float)get(&b->boxes, b->boxes.width - 4 + i, number, 0);
        usable &= fabs(box[i]) <= 0x1p22 && (i < 2 || box[i] > box[i - 2]);
    }
    if (!usable) return (rn_array){0};
    int size[] = {crop->width, crop->height};
    const double zoom = fmin(size[0] / (box[2] - box[0]), size[1] / (box[3] - box[1]));
    rn_array tables[2];
    bool doubtful = false;
    for (int i = 0; i < 2; i++) {
        const double side = box[i + 2] - box[i], fitted = zoom * side;
        if (o->letterbox) size[i] = (int)fmax(1, rint(fitted));
        doubtful |= o->letterbox && fabs(remainder(fitted, 1)) > 0.499;
        tables[i] = resize_table(size[i], box[i], box[i + 2], o->interpolation, o->antialias, true);
        /* In a box of fractions, rounding decides between two nearest pixels. */
        for (int j = 0; j < size[i] && o->interpolation == RN_INTERPOLATE_NEAREST; j++) {
            const bool whole = box[i] == floor(box[i]) && side == floor(side);
            if (!whole && fabs(remainder(box[i] + (j + 0.5) * side / size[i], 1)) < 1e-3)
                *at(&tables[i], 0, j, 1) = NAN;
        }
    }
    const rn_border border = {o->border, {o->fill[0], o->fill[1], o->fill[2], o->fill[3]}};
    const rn_array pixels = apply_tables(&b->images[(int)index], &tables[0], &tables[1], &border);
    if (doubtful)
        fill_randomly(crop, UNDECIDED, UNDECIDED);
    else
        *crop = rn_array_region(crop, (crop->width - size[0]) / 2, (crop->height - size[1]) / 2, size[0],
                                size[1]);
    return doubtful ? (rn_array){0} : pixels;
}

static void check_crop(const batch *b, int number, const rn_array *crop) {
    const rn_crop_options *o = &b->options;
    const rn_array raw = host_array(RN_F64, crop->width, crop->height, b->images[0].channels),
                   expected = host_array(RN_F64, crop->width, crop->height, crop->channels);
    EACH_ELEMENT(x, y, c, &raw) *at(&raw, x, y, c) = o->fill[c];
    rn_array place = raw;
    const rn_array pixels = resized_box(b, number, &place);
    EACH_ELEMENT(x, y, c, &pixels)
        *at(&place, x, y, c) = isnan(*at(&pixels, x, y, c)) ? UNDECIDED : *at(&pixels, x, y, c);
    EACH_ELEMENT(x, y, c, crop)
        *at(&expected, x, y, c) = (*at(&raw, x, y, o->order[c]) * o->scale - o->mean[c]) / o->deviation[c];
    const bool copied =
        o->interpolation == RN_INTERPOLATE_NEAREST && o->scale == 1 && crop->type == b->images[0].type;
    note(" %d", number);
    check_image(crop, &expected, copied, range_of(b->images[0].type) * o->scale / o->deviation[0], __FILE__,
                __LINE__);
}

static rn_array random_boxes(const batch *b, int count) {
    const rn_type type = (rn_type)ONE_OF(RN_F32, RN_F32, RN_F32, RN_F64, RN_S32, RN_S16);
    const bool indexed = b->image_count > 1 || random_int(0, 1);
    const rn_array boxes = host_array(type, 4 + indexed, count, 1);
    const double oddities[] = {-9, 0, 3000, NAN, INFINITY, -INFINITY, 5e6};
    for (int i = 0; i < count; i++) {
        const int index = random_int(0, b->image_count - 1), off_edge = random_int(0, 2) == 0;
        if (indexed) set(&boxes, 0, i, 0, random_int(0, 20) ? index : ONE_OF(-1, b->image_count));
        for (int axis = 0; axis < 2; axis++) {
            const int side = axis ? b->images[index].height : b->images[index].width;
            const double margin = off_edge * (10 + 0.3 * side), begin = random_real(-margin, side + margin),
                         end = random_int(0, 9) ? random_real(begin, side + margin)
                                                : begin + random_real(0.1, 2);
            set(&boxes, indexed + axis, i, 0, begin);
            set(&boxes, indexed + axis + 2, i, 0, end);
        }
        if (!random_int(0, 9))
            set(&boxes, indexed + random_int(0, 3), i, 0, oddities[random_int(0, rn_is_float(type) ? 6 : 2)]);
    }
    return boxes;
}

static rn_crop_options random_options(const rn_array *image, rn_type into, int channels) {
    rn_crop_options o = rn_crop_defaults();
    o.interpolation =
        random_int(0, 1) ? RN_INTERPOLATE_LINEAR : (rn_interpolation)random_int(0, RN_INTERPOLATE_LANCZOS);
    o.antialias = random_int(0, 3) == 0;
    o.letterbox = random_int(0, 3) == 0;
    o.border = random_int(0, 1) ? RN_BORDER_CONSTANT : (rn_border_mode)random_int(0, RN_BORDER_WRAP);
    const bool shuffled = channels > image->channels || random_int(0, 1), normalised = random_int(0, 2);
    const double top = into == RN_U8 ? 255 : 1;
    if (normalised) o.scale = top / range_of(image->type) * 1.01;
    for (int c = 0; c < 4; c++) {
        if (shuffled) o.order[c] = random_int(0, image->channels - 1);
        if (normalised)
            o.mean[c] = random_real(-0.3, 0.3) * top,
            o.deviation[c] = random_real(0.8, 1.2) * (into == RN_U8 ? 1 : 0.25);
        o.fill[c] = random_int(0, 255);
    }
    note(", interpolation %d, antialias %d, letterbox %d, border %d, order %d %d %d, scale %g",
         o.interpolation, o.antialias, o.letterbox, o.border, o.order[0], o.order[1], o.order[2], o.scale);
    return o;
}

/* Crops that follow each other: packed planes as a network takes them, or rows of one tall array. */
static rn_array stacked(const trial *t, rn_type type, int width, int height, int channels, int count,
                        int64_t *stride) {
    const bool planes = random_int(0, 1);
    rn_array first = planes ? packed_array(type, width, height * channels * count, 1, false)
                            : output(t, type, width, height * count, channels);
    if (planes) first.channel_stride = first.row_stride * height;
    *stride = first.row_stride * height * (planes ? channels : 1);
    first.height = height, first.channels = channels;
    return first;
}

static rn_array later(rn_array first, int64_t bytes) {
    first.data = (char *)first.data + bytes;
    return first;
}

TEST(crop_random_boxes) {
    for (int i = 0; i < 199; i++) {
        trial t = random_trial(context, i % 20 == 19 ? 5 : i, pixel_type(), ONE_OF(1, 2, 3, 3, 3, 4));
        const rn_array *s = &t.source;
        const rn_type into = (rn_type)ONE_OF(RN_U8, RN_F16, RN_F32, RN_F32);
        const int channels = random_int(0, 3) ? s->channels : random_int(1, 4), count = random_int(1, 5),
                  width = i % 9 ? ONE_OF(1, 16, 32, 64, random_int(1, 70)) : ONE_OF(224, 301),
                  height = random_int(1, i % 7 ? 20 : 80);
        batch b = {
            .images = {*s}, .image_count = ONE_OF(1, 1, 2, 3), .options = random_options(s, into, channels)};
        prepare(&t, into, width, height, channels);
        rn_array images[3] = {t.from}, crops[5];
        for (int j = 1; j < b.image_count; j++) {
            const int side = random_int(1, 90);
            b.images[j] = random_image(s->type, side, random_int(1, 60), s->channels);
            images[j] = input(&t, &b.images[j]);
        }
        b.boxes = random_boxes(&b, count);
        const rn_array boxes = random_int(0, 1) ? b.boxes : input(&t, &b.boxes);
        if (i % 3) {
            int64_t stride = 0;
            crops[0] = count == 1 ? t.to : stacked(&t, into, width, height, channels, count, &stride);
            for (int j = 1; j < count; j++) crops[j] = later(crops[0], j * stride);
            OK(rn_crop_resize(context, images, b.image_count, &boxes, crops, stride, &b.options));
        } else {
            for (int j = 0; j < count; j++) {
                const int side = random_int(1, 150);
                do crops[j] = j ? output(&t, into, side, random_int(1, 40), channels) : t.to;
                while (crops[j].device != t.to.device);
            }
            OK(rn_crop_resize_each(context, images, b.image_count, &boxes, crops, &b.options));
        }
        note(", %d images, each %d, crop", b.image_count, i % 3 == 0);
        for (int j = 0; j < count; j++) check_crop(&b, j, &crops[j]);
    }
}

TEST(crop_large_and_small_boxes_for_a_network) {
    const float corners[][4] = {
        {10.3f, 20.6f, 410.1f, 390.9f}, {100, 50, 141, 97}, {1650.5f, 300.25f, 1920, 400}, {0, 0, 1920, 400}};
    for (int i = 0; i < 4; i++) {
        trial t = trial_of(context, PACKED, RN_U8, 1920, 400, 3);
        const batch b = {{t.source},
                         rn_array_wrap((void *)corners, RN_F32, RN_CPU, 4, COUNT(corners), 1),
                         1,
                         {RN_INTERPOLATE_LINEAR,
                          i == 2,
                          i == 3,
                          {2, 1, 0},
                          1 / 255.0,
                          {0.485, 0.456, 0.406},
                          {0.229, 0.224, 0.225},
                          {114, 114, 114},
                          RN_BORDER_CONSTANT}};
        prepare(&t, i == 1 ? RN_F16 : RN_F32, 224, 224 * 3 * COUNT(corners), 1);
        const rn_array boxes = input(&t, &b.boxes);
        rn_array first = t.to;
        first.height = 224, first.channels = 3, first.channel_stride = 224 * first.row_stride;
        OK(rn_crop_resize(context, &t.from, 1, &boxes, &first, 3 * first.channel_stride, &b.options));
        for (int j = 0; j < COUNT(corners); j++) {
            const rn_array crop = later(first, 3 * first.channel_stride * j);
            check_crop(&b, j, &crop);
        }
    }
}

/* Box i is pixel i of a column. Many boxes pass the limits of a launch's layers and of its arguments. */
TEST(crop_0_1_and_1001_boxes_of_an_image_one_pixel_wide) {
    const int counts[] = {0, 1, 1001, 70000};
    for (int i = 0; i < 2 * COUNT(counts); i++) {
        const int count = counts[i / 2], rows = count + 1;
        trial t = trial_of(context, PACKED, RN_U8, 1, rows, 3);
        const rn_array corners = host_array(RN_S32, 4, rows, 1), expected = host_array(RN_U8, 2, rows, 3);
        EACH_PIXEL(x, y, &corners) set(&corners, x, y, 0, x % 2 * y + (x >= 2));
        EACH_ELEMENT(x, y, c, &expected) set(&expected, x, y, c, y < count ? get(&t.source, 0, y, c) : 0);
        prepare(&t, RN_U8, 2, rows, 3);
        OK(rn_fill(context, &t.to, (double[3]){0}));
        rn_array boxes = i % 4 < 2 ? input(&t, &corners) : corners,
                 *crops = host_array(RN_U8, sizeof *crops, rows, 1).data;
        boxes.height = count;
        if (!count) boxes.data = NULL;
        for (int j = 0; j < rows; j++) crops[j] = rn_array_region(&t.to, 0, j, 2, 1);
        OK(i % 2 ? rn_crop_resize_each(context, &t.from, 1, &boxes, count ? crops : NULL, NULL)
                 : rn_crop_resize(context, &t.from, 1, &boxes, crops, t.to.row_stride, NULL));
        EXACT(&t.to, &expected);
    }
}

TEST(crop_of_a_vast_box_is_quickly_all_fill) {
    trial t = trial_of(context, PACKED, RN_F32, 40, 30, 1);
    fill_randomly(&t.source, 1, 1);
    prepare(&t, RN_F32, 2, 1, 1);
    rn_crop_options options = rn_crop_defaults();
    options.interpolation = RN_INTERPOLATE_AREA;
    const float sides[] = {40 + RN_MAX_BOX_EXCESS, 41 + RN_MAX_BOX_EXCESS, 3e6f};
    for (int i = 0; i < COUNT(sides); i++) {
        const rn_array box =
            rn_array_wrap((float[]){0, 0, sides[i], i < 2 ? 30 : sides[i]}, RN_F32, RN_CPU, 4, 1, 1);
        OK(rn_crop_resize(context, &t.from, 1, &box, &t.to, 0, &options));
        const rn_array expected =
            rn_array_wrap((double[]){i ? 0 : 80 / sides[i], 0}, RN_F64, RN_CPU, 2, 1, 1);
        CLOSE(&t.to, &expected, 0.01);
    }
}

TEST(crop_from_many_images) {
    enum { IMAGES = 300 };
    trial t = trial_of(context, PACKED, RN_F32, 5, IMAGES, 1);
    prepare_as(&t, RN_F32);
    const rn_array boxes = host_array(RN_S16, 5, IMAGES, 1),
                   last = rn_array_region(&t.to, 0, IMAGES - 1, 5, 1);
    rn_array images[IMAGES];
    for (int i = 0; i < IMAGES; i++) {
        images[i] = rn_array_region(&t.from, 0, i, 5, 1);
        set(&boxes, 0, i, 0, IMAGES - 1 - i), set(&boxes, 3, i, 0, 5), set(&boxes, 4, i, 0, 1);
    }
    OK(rn_crop_resize(context, images, IMAGES, &boxes, &last, -t.to.row_stride, NULL));
    CLOSE(&t.to, &t.source, 1);
}

TEST_ONCE(crop_refuses_what_does_not_fit) {
    const rn_array image = host_array(RN_U8, 8, 6, 3), grey = host_array(RN_U8, 8, 6, 1),
                   wide = host_array(RN_S32, 8, 6, 3), box = host_array(RN_F32, 4, 1, 1),
                   boxes = host_array(RN_F32, 5, 2, 1), crop = host_array(RN_F32, 4, 4, 3);
    INVALID(rn_crop_resize(context, &image, 0, &box, &crop, 0, NULL), "image");
    INVALID(rn_crop_resize(context, &image, 1, &grey, &crop, 0, NULL), "boxes");
    INVALID(rn_crop_resize(context, &image, 1, NULL, &crop, 0, NULL), "boxes");
    INVALID(rn_crop_resize(context, (rn_array[]){image, image}, 2, &box, &crop, 0, NULL), "boxes");
    INVALID(rn_crop_resize(context, (rn_array[]){image, grey}, 2, &boxes, &crop, 0, NULL), "image");
    INVALID(rn_crop_resize(context, &grey, 1, &box, &crop, 0, NULL), "order");
    INVALID(rn_crop_resize_each(context, &image, 1, &boxes, (rn_array[]){crop, image}, NULL), "crop");
    UNSUPPORTED(rn_crop_resize(context, &wide, 1, &box, &crop, 0, NULL), "s32");
    UNSUPPORTED(rn_crop_resize(context, &image, 1, &box, &wide, 0, NULL), "s32");
    rn_crop_options options = rn_crop_defaults();
    options.deviation[1] = 0;
    INVALID(rn_crop_resize(context, &image, 1, &box, &crop, 0, &options), "deviation");
}
