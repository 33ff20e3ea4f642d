/* Random numbers on the host. A stream depends on its key alone, so no generator's state needs saving. */
#ifndef RN_CORE_RANDOM_H
#define RN_CORE_RANDOM_H

#include <math.h>
#include <stdint.h>

#define RN_TURN 6.2831853f /* radians */

typedef struct rn_random {
    uint64_t state;
} rn_random;

/* SplitMix64 (Steele, Lea and Flood 2014). */
static inline uint64_t rn_bits(rn_random *r) {
    uint64_t z = r->state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static inline rn_random rn_stream(uint64_t key, uint64_t number) {
    rn_random r = {key};
    r.state = rn_bits(&r) ^ number;
    return (rn_random){rn_bits(&r)};
}

static inline float rn_uniform(rn_random *r, float low, float high) {
    return low + (high - low) * ((float)(rn_bits(r) >> 41) + 0.5f) * 0x1p-23f;
}

static inline float rn_log_uniform(rn_random *r, float low, float high) {
    return low * powf(high / low, rn_uniform(r, 0, 1));
}

static inline float rn_normal(rn_random *r) {
    const float size = sqrtf(-2 * logf(rn_uniform(r, 0, 1)));
    return size * cosf(rn_uniform(r, 0, RN_TURN));
}

static inline int rn_below(rn_random *r, int count) { return (int)(rn_bits(r) % (uint64_t)count); }
static inline bool rn_chance(rn_random *r, float p) { return rn_uniform(r, 0, 1) < p; }

#endif
