/* Prints the mean motion from each frame of a video to the next:  motion FRAME... */
#include <stdio.h>

#include <rensha/picture.h>
#include <rensha/rensha.h>

static rn_status add_frame(rn_context *context, rn_sequence *video, const char *path) {
    rn_picture picture;
    rn_status status = rn_read_picture(context, path, &picture);
    if (status == RN_OK) status = rn_sequence_add(context, video, &picture.pixels);
    rn_picture_destroy(&picture);
    return status;
}

static rn_status print_motion(rn_context *context, const rn_sequence *video, const rn_array *flow) {
    double sums[2];
    const rn_array both = rn_array_wrap(sums, RN_F64, RN_CPU, 1, 1, 2);
    const double pixels = (double)flow->width * flow->height;
    rn_status status = rn_sequence_flow(context, video, NULL, flow);
    if (status == RN_OK) status = rn_sum(context, flow, NULL, &both);
    if (status == RN_OK) printf("%.2f %.2f\n", sums[0] / pixels, sums[1] / pixels);
    return status;
}

int main(int count, char **arguments) {
    if (count < 3) return fputs("usage: motion FRAME...\n", stderr), 2;
    rn_context *context;
    rn_sequence video = {.options = rn_flow_defaults(RN_FLOW_DIS)};
    rn_array flow = {0};
    rn_status status = rn_context_create(NULL, &context);
    if (status == RN_OK) status = add_frame(context, &video, arguments[1]);
    if (status == RN_OK)
        status = rn_array_create(context, RN_F32, RN_CPU, video.width, video.height, 2, &flow);
    for (int i = 2; status == RN_OK && i < count; i++) {
        status = add_frame(context, &video, arguments[i]);
        if (status == RN_OK) status = print_motion(context, &video, &flow);
    }
    if (status != RN_OK) fprintf(stderr, "%s\n", rn_message(context));
    rn_array_destroy(context, &flow);
    rn_sequence_destroy(context, &video);
    rn_context_destroy(context);
    return status != RN_OK;
}
