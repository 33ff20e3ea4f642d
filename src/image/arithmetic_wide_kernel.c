#define WIDE_NUMBERS
#include "image/arithmetic_lanes.h"
