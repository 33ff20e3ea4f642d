/* Every gradient against finite differences, and the optimisers against their formulas. */
#include "lessons.h"
#include "train/update_kernel.h"

static double loss_of(lesson *s, const float *parameters, bool with_gradient) {
    rn_learner *l = &s->learner;
    OK(rn_upload(l->context, l->net.parameters, parameters, (size_t)l->count * sizeof(float)));
    OK(rn_clear(l->context, l->validation_tally, RN_TALLY_SIZE * sizeof(float)));
    OK(rn_learner_judge(l, l->validation_tally, with_gradient));
    float tally[RN_TALLY_SIZE];
    OK(rn_download(l->context, tally, l->validation_tally, sizeof tally));
    return tally[RN_TALLY_LOSS];
}

/* The measured slope over the promised one, along the signs of some parameters' gradient. That direction
 * gives each of them the same sign of error, and a change of loss well above rounding. */
static double slope_ratio(lesson *s, const float *gradient, int begin, int count, int stride, double change) {
    double promised = 0, loss[2];
    for (int i = begin; i < begin + count; i += stride) promised += fabsf(gradient[i]);
    const double step = fmin(change / promised, 0.03);
    float *moved = malloc((size_t)s->learner.count * sizeof *moved);
    for (int side = 0; side < 2; side++) {
        memcpy(moved, s->parameters, (size_t)s->learner.count * sizeof *moved);
        for (int i = begin; i < begin + count; i += stride)
            moved[i] += (float)(copysign(step, gradient[i]) * (side ? 1 : -1));
        loss[side] = loss_of(s, moved, false);
    }
    free(moved);
    return (loss[1] - loss[0]) / (2 * step * promised);
}

/* With `each_tap`, a layer's weights are checked a tap at a time. */
static void check_gradients(rn_context *context, const rn_shape *shape, rn_loss loss, int batch, int side,
                            bool each_tap) {
    lesson s;
    start_lesson(context, &s, shape, batch, side, loss);
    OK(rn_make_patches(context, &s.learner.patches, &s.photos, 11));
    /* Halves need a longer step, over which the loss curves more. */
    const bool halves = context->device == RN_CUDA;
    const double change = loss_of(&s, s.parameters, true) * (halves ? 0.01 : 0.001),
                 tolerance = halves ? 0.06 : 0.02;
    const float *gradient = fetch(context, s.learner.gradient, (size_t)s.learner.count);
    for (int i = 0; i < shape->count; i++) {
        const rn_layer *layer = &shape->layer[i];
        const int first = rn_first_parameter(shape, i), weights = rn_weight_count(layer),
                  taps = each_tap ? RN_TAPS : 1;
        for (int tap = 0; tap < taps; tap++)
            NEAR(slope_ratio(&s, gradient, first + tap, weights - tap, taps, change), 1, tolerance);
        NEAR(slope_ratio(&s, gradient, first + weights, layer->outputs, 1, change), 1, tolerance);
        if (layer->activation == RN_PRELU)
            NEAR(slope_ratio(&s, gradient, first + weights + layer->outputs, layer->outputs, 1, change), 1,
                 tolerance);
        else
            for (int c = 0; c < layer->outputs; c++)
                assert_true(gradient[first + weights + layer->outputs + c] == 0);
    }
    stop_lesson(&s);
}

TEST(every_loss_has_the_gradient_that_differences_give) {
    const rn_shape shape = rn_plan_shape(2, 16, RN_PRELU);
    for (int loss = RN_LOSS_RMS; loss <= RN_LOSS_MIX; loss++)
        check_gradients(context, &shape, (rn_loss)loss, 2, 32, false);
}

TEST(every_kind_of_layer_has_the_gradient_that_differences_give) {
    const rn_shape mixed = {5,
                            {{RN_FEATURES, 16, RN_PRELU, false},
                             {16, 32, RN_RELU, false},
                             {32, 16, RN_LEAKY_RELU, true},
                             {16, 32, RN_PRELU, true},
                             {32, RN_CORRECTIONS, RN_LINEAR, false}}};
    check_gradients(context, &mixed, RN_LOSS_L2, 1, 32, true);
    const rn_shape wide = rn_plan_shape(3, 64, RN_PRELU);
    check_gradients(context, &wide, RN_LOSS_L2, 2, 64, false);
}

TEST(optimisers_follow_their_formulas) {
    const rn_shape shape = rn_plan_shape(2, 16, RN_PRELU);
    for (int optimiser = RN_ADAM; optimiser <= RN_SGD; optimiser++) {
        lesson s;
        start_lesson(context, &s, &shape, 1, 32, RN_LOSS_L1);
        rn_learner *l = &s.learner;
        OK(rn_make_patches(context, &l->patches, &s.photos, 3));
        const float rate = optimiser == RN_ADAM ? 1e-4f : 0.01f, *gradient[2], *after[2];
        for (int step = 0; step < 2; step++) {
            OK(rn_learner_judge(l, l->running->tally, true));
            OK(rn_learner_update(l, (rn_optimiser)optimiser, rate, step));
            gradient[step] = fetch(context, l->gradient, (size_t)l->count);
            after[step] = fetch(context, l->net.parameters, (size_t)l->count);
        }
        for (int i = 0; i < rn_weight_count(&shape.layer[0]); i++) {
            const double one = gradient[0][i], two = gradient[1][i],
                         mean = (RN_BETA_1 * one + two) / (1 + RN_BETA_1);
            const double size = sqrt((RN_BETA_2 * one * one + two * two) / (1 + RN_BETA_2));
            const double step =
                optimiser == RN_ADAM ? mean / (size + 1e-12) + RN_WEIGHT_DECAY * after[0][i] : mean;
            NEAR(after[1][i], after[0][i] - rate * step, 5e-8);
        }
        stop_lesson(&s);
    }
}

/* A gradient's singular values span decades. Those of Muon's step are near one value, in the same directions.
 */
TEST(muon_steps_along_a_nearly_orthogonal_matrix) {
    const rn_shape shape = rn_plan_shape(3, 32, RN_PRELU);
    lesson s;
    start_lesson(context, &s, &shape, 2, 32, RN_LOSS_L1);
    rn_learner *l = &s.learner;
    const float rate = 1e-3f;
    OK(rn_make_patches(context, &l->patches, &s.photos, 3));
    OK(rn_learner_judge(l, l->running->tally, true));
    OK(rn_learner_update(l, RN_MUON, rate, 0));
    const float *gradient = fetch(context, l->gradient, (size_t)l->count);
    float *step = fetch(context, l->net.parameters, (size_t)l->count);
    for (int layer = 0; layer < 2; layer++) {
        const int first = rn_first_parameter(&shape, layer), length = shape.layer[layer].inputs * RN_TAPS;
        for (int i = first; i < first + 32 * length; i++)
            step[i] = (s.parameters[i] * (1 - rate * RN_WEIGHT_DECAY) - step[i]) /
                      (rate * 0.2f * sqrtf((float)length));
        for (int i = 0; i < 32 * 32; i++) {
            double product = 0, along = 0;
            for (int k = 0; k < length; k++) {
                product += step[first + i / 32 * length + k] * step[first + i % 32 * length + k];
                along += step[first + i / 32 * length + k] * gradient[first + i / 32 * length + k];
            }
            BETWEEN(product, i / 32 == i % 32 ? 0.45 : -0.35, i / 32 == i % 32 ? 1.45 : 0.35);
            AT_LEAST(along, 0);
        }
    }
    stop_lesson(&s);
}
