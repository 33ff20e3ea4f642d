/* Where things move against each other, no smooth flow serves both. A frame then has a second flow for the
 * part that strays further from the global motion. Each flow runs on smoothly past the boundary, and each
 * pixel takes the one that fits it. */
#ifndef RN_BURST_LAYERS_H
#define RN_BURST_LAYERS_H

#include "burst/planes.h"

enum { RN_LAYERS = 2 };

/* A node of the second flow that has none. Anything interpolated from it is far outside the frame. */
#define RN_NO_FLOW 1e8f

/* A survey is a field of level 0 and two more planes: the step from the flow that it was measured along to
 * its shift. Before there is a flow, the first of them holds how many tiles share the shift. */
enum { RN_STEP_X = RN_FIELD_PLANES, RN_STEP_Y, RN_SURVEY_PLANES, RN_SUPPORT = RN_STEP_X };

RN_INLINE size_t rn_survey_size(const rn_level *level) {
    return (size_t)RN_SURVEY_PLANES * rn_field_pitch(level);
}

#endif
