#ifndef RN_IO_AIDE_H
#define RN_IO_AIDE_H

#include "rensha/core.h"

/* A CPU context of one thread, for a job that runs beside others. `context` gets the cause of a failure, and
 * may be NULL. Destroy the aide whatever the status. */
static inline rn_status rn_make_aide(rn_context *context, rn_context **aide) {
    rn_context_options options = rn_context_defaults();
    options.threads = 1;
    const rn_status status = rn_context_create(&options, aide);
    return status == RN_OK || !context ? status : rn_fail(context, status, "%s", rn_message(*aide));
}

#endif
