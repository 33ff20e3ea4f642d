/* One thread goes through the corners, and maps those that it keeps by cells too small to hold two. */
#ifndef RN_FEATURES_CPU_SPACING_H
#define RN_FEATURES_CPU_SPACING_H

INLINE void map_corners(const map_corners_args *a, rn_tile tile) { (void)a, (void)tile; }

INLINE void space_corners(const space_corners_args *a) {
    const int reach = (int)sqrt((double)(a->too_near - 1)), side = rn_max((int)(reach * M_SQRT1_2) + 1, 2);
    const int across = rn_ceil_div(a->width, side), count = rn_item_count(&a->strong);
    int kept = 0;
    for (const rn_item *corner = a->strong.data; corner < a->strong.data + count && kept < a->most;
         corner++) {
        const int x = (int)corner->word[2], y = (int)corner->word[1];
        const int left = rn_max(x - reach, 0) / side, right = rn_min(x + reach, a->width - 1) / side;
        const int top = rn_max(y - reach, 0) / side, bottom = rn_min(y + reach, a->height - 1) / side;
        int *own = &a->map[y / side * across + x / side];
        bool near = *own;
        for (int row = top; row <= bottom && !near; row++)
            for (const int *cell = a->map + row * across + left; cell <= a->map + row * across + right;
                 cell++)
                near |= *cell && is_too_near(a, &a->kept.data[*cell - 1], x, y);
        if (near) continue;
        a->kept.data[kept++] = *corner;
        *own = kept;
    }
    *a->kept.count = kept;
}

#endif
