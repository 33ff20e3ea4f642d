/* Text tables as spreadsheets save them, through libcsv. */
#ifndef RN_IO_TABLE_H
#define RN_IO_TABLE_H

#include "rensha/core.h"

enum { RN_MOST_CELLS = 1024, RN_CELL_SIZE = 64 };

typedef struct rn_table {
    const char *path;
    char *memory;     /* for free(), whatever the status */
    const char *text; /* without a byte order mark; UTF-16 has become UTF-8 */
    char separator;   /* that a first line "sep=" states, or 0 */
} rn_table;

/* Cells have no spaces round them. A long one is cut, and ends in "...". */
typedef struct rn_row {
    int line, count; /* the line that it starts on, from 1; empty cells at its end do not count */
    char cells[RN_MOST_CELLS][RN_CELL_SIZE];
} rn_row;

/* The file may be a pipe, or empty. */
rn_status rn_read_table(rn_context *context, const char *path, rn_table *table);

/* Calls `take` for each row that is not empty, until that returns another status than RN_OK. */
typedef rn_status rn_row_taker(void *user, const rn_row *row);
rn_status rn_each_row(rn_context *context, const rn_table *table, char separator, rn_row_taker *take,
                      void *user);

/* Sets the message "path, line N: cause", and returns RN_ERROR_INPUT. */
rn_status rn_row_fails(rn_context *context, const rn_table *table, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
