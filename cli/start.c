/* Choosing and starting a device. */
#include <time.h>

#include "cli.h"

void cli_parse_hardware(int option, cli_hardware *hardware) {
    if (option == CLI_DEVICE)
        hardware->device = (cli_device)cli_choice("--device", optarg, "auto|cpu|cuda");
    else
        hardware->threads = cli_integer("--threads", optarg, 1, RN_MAX_THREADS);
}

rn_status cli_start_device(cli_hardware hardware, rn_context **context, rn_device_info *device) {
    rn_context_options options = rn_context_defaults();
    options.device = hardware.device == CLI_CUDA ? RN_CUDA : RN_CPU, options.threads = hardware.threads;
    const rn_status status = rn_context_create(&options, context);
    return status == RN_OK ? rn_context_info(*context, device) : status;
}

rn_status cli_try_gpu(int threads, rn_context **context, rn_device_info *device) {
    rn_context *gpu;
    const bool started = cli_start_device((cli_hardware){CLI_CUDA, threads}, &gpu, device) == RN_OK;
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
