/* The residual graph of a cut. A solver moves flow in it until no node with an excess reaches one with a
 * lack. The source's side is then what the excesses reach. Terminals may change between solutions, which keep
 * the flow. */
#ifndef RN_SEGMENT_GRID_H
#define RN_SEGMENT_GRID_H

#include "core/view.h"

/* Pixel (x, y) is node y pitch + x. Each row ends in at least one spare node, which has only zeros. */
typedef struct rn_grid {
    int width, height, pitch, directions;
    int *excess;    /* below 0, a lack */
    uint32_t *room; /* for each node, that of its edges outwards */
    uint8_t *sides; /* a solver's result: 255 for the source's; a byte before and after may be read */
} rn_grid;

/* With edges below this, and terminals within what eight of them hold, no excess can overflow. */
enum { RN_LIGHT_EDGE = 1 << 27, RN_FIRM_TERMINAL = 8 * (RN_LIGHT_EDGE - 1) + 1 };

/* A digit for each direction, the first lowest. */
RN_INLINE int rn_step_x(int direction) { return (int)(0x20021012U >> 4 * direction & 3) - 1; }
RN_INLINE int rn_step_y(int direction) { return (int)(0x00220121U >> 4 * direction & 3) - 1; }
RN_INLINE int rn_step(int direction, int pitch) {
    return rn_step_y(direction) * pitch + rn_step_x(direction);
}
RN_INLINE int rn_opposite(int direction) { return direction ^ 2; }

RN_INLINE bool rn_grid_holds(const rn_grid *grid, int x, int y) {
    return (unsigned)x < (unsigned)grid->width && (unsigned)y < (unsigned)grid->height;
}

#endif
