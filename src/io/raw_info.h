/* What an open RAW file is. */
#ifndef RN_IO_RAW_INFO_H
#define RN_IO_RAW_INFO_H

#include <libraw.h>

#include "io/metadata.h"

/* False if the merge cannot take its samples as they are, and only the camera was described. */
bool rn_describe_raw(libraw_data_t *data, const rn_tags *tags, rn_raw_info *info);

#endif
