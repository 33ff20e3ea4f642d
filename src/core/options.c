#include "core/options.h"

#include <math.h>
#include <string.h>

static rn_status check_value(rn_context *context, const rn_option *field, double value) {
    RN_TRY(rn_check_range(context, field->name, value, field->least, field->most));
    if (field->kind != RN_REAL && value != floor(value))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s is %g; use a whole number", field->name, value);
    return field->kind == RN_ODD
               ? rn_check_odd(context, field->name, (int)value, (int)field->least, (int)field->most)
               : RN_OK;
}

rn_status rn_check_options(rn_context *context, const rn_option *table, int method, const void *options) {
    for (const rn_option *field = table; field->name; field++) {
        const void *value = (const char *)options + field->offset;
        if (field->methods >> method & 1)
            RN_TRY(check_value(context, field,
                               field->kind == RN_REAL ? *(const double *)value : *(const int *)value));
    }
    return RN_OK;
}

rn_status rn_set_option(rn_context *context, const rn_option *table, int method, const char *method_name,
                        void *options, const char *name, double value) {
    for (const rn_option *field = table; field->name; field++) {
        if (strcmp(field->name, name) != 0 || !(field->methods >> method & 1)) continue;
        RN_TRY(check_value(context, field, value));
        void *place = (char *)options + field->offset;
        if (field->kind == RN_REAL)
            *(double *)place = value;
        else
            *(int *)place = (int)value;
        return RN_OK;
    }
    return rn_fail(context, RN_ERROR_ARGUMENT, "the method %s has no option '%s'", method_name, name);
}
