#ifndef RN_FLOW_WINDOWS_KERNEL_H
#define RN_FLOW_WINDOWS_KERNEL_H

#include "flow/planes.h"

/* One iteration of Farneback's method, on quadratics, or of Lucas and Kanade's, on detail. A kernel's tile is
 * what it stages: it makes `columns` x `rows` results, which are multiples of these. A CPU's tile may be
 * several bands, one after another. */
enum { RN_WINDOW_COLUMNS = 4, RN_WINDOW_ROWS = 6 };

typedef struct fit_windows_args {
    rn_flow_pair pair;
    rn_view from, to;
    bool quadratics;
    int window, columns, rows, band;
    float taps[RN_MAX_FLOW_WINDOW + 1];
} fit_windows_args;
RN_DECLARE_KERNEL(fit_windows);

#endif
