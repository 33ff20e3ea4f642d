/* libFuzzer's entry for the parser that $RENSHA_PARSER names. Without one, it writes the seeds to
 * $RENSHA_SEEDS, and lists each with its parser. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files/formats.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static rn_context *context;
static const file_format *chosen = formats;
static int file;
static char path[64];

int LLVMFuzzerInitialize([[maybe_unused]] int *count, [[maybe_unused]] char ***arguments) {
    const char *parser = getenv("RENSHA_PARSER"), *seeds = getenv("RENSHA_SEEDS");
    rn_context_options options = rn_context_defaults();
    options.threads = 1;
    if (rn_context_create(&options, &context) != RN_OK) abort();
    if (!parser) {
        if (!seeds || write_samples(context, seeds) != RN_OK) abort();
        for (const file_format *f = formats; f->parser; f++) printf("%s %s\n", f->parser, f->sample);
        exit(EXIT_SUCCESS);
    }
    while (chosen->parser && strcmp(chosen->parser, parser) != 0) chosen++;
    if (!chosen->parser || (file = memfd_create("input", 0)) < 0) abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return 0;
}

/* A failure must name the file. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned long digest;
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size) abort();
    if (chosen->read(context, path, &digest) != RN_OK && !strstr(rn_message(context), path)) {
        fprintf(stderr, "%s\n", rn_message(context));
        abort();
    }
    return 0;
}
