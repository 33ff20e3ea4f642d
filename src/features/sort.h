#ifndef RN_FEATURES_SORT_H
#define RN_FEATURES_SORT_H

#include "image/list.h"

rn_status rn_sort_items(rn_context *context, const rn_items *items, rn_item *spare);

#endif
