/* Each thread's contexts, which are made on first use and end with the thread. The GIL guards all of this. */
#include "binding.h"

#include <pthread.h>

typedef struct slot {
    struct slot *next;
    rn_context *context;
    int gpu, threads;
    unsigned forks;  /* when it was made */
    bool busy;       /* a callback or signal handler that calls the library gets another */
    void *stream;    /* that the context is on */
    PyObject *owner; /* of the stream, which must last until the context has left it */
} slot;

#define LEGACY_STREAM ((void *)1) /* cudaStreamLegacy, which libraries call stream 0 */

static int thread_count;
static unsigned forks;

static void count_fork(void) { forks++; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, count_fork); }

/* A parent's context is abandoned: CUDA does not survive a fork, and another thread may have been in it. So
 * is that of a daemon thread which is still at work when Python ends. */
static void destroy_slot(slot *s) {
    if (s->busy || s->forks != forks) return;
    rn_context_destroy(s->context);
    Py_XDECREF(s->owner);
    free(s);
}

static void destroy_slots(PyObject *capsule) {
    slot **first = PyCapsule_GetPointer(capsule, NULL);
    for (slot *s; (s = *first);) *first = s->next, destroy_slot(s);
    free((void *)first);
}

static slot **own_slots(call *c) {
    PyObject *state = PyThreadState_GetDict(), *key = make_error; /* any object that is ours will do */
    PyObject *capsule = state ? PyDict_GetItem(state, key) : NULL;
    if (capsule) return PyCapsule_GetPointer(capsule, NULL);
    slot **first = state ? (slot **)calloc(1, sizeof(slot *)) : NULL;
    capsule = first ? PyCapsule_New((void *)first, NULL, destroy_slots) : NULL;
    if (!capsule) free((void *)first);
    const bool stored = capsule && PyDict_SetItem(state, key, capsule) == 0;
    Py_XDECREF(capsule);
    if (!stored) fail(c, PyExc_MemoryError, "out of memory");
    return stored ? first : NULL;
}

static slot *make_slot(call *c) {
    rn_context_options options = rn_context_defaults();
    options.threads = thread_count;
    if (c->gpu != HOST) options.device = RN_CUDA, options.gpu = c->gpu, options.stream = LEGACY_STREAM;
    rn_context *context;
    PyThreadState *thread = PyEval_SaveThread();
    const rn_status status = rn_context_create(&options, &context);
    PyEval_RestoreThread(thread);
    slot *s = status == RN_OK ? malloc(sizeof *s) : NULL;
    if (s) {
        *s = (slot){.context = context,
                    .gpu = c->gpu,
                    .threads = options.threads,
                    .forks = forks,
                    .stream = options.stream};
        return s;
    }
    raise_status(c, status == RN_OK ? RN_ERROR_MEMORY : status, status == RN_OK ? NULL : context);
    rn_context_destroy(context);
    return NULL;
}

static slot *find_slot(call *c) {
    slot **first = own_slots(c);
    if (!first) return NULL;
    for (slot **link = first, *s; (s = *link);) {
        if (s->forks != forks || (s->gpu == c->gpu && s->threads != thread_count && !s->busy))
            *link = s->next, destroy_slot(s);
        else if (s->gpu == c->gpu && !s->busy)
            return s;
        else
            link = &s->next;
    }
    slot *s = make_slot(c);
    if (s) s->next = *first, *first = s;
    return s;
}

/* A library that keeps its stream to itself gets finished results. */
static void follow_stream(call *c, slot *s) {
    PyObject *current = c->library && !c->away ? PyTuple_GetItem(c->library, LIBRARY_STREAM) : Py_None;
    PyObject *pair =
        current == Py_None ? NULL : hold(c, PyObject_CallFunctionObjArgs(current, c->like, NULL));
    if (c->failed) return;
    c->waits |= !pair;
    void *stream = pair ? PyLong_AsVoidPtr(PyTuple_GetItem(pair, 0)) : NULL;
    if (!stream) stream = LEGACY_STREAM;
    const rn_status status = stream == s->stream ? RN_OK : rn_set_stream(s->context, stream);
    if (status != RN_OK) {
        raise_status(c, status, s->context);
        return;
    }
    PyObject *left = s->owner;
    s->stream = stream, s->owner = pair ? Py_NewRef(PyTuple_GetItem(pair, 1)) : NULL;
    Py_XDECREF(left);
}

void borrow_context(call *c) {
    if (!(c->slot = find_slot(c))) return;
    c->slot->busy = true;
    c->context = c->slot->context;
    if (c->gpu != HOST) follow_stream(c, c->slot);
}

void return_context(call *c) {
    if (c->slot) c->slot->busy = false;
    c->slot = NULL;
}

void use_gpu(call *c, int gpu) {
    if (c->gpu != HOST && !c->away) return;
    return_context(c);
    c->gpu = gpu, c->away = gpu != HOST;
}

OPERATION(set_threads) {
    const int count = take_int(c, "count");
    if (count < 0 || count > RN_MAX_THREADS)
        fail(c, PyExc_ValueError, "count is %d; use 0 to %d", count, RN_MAX_THREADS);
    if (!c->failed) thread_count = count;
}

OPERATION(free_scratch) {
    slot **first = own_slots(c);
    for (slot *s = first ? *first : NULL; s; s = s->next) {
        if (s->busy || s->forks != forks) continue;
        s->busy = true;
        PyThreadState *thread = PyEval_SaveThread();
        rn_context_trim(s->context);
        PyEval_RestoreThread(thread);
        s->busy = false;
    }
}

OPERATION(get_threads) {
    rn_device_info info = {0};
    RUN(c, rn_context_info(c->context, &info));
    if (!c->failed) answer(c, PyLong_FromLong(info.threads));
}
