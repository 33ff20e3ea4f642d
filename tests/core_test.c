#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/context.h"
#include "core/totals_kernel.h"
#include "harness.h"

TEST(copies_between_any_layouts) {
    for (int i = 0; i < 150; i++, release_arrays()) {
        const rn_array original =
            host_array((rn_type)random_int(RN_U8, RN_F32), random_int(1, i % 2 ? 20 : 140), random_int(1, 40),
                       random_int(1, 4));
        fill_randomly(&original, 0, 255);
        const rn_array one = to_awkward(&original), two = to_awkward(&one), back = to_host(&two);
        NEAR(greatest_difference(&original, &back), 0, 0);
    }
}

TEST(transposes_whole_tiles_and_what_is_left) {
    for (int i = 0; i < 24; i++, release_arrays()) {
        const rn_array original = host_array((rn_type)(i % 3), random_int(64, 200), random_int(64, 200),
                                             1 + i / 3 % 4),
                       from = packed_array(original.type, original.width, original.height, original.channels,
                                           false),
                       to = packed_array(original.type, original.height, original.width, original.channels,
                                         false);
        fill_randomly(&original, 0, 255);
        OK(rn_copy(context, &original, &from));
        OK(rn_transpose(context, &from, &to));
        const rn_array turned = to_host(&to);
        EACH_ELEMENT(x, y, c, &original) NEAR(get(&turned, y, x, c), get(&original, x, y, c), 0);
    }
}

TEST(copies_rows_that_are_over_two_gigabytes_apart) {
    rn_array far = far_array(RN_U8, 50, 3, 1);
    far.height = 2, far.row_stride *= 2;
    const rn_array original = host_array(RN_U8, 50, 2, 1);
    fill_randomly(&original, 0, 255);
    OK(rn_copy(context, &original, &far));
    const rn_array back = to_host(&far);
    NEAR(greatest_difference(&original, &back), 0, 0);
}

static bool blames_the_fork(const rn_context *context, rn_status status) {
    if (status == RN_ERROR_DEVICE && strstr(rn_message(context), "fork")) return true;
    fprintf(stderr, "status %d: %s\n", status, rn_message(context));
    return false;
}

TEST_GPU(after_a_fork_the_cpu_works_and_cuda_says_why_not) {
    const rn_array image = packed_array(RN_U8, 9, 9, 1, false), on_host = host_array(RN_U8, 9, 9, 1);
    const pid_t child = fork();
    if (child == 0) {
        const rn_context_options options = target_options();
        const double seven = 7;
        rn_context *cpu, *gpu;
        rn_array made;
        const rn_status started = rn_context_create(&options, &gpu);
        const bool told = blames_the_fork(gpu, started) &&
                          blames_the_fork(context, rn_fill(context, &image, &seven)) &&
                          blames_the_fork(context, rn_array_create(context, RN_U8, RN_CUDA, 9, 9, 1, &made));
        const bool works = rn_context_create(NULL, &cpu) == RN_OK && rn_fill(cpu, &on_host, &seven) == RN_OK;
        _exit(!told + 2 * !(works && get(&on_host, 8, 8, 0) == seven));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(a_region_is_a_view) {
    const rn_array whole = host_array(RN_U16, 9, 7, 2), part = rn_array_region(&whole, 3, 2, 6, 4);
    set(&part, 1, 1, 1, 500);
    NEAR(get(&whole, 4, 3, 1), 500, 0);
    const rn_array outside = rn_array_region(&whole, 4, 2, 6, 4);
    REFUSED(rn_copy(context, &outside, &part), RN_ERROR_ARGUMENT, "no data");
    REFUSED(rn_copy(context, &whole, &part), RN_ERROR_ARGUMENT, "must be 9x7x2");
}

TEST(each_target_runs_its_own_kernels) {
    const rn_context_options options = target_options();
    const rn_kernel *const kernels[] = {RN_KERNELS(add_totals)}, *chosen = RN_KERNEL_FOR(context, add_totals);
    assert_ptr_equal(
        chosen, kernels[options.device == RN_CUDA ? RN_TARGET_CUDA : rn_min(options.max_isa, RN_ISA_AVX512)]);
    assert_true(options.device == RN_CUDA ? chosen->entry != NULL : chosen->run != NULL);
}

TEST(scratch_is_kept_and_stays_bounded) {
    const size_t most = 1 << 20;
    void *first, *again;
    for (int i = 0; i < 500; i++) {
        for (int depth = random_int(1, 3); depth > 0; depth--)
            OK(rn_scratch_take(context, (size_t)random_int(1, (int)most), &first));
        rn_scratch_rewind(context, 0, RN_OK);
        BETWEEN(context->scratch.count, 1, 3);
    }
    OK(rn_scratch_take(context, 2 * most, &first));
    rn_scratch_rewind(context, 0, RN_OK);
    OK(rn_scratch_take(context, 2 * most, &again));
    rn_scratch_rewind(context, 0, RN_OK);
    assert_ptr_equal(first, again);
    rn_context_trim(context);
    assert_int_equal(context->scratch.count, 0);
}

static rn_status describe_new_context(const rn_context_options *options, rn_device_info *info) {
    rn_context *fresh;
    rn_status status = rn_context_create(options, &fresh);
    if (status == RN_OK) status = rn_context_info(fresh, info);
    rn_context_destroy(fresh);
    return status;
}

TEST_ONCE(a_variable_forces_a_lower_instruction_set) {
    char *before = getenv("RENSHA_CPU");
    before = before ? strdup(before) : NULL;
    rn_device_info info = {0};
    setenv("RENSHA_CPU", "baseline", 1);
    const rn_status forced = describe_new_context(NULL, &info);
    setenv("RENSHA_CPU", "mmx", 1);
    const rn_status unknown = describe_new_context(NULL, &info);
    setenv("RENSHA_CPU", before ? before : "", 1);
    free(before);
    assert_int_equal(forced, RN_OK);
    assert_string_equal(info.name, "baseline");
    assert_int_equal(unknown, RN_ERROR_ARGUMENT);
}

TEST_ONCE(threads_follow_the_affinity_mask) {
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    rn_device_info info = {0};
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const rn_status status = describe_new_context(NULL, &info);
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(status, RN_OK);
    assert_int_equal(info.threads, 1);
}

static void count_job(void *user, int64_t index) { ((int *)user)[index]++; }

static bool every_job_runs_once(rn_threads *threads, int jobs) {
    int runs[1000] = {0};
    rn_threads_run(threads, count_job, runs, jobs);
    for (int i = 0; i < 1000; i++)
        if (runs[i] != (i < jobs)) return false;
    return true;
}

static void meet(void *barrier, int64_t index) {
    (void)index;
    pthread_barrier_wait(barrier);
}

TEST_ONCE(threads_do_every_job_once_and_survive_a_fork) {
    rn_threads threads = {.count = 5};
    for (int i = 0; i < 500; i++) assert_true(every_job_runs_once(&threads, random_int(0, 1000)));
    /* A thread that is still starting may hold a sanitizer's lock, which the child would never get. */
    pthread_barrier_t all;
    pthread_barrier_init(&all, NULL, 5);
    rn_threads_run(&threads, meet, &all, 5);
    pthread_barrier_destroy(&all);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const bool worked = every_job_runs_once(&threads, 1000);
        rn_threads_stop(&threads);
        _exit(!worked);
    }
    int status = -1;
    waitpid(child, &status, 0);
    rn_threads_stop(&threads);
    assert_int_equal(status, 0);
}

typedef struct side_job {
    rn_array source, result;
    int size;
    rn_status status;
} side_job;

static void *close_in_own_context(void *user) {
    side_job *job = user;
    const rn_context_options options = target_options();
    rn_context *own;
    job->status = rn_context_create(&options, &own);
    for (int i = 0; i < 10 && job->status == RN_OK; i++)
        job->status = rn_morphology(own, &job->source, &job->result, RN_CLOSE, job->size);
    rn_context_destroy(own);
    return NULL;
}

TEST(contexts_run_side_by_side) {
    const rn_array source = host_array(RN_U8, 301, 203, 1), serial = host_array(RN_U8, 301, 203, 1);
    fill_randomly(&source, 0, 255);
    side_job jobs[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        jobs[i] = (side_job){source, host_array(RN_U8, 301, 203, 1), 3 + 2 * i, RN_OK};
        assert_int_equal(pthread_create(&threads[i], NULL, close_in_own_context, &jobs[i]), 0);
    }
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(jobs[i].status, RN_OK);
        OK(rn_morphology(context, &source, &serial, RN_CLOSE, jobs[i].size));
        NEAR(greatest_difference(&serial, &jobs[i].result), 0, 0);
    }
}

TEST_ONCE(a_missing_gpu_is_explained) {
    rn_context_options options = rn_context_defaults();
    options.device = RN_CUDA;
    options.gpu = 1000;
    rn_context *gpu;
    const rn_status status = rn_context_create(&options, &gpu);
    const bool explained = strncmp(rn_message(gpu), "CUDA: ", 6) == 0;
    rn_context_destroy(gpu);
    assert_int_equal(status, RN_ERROR_DEVICE);
    assert_true(explained);
}
