/* Choosing and starting a device. */
#include <time.h>

#include "cli.h"

cli_device cli_device_choice(const char *text) {
    return (cli_device)cli_choice("--device", text, "auto|cpu|cuda");
}

rn_status cli_start_device(cli_device choice, rn_context_options options, rn_context **context,
                           rn_device_info *device) {
    options.device = choice == CLI_CUDA ? RN_CUDA : RN_CPU;
    const rn_status status = rn_context_create(&options, context);
    return status == RN_OK ? rn_context_info(*context, device) : status;
}

rn_status cli_try_gpu(rn_context_options options, rn_context **context, rn_device_info *device) {
    rn_context *gpu;
    const bool started = cli_start_device(CLI_CUDA, options, &gpu, device) == RN_OK;
    rn_context_destroy(started ? *context : gpu);
    if (started) *context = gpu;
    return rn_context_info(*context, device);
}

double cli_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void cli_print_time(double seconds, const rn_device_info *device) {
    printf("%.2f s on ", seconds);
    if (device->device == RN_CUDA)
        printf("%s", device->name);
    else
        printf("%d CPU thread%s (%s)", device->threads, device->threads == 1 ? "" : "s", device->name);
}
