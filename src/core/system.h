/* Everything librensha asks of the operating system, apart from POSIX threads. */
#ifndef RN_CORE_SYSTEM_H
#define RN_CORE_SYSTEM_H

#include "rensha/core.h"

/* CPUs that this process may run on. */
int rn_system_cpus(void);

/* Bytes that this process can still take without swapping or passing a limit set on it. */
size_t rn_system_free_memory(void);

/* Asks that this process may use AMX's bf16 products. */
bool rn_system_grants_amx(void);

/* From a clock that never goes back. */
double rn_system_seconds(void);

long rn_system_process(void);

/* The size for rn_allocate, at most 1.5 MB above this one, that is soonest ready to be filled. */
size_t rn_quickest_size(size_t bytes);

#endif
