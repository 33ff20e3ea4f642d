#define WIDE_NUMBERS
#include "image/extreme_lanes.h"
