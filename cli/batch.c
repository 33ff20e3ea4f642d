/* Two bursts are in hand at a time, so that one is decoded or written while the other is merged. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "plan.h"

enum { WORKERS = 2, LEAST_SHARE = 250000000 /* bytes */ };

static const char help[] =
    "Usage: rensha batch FOLDER -o OUT_DIR [OPTION]...\n"
    "Sorts the frames in and below FOLDER into bursts by camera, time and content, and merges each.\n"
    "Results that exist are skipped, so a run can be repeated.\n\n"
    "  -o, --output OUT_DIR\n"
    "  --format F           dng, tif, png or jpg (dng)\n"
    "  --dry-run            only show the plan\n"
    "  --gap SECONDS        the longest pause within a burst (2)\n"
    "  --min-frames N       leave shorter bursts alone; 1 also develops single photos (2)\n"
    "  --shard I/N          do one of N parts; I runs from 0 to N - 1, or from 1 to N\n" CLI_MERGING_HELP
    "\nExample: rensha batch /media/card -o merged --dry-run\n";

typedef struct queue {
    cli_job job; /* with one worker's share of the memory */
    cli_plan *plan;
    pthread_mutex_t lock; /* also of standard output */
    int next;
    bool cancelled;
} queue;

typedef struct worker {
    queue *queue;
    cli_engine engine;
    cli_result result;
    pthread_t thread;
} worker;

static cli_burst *take_burst(queue *q) {
    pthread_mutex_lock(&q->lock);
    while (q->next < q->plan->count && q->plan->bursts[q->next].state != CLI_PLANNED) q->next++;
    cli_burst *burst = q->next < q->plan->count && !q->cancelled ? &q->plan->bursts[q->next++] : NULL;
    pthread_mutex_unlock(&q->lock);
    return burst;
}

static void print_outcome(worker *w, const cli_burst *burst) {
    cli_print_burst(burst);
    for (int i = 0; burst->state == CLI_MERGED && i < burst->count; i++) {
        if (w->result.frames[i].use == RN_FRAME_USED) continue;
        printf("%-12sleft out (%s): ", "", cli_frame_uses[w->result.frames[i].use]);
        cli_print_line("", burst->paths[i]);
    }
    if (*w->engine.note) cli_print_line("Device", w->engine.note);
    *w->engine.note = '\0';
    fflush(stdout);
}

static void *work(void *user) {
    worker *w = user;
    queue *q = w->queue;
    for (cli_burst *burst; (burst = take_burst(q));) {
        w->result = (cli_result){.paths = (const char *const *)burst->paths,
                                 .count = burst->count,
                                 .output = burst->output,
                                 .started = cli_seconds()};
        const rn_status status = cli_run_merge(&q->job, &w->engine, &w->result);
        pthread_mutex_lock(&q->lock);
        if (status == RN_ERROR_CANCELLED) {
            q->cancelled = true;
        } else {
            burst->state = status == RN_OK ? CLI_MERGED : CLI_FAILED;
            burst->failure = status == RN_OK ? NULL : strdup(rn_message(w->engine.context));
            burst->summary = status == RN_OK && q->job.json ? cli_json_summary(&w->engine, &w->result) : NULL;
            if (!q->job.json) print_outcome(w, burst);
        }
        pthread_mutex_unlock(&q->lock);
    }
    return NULL;
}

static rn_status make_folders(rn_context *context, const char *path) {
    char *part = strdup(path);
    for (char *end = part; part && *end && (end = strchr(end + 1, '/')); *end = '/') {
        *end = '\0';
        mkdir(part, 0777);
    }
    free(part);
    struct stat about;
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && stat(path, &about) == 0 && S_ISDIR(about.st_mode)))
        return RN_OK;
    return rn_fail(context, RN_ERROR_OUTPUT, "%s: cannot make the folder: %s", path, strerror(errno));
}

/* The first worker is this thread, and its engine has been started. */
static rn_status merge_all(const cli_job *job, cli_plan *plan, worker *workers) {
    rn_context *context = workers->engine.context;
    queue q = {.job = *job, .plan = plan, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *sample = NULL;
    int frames = 0, running = 1;
    for (const cli_burst *burst = plan->bursts; burst < plan->bursts + plan->count; burst++)
        if (burst->state == CLI_PLANNED) frames += burst->count, sample = burst->paths[0];
    if (!sample) return RN_OK;
    rn_status status = make_folders(context, job->output);
    if (status == RN_OK && !job->merge.memory) status = rn_default_budget(context, &q.job.merge.memory);
    if (status != RN_OK) return status;
    const bool has_room = q.job.merge.memory / WORKERS >= LEAST_SHARE;
    const int wanted =
        has_room && workers->engine.device.threads > 1 && cli_count_bursts(plan, CLI_PLANNED) > 1 ? WORKERS
                                                                                                  : 1;
    q.job.merge.memory = (q.job.merge.memory + (size_t)wanted - 1) / (size_t)wanted;
    q.job.merge.progress = cli_goes_on;
    cli_size_up(job, &workers->engine, sample, frames);
    cli_catch_interrupts();
    for (int i = 0; i < wanted; i++) workers[i].queue = &q;
    for (worker *w = workers + 1; running < wanted && cli_start_engine(job, &w->engine) == RN_OK;
         w++, running++) {
        if (workers->engine.gpu) cli_size_up(job, &w->engine, sample, frames);
        if (pthread_create(&w->thread, NULL, work, w) != 0) break;
    }
    work(workers);
    for (int i = 1; i < running; i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < WORKERS; i++) workers[i].queue = NULL;
    return q.cancelled ? rn_fail(context, RN_ERROR_CANCELLED, "cancelled") : RN_OK;
}

static rn_status run_plan(const cli_job *job, cli_plan *plan, worker *workers) {
    rn_context *context = workers->engine.context;
    for (int i = 0; i < plan->count && !job->json; i++)
        if (job->dry_run || plan->bursts[i].state != CLI_PLANNED) cli_print_burst(&plan->bursts[i]);
    rn_status status = job->dry_run ? RN_OK : merge_all(job, plan, workers);
    if (status == RN_OK) status = cli_report_plan(context, job, plan);
    const int failed = cli_count_bursts(plan, CLI_FAILED);
    fflush(stdout);
    if (status != RN_OK || job->dry_run || failed + plan->unreadable == 0) return status;
    return rn_fail(context, RN_ERROR_INPUT, "%s: bursts that failed: %d; unreadable files: %d",
                   job->inputs.paths[0], failed, plan->unreadable);
}

static int run(int count, char **arguments) {
    worker workers[WORKERS] = {0};
    cli_job job = cli_parse_job(&cli_batch, count, arguments);
    if (job.inputs.count != 1 || !job.output)
        cli_wrong_call("batch needs one folder and -o OUT_DIR; see 'rensha batch --help'");
    cli_plan plan = {0};
    rn_status status = cli_start_engine(&job, &workers->engine);
    if (status == RN_OK) status = cli_prepare_job(workers->engine.context, &job);
    if (status == RN_OK) status = cli_make_plan(workers->engine.context, &job, &plan);
    if (status == RN_OK) status = run_plan(&job, &plan, workers);
    for (int i = 0; i < WORKERS; i++) {
        rn_context_destroy(workers[i].engine.gpu);
        if (i) rn_context_destroy(workers[i].engine.context);
    }
    cli_end_plan(&plan);
    cli_end_job(&job);
    return cli_finish(workers->engine.context, status);
}

const cli_command cli_batch = {"batch", "find and merge every burst on a card", help, run};
