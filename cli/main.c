#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli.h"

static const cli_command *const commands[] = {
    &cli_merge,    &cli_develop, &cli_batch,
#ifdef RN_HAVE_TRAIN
    &cli_train,
#endif
    &cli_simulate, &cli_resize,  &cli_warp,   &cli_crop,    &cli_sift, &cli_corners, &cli_match,  &cli_flow,
    &cli_track,    &cli_stereo,  &cli_cutout, &cli_segment, &cli_skin, &cli_info,    &cli_devices};
enum { COMMANDS = sizeof commands / sizeof commands[0] };

static const cli_command *find_command(const char *name) {
    for (int i = 0; i < COMMANDS; i++)
        if (strcmp(name, commands[i]->name) == 0) return commands[i];
    cli_wrong_call("there is no command '%s'; see 'rensha --help'", name);
}

static int print_help(const char *name) {
    if (name) return fputs(find_command(name)->help, stdout) < 0;
    puts("Usage: rensha COMMAND [ARGUMENT]...\n");
    for (int i = 0; i < COMMANDS; i++) printf("  %-10s%s\n", commands[i]->name, commands[i]->purpose);
    puts("\n'rensha COMMAND --help' explains one, and 'man rensha' all; 'rensha --version' prints the "
         "version.");
    return 0;
}

static int run(int count, char **arguments) {
    const char *name = arguments[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        return print_help(arguments[1]);
    if (strcmp(name, "--version") == 0) return printf("rensha %s\n", rn_version()) < 0;
    if (strcmp(name, "--manual") == 0) return cli_print_manual(commands, COMMANDS), 0;
    return find_command(name)->run(count, arguments);
}

int main(int count, char **arguments) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* or each thread would keep the frames it freed, past --memory */
#endif
    if (count < 2) cli_wrong_call("a command is needed; see 'rensha --help'");
    const int status = run(count - 1, arguments + 1);
    if (status || (fflush(stdout) == 0 && !ferror(stdout))) return status;
    cli_print_error("cannot write to standard output");
    return EXIT_FAILED;
}
