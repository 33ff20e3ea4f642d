/* The frames in a folder, and lists of paths. */
#ifndef RN_IO_FOLDER_H
#define RN_IO_FOLDER_H

#include "io/input.h"

typedef struct rn_entry {
    char *path;
    rn_status status;
    char *failure; /* "path: cause" if it is not RN_OK */
    rn_raw_info info;
} rn_entry;

typedef struct rn_folder {
    int count;
    rn_entry *entry;
} rn_folder;

/* In natural order. Hidden files, sidecars and a picture beside a RAW file of its name are left out; a file
 * that is named as a frame but does not open is an entry that failed. End with rn_folder_destroy, whatever
 * the status. */
rn_status rn_read_folder(rn_context *context, const char *path, bool descend, const char *except,
                         rn_folder *folder);
void rn_folder_destroy(rn_folder *folder);

/* Adds formatted text to one of a listing's lists. */
rn_status rn_add_line(rn_context *context, char ***list, int *count, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
