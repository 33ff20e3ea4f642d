#define WIDE_NUMBERS
#include "image/in_range_lanes.h"
