/* A merge's summary, for people. */
#include <math.h>

#include "job.h"

const char *const cli_frame_uses[] = {"", "another scene, or too far from the reference", "blurred",
                                      "the same as an earlier file"};

static void print_frames(const cli_result *result) {
    const rn_merge_summary *summary = &result->summary;
    float others = 0, used = 0;
    printf("%-12s%d, ", "Reference", summary->reference);
    cli_print_line("", result->paths[summary->reference]);
    for (int i = 0; i < result->count; i++) {
        const rn_frame_summary *frame = &result->frames[i];
        printf("%-12s%3.0f%%  ", i ? "" : "Used", 100 * frame->share);
        cli_print_text(stdout, result->paths[i]);
        if (frame->use != RN_FRAME_USED)
            printf(" (left out: %s)", cli_frame_uses[frame->use]);
        else if (fabsf(log2f(frame->brightness)) >= 0.015f)
            printf(" (%+.2f stops)", log2f(frame->brightness));
        putchar('\n');
        if (frame->use == RN_FRAME_USED && i != summary->reference) others += frame->share, used++;
    }
    if (others < 0.5f * used && summary->range == 1)
        printf("%-12sMost of the burst does not match the reference: much motion, or changing light?\n", "");
    for (int i = 0; i < result->passed_over->skipped_count; i++)
        cli_print_line(i ? " " : "Skipped", result->passed_over->skipped[i]);
}

static void print_findings(const rn_merge_summary *summary) {
    if (summary->still)
        printf(
            "%-12sthe frames hardly move, as on a tripod: merging lowers the noise, but adds no resolution\n",
            "Motion");
    if (summary->range > 1)
        printf("%-12s%.1f stops; the result reaches %.1f above the reference's white\n", "Bracket",
               log2f(summary->range), log2f(summary->headroom));
    if (summary->saturation < 1)
        printf("%-12sthe sensor clips at %.1f%% of the level that is stated\n", "White",
               100 * summary->saturation);
    if (summary->defects)
        printf("%-12s%d hot or dead pixel%s repaired\n", "Defects", summary->defects,
               summary->defects == 1 ? "" : "s");
}

void cli_print_summary(const cli_job *job, const cli_engine *engine, const cli_result *result) {
    static const char *const origins[] = {"from the files' profile", "measured",
                                          "measured, as the files' profile is wrong"};
    const rn_merge_summary *summary = &result->summary;
    printf("%-12s", "Output");
    cli_print_text(stdout, result->output);
    printf(" (%dx%d)\n", summary->width, summary->height);
    if (job->write.report) cli_print_line("Report", job->write.report);
    if (job->command == &cli_merge) print_frames(result);
    print_findings(summary);
    printf("%-12s%s\n", "Noise", origins[summary->noise_origin]);
    cli_print_noise(&summary->noise);
    if (*engine->note) cli_print_line("Device", engine->note);
    printf("%-12s", "Time");
    cli_print_time(cli_seconds() - result->started, &engine->device);
    if (summary->frames_read > result->count)
        printf("; short of memory, it worked in bands and frames were read %d times", summary->frames_read);
    putchar('\n');
}
