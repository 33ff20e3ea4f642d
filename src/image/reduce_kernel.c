#include "image/reduce_lanes.h"
