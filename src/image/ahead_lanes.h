/* For kernels that stream through long rows. A CPU does not look beyond a page by itself. */
#ifndef RN_IMAGE_AHEAD_LANES_H
#define RN_IMAGE_AHEAD_LANES_H

#include "core/typed.h"

/* Asks early for what lies some way after these bytes. */
INLINE void look_ahead(const void *p, int bytes) {
    enum { AHEAD = 2048, LINE = 64 };
    TIMES(line, (bytes + LINE - 1) / LINE) prefetch(p, AHEAD + LINE * line);
}

#endif
