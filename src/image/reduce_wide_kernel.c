#define WIDE_NUMBERS
#include "image/reduce_lanes.h"
