#include "image/arithmetic_lanes.h"
