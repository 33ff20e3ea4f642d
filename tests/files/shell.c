#include <sys/wait.h>

#include "folder.h"

static char output[1 << 14];

/* Runs a shell line in the folder, with `rensha` defined, and returns its exit status. */
static int shell(const char *line) {
    char *program = realpath("/proc/self/exe", NULL), command[4096];
    *strrchr(program, '/') = '\0';
    snprintf(command, sizeof command, "PATH='%s':$PATH; cd '%s' && { %s; } 2>&1", program, in_folder("."),
             line);
    free(program);
    FILE *pipe = popen(command, "r");
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    return WEXITSTATUS(pclose(pipe));
}

void expect(const char *line, int status, const char *words) {
    const int found = shell(line);
    const bool one_line = strchr(output, '\n') == output + strlen(output) - 1;
    if (found != status || !strstr(output, words) || (status && !one_line))
        fail_msg("%s\ngave status %d, not %d with '%s':\n%s", line, found, status, words, output);
}

void need_program(const char *name) {
    char line[128];
    snprintf(line, sizeof line, "command -v %s", name);
    if (shell(line) != 0) skip();
}
