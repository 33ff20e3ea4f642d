#include "plan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

static const char *const states[] = {"planned", "finished", "too short", "merged", "failed"};

/* A result that exists counts as finished. So its name has the first frame's time, as cameras use a name
 * again on the next card, or without one its folder; and the number of frames, as a burst may have been
 * copied in part. */
static char *name_output(rn_context *context, const cli_job *job, const cli_burst *burst, int twins) {
    const char *first = burst->paths[0];
    rn_raw_info info;
    char when[32] = "", again[16] = "", *name;
    struct tm parts;
    const bool timed = rn_probe_raw(context, first, &info) == RN_OK && info.camera.time > 0;
    if (timed)
        strftime(when, sizeof when, "_%Y%m%d-%H%M%S", gmtime_r(&(time_t){(time_t)info.camera.time}, &parts));
    if (twins) snprintf(again, sizeof again, "-%d", twins + 1);
    const char *base = strrchr(first, '/') + 1, *dot = strrchr(base, '.'),
               *stem = timed ? base : first + strlen(job->inputs.paths[0]);
    stem += strspn(stem, "/");
    const int length = (int)(dot ? (size_t)(dot - stem) : strlen(stem));
    int folder = (int)strlen(job->output);
    while (folder && job->output[folder - 1] == '/') folder--;
    if (asprintf(&name, "%.*s/%.*s%s_x%d%s.%s", folder, job->output, length, stem, when, burst->count, again,
                 job->format) < 0)
        return NULL;
    for (char *slash; (slash = strchr(name + folder + 1, '/'));) *slash = '_';
    return name;
}

static bool is_taken(const cli_burst *bursts, int index) {
    for (int i = 0; i < index; i++)
        if (strcasecmp(bursts[i].output, bursts[index].output) == 0) return true;
    return false;
}

/* Shards take turns among the bursts that are long enough, finished or not, so that all agree on whose each
 * is. */
static void keep_own(const cli_job *job, cli_plan *plan) {
    int kept = 0, turn = 0;
    for (int i = 0; i < plan->count; i++) {
        cli_burst *burst = &plan->bursts[i];
        burst->state = burst->count < job->least_frames                        ? CLI_TOO_SHORT
                       : !job->write.force && access(burst->output, F_OK) == 0 ? CLI_FINISHED
                                                                               : CLI_PLANNED;
        if ((burst->state == CLI_TOO_SHORT ? 0 : turn++ % job->shards) == job->shard)
            plan->bursts[kept++] = *burst;
        else
            free(burst->output);
    }
    plan->count = kept;
    plan->unreadable = job->shard == 0 ? plan->listing.skipped_count : 0;
}

rn_status cli_make_plan(rn_context *context, const cli_job *job, cli_plan *plan) {
    const rn_listing *listing = &plan->listing;
    const rn_status status =
        rn_find_bursts(context, job->inputs.paths[0], job->output, job->gap, &plan->listing);
    if (status != RN_OK) return status;
    if (!listing->count && !listing->skipped_count)
        return rn_fail(context, RN_ERROR_INPUT, "%s: no RAW, JPEG, PNG or TIFF file is in it",
                       job->inputs.paths[0]);
    plan->bursts = calloc((size_t)listing->burst_count + 1, sizeof *plan->bursts);
    if (!plan->bursts) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    plan->count = listing->burst_count;
    for (int i = 0; i < plan->count; i++) {
        cli_burst *burst = &plan->bursts[i];
        burst->paths = listing->paths + listing->starts[i],
        burst->count = listing->starts[i + 1] - listing->starts[i];
        for (int twins = 0; !burst->output || is_taken(plan->bursts, i); twins++) {
            free(burst->output);
            if (!(burst->output = name_output(context, job, burst, twins)))
                return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
        }
    }
    keep_own(job, plan);
    return RN_OK;
}

int cli_count_bursts(const cli_plan *plan, cli_state state) {
    int count = 0;
    for (int i = 0; i < plan->count; i++) count += plan->bursts[i].state == state;
    return count;
}

void cli_print_burst(const cli_burst *burst) {
    printf("%-12s", states[burst->state]);
    cli_print_text(stdout, burst->paths[0]);
    if (burst->count > 1) {
        fputs(" to ", stdout);
        cli_print_text(stdout, strrchr(burst->paths[burst->count - 1], '/') + 1);
    }
    printf(", %d frame%s", burst->count, burst->count == 1 ? "" : "s");
    const bool has_output = burst->state != CLI_TOO_SHORT && burst->state != CLI_FAILED;
    if (has_output) fputs(" -> ", stdout);
    cli_print_line("", has_output ? burst->output : "");
}

static json_t *describe(const cli_plan *plan) {
    json_t *bursts = json_array();
    for (const cli_burst *b = plan->bursts; b < plan->bursts + plan->count; b++)
        json_array_append_new(bursts, json_pack("{s:s, s:o, s:o?, s:o?, s:O?}", "state", states[b->state],
                                                "files", cli_json_texts(b->paths, b->count), "output",
                                                b->state == CLI_TOO_SHORT ? NULL : cli_json_text(b->output),
                                                "error", b->failure ? cli_json_text(b->failure) : NULL,
                                                "summary", b->summary));
    return json_pack("{s:o, s:o}", "bursts", bursts, "unreadable",
                     cli_json_texts(plan->listing.skipped, plan->unreadable));
}

rn_status cli_report_plan(rn_context *context, const cli_job *job, const cli_plan *plan) {
    if (job->json) return cli_print_json(context, describe(plan));
    printf("\n%d %s, %d finished before, %d too short, %d failed\n",
           cli_count_bursts(plan, job->dry_run ? CLI_PLANNED : CLI_MERGED),
           job->dry_run ? "to merge" : "merged", cli_count_bursts(plan, CLI_FINISHED),
           cli_count_bursts(plan, CLI_TOO_SHORT), cli_count_bursts(plan, CLI_FAILED));
    for (const cli_burst *burst = plan->bursts; burst < plan->bursts + plan->count; burst++) {
        if (burst->state != CLI_FAILED) continue;
        cli_print_burst(burst);
        cli_print_line(" ", burst->failure ? burst->failure : "out of memory");
    }
    for (int i = 0; i < plan->unreadable; i++) cli_print_line("unreadable", plan->listing.skipped[i]);
    return RN_OK;
}

void cli_end_plan(cli_plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        free(plan->bursts[i].output);
        free(plan->bursts[i].failure);
        json_decref(plan->bursts[i].summary);
    }
    free(plan->bursts);
    rn_listing_destroy(&plan->listing);
}
