/* Image operations. Arrays may be on the host or on the context's device. */
#ifndef RENSHA_IMAGE_H
#define RENSHA_IMAGE_H

#include "rensha/core.h"

typedef enum rn_morphology_op { RN_ERODE = 0, RN_DILATE, RN_OPEN, RN_CLOSE } rn_morphology_op;

/* Grey-level morphology of a one-channel u8 image with a square of side `size`: 3, 5 or 7. Pixels outside
 * the image take no part. The arrays may overlap. Every device gives the same bytes. */
RN_API rn_status rn_morphology(rn_context *context, const rn_array *source, const rn_array *destination,
                               rn_morphology_op op, int size);

#endif
