#include "binding.h"

static rn_status set_option(rn_context *context, void *options, const char *name, double value) {
    return rn_set_flow_option(context, options, name, value);
}

/* A method's name, and a dict of numbers by their options' names. */
static rn_flow_options take_flow_options(call *c) {
    rn_flow_options options = rn_flow_defaults(take_choice(c, "method", "tvl1|farneback|lk|blocks|dis"));
    take_settings(c, set_option, &options);
    return options;
}

static const rn_array *take_initial(call *c, rn_array *initial) {
    if (take_none(c)) return NULL;
    *initial = take_image(c, "initial");
    return initial;
}

OPERATION(flow) {
    const rn_array first = take_image(c, "first"), second = take_image(c, "second");
    const rn_flow_options options = take_flow_options(c);
    rn_array given;
    const rn_array *initial = take_initial(c, &given),
                   flow = give_image(c, RN_F32, first.width, first.height, 2);
    RUN(c, rn_flow(c->context, &first, &second, initial, &flow, &options));
}

OPERATION(draw_flow) {
    const rn_array flow = take_image(c, "flow");
    const double longest = take_none(c) ? 0 : take_number(c, "longest");
    const rn_array picture = give_image(c, RN_U8, flow.width, flow.height, 3);
    RUN(c, rn_draw_flow(c->context, &flow, &picture, longest));
}

typedef struct tracking {
    rn_array points, guesses, moved, status, error;
    rn_tracks tracks;
    rn_track_options options;
} tracking;

/* OpenCV's points have an axis of one between the rows and the columns. */
static rn_array take_places(call *c, const char *name) {
    view v = take_table(c, name, RN_F32, false);
    if (v.axes == 3 && v.shape[1] == 1) v.axes = 2, v.shape[1] = v.shape[2], v.strides[1] = v.strides[2];
    return as_rows(c, &v, name, 2);
}

/* Takes the points, their guesses and the options, and makes the results. */
static void take_tracking(call *c, tracking *t) {
    t->points = take_places(c, "points");
    const int count = t->points.height;
    const bool guessed = !take_none(c);
    if (guessed) t->guesses = take_places(c, "guesses");
    if (guessed && t->guesses.height != count)
        fail(c, PyExc_ValueError, "there are %d guesses for %d points", t->guesses.height, count);
    t->tracks = (rn_tracks){&t->points, guessed ? &t->guesses : NULL, &t->moved, &t->status, &t->error};
    rn_track_options *options = &t->options;
    *options = rn_track_defaults();
    if (!take_none(c)) options->window = take_int(c, "window");
    if (!take_none(c)) options->levels = take_int(c, "levels");
    if (!take_none(c)) options->iterations = take_int(c, "iterations");
    if (!take_none(c)) options->texture = take_number(c, "texture");
    if (!take_none(c)) options->likeness = take_number(c, "likeness");
    if (!take_none(c)) options->round_trip = take_number(c, "round_trip");
    give_new(c);
    t->moved = give_rows(c, RN_F32, 2, count, true);
    t->status = give_rows(c, BOOL, 1, count, false);
    t->error = give_rows(c, RN_F32, 1, count, false);
}

OPERATION(track_points) {
    const rn_array first = take_image(c, "first"), second = take_image(c, "second");
    tracking t;
    take_tracking(c, &t);
    RUN(c, rn_track_points(c->context, &first, &second, &t.tracks, &t.options));
}

/* A sequence is a bytearray with its rn_sequence, and an array of the frames' library as its store. */
OPERATION(sequence_start) {
    rn_sequence sequence = {.options = take_flow_options(c)};
    sequence.for_points = take_flag(c);
    if (!c->failed) answer(c, PyByteArray_FromStringAndSize((const char *)&sequence, sizeof sequence));
}

static rn_sequence *take_sequence(call *c, const rn_array *store) {
    PyObject *state = take(c);
    if (c->failed) return NULL;
    rn_sequence *sequence = (rn_sequence *)PyByteArray_AsString(state);
    c->failed = !sequence;
    if (sequence) sequence->store = *store;
    return sequence;
}

/* Gives a list, which has the store if it is new. */
OPERATION(sequence_add) {
    const rn_array frame = take_image(c, "frame");
    const rn_array store = take_none(c) ? (rn_array){0} : take_image(c, "the sequence");
    rn_sequence *sequence = take_sequence(c, &store);
    const rn_list maker = give_list(c);
    if (sequence) sequence->allocate = maker.allocate, sequence->user = maker.user;
    RUN(c, rn_sequence_add(c->context, sequence, &frame));
}

OPERATION(sequence_flow) {
    rn_array store = take_image(c, "the sequence"), given;
    const rn_sequence *sequence = take_sequence(c, &store);
    const rn_array *initial = take_initial(c, &given);
    if (!sequence) return;
    const rn_array flow = give_image(c, RN_F32, sequence->width, sequence->height, 2);
    RUN(c, rn_sequence_flow(c->context, sequence, initial, &flow));
}

OPERATION(sequence_track) {
    const rn_array store = take_image(c, "the sequence");
    const rn_sequence *sequence = take_sequence(c, &store);
    tracking t;
    take_tracking(c, &t);
    RUN(c, rn_sequence_track(c->context, sequence, &t.tracks, &t.options));
}
