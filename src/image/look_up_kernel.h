#ifndef RN_IMAGE_LOOK_UP_KERNEL_H
#define RN_IMAGE_LOOK_UP_KERNEL_H

#include "core/view.h"

/* Launched over the pixels and layers. */
typedef struct look_up_args {
    rn_view from, to;
    const uint8_t *table; /* packed */
    int table_channels;
} look_up_args, byte_table_args;
RN_DECLARE_KERNEL(look_up);

/* From u8 to bytes, with one table in each layer. Launched over the elements. */
RN_DECLARE_KERNEL(byte_table);

#endif
