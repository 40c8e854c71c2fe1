/* How strands are dealt to SIMD lanes. Strands of one point count, near each other at the root,
 * make a block; row r of a block holds point r of each. The layout is the same on every
 * instruction set, and the state keeps it, so a kernel loads its lanes without gathering. */
#ifndef MOOV_LAYOUT_H
#define MOOV_LAYOUT_H

#include "values/geometry.h"

#define BLOCK_WIDTH 16

typedef struct strand_block {
    int32_t strand[BLOCK_WIDTH]; /* the last is repeated to fill the block */
    int32_t strand_count, point_count, first_row;
} strand_block;

/* Strands of fewer than two points are in no block. */
typedef struct layout {
    const strand_block *blocks;
    const int32_t *block_of_row;
    size_t block_count, row_count, longest;
} layout;

/* A point's number among those of all blocks. A strand's points follow each other, and a block has
 * the BLOCK_WIDTH slots of each of its rows. */
static inline int32_t slot_of(const strand_block *block, size_t lane, size_t point) {
    return block->first_row * BLOCK_WIDTH + (int32_t)lane * block->point_count + (int32_t)point;
}

static inline size_t slot_count(const layout *blocks) {
    return blocks->row_count * BLOCK_WIDTH;
}

static inline const strand_block *block_of(const layout *blocks, int32_t slot) {
    return &blocks->blocks[blocks->block_of_row[slot / BLOCK_WIDTH]];
}

static inline size_t strand_of(const layout *blocks, int32_t slot) {
    const strand_block *block = block_of(blocks, slot);
    return (size_t)block->strand[(slot - slot_of(block, 0, 0)) / block->point_count];
}

/* The slot's index among the hair's points. */
static inline size_t point_of(const layout *blocks, const int32_t *offsets, int32_t slot) {
    const strand_block *block = block_of(blocks, slot);
    int32_t along = (slot - slot_of(block, 0, 0)) % block->point_count;
    return (size_t)offsets[strand_of(blocks, slot)] + (size_t)along;
}

bool add_layout(mane_call *call, mane_value *state, const curves_view *hair);
bool share_layout(mane_call *call, mane_value *state, const mane_value *before);
layout view_layout(const mane_call *call, const mane_value *state);

#endif
