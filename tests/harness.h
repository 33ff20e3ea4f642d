/* Runs every case on every target present.   rensha-tests [TARGET/CASE, with * as a wildcard]
 *
 *     TEST(name) { ... }        on each instruction set and the GPU; `context` is that target's
 *     TEST_ONCE(name) { ... }   on the best instruction set alone
 *     TEST_GPU(name) { ... }    on the GPU alone
 *
 * Arrays from the harness are freed after the case, and the guard bytes round them are checked then. */
#ifndef RN_TESTS_HARNESS_H
#define RN_TESTS_HARNESS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "rensha/rensha.h"

typedef enum case_scope { EVERY_TARGET, BEST_CPU, ONLY_GPU } case_scope;

void register_case(const char *name, void (*run)(rn_context *context), case_scope scope);

#define DEFINE_CASE(name, scope)                                                                          \
    static void name(rn_context *context);                                                                \
    __attribute__((constructor)) static void register_##name(void) { register_case(#name, name, scope); } \
    static void name([[maybe_unused]] rn_context *context)
#define TEST(name) DEFINE_CASE(name, EVERY_TARGET)
#define TEST_ONCE(name) DEFINE_CASE(name, BEST_CPU)
#define TEST_GPU(name) DEFINE_CASE(name, ONLY_GPU)

void check_status(rn_status status, rn_status expected, const char *words, const char *file, int line);
void check_between(double value, double low, double high, const char *text, const char *file, int line);

#define OK(call) check_status(call, RN_OK, NULL, __FILE__, __LINE__)
/* The call fails so, with these words in the message. */
#define REFUSED(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define BETWEEN(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define NEAR(value, expected, tolerance) BETWEEN(value, (expected) - (tolerance), (expected) + (tolerance))
#define AT_LEAST(value, low) BETWEEN(value, low, INFINITY)

/* The options that made the running case's context, and that context. */
rn_context_options target_options(void);
rn_context *harness_context(void);

/* Adds to what is printed if the case fails before the next release_arrays. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Checks the guards and frees every array, as the end of a case does. */
void release_arrays(void);

/* Seeded anew for each case, with 1 or $RENSHA_SEED. */
int random_int(int low, int high);
double random_real(double low, double high);
uint64_t random_mark(void); /* from which a rewind repeats them */
void random_rewind(uint64_t mark);

/* Packed, zeroed, on the host. */
rn_array host_array(rn_type type, int width, int height, int channels);

/* On the target's device or the host, between guard bytes, in a random layout: padded, misaligned, planar,
 * spread, upside down, mirrored or with its channels reversed. */
rn_array awkward_array(rn_type type, int width, int height, int channels);

/* On the target's device, aligned, between guard bytes. */
rn_array packed_array(rn_type type, int width, int height, int channels, bool planar);

/* On the target's device, with rows 1.1 GB apart. */
rn_array far_array(rn_type type, int width, int height, int channels);

/* Copies in new arrays of the first two kinds. */
rn_array to_awkward(const rn_array *array);
rn_array to_host(const rn_array *array);

/* Elements of host arrays. */
double get(const rn_array *array, int x, int y, int channel);
void set(const rn_array *array, int x, int y, int channel, double value);
void fill_randomly(const rn_array *array, double low, double high);
double greatest_difference(const rn_array *a, const rn_array *b);

#define EACH_PIXEL(x, y, array)               \
    for (int y = 0; y < (array)->height; y++) \
        for (int x = 0; x < (array)->width; x++)
#define EACH_ELEMENT(x, y, c, array) \
    EACH_PIXEL(x, y, array)          \
        for (int c = 0; c < (array)->channels; c++)

#endif
