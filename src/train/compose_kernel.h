#ifndef RN_TRAIN_COMPOSE_KERNEL_H
#define RN_TRAIN_COMPOSE_KERNEL_H

#include "core/kernel.h"

enum { RN_LIGHTS = 3 };
typedef enum rn_drawing { RN_NO_DRAWING, RN_LEAVES, RN_GRATING, RN_TEXT, RN_STARS } rn_drawing;

/* Positions are in pixels from the scene's centre. */
typedef struct rn_disc {
    float x, y, radius;
    float sharpness; /* 1 / the width of its edge */
} rn_disc;

typedef struct rn_view {
    const uint16_t *planes;
    int width, height;
    float map[2][3]; /* from the scene to the photo */
} rn_view;

/* A photo, another in a disc, a drawing in a second disc; then changes of colour, and lights. */
typedef struct rn_scene {
    rn_view view[2];
    rn_disc inset, drawn;
    float soft_colour; /* how far colour is blurred against luma; 1.5 leaves none of its finest detail */
    rn_drawing drawing;
    int key;                         /* if odd, the photo shows between the strokes of text or bars */
    float cosine, sine, size, shape; /* of the drawing */
    float ink[2][3], opacity, edge, colourful;
    float grain;
    float mix[3][4]; /* on code values, with an offset */
    float decoding;  /* from 0, which takes code values for light, to 1, which undoes sRGB's curve */
    struct {
        float x, y, falloff, light[3];
    } spot[RN_LIGHTS];
    float gain[3]; /* from light to the sensor's signal */
} rn_scene;

/* Paints square scenes as [scene][channel][row][column]. Launched over one, a layer each. */
typedef struct compose_args {
    const rn_scene *scenes;
    float *planes;
    int side;
} compose_args;
RN_DECLARE_KERNEL(compose);

#endif
