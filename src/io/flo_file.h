#ifndef RN_IO_FLO_FILE_H
#define RN_IO_FLO_FILE_H

#include <string.h>
#include <strings.h>

#include "io/files.h"
#include "rensha/flow_files.h"

static inline bool rn_names_flow(const char *path) {
    return strrchr(path, '.') && strcasecmp(strrchr(path, '.'), ".flo") == 0;
}

/* Writes a flow that is packed on the host. */
rn_status rn_print_flow(rn_context *context, const rn_output *output, const rn_array *flow);

#endif
