#include "core/system.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int rn_system_cpus(void) {
#ifdef __linux__
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

/* The number that follows `key` at the start of a line, or 0. */
static size_t number_in_file(const char *path, const char *key) {
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    size_t number = 0;
    char line[256];
    while (!number && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) number = strtoull(line + strlen(key), NULL, 10);
    fclose(file);
    return number;
}

size_t rn_system_free_memory(void) {
    size_t bytes = number_in_file("/proc/meminfo", "MemAvailable:") * 1024;
    if (!bytes) bytes = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    const size_t limit = number_in_file("/sys/fs/cgroup/memory.max", "");
    if (!limit) return bytes;
    const size_t used = number_in_file("/sys/fs/cgroup/memory.stat", "anon ");
    const size_t left = limit > used ? limit - used : 0;
    return left < bytes ? left : bytes;
}

void *rn_system_allocate(size_t bytes) {
    const size_t huge_page = (size_t)2 << 20;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= huge_page ? huge_page : 256, bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
    /* Faulting in small pages costs more than most kernels that then fill them. */
    if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

long rn_system_process(void) { return (long)getpid(); }
