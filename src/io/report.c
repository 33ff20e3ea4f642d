#include "io/report.h"

#include <math.h>
#include <stdlib.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/orientation.h"

enum { WHOLE_SIDE = 768, CROP_SIDE = 320 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>:root{color-scheme:light dark}body{font:15px/1.5 "
    "system-ui,sans-serif;max-width:1020px;margin:2em auto;"
    "padding:0 1em;overflow-wrap:anywhere}h1{font-size:1.5em}h2{font-size:1.15em;margin-top:2em}"
    ".row{display:flex;flex-wrap:wrap;gap:12px;align-items:start}figure{margin:0}img{display:block;max-width:"
    "100%}"
    ".pair{flex:1 1 300px}.pair img,.crop img{width:100%}.crop{width:320px}.crop "
    "img{image-rendering:pixelated}"
    "figcaption{opacity:.7;margin-bottom:6px}table{border-collapse:collapse}td,th{padding:2px "
    "10px;text-align:right;"
    "white-space:nowrap;border-bottom:1px solid #8884}.name{text-align:left;white-space:pre-wrap}"
    "svg text{font-size:12px;fill:currentColor}circle{fill:#2f7ed8;opacity:.6}.grid{stroke:#8886}"
    ".fit{stroke:#e4572e;stroke-width:2}</style>\n<title>";

void rn_plan_report(rn_report *report, const rn_framing *framing) {
    const rn_box *written = &framing->written;
    const int width = written->x1 - written->x0, height = written->y1 - written->y0;
    const int side = rn_min(CROP_SIDE, rn_min(width, height));
    for (int i = 0; i < RN_REPORT_VIEWS; i++) {
        const int x = written->x0 + (width - side) * (3 * i - 2) / 8,
                  y = written->y0 + (height - side) * (3 * i - 2) / 8;
        report->before[i] = report->after[i] =
            i ? rn_capture_of((rn_box){x, y, x + side, y + side}, CROP_SIDE)
              : rn_capture_of((rn_box){0, 0, framing->width, framing->height}, WHOLE_SIDE);
    }
}

rn_status rn_report_band(rn_context *context, rn_capture *views, const rn_array *band, int top) {
    for (int i = 0; i < RN_REPORT_VIEWS; i++) RN_TRY(rn_capture_band(context, &views[i], band, top));
    return RN_OK;
}

/* Dims the picture to grey, and lays red over it where frames were refused. */
static void paint_map(const rn_merge_details *details, const rn_array *stored) {
    for (int y = 0; y < stored->height; y++) {
        for (int x = 0; x < stored->width; x++) {
            uint8_t *pixel = (uint8_t *)stored->data + y * stored->row_stride + x * stored->pixel_stride;
            const float refused =
                rn_fclamp(details->rejected[y * details->map_height / stored->height * details->map_width +
                                            x * details->map_width / stored->width],
                          0, 1);
            const float grey = (30 + 0.55f * (float)pixel[1]) * (1 - refused);
            pixel[0] = (uint8_t)(grey + 255 * refused), pixel[1] = pixel[2] = (uint8_t)(grey + 40 * refused);
        }
    }
}

typedef enum view { BEFORE, AFTER, MAP } view;

static rn_status write_figure(rn_context *context, const rn_report *report, FILE *page, view kind,
                              int index) {
    static const char *const captions[] = {"The reference alone", "Merged",
                                           "Red where the other frames were refused"};
    const rn_writer *writer = report->writer;
    rn_colour_profile colour = writer->camera.colour;
    if (kind == BEFORE) colour.baseline_exposure -= log2f(report->summary->headroom);
    rn_array picture;
    rn_status status =
        rn_capture_render(context, kind == BEFORE ? &report->before[index] : &report->after[index], &colour,
                          writer->render, writer->camera.orientation, &picture);
    if (status == RN_OK) {
        const rn_array stored = rn_as_stored(picture, writer->camera.orientation);
        if (kind == MAP) paint_map(report->details, &stored);
        fputs("<figure>", page);
        if (!rn_html_picture(page, &picture, captions[kind]))
            status = rn_fail(context, RN_ERROR_MEMORY, "out of memory");
        fprintf(page, "<figcaption>%s</figcaption></figure>\n", captions[kind]);
    }
    free(picture.data);
    return status;
}

static void write_facts(const rn_report *report, FILE *page) {
    const rn_merge_summary *summary = report->summary;
    const rn_writer *writer = report->writer;
    fputs(head, page);
    rn_html_text(page, writer->output.path);
    fputs("</title>\n<h1>", page);
    rn_html_text(page, writer->output.path);
    fputs("</h1>\n<p>Camera: ", page);
    rn_html_text(page, writer->camera.unique_model);
    fprintf(page, ". %dx%d pixels. Hot and dead pixels repaired: %d.", writer->header.width,
            writer->header.height, summary->defects);
    if (summary->range > 1) fprintf(page, " A bracket of %.1f stops.", log2f(summary->range));
    if (summary->saturation < 1)
        fprintf(page, " The sensor clips at %.0f%% of the stated white.", 100 * summary->saturation);
    if (summary->still) fputs(" The frames hardly move: they lower the noise, but add no resolution.", page);
    fputs("</p>\n", page);
}

static void write_frames(const rn_report *report, FILE *page) {
    static const char *const reasons[] = {[RN_FRAME_UNLIKE] = "does not match the reference",
                                          [RN_FRAME_BLURRED] = "blurred",
                                          [RN_FRAME_REPEATED] = "the same as an earlier file"};
    const rn_frames *frames = report->frames;
    const double x = (frames->region.x1 - frames->region.x0 - 1) / 2.0,
                 y = (frames->region.y1 - frames->region.y0 - 1) / 2.0;
    float right[RN_MAX_FRAMES], down[RN_MAX_FRAMES];
    rn_plot plot = {"right, in pixels", "down, in pixels", 0, right, down, NULL};
    fputs("<h2>Frames</h2>\n<div class=\"row\"><table><tr><th "
          "class=\"name\">File<th>Share<th>Right<th>Down<th>Roll<th>Stops\n",
          page);
    for (int i = 0; i < frames->path_count; i++) {
        const rn_frame_summary frame = rn_path_summary(frames, report->summary, i);
        fputs("<tr><td class=\"name\">", page);
        rn_html_text(page, frames->paths[i]);
        if (frame.use != RN_FRAME_USED) {
            fprintf(page, "<td colspan=\"5\">left out: %s\n", reasons[frame.use]);
            continue;
        }
        const double (*h)[3] = frame.homography, w = h[2][0] * x + h[2][1] * y + h[2][2];
        right[plot.count] = (float)((h[0][0] * x + h[0][1] * y + h[0][2]) / w - x);
        down[plot.count] = (float)((h[1][0] * x + h[1][1] * y + h[1][2]) / w - y);
        fprintf(page, "%s<td>%.0f%%<td>%.2f<td>%.2f<td>%.2f&deg;<td>%+.2f\n",
                frames->frame_of[i] == report->summary->reference ? " <b>reference</b>" : "",
                100 * frame.share, right[plot.count], down[plot.count],
                atan2(h[1][0] - h[0][1], h[0][0] + h[1][1]) * 180 / M_PI, log2f(frame.brightness));
        plot.count++;
    }
    fputs("</table>\n", page);
    rn_html_plot(page, &plot);
    fputs("</div>\n", page);
}

static void write_noise(const rn_report *report, FILE *page) {
    const rn_noise *noise = &report->summary->noise;
    const rn_merge_details *details = report->details;
    const float line[] = {noise->a[1], noise->b[1]};
    fprintf(page,
            "<h2>Noise</h2>\n<p>Green's variance in one frame is %.3g &times; signal + %.3g, %s. Each point "
            "is a block of "
            "the reference; those above the line also hold detail.</p>\n",
            line[0], line[1],
            report->summary->noise_origin == RN_NOISE_PROFILE ? "from the file's profile" : "as measured");
    rn_html_plot(page, &(rn_plot){"signal", "variance", details->noise_points, details->signal,
                                  details->variance, line});
}

rn_status rn_write_report(rn_context *context, const rn_report *report, FILE *page) {
    write_facts(report, page);
    fputs("<h2>Before and after</h2>\n<div class=\"row\">", page);
    for (view kind = BEFORE; kind <= AFTER; kind++) {
        fputs("<div class=\"pair\">", page);
        RN_TRY(write_figure(context, report, page, kind, 0));
        fputs("</div>", page);
    }
    fputs("</div><div class=\"row\">", page);
    for (int i = 1; i < RN_REPORT_VIEWS; i++) {
        fputs("<div class=\"crop\">", page);
        for (view kind = BEFORE; kind <= AFTER; kind++) RN_TRY(write_figure(context, report, page, kind, i));
        fputs("</div>", page);
    }
    fputs("</div>\n", page);
    write_frames(report, page);
    fputs("<h2>Rejection</h2>\n", page);
    RN_TRY(write_figure(context, report, page, MAP, 0));
    write_noise(report, page);
    fputs("</html>\n", page);
    return RN_OK;
}

void rn_report_destroy(rn_report *report) {
    for (int i = 0; report && i < RN_REPORT_VIEWS; i++)
        rn_capture_destroy(&report->before[i]), rn_capture_destroy(&report->after[i]);
    free(report);
}
