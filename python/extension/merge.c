/* Merging a burst of files or arrays, on whichever device is asked for or suits it. */
#include "files.h"

enum { AUTO = -2 }; /* in place of a GPU's number */

typedef struct job {
    call *c;
    rn_merge_options options;
    rn_model *model;
    int gpu;
    PyObject *progress;
    bool interrupted;
    int count;
    extent size; /* of what is merged of a frame */
    rn_merged *merged;
    /* Arrays: */
    rn_frame *frames;
    /* Or files: */
    rn_listing files, darks, flats;
    rn_read_options read;
    rn_box crop;
} job;

/* Signal handlers run here, so Ctrl-C cancels. */
static bool report(void *user, double done) {
    job *j = user;
    if (j->interrupted) return false;
    PyEval_RestoreThread(j->c->thread);
    if (PyErr_CheckSignals() == 0 && j->progress != Py_None)
        Py_XDECREF(PyObject_CallFunction(j->progress, "d", done));
    j->interrupted = PyErr_Occurred();
    j->c->thread = PyEval_SaveThread();
    return !j->interrupted;
}

static void take_merge_options(call *c, job *j) {
    rn_merge_options *options = &j->options;
    *options = rn_merge_defaults();
    options->scale = take_number(c, "scale");
    options->quality = take_choice(c, "quality", "fast|standard|best");
    options->denoise = take_number(c, "denoise");
    if (!take_none(c) && (options->reference = take_int(c, "reference")) < 0)
        fail(c, PyExc_ValueError, "reference is %d, but frames count from 0", options->reference);
    options->pairs = take_choice(c, "pairs", "reference|block|neighbours|all");
    options->keep_defects = take_flag(c);
    options->memory = take_memory(c);
    j->gpu = take_int(c, "device");
    j->progress = take(c);
    options->progress = report, options->progress_user = j;
    if (take_none(c)) return;
    const char *path = path_of(c, take(c));
    RUN(c, rn_read_model(c->context, path, &j->model));
    options->model = j->model;
}

static rn_status merge_on(rn_context *context, job *j) {
    if (j->frames)
        return rn_merge(context, j->frames, j->count, &j->options, &j->merged->pixels, &j->merged->summary);
    const rn_status status = rn_merge_files_to_memory(context, (const char *const *)j->files.paths, j->count,
                                                      &j->read, &j->options, &j->crop, j->merged);
    rn_context_trim(context); /* gigabytes, which cost less to take again than the files do to read */
    return status;
}

/* A GPU that was our own choice gives way to the CPU if it does not start, fails or lacks room. */
static void merge(call *c, job *j) {
    if (c->gpu != HOST && j->gpu != AUTO && j->gpu != c->gpu)
        fail(c, PyExc_ValueError, "device is not the frames' own, cuda:%d", c->gpu);
    if (!c->failed && !c->slot) borrow_context(c);
    if (c->failed) return;
    const bool tries = j->gpu == AUTO && c->gpu == HOST &&
                       rn_merge_favours_gpu(c->context, j->size.width, j->size.height, j->count, &j->options);
    use_gpu(c, tries ? 0 : j->gpu == AUTO ? HOST : j->gpu);
    RUN(c, merge_on(c->context, j));
    if (!tries || !c->failed || j->interrupted) return;
    if (!PyErr_ExceptionMatches(PyExc_MemoryError) && !PyErr_ExceptionMatches(PyExc_RuntimeError)) return;
    PyErr_Clear();
    c->failed = false;
    if (c->slot) rn_context_trim(c->context);
    use_gpu(c, HOST);
    RUN(c, merge_on(c->context, j));
}

static PyObject *list_paths(char *const *paths, int count) {
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        PyObject *path = PyUnicode_DecodeFSDefault(paths[i]);
        if (!path || PyList_SetItem(list, i, path) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *describe_frames(const rn_frame_summary *frames, int count) {
    static const char *const uses[] = {"used", "unlike", "blurred", "repeated"};
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        const rn_frame_summary *f = &frames[i];
        PyObject *frame = Py_BuildValue("sddy#", uses[f->use], f->share, f->brightness,
                                        (const char *)f->homography, (Py_ssize_t)sizeof f->homography);
        if (!frame || PyList_SetItem(list, i, frame) < 0) Py_CLEAR(list);
    }
    return list;
}

/* The keywords of _merged.summarise. */
static PyObject *describe_merge(const job *j) {
    static const char *const origins[] = {"profile", "measured", "overruled"};
    const rn_merge_summary *s = &j->merged->summary;
    const float *a = s->noise.a, *b = s->noise.b;
    return Py_BuildValue("{sN sN sN si si si s((ddd)(ddd)) ss sd sd sd si sN si}", "frames",
                         describe_frames(s->frames, j->count), "paths",
                         list_paths(j->files.paths, j->files.count), "skipped",
                         list_paths(j->files.skipped, j->files.skipped_count), "gpu", j->c->gpu, "reference",
                         s->reference, "orientation", j->merged->camera.orientation, "noise", a[0], a[1],
                         a[2], b[0], b[1], b[2], "noise_origin", origins[s->noise_origin], "saturation",
                         s->saturation, "headroom", s->headroom, "exposure_range", s->range, "defects",
                         s->defects, "still", PyBool_FromLong(s->still), "frames_read", s->frames_read);
}

static const char *take_pattern(call *c) {
    if (take_none(c)) return NULL;
    PyObject *object = take(c);
    const char *pattern = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, NULL) : NULL;
    if (!rn_sensor_mosaic(pattern, 0, 1).period)
        fail(c, PyExc_ValueError, "cfa is %.80R; use RGGB and the like, xtrans, quad, mono or RGB", object);
    return pattern;
}

/* A master made of fewer files than were meant would go unnoticed, so none may be passed over. */
static const char *const *find_files(call *c, const char *name, bool strict, rn_listing *found) {
    int count;
    const char *const *paths = take_paths(c, name, &count);
    RUN(c, rn_find_frames(c->context, paths, count, found));
    if (strict && found->skipped_count) RUN(c, rn_fail(c->context, RN_ERROR_INPUT, "%s", found->skipped[0]));
    return (const char *const *)found->paths;
}

static rn_status size_up(rn_context *context, job *j) {
    rn_raw_info info;
    j->size = (extent){j->crop.x1 - j->crop.x0, j->crop.y1 - j->crop.y0};
    /* The merge itself says what is wrong with a frame. */
    if (!j->crop.x1 && j->count && rn_probe_raw(context, j->files.paths[0], &info) == RN_OK)
        j->size = (extent){info.width, info.height};
    return RN_OK;
}

OPERATION(merge_files) {
    job j = {.c = c};
    find_files(c, "frames", false, &j.files);
    j.count = j.files.count;
    j.read.darks = find_files(c, "darks", true, &j.darks), j.read.dark_count = j.darks.count;
    j.read.flats = find_files(c, "flats", true, &j.flats), j.read.flat_count = j.flats.count;
    j.read.cfa = take_pattern(c);
    if ((j.read.has_black = !take_none(c))) j.read.black = (float)take_number(c, "black");
    if (!take_none(c) && !((j.read.white = (float)take_number(c, "white")) > 0))
        fail(c, PyExc_ValueError, "white must be above 0");
    if (!take_none(c)) {
        int box[4];
        take_ints(c, "crop", box, 4);
        j.crop = (rn_box){box[0], box[1], box[2], box[3]};
        if (box[0] < 0 || box[1] < 0 || box[2] <= box[0] || box[3] <= box[1])
            fail(c, PyExc_ValueError, "crop is (left, top, right, bottom), inside the picture");
    }
    take_merge_options(c, &j);
    PyObject *capsule = make_merged(c, &j.merged);
    if (j.gpu == AUTO) RUN(c, size_up(c->context, &j));
    merge(c, &j);
    if (!c->failed)
        answer(c, Py_BuildValue("NON", describe_pixels(capsule, &j.merged->pixels), capsule,
                                describe_merge(&j)));
    rn_model_destroy(j.model);
    rn_listing_destroy(&j.files);
    rn_listing_destroy(&j.darks);
    rn_listing_destroy(&j.flats);
}

static void take_floats(call *c, const char *name, float *floats, int count) {
    double numbers[RN_MAX_PERIOD * RN_MAX_PERIOD];
    take_numbers(c, name, numbers, count);
    for (int i = 0; i < count; i++) floats[i] = (float)numbers[i];
}

static rn_sensor take_sensor(call *c, int channels) {
    rn_sensor sensor = rn_sensor_mosaic(take_pattern(c), 0, 0);
    const int across = channels == 3 ? 3 : sensor.period, count = channels == 3 ? 3 : across * across;
    float black[RN_MAX_PERIOD * RN_MAX_PERIOD];
    take_floats(c, "black", black, count);
    for (int i = 0; i < count; i++) sensor.black[i / across][i % across] = black[i];
    sensor.white = (float)take_number(c, "white");
    take_floats(c, "neutral", sensor.neutral, 3);
    take_floats(c, "noise", sensor.noise.a, 3);
    take_floats(c, "noise", sensor.noise.b, 3);
    sensor.rendered = take_flag(c);
    return sensor;
}

static rn_camera take_camera(call *c, const rn_sensor *sensor) {
    rn_camera camera = {.orientation = 1, .colour = rn_colour_profile_srgb(sensor->neutral)};
    camera.colour.finished = sensor->rendered;
    if (take_none(c)) return camera;
    take_numbers(c, "colour_matrix", (double *)camera.colour.calibration->colour, 9);
    return camera;
}

OPERATION(merge_arrays) {
    job j = {.c = c};
    const rn_array *images = take_images(c, "frames", &j.count);
    j.size = (extent){images->width, images->height};
    const rn_sensor sensor = take_sensor(c, images->channels);
    const rn_camera camera = take_camera(c, &sensor);
    PyObject *exposures = take(c);
    j.frames = hold_memory(c, (size_t)j.count, sizeof *j.frames);
    rn_frame_summary *summaries = hold_memory(c, (size_t)j.count, sizeof *summaries);
    for (int i = 0; !c->failed && i < j.count; i++) {
        j.frames[i] = (rn_frame){images[i], sensor, NULL};
        if (exposures != Py_None)
            j.frames[i].sensor.exposure = (float)number_of(c, PyTuple_GetItem(exposures, i), "exposures");
    }
    take_merge_options(c, &j);
    const int width = rn_merge_side(images->width, j.options.scale),
              height = rn_merge_side(images->height, j.options.scale);
    if (!width || !height) fail(c, PyExc_ValueError, "scale must be 1 to 3");
    PyObject *capsule = make_merged(c, &j.merged), *findings = take(c);
    const rn_array pixels = give_image(c, exposures == Py_None ? RN_U16 : RN_F32, width, height, 3);
    if (capsule) *j.merged = (rn_merged){pixels, camera, .summary.frames = summaries};
    merge(c, &j);
    /* The pixels are the answer, as in any operation. The rest goes into the caller's list. */
    PyObject *rest = c->failed ? NULL : hold(c, Py_BuildValue("ON", capsule, describe_merge(&j)));
    if (rest) c->failed = PyList_Append(findings, rest) < 0;
    if (capsule) j.merged->summary.frames = NULL;
    rn_model_destroy(j.model);
}
