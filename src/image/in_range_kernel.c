#include "image/in_range_lanes.h"
