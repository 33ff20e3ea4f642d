/* What the commands share: reading arguments, and talking to the user. */
#ifndef RN_CLI_H
#define RN_CLI_H

#include <getopt.h>
#include <stdio.h>

#include "rensha/io.h"

enum { EXIT_FAILED = 1, EXIT_WRONG_CALL = 2 };
enum { CLI_DEVICE = 256, CLI_THREADS, CLI_LONG_OPTION }; /* a command's own options without a letter follow */

typedef struct cli_command {
    const char *name, *purpose, *help;
    int (*run)(int count, char **arguments);
} cli_command;

extern const cli_command cli_merge, cli_develop, cli_batch, cli_train, cli_simulate, cli_info, cli_devices;
extern const cli_command cli_resize, cli_warp, cli_crop, cli_sift, cli_corners, cli_match, cli_flow,
    cli_track, cli_stereo, cli_cutout, cli_segment, cli_skin;

/* arguments.c. A wrong call ends the program with one line and EXIT_WRONG_CALL. */

/* The next option's `val`, or -1 when only operands are left, from optind. It answers --help itself. */
int cli_next_option(const cli_command *command, int count, char **arguments, const struct option *options);
[[noreturn]] void cli_wrong_call(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The value of -o, which must not have had one before. */
const char *cli_only_output(const char *before);
/* Refuses the call if both name one file. Either may be NULL. */
void cli_protect(const char *input, const char *output);
double cli_number(const char *option, const char *text, double least, double most);
int cli_integer(const char *option, const char *text, int least, int most);
/* Reads up to `most` numbers with commas between them. Returns how many, or 0 if the text is anything else.
 */
int cli_numbers(const char *text, double *numbers, int most);
const char *cli_pattern(const char *option, const char *text);
/* The place of `text` among words separated by '|'. */
int cli_choice(const char *option, const char *text, const char *words);
size_t cli_bytes(const char *option, const char *text);
/* Cuts `text` at the first of the separators, and returns the part after it. */
char *cli_split(const char *option, char *text, const char *separators, const char *form);

/* manual.c */
void cli_print_manual(const cli_command *const *commands, int count);

/* start.c */

typedef enum cli_device { CLI_AUTO, CLI_CPU, CLI_CUDA } cli_device;
typedef struct cli_hardware { /* zeros are the defaults */
    cli_device device;
    int threads;
} cli_hardware;
/* clang-format off */
#define CLI_HARDWARE_OPTIONS {"device", 1, NULL, CLI_DEVICE}, {"threads", 1, NULL, CLI_THREADS}
/* clang-format on */
void cli_parse_hardware(int option, cli_hardware *hardware);
/* CLI_AUTO starts on the CPU. cli_try_gpu then moves to the GPU, and stays put if that does not start. */
rn_status cli_start_device(cli_hardware hardware, rn_context **context, rn_device_info *device);
rn_status cli_try_gpu(int threads, rn_context **context, rn_device_info *device);
double cli_seconds(void);
void cli_print_time(double seconds, const rn_device_info *device);

/* terminal.c */

/* Prints with control characters as '?', so that a file's name can neither break a line nor steer a terminal.
 */
void cli_print_text(FILE *stream, const char *text);
void cli_print_line(const char *label, const char *text); /* an empty label takes no room */
void cli_print_error(const char *message);
void cli_print_noise(const rn_noise *noise);

/* From here on an interrupt cancels the call in progress through cli_progress. */
void cli_catch_interrupts(void);
rn_progress cli_progress, cli_goes_on; /* the second draws no bar */
void cli_erase_bar(void);

/* Reports a failure, destroys the context and gives the exit status. */
int cli_finish(rn_context *context, rn_status status);

#endif
