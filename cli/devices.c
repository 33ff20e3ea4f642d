#include "cli.h"

static const char help[] =
    "Usage: rensha devices\n"
    "Lists the CPU and the GPUs, or says why there are none. A merge uses the first GPU;\n"
    "CUDA_VISIBLE_DEVICES chooses another.\n\n"
    "Example: rensha devices\n";

static bool print_gpu(int number) {
    rn_context_options options = rn_context_defaults();
    options.device = RN_CUDA;
    options.gpu = number;
    rn_context *context;
    rn_device_info info;
    const bool usable =
        rn_context_create(&options, &context) == RN_OK && rn_context_info(context, &info) == RN_OK;
    if (usable)
        printf("cuda  %d: %s, %.1f GB free\n", number, info.name, (double)info.free_memory / 1e9);
    else if (number == 0)
        printf("cuda  none (%s)\n", rn_message(context));
    rn_context_destroy(context);
    return usable;
}

static int run(int count, char **arguments) {
    static const struct option options[] = {{"help", 0, NULL, 'h'}, {0}};
    cli_next_option(&cli_devices, count, arguments, options);
    if (optind < count) cli_wrong_call("devices takes no arguments");
    rn_context *context;
    rn_device_info info;
    rn_status status = rn_context_create(NULL, &context);
    if (status == RN_OK) status = rn_context_info(context, &info);
    if (status == RN_OK)
        printf("cpu   %s, %d thread%s, %.1f GB free\n", info.name, info.threads, info.threads == 1 ? "" : "s",
               (double)info.free_memory / 1e9);
    for (int number = 0; status == RN_OK && print_gpu(number);) number++;
    return cli_finish(context, status);
}

const cli_command cli_devices = {"devices", "list the CPU and GPUs that can be used", help, run};
