#include "core/loader.h"

#include <dlfcn.h>
#include <stdio.h>

void *rn_load_library(const char *name) { return dlopen(name, RTLD_LAZY | RTLD_LOCAL); }

rn_function *rn_find_function(void *library, const char *prefix, const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    return (rn_function *)dlsym(library, symbol);
}
