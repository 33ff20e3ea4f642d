/* Constant-space belief propagation. */
#ifndef RN_STEREO_BELIEFS_KERNEL_H
#define RN_STEREO_BELIEFS_KERNEL_H

#include "stereo/pair.h"

enum { RN_SAMPLES = 4, RN_TARGETS = 4 };

/* A level's pixels are split like a chessboard's, since one colour is updated from the other. Pixel (x, y) is
 * at x / 2 of row y in the planes of colour (x + y) % 2, and each candidate has its planes. */
typedef struct rn_beliefs {
    int width, height, pitch, plane;
    int count;       /* of candidates */
    int *candidates; /* the cost of the data, above 16 bits of the disparity's index */
    int *messages;   /* a byte each from the left, the right, above and below */
} rn_beliefs;

/* Keeps the best of the parent's candidates, or without a parent of all disparities. A pixel's cost is `gain`
 * times that of some samples of its block. Launched over half of the width, the height and both colours. */
typedef struct select_candidates_args {
    rn_pair pair;
    rn_beliefs level, parent;
    int shift, gain, samples;
    int places[RN_SAMPLES][2];
    int colour_cost, census_cost;
} select_candidates_args;
RN_DECLARE_KERNEL(select_candidates);

/* With AVX2, messages are `paired` in 16 bits if no change of disparity costs more than this. */
enum { RN_PAIRED_COST = 65536 - 256 };

/* Launched over half of the width, the height, and the groups of candidates. */
typedef struct pass_messages_args {
    rn_beliefs level;
    int colour, step, jump;
    bool paired;
    int group; /* RN_TARGETS, or if paired or on a GPU perhaps twice that */
} pass_messages_args;
RN_DECLARE_KERNEL(pass_messages);

/* Launched over the pixels. */
typedef struct choose_beliefs_args {
    rn_pair pair;
    rn_beliefs level;
} choose_beliefs_args;
RN_DECLARE_KERNEL(choose_beliefs);

#endif
