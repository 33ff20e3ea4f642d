#include "cli.h"

static const char help[] = "Usage: rensha info FILE...\n"
                           "Decodes RAW files and pictures, and prints what a merge would know of them.\n\n"
                           "Example: rensha info burst/frame_00.dng\n";

static void print_exposure(const rn_camera *camera) {
    if (camera->exposure_time > 0 && camera->exposure_time <= 0.25f)
        printf("%-12s1/%.0f s\n", "Shutter", 1 / camera->exposure_time);
    if (camera->exposure_time > 0.25f) printf("%-12s%.3g s\n", "Shutter", camera->exposure_time);
    if (camera->aperture > 0) printf("%-12sf/%.1f\n", "Aperture", camera->aperture);
    if (camera->iso > 0) printf("%-12s%.0f\n", "ISO", camera->iso);
    if (camera->focal_length > 0) printf("%-12s%.4g mm\n", "Lens", camera->focal_length);
    if (*camera->lens) cli_print_line(camera->focal_length > 0 ? " " : "Lens", camera->lens);
}

static void print_info(const char *path, const rn_raw_info *info) {
    const rn_sensor *sensor = &info->sensor;
    const rn_box *crop = &info->crop;
    cli_print_line("File", path);
    cli_print_line("Camera", info->camera.unique_model);
    printf("%-12s%dx%d\n", "Size", info->width, info->height);
    if (crop->x1 - crop->x0 < info->width || crop->y1 - crop->y0 < info->height)
        printf("%-12s%dx%d\n", "Shown", crop->x1 - crop->x0, crop->y1 - crop->y0);
    printf("%-12s%d\n%-12s%s\n%-11s", "Orientation", info->camera.orientation, "Layout", info->layout,
           "Black");
    for (int i = 0; i < (sensor->period > 1 ? 4 : info->channels); i++)
        printf(" %g", sensor->period > 1 ? sensor->black[i / 2][i % 2] : sensor->black[0][i]);
    putchar('\n');
    printf("%-12s%g\n", "White", sensor->white);
    printf("%-12s%.4f %.4f %.4f\n", "Neutral", sensor->neutral[0], sensor->neutral[1], sensor->neutral[2]);
    print_exposure(&info->camera);
    const bool has_profile = sensor->noise.a[1] != 0 || sensor->noise.b[1] != 0;
    printf("%-12s%s\n", "Noise", has_profile ? "from the file's profile" : "no profile; a merge measures it");
    if (has_profile) cli_print_noise(&sensor->noise);
}

static int run(int count, char **arguments) {
    static const struct option options[] = {{"help", 0, NULL, 'h'}, {0}};
    cli_next_option(&cli_info, count, arguments, options);
    if (optind == count) cli_wrong_call("info needs a file; see 'rensha info --help'");
    rn_context *context;
    rn_status status = rn_context_create(NULL, &context);
    int described = 0;
    for (int i = optind; i < count && status == RN_OK; i++) {
        rn_raw_info info;
        if (rn_read_raw(context, arguments[i], &info, NULL) != RN_OK) {
            cli_print_error(rn_message(context));
            continue;
        }
        if (described++) putchar('\n');
        print_info(arguments[i], &info);
    }
    const int exit_status = cli_finish(context, status);
    return exit_status || described == count - optind ? exit_status : EXIT_FAILED;
}

const cli_command cli_info = {"info", "describe a frame", help, run};
