/* The manual page, set from the commands' help. */
#include <string.h>

#include "cli.h"

enum { MEANING_COLUMN = 23 }; /* where the help explains an option, unless that is too long */

static void print_roff(const char *before, const char *text, size_t length, const char *after) {
    printf("%s\\&", before);
    for (const char *c = text; c < text + length; c++)
        *c == '-' ? fputs("\\-", stdout) : *c == '\\' ? fputs("\\e", stdout) : putchar(*c);
    printf("%s\n", after);
}

static void print_option(const char *line, size_t length) {
    const char *gap = memmem(line + 2, length - 2, "  ", 2);
    const bool fills_column = length > MEANING_COLUMN && line[MEANING_COLUMN - 1] == ' ';
    size_t end = gap ? (size_t)(gap - line) : length;
    if (fills_column && end >= MEANING_COLUMN) end = MEANING_COLUMN - 1;
    print_roff(".TP\n\\fB", line + 2, end - 2, "\\fR");
    end += strspn(line + end, " ");
    print_roff("", line + end, length - end, "");
}

static void print_line(const char *line, size_t length) {
    const size_t indent = strspn(line, " ");
    if (strncmp(line, "Usage: ", 7) == 0)
        print_roff("\\fB", line + 7, length - 7, "\\fR\n.PP");
    else if (strncmp(line, "Example: ", 9) == 0)
        print_roff(".PP\nExample:\n.IP\n", line + 9, length - 9, "");
    else if (strncmp(line, "  -", 3) == 0)
        print_option(line, length);
    else if (length)
        print_roff(line[length - 1] == ':' && !indent ? ".PP\n" : "", line + indent, length - indent, "");
}

void cli_print_manual(const cli_command *const *commands, int count) {
    printf(".TH RENSHA 1 \"\" \"Rensha %s\"\n.nh\n.ad l\n", rn_version());
    puts(".nr HY 0\n.ds AD l"); /* newer groffs go back to these at each paragraph */
    puts(".SH NAME\nrensha \\- burst photography and computer vision on CPUs and CUDA\n"
         ".SH SYNOPSIS\n\\fBrensha\\fR COMMAND [ARGUMENT]...\n.br\n\\fBrensha \\-\\-help\\fR | "
         "\\fB\\-\\-manual\\fR | \\fB\\-\\-version\\fR\n"
         ".SH DESCRIPTION\nAn option's default is in brackets. No command replaces a file without "
         "\\-\\-force, and none "
         "replaces its input or leaves a partial output.");
    for (int i = 0; i < count; i++) printf(".TP 11\n.B %s\n%s\n", commands[i]->name, commands[i]->purpose);
    puts(".SH COMMANDS");
    for (int i = 0; i < count; i++) {
        printf(".SS %s\n", commands[i]->name);
        for (const char *line = commands[i]->help; *line; line = strchr(line, '\n') + 1)
            print_line(line, strcspn(line, "\n"));
    }
    puts(".SH EXIT STATUS\n0 when done, 1 after a failure and 2 for a wrong call.\n"
         ".SH ENVIRONMENT\n.TP\n.B RENSHA_CPU\nThe highest instruction set to use: baseline, avx2, avx512 or "
         "amx.\n"
         ".TP\n.B CUDA_VISIBLE_DEVICES\nWhich GPU comes first, and so is used.");
}
