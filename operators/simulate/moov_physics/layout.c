#include "layout.h"

#include "space_order.h"

#define MAX_ROWS (INT32_MAX / 2 / BLOCK_WIDTH)

/* Returns how many blocks the sorted strands make, and fills them unless `blocks` is NULL. */
static size_t deal_strands(const placed_item *strands, size_t count, strand_block *blocks,
                           size_t *row_count) {
    size_t block_count = 0;
    *row_count = 0;
    for (size_t next = 0; next < count; block_count++) {
        uint32_t point_count = strands[next].group;
        strand_block block = {.point_count = (int32_t)point_count,
                              .first_row = (int32_t)(*row_count % MAX_ROWS)};
        for (size_t lane = 0; lane < BLOCK_WIDTH; lane++) {
            if (next < count && strands[next].group == point_count) {
                block.strand_count++;
                next++;
            }
            block.strand[lane] = strands[next - 1].item;
        }
        if (blocks) {
            blocks[block_count] = block;
        }
        *row_count += point_count;
    }
    return block_count;
}

bool add_layout(mane_call *call, mane_value *state, const curves_view *hair) {
    placed_item *strands = mane_scratch(call, hair->curve_count, sizeof *strands);
    if (!strands) {
        return false;
    }
    size_t count = 0;
    for (size_t curve = 0; curve < hair->curve_count; curve++) {
        size_t points = curve_point_count(hair, curve);
        if (points >= 2) {
            strands[count++] =
                (placed_item){hair->P[hair->offsets[curve]], (uint32_t)points, (int32_t)curve};
        }
    }
    if (!sort_in_space(call, strands, count)) {
        return false;
    }
    size_t row_count = 0;
    size_t block_count = deal_strands(strands, count, NULL, &row_count);
    if (row_count >= MAX_ROWS) {
        return mane_fail(call, "the hair has too many points to simulate; simulate sparse guides "
                               "and let the hair follow them with adopt_guides");
    }
    strand_block *blocks = mane_add(call, state, MANE_WHOLE, "blocks", MANE_I32,
                                    sizeof *blocks / sizeof(int32_t), block_count);
    int32_t *block_of_row = add_ints(call, state, MANE_WHOLE, "block_of_row", row_count);
    if (!blocks || !block_of_row) {
        return false;
    }
    deal_strands(strands, count, blocks, &row_count);
    for (size_t block = 0; block < block_count; block++) {
        for (int32_t row = 0; row < blocks[block].point_count; row++) {
            *block_of_row++ = (int32_t)block;
        }
    }
    return true;
}

bool share_layout(mane_call *call, mane_value *state, const mane_value *before) {
    return mane_share(call, state, MANE_WHOLE, "blocks",
                      mane_get(call, before, MANE_WHOLE, "blocks")) &&
           mane_share(call, state, MANE_WHOLE, "block_of_row",
                      mane_get(call, before, MANE_WHOLE, "block_of_row"));
}

layout view_layout(const mane_call *call, const mane_value *state) {
    layout out = {.blocks = array_data(call, state, MANE_WHOLE, "blocks"),
                  .block_of_row = array_data(call, state, MANE_WHOLE, "block_of_row"),
                  .block_count = array_count(call, state, MANE_WHOLE, "blocks")};
    if (out.block_count > 0) {
        const strand_block *last = &out.blocks[out.block_count - 1];
        out.longest = (size_t)last->point_count;
        out.row_count = (size_t)last->first_row + out.longest;
    }
    return out;
}
