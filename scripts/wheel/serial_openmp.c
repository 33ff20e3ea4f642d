/* GCC's OpenMP calls for a team of one thread, so that the system's LibRaw needs no libgomp, which is under
 * the GPL. Rensha decodes frames side by side and gives LibRaw one thread for each in any build. */
#include <pthread.h>

static pthread_mutex_t critical = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static bool take_all(long start, long end, long step, long *first, long *last) {
    *first = start, *last = end;
    return step > 0 ? start < end : start > end;
}

int omp_get_num_threads(void) { return 1; }
int omp_get_thread_num(void) { return 0; }

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) { body(data); }
void GOMP_barrier(void) {}

void GOMP_critical_start(void) { pthread_mutex_lock(&critical); }
void GOMP_critical_end(void) { pthread_mutex_unlock(&critical); }
void GOMP_critical_name_start(void **name) { GOMP_critical_start(); }
void GOMP_critical_name_end(void **name) { GOMP_critical_end(); }

bool GOMP_loop_nonmonotonic_dynamic_start(long start, long end, long step, long chunk, long *first,
                                          long *last) {
    return take_all(start, end, step, first, last);
}
bool GOMP_loop_nonmonotonic_guided_start(long start, long end, long step, long chunk, long *first,
                                         long *last) {
    return take_all(start, end, step, first, last);
}
bool GOMP_loop_nonmonotonic_dynamic_next(long *first, long *last) { return false; }
bool GOMP_loop_nonmonotonic_guided_next(long *first, long *last) { return false; }
void GOMP_loop_end(void) {}
void GOMP_loop_end_nowait(void) {}
