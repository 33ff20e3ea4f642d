/* Sizes and memory. All of a merge's device memory is one block, so the budget is checked against the very
 * code that cuts it up. */
#include <stdlib.h>

#include "burst/merge.h"
#include "burst/warp_kernel.h"

enum {
    SMALLEST_LEVEL = 2 * RN_THUMBNAIL, /* the pyramid ends at the first level that is no longer than this */
    LEAST_BAND = 16,                   /* rows */
    LEAST_SLOTS = 3                    /* the reference and a pair */
};

/* The sensor pixels of a band when memory is ample. Taller bands spend less on margins and launches, but cost
 * more than that where they take fresh host pages: on a CPU, and in a sink. */
static const double host_band = 1.6e6, gpu_band = 16e6;

static void size_levels(rn_merge_state *m) {
    const int longer = rn_max(m->sensor.width, m->sensor.height);
    for (int i = 0;; i++) {
        rn_level *level = &m->level[i];
        const float size = (float)(2 << i);
        level->width = m->sensor.width >> (i + 1);
        level->height = m->sensor.height >> (i + 1);
        level->pitch = rn_round_up(level->width + 1, RN_MAX_LANES);
        level->aligned_pitch = rn_round_up(rn_aligned_side(level->width), RN_MAX_LANES);
        level->tiles_x = rn_ceil_div(level->width, RN_TILE);
        level->tiles_y = rn_ceil_div(level->height, RN_TILE);
        level->step = 2 * size / (float)longer;
        level->origin_x = (size - (float)m->sensor.width) / (float)longer;
        level->origin_y = (size - (float)m->sensor.height) / (float)longer;
        m->top_level = i;
        const bool small = rn_max(level->width, level->height) <= SMALLEST_LEVEL;
        if (i > 0 && (small || rn_min(level->width, level->height) < 8)) break;
    }
    const int nodes_x = m->level[0].tiles_x + 2;
    m->flow_layout = (rn_flow_layout){nodes_x, m->level[0].tiles_y + 2, rn_round_up(nodes_x, RN_MAX_LANES)};
}

static rn_band take_band(rn_arena *arena, int planes, int width, int height, int rows, int margin) {
    const int left = rn_round_up(margin, RN_MAX_LANES);
    rn_band band = {.width = width, .height = height, .rows = rows};
    band.pitch = rn_round_up(left + width + margin, RN_MAX_LANES) + 3 * RN_MAX_LANES;
    band.plane = (size_t)band.pitch * (size_t)rows;
    float *data = rn_arena_take_padded(arena, band.plane * (size_t)planes, sizeof(float));
    band.data = data ? data + left : NULL;
    return band;
}

static void take_slot(const rn_merge_state *m, rn_arena *arena, rn_slot *slot) {
    *slot = (rn_slot){.frame = -1};
    slot->colour =
        rn_arena_take_padded(arena, (size_t)RN_COLOURS * m->level[1].pitch * m->level[1].height, 2);
    for (int i = 0; i <= m->top_level; i++)
        slot->luma[i] = rn_arena_take_padded(arena, (size_t)m->level[i].pitch * m->level[i].height, 2);
}

static void take_aligned(const rn_merge_state *m, rn_arena *arena, rn_slot *slot) {
    for (int i = 0; i <= m->top_level; i++)
        slot->aligned[i] = rn_arena_take_padded(
            arena, (size_t)m->level[i].aligned_pitch * rn_aligned_side(m->level[i].height), 2);
}

static void take_motion(rn_merge_state *m, rn_arena *arena) {
    const size_t frames = (size_t)m->count, pairs = (size_t)m->pair_count;
    const size_t field = rn_field_size(&m->level[0]), plane = (size_t)rn_field_pitch(&m->level[0]);
    m->motions = rn_arena_take_padded(arena, frames, sizeof(rn_motion));
    m->totals = rn_arena_take_padded(arena, frames, sizeof(float));
    m->fields = rn_arena_take_padded(arena, frames * field, sizeof(float));
    m->flows = rn_arena_take_padded(arena, frames * rn_flow_size(&m->flow_layout), sizeof(float));
    for (int i = 0; i < 2; i++)
        m->coarse_fields[i] =
            rn_arena_take_padded(arena, RN_BATCH * rn_field_size(&m->level[1]), sizeof(float));
    m->spectrum = rn_arena_take_padded(arena, (size_t)2 * RN_THUMBNAIL * RN_THUMBNAIL, sizeof(float));
    m->peaks = rn_arena_take_padded(arena, (size_t)RN_BATCH * RN_ANGLES, sizeof(rn_peak));
    m->noise_samples = rn_arena_take_padded(arena, RN_MAX_NOISE_BLOCKS, sizeof(rn_noise_sample));
    if (m->options.quality != RN_QUALITY_FAST) {
        m->second_flows = rn_arena_take_padded(arena, frames * rn_flow_size(&m->flow_layout), sizeof(float));
        m->survey_count = rn_realigns(m) ? m->count : rn_min(m->count, RN_BATCH);
        m->surveys = rn_arena_take_padded(
            arena, (size_t)m->survey_count * RN_LAYERS * rn_survey_size(&m->level[0]), sizeof(float));
    }
    if (m->pair_count < m->count) return; /* pairs with the reference alone leave nothing to solve */
    m->device_pairs = rn_arena_take_padded(arena, pairs, sizeof(rn_pair));
    m->measured = rn_arena_take_padded(arena, pairs * field, sizeof(float));
    m->pair_weights = rn_arena_take_padded(arena, pairs * plane, sizeof(float));
    m->solver_vectors =
        rn_arena_take_padded(arena, (size_t)RN_SOLVER_VECTORS * 2 * frames * plane, sizeof(float));
}

static void take_findings(rn_merge_state *m, rn_arena *arena) {
    m->blocks = rn_arena_take_padded(arena, (size_t)m->count * RN_BLOCKS, sizeof(rn_swatch));
    m->plateaus = rn_arena_take_padded(arena, (size_t)rn_plateau_parts(m), sizeof(float));
    if (m->options.details)
        m->agreement = rn_arena_take_padded(arena, (size_t)RN_MAP_SIDE * RN_MAP_SIDE, sizeof(float));
    if (m->options.keep_defects || m->source->full_colour) return;
    m->defects = rn_arena_take_padded(arena, (size_t)m->level[0].pitch * 2 * m->sensor.height, 1);
    m->defect_counts = rn_arena_take_padded(arena, (size_t)rn_defect_tiles(m) + 1, sizeof(float));
}

static void take_bands(rn_merge_state *m, rn_arena *arena) {
    const rn_band_rows rows = rn_band_capacity(m, m->band_rows);
    const int width = m->sensor.width, height = m->sensor.height, margin = rn_picture_margin(m);
    const size_t batch = (size_t)rn_min(rn_cache_batch_size(m), m->count);
    m->masks = (rn_masks){.pitch = m->level[0].pitch, .plane = (size_t)m->level[0].pitch * rows.masks};
    m->masks.data = rn_arena_take_padded(arena, batch * m->masks.plane, 1);
    m->parts = rn_arena_take_padded(
        arena, batch * rn_max(rn_sharpness_parts(m), rn_mask_parts(m, rows.masks)), sizeof(float));
    const bool moments = rn_has_moments(m);
    m->sums = take_band(arena, moments && !m->enlarging ? RN_MOMENT_SUMS : RN_SENSOR_SUMS, width, height,
                        rows.sums, 0);
    m->fine_sums = take_band(arena, moments ? RN_MOMENT_SUMS : RN_FINE_SUMS, m->summary.width,
                             m->summary.height, rows.fine_sums, 0);
    m->pictures[0] = take_band(arena, RN_PICTURE_PLANES, width, height, rows.picture, margin);
    if (m->model) {
        m->fine_picture =
            take_band(arena, RN_PICTURE_PLANES, m->summary.width, m->summary.height, rows.fine_sums, 0);
        m->restorer = rn_restorer_take(m->context, arena, &m->model->shape, m->summary.width, m->band_rows);
    } else {
        m->pictures[1] = take_band(arena, RN_PICTURE_PLANES, width, height, rows.picture, margin);
        m->quality = take_band(arena, RN_QUALITY_PLANES, width, height, rows.picture, margin);
    }
    if (m->result) return;
    const rn_type widest = m->sink->u16_headroom ? RN_F32 : m->sink->type;
    m->band = rn_array_wrap(NULL, widest, m->context->device, m->summary.width, m->band_rows, 3);
    m->band.data = rn_arena_take_padded(arena, (size_t)m->band_rows, (size_t)m->band.row_stride);
}

/* The copies come last: where the source's own pixels are used, theirs are never touched and cost no pages.
 */
static size_t lay_out(rn_merge_state *m, char *base) {
    rn_arena arena = {base, 0};
    rn_slot unused;
    take_motion(m, &arena);
    take_findings(m, &arena);
    for (int i = 0; i < m->slot_count; i++) take_slot(m, &arena, base ? &m->slots[i] : &unused);
    rn_arena shared =
        arena; /* the reference is chosen before alignment, which is over before the first band */
    for (int i = 0; i < m->slot_count; i++) take_aligned(m, &shared, base ? &m->slots[i] : &unused);
    m->band_memory = rn_arena_take(&arena, 0);
    if (rn_realigns(m)) { /* drafts come in between */
        rn_merge_state draft = rn_draft_of(m);
        rn_arena drafting = arena;
        take_bands(&draft, &drafting);
        if (drafting.bytes > shared.bytes) shared = drafting;
    }
    take_bands(m, &arena);
    if (shared.bytes > arena.bytes) arena = shared;
    for (int i = 0; i < m->slot_count; i++)
        (base ? &m->slots[i] : &unused)->copy = rn_arena_take_padded(
            &arena, (size_t)m->sensor.width * m->sensor.height, m->source->full_colour ? 6 : 2);
    return arena.bytes;
}

void rn_plan_draft(rn_merge_state *draft) {
    rn_arena arena = {draft->band_memory, 0};
    take_bands(draft, &arena);
}

static size_t bytes_needed(rn_merge_state *m, int slots, int band_rows) {
    m->slot_count = slots;
    m->band_rows = band_rows;
    const size_t for_sink =
        m->sink->bytes + m->sink->bytes_per_pixel * (size_t)m->summary.width * (size_t)band_rows;
    const size_t for_source = m->context->device == RN_CPU ? (size_t)slots * m->source->frame_overhead : 0;
    return lay_out(m, NULL) + for_sink + for_source;
}

/* The tallest band up to `most` rows that fits, evened out over the image; 0 if none does. */
static int tallest_band(rn_merge_state *m, int slots, int most, size_t budget) {
    const int height = m->summary.height;
    for (int bands = rn_ceil_div(height, most);; bands += 1 + bands / 8) {
        const int rows = rn_max(rn_ceil_div(height, bands), LEAST_BAND);
        if (bytes_needed(m, slots, rows) <= budget) return rows;
        if (rows == LEAST_BAND) return 0;
    }
}

/* Keeps every frame if that fits. Otherwise each band reads the burst again, so bands are made as tall as
 * they can be, and what is left holds frames. */
static rn_status divide_budget(rn_merge_state *m, size_t budget) {
    const int count = m->count, least_slots = rn_min(count, LEAST_SLOTS);
    const bool on_host = m->context->device == RN_CPU || m->sink->bytes_per_pixel;
    const int ample = (int)((on_host ? host_band : gpu_band) / m->sensor.width * m->options.scale);
    if (tallest_band(m, count, rn_max(ample, 8 * LEAST_BAND), budget)) return RN_OK;
    const int rows = tallest_band(m, least_slots, m->summary.height, budget);
    if (!rows)
        return rn_fail(
            m->context, RN_ERROR_MEMORY, "this merge needs at least %zu MB of memory, and has %g MB",
            bytes_needed(m, least_slots, LEAST_BAND) / 1000000 + 1, (double)(budget - budget % 100000) / 1e6);
    int slots = least_slots;
    while (slots <= RN_BATCH && slots < count && bytes_needed(m, slots + 1, rows) <= budget) slots++;
    bytes_needed(m, slots, rows);
    return RN_OK;
}

rn_status rn_merge_plan(rn_merge_state *m) {
    size_levels(m);
    m->pair_count = rn_list_pairs(m, 0, NULL);
    size_t budget = m->options.memory;
    if (!budget) RN_TRY(rn_default_budget(m->context, &budget));
    RN_TRY(divide_budget(m, budget));

    m->slots = calloc((size_t)m->slot_count, sizeof *m->slots);
    m->pairs = calloc((size_t)m->pair_count + 1, sizeof *m->pairs);
    m->members = calloc((size_t)m->count, sizeof *m->members);
    m->host_blocks = malloc((size_t)m->count * RN_BLOCKS * sizeof *m->host_blocks);
    if (!m->slots || !m->pairs || !m->members || !m->host_blocks)
        return rn_fail(m->context, RN_ERROR_MEMORY, "out of memory");
    for (int i = 0; i < m->count; i++) m->members[i] = (rn_member){.index = i, .brightness = 1};
    void *block;
    RN_TRY(rn_scratch_take(m->context, lay_out(m, NULL), &block));
    lay_out(m, block);
    return RN_OK;
}
