#include "io/table.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/try.h"

enum { MOST_MEGABYTES = 128, MOST_BYTES = MOST_MEGABYTES * 1000000, FIRST_BYTES = 1 << 16 };

static rn_status file_fails(rn_context *context, const rn_table *table, const char *cause) {
    return rn_fail(context, RN_ERROR_INPUT, "%s: %s", table->path, cause);
}

rn_status rn_row_fails(rn_context *context, const rn_table *table, int line, const char *format, ...) {
    char cause[RN_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return rn_fail(context, RN_ERROR_INPUT, "%s, line %d: %s", table->path, line, cause);
}

static rn_status read_bytes(rn_context *context, FILE *file, rn_table *table, size_t *size) {
    for (size_t room = FIRST_BYTES;; room *= 2) {
        char *grown = realloc(table->memory, room + 1);
        if (!grown) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
        table->memory = grown;
        *size += fread(grown + *size, 1, room - *size, file);
        grown[*size] = '\0';
        if (ferror(file)) return file_fails(context, table, strerror(errno));
        if (*size > MOST_BYTES)
            return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: a table has at most %d MB", table->path,
                           MOST_MEGABYTES);
        if (*size < room) return RN_OK;
    }
}

static rn_status from_utf16(rn_context *context, rn_table *table, size_t *size) {
    size_t room = *size / 2 * 3;
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): the size is at most MOST_BYTES
    char *text = malloc(room + 1), *from = table->memory, *to = text;
    if (!text) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    const bool opened = (intptr_t)decoder != -1,
               decoded = opened && iconv(decoder, &from, size, &to, &room) != (size_t)-1;
    if (opened) iconv_close(decoder);
    free(table->memory);
    table->memory = text, *size = (size_t)(to - text), *to = '\0';
    return decoded ? RN_OK
                   : file_fails(context, table,
                                opened ? "its UTF-16 is cut short or damaged"
                                       : "this system cannot decode UTF-16");
}

static bool starts_with(const char *text, const char *start) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it takes a failure for RN_OK
    return strncasecmp(text, start, strlen(start)) == 0;
}

rn_status rn_read_table(rn_context *context, const char *path, rn_table *table) {
    *table = (rn_table){.path = path};
    FILE *file = fopen(path, "rbe");
    if (!file) return file_fails(context, table, strerror(errno));
    size_t size = 0;
    const rn_status status = read_bytes(context, file, table, &size);
    fclose(file);
    RN_TRY(status);
    if (starts_with(table->memory, "\xff\xfe") || starts_with(table->memory, "\xfe\xff"))
        RN_TRY(from_utf16(context, table, &size));
    if (strlen(table->memory) < size) return file_fails(context, table, "not text; save the table as CSV");
    table->text = table->memory + (starts_with(table->memory, "\xef\xbb\xbf") ? 3 : 0);
    const char *hint = table->text + strspn(table->text, "\"");
    if (starts_with(hint, "sep=") && strcspn(hint, "\r\n") > strlen("sep=")) {
        table->separator = hint[strlen("sep=")];
        table->text += strcspn(table->text, "\r\n");
    }
    return RN_OK;
}

typedef struct splitting {
    rn_row row;
    int cells; /* so far, empty ones too */
    bool by_spaces, in_row;
    rn_row_taker *take;
    void *user;
    rn_status status;
} splitting;

static void end_cell(void *bytes, size_t size, void *user) {
    splitting *s = user;
    const char *text = size ? bytes : "";
    while (size && strchr(" \t\r\n", text[size - 1])) size--;
    while (size && strchr(" \t\r\n", *text)) text++, size--;
    if (s->cells == RN_MOST_CELLS || (s->by_spaces && !size)) return;
    char *cell = s->row.cells[s->cells++];
    const size_t kept = size < RN_CELL_SIZE ? size : RN_CELL_SIZE - sizeof "...";
    memcpy(cell, text, kept);
    memcpy(cell + kept, kept < size ? "..." : "", kept < size ? sizeof "..." : 1);
    if (size) s->row.count = s->cells;
}

static void end_row(int ending, void *user) {
    (void)ending;
    splitting *s = user;
    if (s->row.count && s->status == RN_OK) s->status = s->take(s->user, &s->row);
    s->row.count = s->cells = 0, s->in_row = false;
}

/* Line by line, for libcsv does not count them. */
static rn_status split(rn_context *context, const rn_table *table, struct csv_parser *parser, splitting *s) {
    const char *at = table->text;
    for (int line = 1; *at && s->status == RN_OK; line++) {
        size_t length = strcspn(at, "\r\n");
        length += at[length] == '\r';
        length += at[length] == '\n';
        if (!s->in_row) s->row.line = line, s->in_row = true;
        if (csv_parse(parser, at, length, end_cell, end_row, s) != length)
            return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
        at += length;
    }
    /* A quote inside a cell is let pass, but one left open would swallow the rows after it. */
    csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
    if (s->status == RN_OK && csv_fini(parser, end_cell, end_row, s) != 0)
        return rn_row_fails(context, table, s->row.line, "a quote is never closed");
    return s->status;
}

rn_status rn_each_row(rn_context *context, const rn_table *table, char separator, rn_row_taker *take,
                      void *user) {
    splitting *s = calloc(1, sizeof *s);
    if (!s) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    s->by_spaces = separator == ' ', s->take = take, s->user = user;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, FIRST_BYTES);
    const rn_status status = split(context, table, &parser, s);
    csv_free(&parser);
    free(s);
    return status;
}
