/* The lane vocabulary for lists and searches, where threads must tell each other what they found.
 *
 * Warps      WARP lanes act as one: a CPU's vector, or 32 threads. own_lane() is where a thread's begin.
 *            lane_bits has a bit for each lane of a mask, warp_total and warp_least reduce ints, and
 *            SYNC_WARP is SYNC within a warp; the whole warp must reach each of these. own_bits has the
 *            bits of a thread's own lanes alone. warp_sums replaces each of n vectors by its sum.
 *            own_total adds a thread's own lanes. store_bits puts a warp's mask in a row of bits, in order.
 * Counters   take_places adds to an int that all tiles share, and gives its value before; add_together gives
 *            nothing, and is quicker where threads meet. raise_to, swap_if, peek and poke are for those too,
 *            and add_wide and lower_wide for 64 bits. take_place, lower_own and add_to_bins are for what one
 *            CPU thread has to itself, such as SCRATCH. Sums of integers have no order, and a list made so
 *            is sorted before it is read. sync_any is SYNC, and tells whether any thread passed true.
 * Words      load_words reads aligned words as ints, and zeros after `count`. */
#ifndef RN_CORE_TEAM_H
#define RN_CORE_TEAM_H

#include "core/typed.h"

#ifdef __CUDACC__
#include "core/cuda/team.h"
#else
#include "core/cpu/team.h"
#endif

/* Visits the places of the bits that are set, lowest first. */
#define EACH_BIT(place, bits) \
    for (unsigned rest_ = (bits), place; rest_ && (place = lowest_bit(rest_), true); rest_ &= rest_ - 1)

#endif
