#include "core/system.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#if defined(RN_HAVE_X86) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#endif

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

/* What is left under a limit, if that is less than `bytes`. A limit of 0 is none. */
static size_t within(size_t bytes, size_t limit, size_t used) {
    const size_t left = limit > used ? limit - used : 0;
    return limit && left < bytes ? left : bytes;
}

/* A control group is limited by every group above it too. File cache is not counted as used: it gives way. */
static size_t within_groups(size_t bytes, char *group, bool version_2) {
    const char *root = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char limit[1024], usage[1024];
        *end = '\0';
        snprintf(limit, sizeof limit, "%s%s/memory.%s", root, group, version_2 ? "max" : "limit_in_bytes");
        snprintf(usage, sizeof usage, "%s%s/memory.stat", root, group);
        const size_t most = number_in_file(limit, "");
        if (most) bytes = within(bytes, most, number_in_file(usage, version_2 ? "anon " : "total_rss "));
    }
    return bytes;
}

size_t rn_system_free_memory(void) {
    size_t bytes = number_in_file("/proc/meminfo", "MemAvailable:") * 1024;
    if (!bytes) bytes = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        bytes = within(bytes, space.rlim_cur, number_in_file("/proc/self/status", "VmSize:") * 1024);
    FILE *groups = fopen("/proc/self/cgroup", "r");
    for (char line[512]; groups && fgets(line, sizeof line, groups);) {
        char *version_1 = strstr(line, ":memory:");
        if (version_1)
            bytes = within_groups(bytes, version_1 + strlen(":memory:"), false);
        else if (strncmp(line, "0::", 3) == 0)
            bytes = within_groups(bytes, line + 3, true);
    }
    if (groups) fclose(groups);
    return bytes;
}

static const size_t huge_page = (size_t)2 << 20;

/* Clearing a huge page takes about as long as faulting in a quarter of it. */
size_t rn_quickest_size(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
    return bytes; /* so that an overrun shows */
#else
    return bytes % huge_page < huge_page / 4 ? bytes : (bytes / huge_page + 1) * huge_page;
#endif
}

void *rn_allocate(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= huge_page ? huge_page : 256, bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
    /* Faulting in small pages costs more than most kernels that then fill them. */
    if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

bool rn_system_grants_amx(void) {
#if defined(RN_HAVE_X86) && defined(__linux__)
    enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18, AMX_BF16 = 1 << 22 };
    unsigned a, b, c, d;
    return __builtin_cpu_supports("avx512bf16") && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           (d & AMX_BF16) && syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
#else
    return false;
#endif
}

double rn_system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

long rn_system_process(void) { return (long)getpid(); }
