/* All of librensha. Files are in <rensha/io.h>, which needs librensha-io. */
#ifndef RENSHA_H
#define RENSHA_H

#include "rensha/burst.h"
#include "rensha/core.h"
#include "rensha/cut.h"
#include "rensha/features.h"
#include "rensha/flow.h"
#include "rensha/image.h"
#include "rensha/matching.h"
#include "rensha/model.h"
#include "rensha/render.h"
#include "rensha/segment.h"
#include "rensha/simulate.h"
#include "rensha/stereo.h"
#include "rensha/stream.h"

#endif
