/* Searches and pulls in turn, until a whole search reaches no lack. */
#include "segment/push_kernel.h"
#include "segment/solve.h"

/* Both parts of a cycle grow by a launch every other cycle, as what is left has further to go. */
enum { FIRST_PULLS = 6, STEPS = 12 };

static rn_status launch(rn_context *context, const rn_kernel *kernel, spread_heights_args *args) {
    args->launch++;
    return rn_launch(context, kernel, args, args->grid.width, args->grid.height, 1);
}

rn_status rn_push_relabel(rn_context *context, const rn_grid *grid, bool *solved) {
    const rn_tile tiles = rn_tiles(RN_KERNEL_FOR(context, pull_flow), grid->width, grid->height, 1);
    const size_t count = (size_t)tiles.x * (size_t)tiles.y,
                 flags = 2 * count * sizeof(int) + sizeof(rn_push_news);
    const int most_launches = 600 + 40 * (tiles.x + tiles.y);
    const int first_spreads = rn_clamp((tiles.x + tiles.y) / 14, 2, 7);
    spread_heights_args args = {.grid = *grid, .steps = STEPS};
    RN_TRY(rn_scratch_take(context, (size_t)grid->pitch * (size_t)grid->height * sizeof(int),
                           (void **)&args.heights));
    RN_TRY(rn_scratch_take(context, flags, (void **)&args.due[0]));
    RN_TRY(rn_clear(context, args.due[0], flags));
    args.due[1] = args.due[0] + count, args.news = (rn_push_news *)(args.due[1] + count);

    *solved = false;
    for (int cycle = 0; args.launch < most_launches; cycle++) {
        const int start = args.launch + 1;
        rn_push_news news;
        do {
            for (int i = 0; i < first_spreads + cycle / 2; i++) {
                args.fresh = args.launch < start;
                RN_TRY(launch(context, RN_KERNEL_FOR(context, spread_heights), &args));
            }
            RN_TRY(rn_download(context, &news, args.news, sizeof news));
            *solved = news.pulling < start && news.spreading < args.launch;
            if (*solved) return RN_LAUNCH(context, mark_sides, &args, grid->pitch, grid->height, 1);
        } while (news.pulling < start && args.launch < most_launches);
        for (int i = 0; i < FIRST_PULLS + cycle / 2; i++) {
            args.due_from = i ? args.launch : start;
            RN_TRY(launch(context, RN_KERNEL_FOR(context, pull_flow), &args));
        }
    }
    return RN_OK;
}
