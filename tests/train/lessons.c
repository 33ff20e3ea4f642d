#include "lessons.h"

void start_lesson(rn_context *context, lesson *s, const rn_shape *shape, int batch, int side, rn_loss loss) {
    enum { SIDE = 80 };
    *s = (lesson){0};
    const rn_array planes = host_array(RN_U16, SIDE, 3 * SIDE + 1, 1);
    EACH_PIXEL(x, y, &planes) {
        const int channel = y / SIDE, row = y % SIDE;
        set(&planes, x, y, 0,
            30000 + 12000 * sin(x * 0.9 + row * 0.3) * sin(row * 0.5) + 9000 * sin(x * 0.2 + channel));
    }
    OK(rn_array_create(context, RN_U16, context->device, SIDE, planes.height, 1, &s->photo.planes));
    OK(rn_copy(context, &planes, &s->photo.planes));
    s->photo.planes.height--;
    s->photos = (rn_photos){1, &s->photo};
    s->parameters = rn_fresh_parameters(shape, 5);
    float *last = s->parameters + rn_first_parameter(shape, shape->count - 1);
    for (int i = 0; i < rn_weight_count(&shape->layer[shape->count - 1]); i++) last[i] *= 100;
    OK(rn_learner_start(context, &s->learner, shape, s->parameters, batch, side, loss));
}

void stop_lesson(lesson *s) {
    rn_array_destroy(s->learner.context, &s->photo.planes);
    rn_learner_stop(&s->learner);
    free(s->parameters);
}

float *fetch(rn_context *context, const void *from, size_t count) {
    float *values = host_array(RN_F32, 1024, (int)(count / 1024 + 1), 1).data;
    OK(rn_download(context, values, from, count * sizeof *values));
    return values;
}
