#ifndef RN_CORE_TRY_H
#define RN_CORE_TRY_H

#include "rensha/core.h"

/* Returns a call's status from the enclosing function unless it is RN_OK. */
#define RN_TRY(call)                      \
    do {                                  \
        const rn_status tried = (call);   \
        if (tried != RN_OK) return tried; \
    } while (0)

#endif
