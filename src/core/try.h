#ifndef RN_CORE_TRY_H
#define RN_CORE_TRY_H

#include "rensha/core.h"

/* Returns a call's status from the enclosing function unless it is RN_OK. */
#define RN_TRY(call)                      \
    do {                                  \
        const rn_status tried = (call);   \
        if (tried != RN_OK) return tried; \
    } while (0)

/* Tells a caller's callback, which may be NULL, how much is done, and fails if it cancels. */
static inline rn_status rn_ask_progress(rn_context *context, rn_progress *progress, void *user, double done) {
    return !progress || progress(user, done) ? RN_OK : rn_fail(context, RN_ERROR_CANCELLED, "cancelled");
}

#endif
