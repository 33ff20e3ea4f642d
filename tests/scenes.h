/* Pictures with features, and lists of results. */
#ifndef RN_TESTS_SCENES_H
#define RN_TESTS_SCENES_H

#include "images.h"

/* Adds a round Gaussian to one channel of f32 on the host. */
void add_blob(const rn_array *image, double x, double y, double sigma, double height);

/* One channel of f32 on the host: this grey all over. */
rn_array flat_scene(int width, int height, double grey);

/* The same with blobs of many sizes, which overlap. */
rn_array blob_scene(int width, int height);

/* An empty list whose arrays the harness makes: on the host, or on the device in random layouts. */
rn_list host_list(void);
rn_list awkward_list(void);

/* Both lists have the same first `count` rows, bit for bit. */
void check_same_rows(const rn_list *a, const rn_list *b, int count);

#endif
