/* Prints the homography from one picture to another:  register A B */
#include <stdio.h>

#include <rensha/picture.h>
#include <rensha/rensha.h>

static rn_status find_features(rn_context *context, const char *path, rn_list *features) {
    rn_picture picture;
    rn_status status = rn_read_picture(context, path, &picture);
    if (status == RN_OK) status = rn_sift(context, &picture.pixels, NULL, NULL, features);
    rn_picture_destroy(&picture);
    return status;
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("usage: register A B\n", stderr), 2;
    rn_context *context;
    rn_list a = {0}, b = {0}, matches = {0};
    rn_fit fit = {0};
    rn_status status = rn_context_create(NULL, &context);
    if (status == RN_OK) status = find_features(context, arguments[1], &a);
    if (status == RN_OK) status = find_features(context, arguments[2], &b);
    if (status == RN_OK)
        status =
            rn_match(context, &a.arrays[RN_DESCRIPTORS], &b.arrays[RN_DESCRIPTORS], NULL, NULL, &matches);
    if (status == RN_OK)
        status = rn_fit_transform(context, &a.arrays[RN_KEYPOINTS], &b.arrays[RN_KEYPOINTS],
                                  &matches.arrays[RN_PAIRS], NULL, &fit, NULL);
    if (status == RN_OK && !fit.significant)
        status = rn_fail(context, RN_ERROR_INPUT, "too few matches agree");
    if (status != RN_OK) fprintf(stderr, "%s\n", rn_message(context));
    for (int i = 0; status == RN_OK && i < 9; i++) printf("%g%c", fit.matrix[i], i % 3 < 2 ? ' ' : '\n');
    rn_list_destroy(&a), rn_list_destroy(&b), rn_list_destroy(&matches);
    rn_context_destroy(context);
    return status != RN_OK;
}
