/* One HTML page on a merge, with everything in it. */
#ifndef RN_IO_REPORT_H
#define RN_IO_REPORT_H

#include "io/frames.h"
#include "io/framing.h"
#include "io/writer.h"

enum { RN_REPORT_VIEWS = 4 }; /* the whole, then crops */

typedef struct rn_report {
    rn_capture before[RN_REPORT_VIEWS], after[RN_REPORT_VIEWS];
    rn_merge_details own_details;
    /* Set by the caller before writing. */
    const rn_merge_details *details;
    const rn_frames *frames;
    const rn_merge_summary *summary; /* of the frames' source */
    const rn_writer *writer;
} rn_report;

void rn_plan_report(rn_report *report, const rn_framing *framing);
rn_status rn_report_band(rn_context *context, rn_capture *views, const rn_array *band, int top);
rn_status rn_write_report(rn_context *context, const rn_report *report, FILE *page);
void rn_report_destroy(rn_report *report); /* frees it too; it may be NULL */

/* html.c */
void rn_html_text(FILE *page, const char *text);
bool rn_html_picture(FILE *page, const rn_array *srgb, const char *description);

/* Points, and a line through them if `line` is not NULL: y = line[0] x + line[1]. Without a line, the axes
 * have one scale and y runs down. */
typedef struct rn_plot {
    const char *x_name, *y_name;
    int count;
    const float *x, *y, *line;
} rn_plot;
void rn_html_plot(FILE *page, const rn_plot *plot);

#endif
