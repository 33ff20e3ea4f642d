/* Text, pictures and plots within a page. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report.h"

enum { WIDTH = 360, HEIGHT = 270, LEFT = 76, TOP = 12, BOTTOM = 44, RIGHT = 24 };

void rn_html_text(FILE *page, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            putc((unsigned char)*text < ' ' ? '?' : *text, page);
    }
}

bool rn_html_picture(FILE *page, const rn_array *srgb, const char *description) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *jpeg;
    size_t size;
    const bool encoded = rn_encode_jpeg(srgb, &jpeg, &size);
    fprintf(page, "<img alt=\"%s\" src=\"data:image/jpeg;base64,", description);
    for (size_t i = 0; encoded && i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++) bits = bits << 8 | (i + k < size ? (uint8_t)jpeg[i + k] : 0);
        for (size_t k = 0; k < 4; k++) putc(i + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=', page);
    }
    fputs("\">", page);
    free(jpeg);
    return encoded;
}

/* The next 1, 2 or 5 times a power of ten. */
static double round_up(double value) {
    const double power = pow(10, floor(log10(value))), lead = value / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

void rn_html_plot(FILE *page, const rn_plot *plot) {
    const float *line = plot->line;
    double most = line ? 1e-4 : 0.5;
    for (int i = 0; i < plot->count; i++)
        most = fmax(most, line ? plot->x[i] : fmaxf(fabsf(plot->x[i]), fabsf(plot->y[i])));
    most = round_up(most);
    const int width = line ? WIDTH : HEIGHT;
    const double x0 = line ? 0 : -most, x1 = most, y0 = line ? 0 : most,
                 y1 = line ? round_up(2 * (line[0] * most + line[1])) : -most;
    fprintf(page,
            "<svg role=\"img\" aria-label=\"%s against %s\" width=\"%d\" height=\"%d\"><g "
            "transform=\"translate(%d %d)\">",
            plot->y_name, plot->x_name, LEFT + width + RIGHT, TOP + HEIGHT + BOTTOM, LEFT, TOP);
    for (int i = 0; i <= 2; i++)
        fprintf(page,
                "<path class=\"grid\" d=\"M%d 0V%dM0 %dH%d\"/><text x=\"%d\" y=\"%d\" "
                "text-anchor=\"middle\">%g</text>"
                "<text x=\"-6\" y=\"%d\" text-anchor=\"end\">%g</text>",
                i * width / 2, HEIGHT, i * HEIGHT / 2, width, i * width / 2, HEIGHT + 18,
                x0 + (x1 - x0) * i / 2, HEIGHT + 4 - i * HEIGHT / 2, y0 + (y1 - y0) * i / 2);
    fprintf(page,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>"
            "<text transform=\"translate(%d %d) rotate(-90)\" text-anchor=\"middle\">%s</text>",
            width / 2, HEIGHT + BOTTOM - 6, plot->x_name, 14 - LEFT, HEIGHT / 2, plot->y_name);
    for (int i = 0; i < plot->count; i++) {
        const double x = (plot->x[i] - x0) / (x1 - x0), y = (plot->y[i] - y0) / (y1 - y0);
        if (y <= 1)
            fprintf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"/>", fmax(x, 0) * width, (1 - y) * HEIGHT,
                    line ? 2 : 4);
    }
    if (line)
        fprintf(page, "<path class=\"fit\" d=\"M0 %.1fL%d %.1f\"/>", (1 - line[1] / y1) * HEIGHT, width,
                (1 - (line[0] * most + line[1]) / y1) * HEIGHT);
    fputs("</g></svg>\n", page);
}
