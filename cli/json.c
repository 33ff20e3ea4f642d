/* A merge's summary, for scripts. docs/merge.md lists the fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

json_t *cli_json_text(const char *text) {
    json_t *json = json_string(text);
    char *mended = json ? NULL : malloc(3 * strlen(text) + 1), *to = mended;
    if (!mended) return json;
    while (*text) {
        size_t length = 1;
        while (length <= 4 && text[length - 1] && !(json = json_stringn(text, length))) length++;
        to = json ? mempcpy(to, text, length) : stpcpy(to, "\xef\xbf\xbd");
        text += json ? length : 1;
        json_decref(json);
        json = NULL;
    }
    json = json_stringn(mended, (size_t)(to - mended));
    free(mended);
    return json;
}

json_t *cli_json_texts(char *const *texts, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(list, cli_json_text(texts[i]));
    return list;
}

static json_t *describe_frame(const char *path, const rn_frame_summary *frame) {
    static const char *const uses[] = {"used", "unlike", "blurred", "repeated"};
    const double (*h)[3] = frame->homography;
    const bool used = frame->use == RN_FRAME_USED;
    return json_pack("{s:o, s:s, s:f, s:o?, s:o?}", "file", cli_json_text(path), "use", uses[frame->use],
                     "share", frame->share, "stops", used ? json_real(log2f(frame->brightness)) : NULL,
                     "homography",
                     used ? json_pack("[[fff][fff][fff]]", h[0][0], h[0][1], h[0][2], h[1][0], h[1][1],
                                      h[1][2], h[2][0], h[2][1], h[2][2])
                          : NULL);
}

json_t *cli_json_summary(const cli_engine *engine, const cli_result *result) {
    static const char *const origins[] = {"profile", "measured", "overruled"};
    const rn_merge_summary *s = &result->summary;
    const rn_listing *listing = result->passed_over;
    const float *a = s->noise.a, *b = s->noise.b;
    json_t *frames = json_array();
    for (int i = 0; i < result->count; i++)
        json_array_append_new(frames, describe_frame(result->paths[i], &result->frames[i]));
    return json_pack("{s:o, s:i, s:i, s:i, s:o, s:o, s:b, s:f, s:f, s:f, s:i, s:{s:s, s:[fff], s:[fff]}, "
                     "s:s, s:o?, s:i, s:f}",
                     "output", cli_json_text(result->output), "width", s->width, "height", s->height,
                     "reference", s->reference, "frames", frames, "skipped",
                     listing ? cli_json_texts(listing->skipped, listing->skipped_count) : json_array(),
                     "still", s->still, "bracket_stops", log2f(s->range), "headroom_stops",
                     log2f(s->headroom), "saturation", s->saturation, "defects", s->defects, "noise",
                     "origin", origins[s->noise_origin], "a", a[0], a[1], a[2], "b", b[0], b[1], b[2],
                     "device", engine->device.device == RN_CUDA ? "cuda" : "cpu", "device_note",
                     *engine->note ? cli_json_text(engine->note) : NULL, "frames_read", s->frames_read,
                     "seconds", cli_seconds() - result->started);
}

rn_status cli_print_json(rn_context *context, json_t *json) {
    if (!json) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    json_dumpf(json, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(8));
    putchar('\n');
    json_decref(json);
    return RN_OK;
}
