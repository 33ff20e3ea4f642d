/* One run of training, and the files that record it. */
#ifndef RN_TRAIN_RUN_H
#define RN_TRAIN_RUN_H

#include "io/safetensors.h"
#include "train/learner.h"

enum { RN_MOST_REPORTS = 10000 };

typedef struct rn_run {
    rn_context *context;
    rn_train_options options;
    const char *output;
    char *checkpoint;
    rn_photos photos, training, validation; /* the last two are parts of the first */
    rn_learner learner;
    uint32_t photos_checksum;
    uint32_t start_checksum; /* of the first parameters, if a model gave them */
    int step, report_count;
    rn_train_report *reports; /* room for RN_MOST_REPORTS */
} rn_run;

/* records.c */
rn_status rn_check_outputs(const rn_run *run);
rn_status rn_write_checkpoint(const rn_run *run);
rn_status rn_read_checkpoint(rn_run *run);
rn_status rn_write_log(const rn_run *run);
rn_status rn_write_model(const rn_run *run);

#endif
