#include "harness.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "core/array.h"
#include "core/half.h"

enum { MOST_CASES = 512, MOST_BLOCKS = 4096, GUARD = 64, GUARD_BYTE = 0xa5 };

typedef struct test_case {
    const char *name;
    void (*run)(rn_context *context);
    case_scope scope;
} test_case;

typedef struct block {
    rn_array bytes, view; /* the view has no data if there are no guards */
    enum { CREATED, ALLOCATED, MAPPED } origin;
} block;

static test_case cases[MOST_CASES];
static block blocks[MOST_BLOCKS];
static int case_count, block_count, finished;
static rn_context_options options;
static rn_context *context;
static uint64_t random_state;
static char notes[1024];

void register_case(const char *name, void (*run)(rn_context *), case_scope scope) {
    if (case_count == MOST_CASES) abort();
    cases[case_count++] = (test_case){name, run, scope};
}

rn_context_options target_options(void) { return options; }

rn_context *harness_context(void) { return context; }

void note(const char *format, ...) {
    const size_t length = strlen(notes);
    va_list values;
    va_start(values, format);
    vsnprintf(notes + length, sizeof notes - length, format, values);
    va_end(values);
}

void check_status(rn_status status, rn_status expected, const char *words, const char *file, int line) {
    if (status == expected && (!words || strstr(rn_message(context), words))) return;
    print_error("status %d, expected %d (%s); the message is: %s\n", status, expected, words ? words : "",
                rn_message(context));
    _fail(file, line);
}

void check_between(double value, double low, double high, const char *text, const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %g, not between %g and %g\n", text, value, low, high);
    _fail(file, line);
}

double random_real(double low, double high) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(random_state >> 11) * 0x1p-53;
}

uint64_t random_mark(void) { return random_state; }

void random_rewind(uint64_t mark) { random_state = mark; }

int random_int(int low, int high) { return (int)floor(random_real(low, high + 1.0)); }

static block *new_block(void) {
    assert_true(block_count < MOST_BLOCKS);
    blocks[block_count] = (block){0};
    return &blocks[block_count++];
}

static block *created_block(rn_device device, size_t bytes) {
    const int width = 4096;
    block *b = new_block();
    OK(rn_array_create(context, RN_U8, device, width, (int)(bytes / width + 1), 1, &b->bytes));
    return b;
}

/* Exactly as large as the pixels, so that a sanitizer sees any access past them. */
rn_array host_array(rn_type type, int width, int height, int channels) {
    block *b = new_block();
    b->origin = ALLOCATED;
    b->bytes = rn_array_wrap(NULL, type, RN_CPU, width, height, channels);
    b->bytes.data = calloc((size_t)height, (size_t)b->bytes.row_stride);
    assert_non_null(b->bytes.data);
    return b->bytes;
}

/* The host maps it, since a sanitizer would touch the shadow of all that is allocated. */
rn_array far_array(rn_type type, int width, int height, int channels) {
    rn_array view = rn_array_wrap(NULL, type, options.device, width, height, channels);
    const int64_t stride = 1100000000, bytes = stride * (height - 1) + view.row_stride;
    view.row_stride = stride;
    if (options.device == RN_CUDA) {
        view.data = created_block(RN_CUDA, (size_t)bytes)->bytes.data;
        return view;
    }
    view.data =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(view.data != MAP_FAILED);
    *new_block() = (block){.bytes = {.data = view.data, .row_stride = bytes}, .origin = MAPPED};
    return view;
}

static void *element_at(const rn_array *a, int x, int y, int c) {
    return (char *)a->data + y * a->row_stride + x * a->pixel_stride + c * a->channel_stride;
}

enum { PACKED, PADDED_ROWS = 3, MISALIGNED, PLANAR, UPSIDE_DOWN, MIRRORED, REVERSED, SPREAD, PACKED_PLANES };

static rn_array guarded_array(int layout, rn_device device, rn_type type, int width, int height,
                              int channels) {
    const int element = (int)rn_type_size(type), unit = layout == MISALIGNED ? 1 : element;
    const bool planar = layout == PLANAR || layout == PACKED_PLANES,
               padded = layout != PACKED && layout != PACKED_PLANES;
    rn_array view = rn_array_wrap(NULL, type, device, width, height, channels);
    if (layout == SPREAD) view.pixel_stride += element;
    if (planar) view.pixel_stride = element;
    view.row_stride = view.pixel_stride * width + (int64_t)unit * (padded ? random_int(0, 21) : 0);
    if (planar) view.channel_stride = view.row_stride * height;
    const int64_t offset = GUARD + (padded ? unit * random_int(0, 15) : 0);
    block *b = created_block(view.device,
                             (size_t)(offset + view.row_stride * height * (planar ? channels : 1) + GUARD));

    const uint8_t guard = GUARD_BYTE;
    const rn_array guards = {(void *)&guard, RN_U8, RN_CPU, b->bytes.width, b->bytes.height, 1, 0, 0, 0};
    OK(rn_copy(context, &guards, &b->bytes));
    view.data = (char *)b->bytes.data + offset + (layout == UPSIDE_DOWN ? view.row_stride * (height - 1) : 0);
    if (layout == UPSIDE_DOWN) view.row_stride = -view.row_stride;
    if (layout == MIRRORED) view.data = element_at(&view, width - 1, 0, 0), view.pixel_stride *= -1;
    if (layout == REVERSED) view.data = element_at(&view, 0, 0, channels - 1), view.channel_stride *= -1;
    return b->view = view;
}

rn_array awkward_array(rn_type type, int width, int height, int channels) {
    const int layout = random_int(PACKED, SPREAD);
    return guarded_array(layout, random_int(0, 4) ? options.device : RN_CPU, type, width, height, channels);
}

rn_array packed_array(rn_type type, int width, int height, int channels, bool planar) {
    return guarded_array(planar ? PACKED_PLANES : PACKED, options.device, type, width, height, channels);
}

rn_array to_awkward(const rn_array *array) {
    const rn_array copy = awkward_array(array->type, array->width, array->height, array->channels);
    OK(rn_copy(context, array, &copy));
    OK(rn_synchronize(context));
    return copy;
}

rn_array to_host(const rn_array *array) {
    const rn_array copy = host_array(array->type, array->width, array->height, array->channels);
    OK(rn_copy(context, array, &copy));
    return copy;
}

double get(const rn_array *array, int x, int y, int channel) {
    const void *p = element_at(array, x, y, channel);
    switch (array->type) {
    case RN_U8: return *(const uint8_t *)p;
    case RN_S8: return *(const int8_t *)p;
    case RN_U16: return *(const uint16_t *)p;
    case RN_S16: return *(const int16_t *)p;
    case RN_S32: return *(const int32_t *)p;
    case RN_F16: return rn_from_half(*(const uint16_t *)p);
    case RN_F32: return *(const float *)p;
    default: return *(const double *)p;
    }
}

static uint16_t half_of(double value) {
    if (isnan(value)) return 0x7e00;
    return fabs(value) < 65520 ? rn_to_half((float)value) : value < 0 ? 0xfc00 : 0x7c00;
}

void set(const rn_array *array, int x, int y, int channel, double value) {
    void *p = element_at(array, x, y, channel);
    switch (array->type) {
    case RN_U8:
    case RN_S8: *(uint8_t *)p = (uint8_t)lround(value); break;
    case RN_U16:
    case RN_S16: *(uint16_t *)p = (uint16_t)lround(value); break;
    case RN_S32: *(int32_t *)p = (int32_t)lround(value); break;
    case RN_F16: *(uint16_t *)p = half_of(value); break;
    case RN_F32: *(float *)p = (float)value; break;
    default: *(double *)p = value; break;
    }
}

void fill_randomly(const rn_array *array, double low, double high) {
    EACH_ELEMENT(x, y, c, array) set(array, x, y, c, random_real(low, high));
}

double greatest_difference(const rn_array *a, const rn_array *b) {
    assert_true(a->width == b->width && a->height == b->height && a->channels == b->channels);
    double greatest = 0;
    EACH_ELEMENT(x, y, c, a) {
        const double difference = fabs(get(a, x, y, c) - get(b, x, y, c));
        greatest = isnan(difference) ? INFINITY : fmax(greatest, difference);
    }
    return greatest;
}

static void check_guards(const block *b) {
    const rn_array bytes = to_host(&b->bytes);
    rn_array view = b->view;
    view.data = (char *)bytes.data + ((char *)view.data - (char *)b->bytes.data);
    const size_t element = rn_type_size(view.type);
    const bool interleaved = view.pixel_stride == (int64_t)element * view.channels && view.channel_stride > 0;
    if (interleaved || view.pixel_stride == (int64_t)element) {
        for (int c = 0; c < (interleaved ? 1 : view.channels); c++)
            for (int y = 0; y < view.height; y++)
                memset(element_at(&view, 0, y, c), GUARD_BYTE, (size_t)(view.width * view.pixel_stride));
    } else {
        EACH_ELEMENT(x, y, c, &view) memset(element_at(&view, x, y, c), GUARD_BYTE, element);
    }
    const uint8_t *first = bytes.data;
    if (*first != GUARD_BYTE || memcmp(first, first + 1, (size_t)(bytes.row_stride * bytes.height - 1)) != 0)
        fail_msg("a byte outside an array was written");
}

static void free_blocks(void) {
    while (block_count > 0) {
        block *b = &blocks[--block_count];
        if (b->origin == CREATED) rn_array_destroy(context, &b->bytes);
        if (b->origin == ALLOCATED) free(b->bytes.data);
        if (b->origin == MAPPED) munmap(b->bytes.data, (size_t)b->bytes.row_stride);
    }
}

void release_arrays(void) {
    OK(rn_synchronize(context));
    for (int i = 0, count = block_count; i < count; i++)
        if (blocks[i].view.data) check_guards(&blocks[i]);
    free_blocks();
    notes[0] = '\0';
}

static void run_case(void **state) {
    const test_case *test = *state;
    const char *seed = getenv("RENSHA_SEED");
    random_state = seed ? strtoull(seed, NULL, 10) : 1;
    OK(rn_context_create(&options, &context));
    test->run(context);
    release_arrays();
    finished++;
}

static int clean_up(void **state) {
    (void)state;
    if (notes[0]) print_error("the case ended at: %s\n", notes);
    notes[0] = '\0';
    free_blocks();
    rn_context_destroy(context);
    context = NULL;
    return 0;
}

/* A target is present only if a context really comes up on it. */
static bool is_present(void) {
    rn_context *trial;
    rn_device_info info;
    const bool present = rn_context_create(&options, &trial) == RN_OK &&
                         rn_context_info(trial, &info) == RN_OK &&
                         (options.device == RN_CUDA || info.isa == options.max_isa);
    rn_context_destroy(trial);
    return present;
}

int main(int count, char **arguments) {
    static const char *const targets[] = {"cuda", "amx", "avx512", "avx2", "baseline"};
    static struct CMUnitTest tests[MOST_CASES];
    static char names[MOST_CASES][128];
    int total = 0, failed = 0;
    bool ran_on_a_cpu = false;
    for (int target = 0; target < 5; target++) {
        options = rn_context_defaults();
        options.device = target ? RN_CPU : RN_CUDA;
        if (target) options.max_isa = (rn_isa)(RN_ISA_AMX + 1 - target);
        const bool present = is_present(), best = present && target && !ran_on_a_cpu;
        const bool in_scope[] = {[EVERY_TARGET] = true, [BEST_CPU] = best, [ONLY_GPU] = !target};
        size_t chosen = 0;
        for (int i = 0; i < case_count; i++) {
            snprintf(names[chosen], sizeof names[chosen], "%s/%s", targets[target], cases[i].name);
            if (!in_scope[cases[i].scope] || (count > 1 && fnmatch(arguments[1], names[chosen], 0) != 0))
                continue;
            tests[chosen] = (struct CMUnitTest){names[chosen], run_case, NULL, clean_up, &cases[i]};
            chosen++;
        }
        ran_on_a_cpu |= best;
        total += (int)chosen;
        if (chosen && !present) printf("%s is absent: %zu cases skipped\n", targets[target], chosen);
        if (chosen && present) failed += _cmocka_run_group_tests(targets[target], tests, chosen, NULL, NULL);
    }
    printf("%d passed, %d failed, %d skipped\n", finished, failed, total - finished - failed);
    return failed || !finished;
}
