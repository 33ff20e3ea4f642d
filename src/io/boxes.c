/* Which columns of a table hold its boxes. */
#include "rensha/boxes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/numeral.h"
#include "io/table.h"

enum { FARTHEST = 1 << 22 }; /* as in crop.h */

typedef enum form { CORNERS, CORNER_AND_SIZE, CENTRE_AND_SIZE } form;

/* The first that a header has all of counts, so a picture's width and height may stand beside corners. */
static const struct naming {
    form form;
    const char *names[4]; /* each between bars, as `is_named` compares them */
} namings[] = {
    {CORNERS, {"|x0|", "|y0|", "|x1|", "|y1|"}},
    {CORNERS, {"|x1|", "|y1|", "|x2|", "|y2|"}},
    {CORNERS, {"|xmin|minx|left|", "|ymin|miny|top|", "|xmax|maxx|right|", "|ymax|maxy|bottom|"}},
    {CORNER_AND_SIZE, {"|x|x0|x1|xmin|minx|left|", "|y|y0|y1|ymin|miny|top|", "|w|width|", "|h|height|"}},
    {CENTRE_AND_SIZE,
     {"|cx|xc|xcenter|xcentre|centerx|centrex|", "|cy|yc|ycenter|ycentre|centery|centrey|", "|w|width|",
      "|h|height|"}}};

typedef struct reading {
    rn_context *context;
    rn_table table;
    char separator, mark; /* the decimal mark, or 0 while no cell has shown it */
    int header_line;      /* 0: none */
    form form;
    int columns[4];
    bool laid_out, numbered;
    int first_line; /* of the first row, by the separator being tried */
    int count;
    double (*boxes)[4];
} reading;

/* Case, spaces, punctuation and a unit in brackets play no part. */
static bool is_named(const char *cell, const char *names) {
    char name[RN_CELL_SIZE + 2] = "|", *to = name + 1;
    for (; *cell && !strchr("([", *cell); cell++) {
        const char lower = (char)(*cell | 0x20);
        if ((lower >= 'a' && lower <= 'z') || (*cell >= '0' && *cell <= '9')) *to++ = lower;
    }
    *to = '|';
    return strstr(names, name);
}

static int find_column(const rn_row *row, const char *names, int from) {
    while (from < row->count && !is_named(row->cells[from], names)) from++;
    return from;
}

static rn_status find_names(reading *r, const rn_row *row) {
    for (const struct naming *n = namings; n < namings + sizeof namings / sizeof *namings; n++) {
        int found = 0;
        while (found < 4 && (r->columns[found] = find_column(row, n->names[found], 0)) < row->count) found++;
        if (found < 4) continue;
        /* NumPy starts a header with "# ", which spaces make a cell. */
        const int comment = r->separator == ' ' && strcmp(row->cells[0], "#") == 0;
        r->form = n->form, r->header_line = row->line, r->laid_out = true;
        for (int i = 0; i < 4; i++) {
            const int again = find_column(row, n->names[i], r->columns[i] + 1);
            if (again < row->count)
                return rn_row_fails(r->context, &r->table, row->line, "columns '%s' and '%s' mean the same",
                                    row->cells[r->columns[i]], row->cells[again]);
            r->columns[i] -= comment;
        }
        break;
    }
    return RN_OK;
}

/* Without a header, a box is the first four cells from where the table starts. */
static bool find_numbers(reading *r, const rn_row *row) {
    int first = 0;
    double value;
    while (!*row->cells[first]) first++;
    for (int i = 0; i < 4; i++)
        if ((r->columns[i] = first + i) >= row->count || !rn_read_numeral(row->cells[first + i], '.', &value))
            return false;
    return true;
}

/* pandas heads columns without names 0, 1, 2, 3. */
static bool counts_columns(const reading *r, const rn_row *row) {
    bool counts = true;
    for (int i = 0; i < 4; i++)
        counts &= strcmp(row->cells[r->columns[i]], (char[]){(char)('0' + i), '\0'}) == 0;
    return counts;
}

static rn_status take_first_row(void *user, const rn_row *row) {
    reading *r = user;
    r->first_line = row->line;
    RN_TRY(find_names(r, row));
    if (!r->laid_out && (r->laid_out = find_numbers(r, row)) && counts_columns(r, row))
        r->header_line = row->line, r->numbered = true;
    return RN_ERROR_CANCELLED; /* no more rows are wanted */
}

/* The separator is the one by which the first row is a header or a box. Rows of nothing but commas and the
 * like are no rows. */
static rn_status find_layout(reading *r) {
    const char stated[] = {r->table.separator, '\0'};
    if (!r->table.text[strspn(r->table.text, "\t;, \r\n")]) return RN_OK;
    int line = 1;
    for (const char *separator = *stated ? stated : "\t;, "; *separator && !r->laid_out; separator++) {
        const rn_status status =
            rn_each_row(r->context, &r->table, r->separator = *separator, take_first_row, r);
        /* By a wrong separator, a quote may seem never to close. */
        if (status != RN_ERROR_CANCELLED && (status != RN_ERROR_INPUT || r->laid_out)) return status;
        line = r->first_line > line ? r->first_line : line;
    }
    if (r->laid_out) return RN_OK;
    return rn_row_fails(r->context, &r->table, line,
                        "neither four numbers nor a header with x0, y0, x1, y1, or xmin, ymin, xmax, ymax, "
                        "or x, y, width, height");
}

static rn_status survey_row(void *user, const rn_row *row) {
    reading *r = user;
    if (row->line == r->header_line) return RN_OK;
    for (int i = 0; i < 4 && !r->mark; i++)
        if (r->columns[i] < row->count) r->mark = rn_decimal_mark(row->cells[r->columns[i]]);
    if (++r->count <= RN_MAX_BOXES) return RN_OK;
    return rn_fail(r->context, RN_ERROR_UNSUPPORTED, "%s: more than %d boxes", r->table.path, RN_MAX_BOXES);
}

/* Where no cell shows the decimal mark, 1.234 is a fraction, and 1,234 is as those who use the separator mean
 * it. */
static rn_status read_cell(const reading *r, const rn_row *row, int column, double *value) {
    const char *cell = column < row->count ? row->cells[column] : "";
    const bool has_comma = strchr(cell, ',');
    const char mark = (char)(r->mark ? r->mark : has_comma && r->separator == ';' ? ',' : '.');
    if (!*cell) return rn_row_fails(r->context, &r->table, row->line, "column %d is empty", column + 1);
    if (!rn_read_numeral(cell, mark, value))
        return rn_row_fails(r->context, &r->table, row->line, "'%s' in column %d is not a number", cell,
                            column + 1);
    if (has_comma && !r->mark && !strchr(";,", r->separator))
        return rn_row_fails(r->context, &r->table, row->line,
                            "the comma in '%s' may part thousands or decimals", cell);
    if (fabs(*value) <= FARTHEST) return RN_OK;
    return rn_row_fails(r->context, &r->table, row->line, "'%s' in column %d is beyond %d", cell, column + 1,
                        FARTHEST);
}

static rn_status read_row(void *user, const rn_row *row) {
    reading *r = user;
    if (row->line == r->header_line) return RN_OK;
    for (int i = 0; !r->header_line && i < r->columns[0]; i++)
        if (*row->cells[i] && i < row->count)
            return rn_row_fails(r->context, &r->table, row->line,
                                "it starts in column %d, and the first row in column %d", i + 1,
                                r->columns[0] + 1);
    double *box = r->boxes[r->count++];
    for (int i = 0; i < 4; i++) RN_TRY(read_cell(r, row, r->columns[i], &box[i]));
    for (int i = 0; i < 2; i++) {
        if (r->form == CENTRE_AND_SIZE) box[i] -= box[i + 2] / 2;
        if (r->form != CORNERS) box[i + 2] += box[i];
        if ((float)box[i + 2] <= (float)box[i])
            return rn_row_fails(r->context, &r->table, row->line, "the box is empty: %c runs from %g to %g%s",
                                "xy"[i], box[i], box[i + 2],
                                r->header_line ? "" : "; sizes need the header x,y,width,height");
    }
    return RN_OK;
}

static rn_status read_boxes(reading *r, const char *path) {
    RN_TRY(rn_read_table(r->context, path, &r->table));
    RN_TRY(find_layout(r));
    if (r->laid_out) RN_TRY(rn_each_row(r->context, &r->table, r->separator, survey_row, r));
    if (!r->count && r->numbered) r->count = 1, r->header_line = 0; /* alone, it is a box */
    if (!r->count) return RN_OK;
    r->boxes = calloc((size_t)r->count, sizeof *r->boxes);
    if (!r->boxes) return rn_fail(r->context, RN_ERROR_MEMORY, "out of memory");
    r->count = 0;
    return rn_each_row(r->context, &r->table, r->separator, read_row, r);
}

rn_status rn_read_boxes(rn_context *context, const char *path, rn_array *boxes) {
    if (boxes) *boxes = (rn_array){0};
    if (!path || !boxes)
        return rn_fail(context, RN_ERROR_ARGUMENT, "reading takes a path and an array to fill");
    reading r = {.context = context};
    const rn_status status = read_boxes(&r, path);
    free(r.table.memory);
    if (status == RN_OK)
        *boxes = rn_array_wrap(r.boxes, RN_F64, RN_CPU, 4, r.count, 1);
    else
        free(r.boxes);
    return status;
}
