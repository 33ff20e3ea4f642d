/* Results whose number only the call knows: features, corners and matches. */
#ifndef RENSHA_LIST_H
#define RENSHA_LIST_H

#include "rensha/core.h"

/* Sets the data, device and strides of an array whose type and size are filled in. It may have no rows. */
typedef rn_status rn_allocator(void *user, rn_array *array);

/* Each result has a row in both arrays, which have one channel; a call states their widths and types. The
 * best result is first. There are three ways to use a list:
 *
 * - Zeroed. The call waits for the count, and makes arrays of that height: by `allocate`, or else packed
 *   on the host, for rn_list_destroy. Another call with the list replaces them.
 * - With the caller's arrays, in any layout and on either device. Their height caps the results. The call
 *   waits for the count, and leaves later rows alone.
 * - The same with `device_count`. A GPU's work is only queued, and later rows become zeros. */
typedef struct rn_list {
    rn_array arrays[2];
    int count;             /* set by the call; -1 with `device_count` */
    int32_t *device_count; /* on the context's device */
    rn_allocator *allocate;
    void *user;
    bool made; /* set by a call that made the arrays */
} rn_list;

/* Frees arrays that a call made without `allocate`, and zeroes the list. */
RN_API void rn_list_destroy(rn_list *list);

#endif
