/* For kernels that stream through long rows. A CPU does not look beyond a page by itself. */
#ifndef RN_CORE_AHEAD_H
#define RN_CORE_AHEAD_H

#include "core/typed.h"

enum { LINE = 64 }; /* of its cache */

/* Asks early for what lies some way after these bytes. */
INLINE void look_ahead(const void *p, int bytes) {
    enum { AHEAD = 2048 };
    TIMES(line, (bytes + LINE - 1) / LINE) prefetch(p, AHEAD + LINE * line);
}

#endif
