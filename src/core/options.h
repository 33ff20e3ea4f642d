/* Options structs whose fields depend on a method, described by a table. */
#ifndef RN_CORE_OPTIONS_H
#define RN_CORE_OPTIONS_H

#include "core/context.h"

typedef struct rn_option {
    const char *name; /* NULL ends a table */
    size_t offset;
    enum { RN_WHOLE, RN_ODD, RN_REAL } kind; /* an int, an odd one, or a double */
    unsigned methods;                        /* a bit for each that takes it */
    double least, most;
} rn_option;

#define RN_OPTION(type, name, kind, methods, least, most) \
    {#name, offsetof(type, name), RN_##kind, methods, least, most}

/* Checks the fields that a method takes. */
rn_status rn_check_options(rn_context *context, const rn_option *table, int method, const void *options);

/* Checks and sets one, and refuses those of other methods. */
rn_status rn_set_option(rn_context *context, const rn_option *table, int method, const char *method_name,
                        void *options, const char *name, double value);

#endif
