#ifndef RN_IMAGE_ARITHMETIC_KERNEL_H
#define RN_IMAGE_ARITHMETIC_KERNEL_H

#include "core/view.h"
#include "rensha/pixels.h"

/* These follow rn_arithmetic_op's. k is the call's constants. */
enum {
    RN_STEP_SCALE = RN_MAXIMUM + 1, /* a k0 + k1 */
    RN_STEP_FILL,                   /* b */
    RN_STEP_WEIGH,                  /* a k0 + b k1 + k2 */
    RN_STEP_CLAMP,                  /* between k0 and k1 */
    RN_STEP_THRESHOLD,              /* a > k0 ? k1 : k2, or a itself where `keeps` says so */
    RN_STEP_EXCEED                  /* a > b - k0 ? k1 : k2 */
};

/* Launched over the elements of the result's rows, and its layers. */
typedef struct arithmetic_args {
    rn_view a, b, to;
    int step;
    bool keeps[2];
    int period;     /* of `each` along a row */
    double each[4]; /* stands for an absent b, by channel or layer */
    double k[3];
} arithmetic_args, arithmetic_wide_args, arithmetic_bytes_args;
RN_DECLARE_KERNEL(arithmetic);
RN_DECLARE_KERNEL(arithmetic_wide);

/* Within one type of core/packed.h, which holds the constants too, at a period of 1. Launched over bytes. */
RN_DECLARE_KERNEL(arithmetic_bytes);

/* Picks the kernel. */
RN_EXTERN rn_status rn_launch_arithmetic(rn_context *context, const arithmetic_args *args);

#endif
