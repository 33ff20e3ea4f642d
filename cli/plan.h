/* What a batch will do, and what became of it. */
#ifndef RN_CLI_PLAN_H
#define RN_CLI_PLAN_H

#include "job.h"

typedef enum cli_state { CLI_PLANNED, CLI_FINISHED, CLI_TOO_SHORT, CLI_MERGED, CLI_FAILED } cli_state;

typedef struct cli_burst {
    char **paths, *output;
    int count;
    cli_state state;
    char *failure;
    json_t *summary;
} cli_burst;

/* This shard's part. */
typedef struct cli_plan {
    rn_listing listing;
    int count, unreadable; /* the second is of the listing's skipped files, which one shard reports */
    cli_burst *bursts;
} cli_plan;

/* End with cli_end_plan, whatever the status. */
rn_status cli_make_plan(rn_context *context, const cli_job *job, cli_plan *plan);
int cli_count_bursts(const cli_plan *plan, cli_state state);
void cli_print_burst(const cli_burst *burst);
rn_status cli_report_plan(rn_context *context, const cli_job *job, const cli_plan *plan);
void cli_end_plan(cli_plan *plan);

#endif
