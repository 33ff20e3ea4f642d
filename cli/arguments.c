#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli.h"

void cli_wrong_call(const char *format, ...) {
    char message[RN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_print_error(message);
    exit(EXIT_WRONG_CALL);
}

int cli_next_option(const cli_command *command, int count, char **arguments, const struct option *options) {
    bool has_output = false;
    for (const struct option *option = options; option->name; option++) has_output |= option->val == 'o';
    const int found = getopt_long(count, arguments, has_output ? ":ho:" : ":h", options, NULL);
    if (found == ':') cli_wrong_call("%s needs a value", arguments[optind - 1]);
    if (found == '?') {
        const char letter[] = {'-', (char)optopt, '\0'};
        const bool is_letter = optopt > 0 && optopt < CLI_DEVICE && optopt != 'h';
        cli_wrong_call("%s has no option %s; see 'rensha %s --help'", command->name,
                       is_letter ? letter : arguments[optind - 1], command->name);
    }
    if (found != 'h') return found;
    fputs(command->help, stdout);
    exit(EXIT_SUCCESS);
}

const char *cli_only_output(const char *before) {
    if (before) cli_wrong_call("-o is given twice");
    if (!*optarg) cli_wrong_call("-o needs a name");
    return optarg;
}

double cli_number(const char *option, const char *text, double least, double most) {
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        cli_wrong_call("%s takes a number from %.10g to %.10g, not '%s'", option, least, most, text);
    return value;
}

int cli_integer(const char *option, const char *text, int least, int most) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        cli_wrong_call("%s takes a whole number from %d to %d, not '%s'", option, least, most, text);
    return (int)value;
}

int cli_numbers(const char *text, double *numbers, int most) {
    for (int count = 0; count < most; text++) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !isfinite(numbers[count++])) return 0;
        text = end + strspn(end, " ");
        if (*text != ',') return *text ? 0 : count;
    }
    return 0;
}

const char *cli_pattern(const char *option, const char *text) {
    if (rn_sensor_mosaic(text, 0, 1).period) return text;
    cli_wrong_call("%s takes RGGB or any other square of R, G and B, or xtrans, quad, mono or rgb, not '%s'",
                   option, text);
}

int cli_choice(const char *option, const char *text, const char *words) {
    int index = 0;
    for (const char *word = words; *word; index++) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0) return index;
        word += length + (word[length] == '|');
    }
    cli_wrong_call("%s takes %s, not '%s'", option, words, text);
}

size_t cli_bytes(const char *option, const char *text) {
    static const char *const prefixes[] = {"K", "M", "G", "T"}, *const endings[] = {"", "B", "iB"};
    char *unit;
    const double value = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (int i = 0; i < 12 && value > 0 && value < 1e6; i++) {
        if (strncasecmp(unit, prefixes[i / 3], 1) != 0 || strcasecmp(unit + 1, endings[i % 3]) != 0) continue;
        const int power = i / 3 + 1;
        return (size_t)ceil(value * pow(i % 3 == 2 ? 1024 : 1000, power));
    }
    cli_wrong_call("%s takes a size with its unit, such as 500M or 4G, not '%s'", option, text);
}

char *cli_split(const char *option, char *text, const char *separators, const char *form) {
    char *cut = strpbrk(text, separators);
    if (!cut) cli_wrong_call("%s takes %s, not '%s'", option, form, text);
    *cut = '\0';
    return cut + 1;
}

void cli_protect(const char *input, const char *output) {
    struct stat a, b;
    if (input && output && stat(input, &a) == 0 && stat(output, &b) == 0 && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        cli_wrong_call("%s: is an input, which is never replaced", input);
}
