/* What every operation promises. */
#include <pthread.h>

#include "exercise.h"
#include "faults.h"

#define EACH_OPERATION(op) for (const operation *op = operations; op->name; op++, release_arrays())

TEST(every_operation_gives_one_result_in_any_layout_even_of_nan) {
    EACH_OPERATION(op) {
        for (int i = 0; i < 4; i++, release_arrays()) {
            exercise packed = random_exercise(op);
            packed.spoiled = i % 2;
            exercise awkward = packed;
            awkward.awkward = true;
            OK(run_exercise(context, &packed));
            OK(run_exercise(context, &awkward));
            blot_results(context, &awkward);
            OK(run_exercise(context, &awkward));
            check_same_results(&packed, &awkward, 1e-4);
        }
    }
}

TEST_ONCE(every_operation_refuses_an_array_without_columns_or_data) {
    EACH_OPERATION(op) {
        exercise e = random_exercise(op);
        OK(run_exercise(context, &e));
        for (int i = 0; i < 2 * e.count; i++) {
            exercise broken = e;
            if (i % 2) broken.arrays[i / 2].data = NULL;
            if (i % 2 == 0) broken.arrays[i / 2].width = 0;
            rn_fail(context, RN_OK, "%s", "");
            if (run_exercise(context, &broken) == RN_OK || !*rn_message(context))
                fail_msg("array %d is taken", i / 2);
        }
    }
}

static rn_status run_first(rn_context *context, void *pair) { return run_exercise(context, pair); }

static void compare_pair(rn_status status, void *pair) {
    if (status == RN_OK) check_same_results(pair, (exercise *)pair + 1, 0);
    blot_results(harness_context(), pair);
}

static void fail_in_every_operation(rn_context *context) {
    EACH_OPERATION(op) {
        exercise pair[2] = {random_exercise(op)};
        pair->awkward = true, pair[1] = pair[0];
        const uint64_t state = random_mark();
        OK(run_exercise(context, &pair[0]));
        random_rewind(state);
        OK(run_exercise(context, &pair[1]));
        AT_LEAST(fail_each_allocation(&(faulty_work){run_first, compare_pair, pair}), 1);
    }
}

TEST_ONCE(every_operation_survives_each_failed_allocation) { fail_in_every_operation(context); }
TEST_GPU(every_operation_survives_each_failed_allocation_on_a_gpu) { fail_in_every_operation(context); }

typedef struct runner {
    exercise serial, own;
    rn_context *context;
    pthread_t thread;
    rn_status status;
} runner;

static void *run_alongside(void *user) {
    runner *r = user;
    r->status = run_exercise(r->context, &r->own);
    return NULL;
}

/* Four threads run each of four operations at once. */
static void run_on_sixteen_threads(rn_context *context) {
    enum { RUNNERS = 16, ALIKE = 4 };
    static runner runners[RUNNERS];
    rn_context_options options = target_options();
    for (int i = 0; i < RUNNERS; i++)
        options.threads = 1 + i % 3, OK(rn_context_create(&options, &runners[i].context));
    for (const operation *op = operations; op->name; release_arrays()) {
        int count = 0;
        for (; count < RUNNERS && op->name; op += ++count % ALIKE == 0) {
            runner *r = &runners[count];
            r->serial = r->own = random_exercise(op);
            OK(run_exercise(context, &r->serial));
            OK(run_exercise(context, &r->own));
            blot_results(context, &r->own);
        }
        for (runner *r = runners; r < runners + count; r++)
            assert_int_equal(pthread_create(&r->thread, NULL, run_alongside, r), 0);
        for (runner *r = runners; r < runners + count; r++) pthread_join(r->thread, NULL);
        for (runner *r = runners; r < runners + count; r++) {
            assert_int_equal(r->status, RN_OK);
            check_same_results(&r->serial, &r->own, 0);
        }
    }
    for (int i = 0; i < RUNNERS; i++) rn_context_destroy(runners[i].context);
}

TEST_ONCE(every_operation_gives_the_serial_result_on_sixteen_threads) { run_on_sixteen_threads(context); }
TEST_GPU(every_operation_gives_the_serial_result_on_sixteen_streams) { run_on_sixteen_threads(context); }
