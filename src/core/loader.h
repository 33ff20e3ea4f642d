/* Libraries that are loaded when first needed, so that librensha runs without them. */
#ifndef RN_CORE_LOADER_H
#define RN_CORE_LOADER_H

typedef void rn_function(void);

/* By the name it was linked under, so one that the process already has is found wherever it lies. NULL if
 * there is none. It is never unloaded: it may have threads of its own. */
void *rn_load_library(const char *name);

/* NULL if the library lacks it. Cast the result to its own type. */
rn_function *rn_find_function(void *library, const char *prefix, const char *name);

/* Sets a pointer of any function type, and says whether it was found. */
#define RN_FIND(library, name, pointer) \
    (((pointer) = (typeof(pointer))rn_find_function(library, "", name)) != NULL)

#endif
