#include <signal.h>
#include <unistd.h>

#include "cli.h"

enum { BAR_WIDTH = 40 };

static volatile sig_atomic_t interrupted;
static int shown_percent = -1;

void cli_print_text(FILE *stream, const char *text) {
    for (; *text; text++) putc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
}

void cli_print_line(const char *label, const char *text) {
    if (*label) printf("%-12s", label);
    cli_print_text(stdout, text);
    putchar('\n');
}

void cli_print_error(const char *message) {
    fputs("rensha: ", stderr);
    cli_print_text(stderr, message);
    putc('\n', stderr);
}

void cli_print_noise(const rn_noise *noise) {
    for (int c = 0; c < 3; c++)
        printf("%-12s%c variance %.3g x signal + %.3g\n", "", "RGB"[c], noise->a[c], noise->b[c]);
}

static void note_signal(int number) { interrupted = number; }

void cli_catch_interrupts(void) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            sigaction(signals[i], &action, NULL); /* nohup stays in force */
    signal(SIGXFSZ, SIG_IGN); /* past a size limit, let the write fail and be cleaned up */
}

void cli_erase_bar(void) {
    if (shown_percent >= 0) fprintf(stderr, "\r%*s\r", BAR_WIDTH + 7, "");
    shown_percent = -1;
}

bool cli_goes_on(void *user, double done) {
    (void)user, (void)done;
    return !interrupted;
}

bool cli_progress(void *user, double done) {
    const int percent = (int)(100 * done);
    if (percent >= 100) {
        cli_erase_bar();
    } else if (percent != shown_percent && isatty(STDERR_FILENO)) {
        char bar[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '-';
        fprintf(stderr, "\r[%s] %3d%%", bar, percent);
        shown_percent = percent;
    }
    return cli_goes_on(user, done);
}

int cli_finish(rn_context *context, rn_status status) {
    cli_erase_bar();
    if (status != RN_OK) cli_print_error(rn_message(context));
    rn_context_destroy(context);
    if (status == RN_ERROR_CANCELLED) { /* die of the signal, so that a calling script stops too */
        fflush(stdout);
        signal(interrupted, SIG_DFL);
        raise(interrupted);
    }
    return status == RN_OK ? 0 : status == RN_ERROR_ARGUMENT ? EXIT_WRONG_CALL : EXIT_FAILED;
}
