/* The pictures that patches are cut from. */
#ifndef RN_TRAIN_PHOTOS_H
#define RN_TRAIN_PHOTOS_H

#include "rensha/train.h"

enum { RN_REGIONS = 12 }; /* of a photo, each way */

typedef struct rn_photo {
    rn_array planes; /* u16 code values in sRGB's curve: all of red's rows, then green's, then blue's */
    uint32_t checksum;
    float detail[RN_REGIONS][RN_REGIONS]; /* the mean square of green's finest detail */
} rn_photo;

/* On the context's device, in an order that their pixels alone decide. */
typedef struct rn_photos {
    int count;
    rn_photo *photo;
} rn_photos;

/* photos.c. Neither `output` nor the log may be one of them. Call rn_photos_free whether or not it succeeds.
 */
rn_status rn_photos_read(rn_context *context, const char *const *paths, int count, const char *output,
                         const rn_train_options *options, rn_photos *photos);
void rn_photos_free(rn_context *context, rn_photos *photos);
uint32_t rn_photos_checksum(const rn_photos *photos);

/* reduce.c: each makes new planes on the host. */
rn_status rn_reduce_photo(rn_context *context, const rn_array *rgb, rn_array *planes);
rn_status rn_reduce_raw(rn_context *context, const rn_array *mosaic, const rn_sensor *sensor,
                        rn_array *planes);

void rn_notice(const rn_train_options *options, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
