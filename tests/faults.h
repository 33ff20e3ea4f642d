/* Allocations that fail on request, on the host and on a GPU. The linker sends those of Rensha's own code
 * here. */
#ifndef RN_TESTS_FAULTS_H
#define RN_TESTS_FAULTS_H

#include "harness.h"

typedef struct faulty_work {
    rn_status (*run)(rn_context *context, void *user);
    void (*check)(rn_status status, void *user); /* after each run */
    void *user;
} faulty_work;

/* Makes each allocation of a new context and of the work fail in turn. That must give RN_ERROR_MEMORY or do
 * no harm, the context must then do the work, and nothing may be left when it ends. Returns how many there
 * were. */
int fail_each_allocation(const faulty_work *work);

#endif
