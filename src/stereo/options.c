/* The methods' defaults, and which options each takes. */
#include "core/options.h"
#include "stereo/stereo.h"

rn_stereo_options rn_stereo_defaults(rn_stereo_method method) {
    const bool sgm = method == RN_STEREO_SGM;
    return (rn_stereo_options){.method = method,
                               .disparities = 128,
                               .step = sgm ? 14 : 12,
                               .jump = 60,
                               .check = 1,
                               .speckle = 150,
                               .filter = sgm ? 6 : 0,
                               .paths = 4,
                               .levels = 4,
                               .iterations = 8,
                               .planes = 4,
                               .colour_cost = 20,
                               .census_cost = 3};
}

enum { SGM = 1 << RN_STEREO_SGM, CSBP = 1 << RN_STEREO_CSBP, BOTH = SGM | CSBP };
#define FIELD(name, ...) RN_OPTION(rn_stereo_options, name, WHOLE, __VA_ARGS__)

static const rn_option fields[] = {FIELD(disparities, BOTH, 1, RN_MAX_SIDE),
                                   FIELD(least, BOTH, -RN_MAX_GRID_SIDE, RN_MAX_GRID_SIDE),
                                   FIELD(step, BOTH, 0, 100),
                                   FIELD(jump, BOTH, 0, 100),
                                   FIELD(check, BOTH, 0, 1),
                                   FIELD(speckle, BOTH, 0, RN_MAX_GRID_PIXELS),
                                   FIELD(filter, BOTH, 0, RN_MAX_DISPARITY_RADIUS),
                                   FIELD(paths, SGM, -INFINITY, INFINITY),
                                   FIELD(levels, CSBP, 1, RN_MAX_STEREO_LEVELS),
                                   FIELD(iterations, CSBP, 1, 1000),
                                   FIELD(planes, CSBP, 1, RN_MAX_STEREO_PLANES),
                                   FIELD(colour_cost, CSBP, 0, 100),
                                   FIELD(census_cost, CSBP, 0, 12),
                                   {0}};

static rn_status check_method(rn_context *context, const rn_stereo_options *options) {
    return rn_check_choice(context, "stereo method", (int)options->method, RN_STEREO_CSBP);
}

static rn_status check_paths(rn_context *context, const rn_stereo_options *options, double paths) {
    return options->method != RN_STEREO_SGM || paths == 4 || paths == 8
               ? RN_OK
               : rn_fail(context, RN_ERROR_ARGUMENT, "paths is %g; use 4 or 8", paths);
}

rn_status rn_check_stereo_options(rn_context *context, const rn_stereo_options *options) {
    RN_TRY(check_method(context, options));
    RN_TRY(check_paths(context, options, options->paths));
    return rn_check_options(context, fields, (int)options->method, options);
}

rn_status rn_set_stereo_option(rn_context *context, rn_stereo_options *options, const char *name,
                               double value) {
    static const char *const methods[] = {"sgm", "csbp"};
    if (!options || !name) return rn_fail(context, RN_ERROR_ARGUMENT, "options and a name are needed");
    RN_TRY(check_method(context, options));
    if (strcmp(name, "paths") == 0) RN_TRY(check_paths(context, options, value));
    return rn_set_option(context, fields, (int)options->method, methods[options->method], options, name,
                         value);
}
