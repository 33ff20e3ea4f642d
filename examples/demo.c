/* Simulates a dim, shaky burst in memory, and writes one frame beside the merge of all:  demo OUT.png */
#include <rensha/io.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 480, FRAMES = 15 };

typedef struct demo {
    rn_array scene, picture;
    rn_frame frames[FRAMES];
} demo;

static rn_status run(rn_context *context, demo *d, const char *path) {
    rn_simulate_options camera = rn_simulate_defaults();
    for (int c = 0; c < 3; c++) camera.sensor.noise.a[c] = 1e-2f, camera.sensor.noise.b[c] = 1e-4f;
    rn_status status = rn_array_create(context, RN_F32, RN_CPU, 2 * WIDTH, 2 * HEIGHT, 3, &d->scene);
    if (status == RN_OK) status = rn_draw_scene(context, &d->scene);
    for (int i = 0; i < FRAMES && status == RN_OK; i++) {
        d->frames[i].sensor = camera.sensor;
        status = rn_array_create(context, RN_U16, RN_CPU, WIDTH, HEIGHT, 1, &d->frames[i].pixels);
        if (status == RN_OK)
            status = rn_simulate_frame(context, &d->scene, &camera, i, NULL, &d->frames[i].pixels);
    }
    if (status == RN_OK) status = rn_array_create(context, RN_U16, RN_CPU, 2 * WIDTH, HEIGHT, 3, &d->picture);
    if (status != RN_OK) return status;

    const rn_array before = rn_array_region(&d->picture, 0, 0, WIDTH, HEIGHT);
    const rn_array after = rn_array_region(&d->picture, WIDTH, 0, WIDTH, HEIGHT);
    rn_merge_options options = rn_merge_defaults();
    options.reference = 0;
    status = rn_merge(context, d->frames, 1, &options, &before, NULL);
    if (status == RN_OK) status = rn_merge(context, d->frames, FRAMES, &options, &after, NULL);

    const rn_camera description = rn_simulated_camera(&camera.sensor);
    rn_write_options write = rn_write_defaults();
    write.force = true;
    return status == RN_OK ? rn_write_image(context, path, &d->picture, &description, &write) : status;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: demo OUT.png\n", stderr);
        return 2;
    }
    rn_context *context;
    demo d = {0};
    rn_status status = rn_context_create(NULL, &context);
    if (status == RN_OK) status = run(context, &d, arguments[1]);
    if (status == RN_OK)
        printf("%s: one frame on the left, %d merged on the right\n", arguments[1], FRAMES);
    else
        fprintf(stderr, "demo: %s\n", rn_message(context));
    rn_array_destroy(context, &d.scene);
    rn_array_destroy(context, &d.picture);
    for (int i = 0; i < FRAMES; i++) rn_array_destroy(context, &d.frames[i].pixels);
    rn_context_destroy(context);
    return status != RN_OK;
}
