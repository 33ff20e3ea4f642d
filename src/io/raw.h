/* RAW files through LibRaw. These run on any thread: a failure's cause goes to `message`. */
#ifndef RN_IO_RAW_H
#define RN_IO_RAW_H

#include "rensha/io.h"

typedef struct rn_raw {
    void *handle;
    bool damaged;
    rn_raw_info info;
    rn_array pixels; /* LibRaw's own, if it has been decoded and is a Bayer mosaic */
} rn_raw;

/* Call rn_raw_close whether or not it succeeds. */
rn_status rn_raw_open(rn_raw *raw, const char *path, bool decode, char *message);
void rn_raw_close(rn_raw *raw);

/* The bytes that an open file holds beside its pixels. */
size_t rn_raw_overhead(void);

rn_status rn_raw_require_bayer(const rn_raw_info *info, const char *path, char *message);

#endif
