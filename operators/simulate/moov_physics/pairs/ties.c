/* Makes the group holder's ties. A group's strands are put in spatial order, and each is tied to
 * the one before it and to its parent in a binomial tree. Ties are then mostly short, yet any two
 * strands are only a few apart, so the group holds as one. */
#include "links.h"

#include "../space_order.h"

/* A strand's points within the holder's range. */
typedef struct held_part {
    int32_t first, last;
} held_part;

static int32_t nearest_to_u(const links *all, held_part part, float u) {
    int32_t best = part.first;
    for (int32_t slot = part.first; slot <= part.last; slot++) {
        best = fabsf(all->u[slot] - u) < fabsf(all->u[best] - u) ? slot : best;
    }
    return best;
}

/* A range that falls between two points takes the nearer. */
static held_part held_part_of(const links *all, int32_t root) {
    const holder_settings *holder = &all->sim->settings.holder;
    const strand_block *block = block_of(&all->sim->layout, root);
    held_part whole = {root, root + block->point_count - 1};
    int32_t middle = nearest_to_u(all, whole, (holder->from + holder->to) / 2);
    held_part part = {middle, middle};
    const float rounding = 1e-5f;
    while (part.first > whole.first && all->u[part.first - 1] >= holder->from - rounding) {
        part.first--;
    }
    while (part.last < whole.last && all->u[part.last + 1] <= holder->to + rounding) {
        part.last++;
    }
    return part;
}

static bool tie_strands(links *all, int32_t root, int32_t other_root) {
    const shared_point *points = all->sim->shared.points;
    held_part part = held_part_of(all, root);
    held_part other = held_part_of(all, other_root);
    for (int32_t slot = part.first; slot <= part.last; slot++) {
        slot_pair slots = {slot, nearest_to_u(all, other, all->u[slot])};
        quad apart = points[slots.a].start - points[slots.b].start;
        if (!add_link(all,
                      (link){slots, .is_tie = true, .length = sqrtf(quad_dot(apart, apart))})) {
            return false;
        }
    }
    return true;
}

static size_t list_strands(const links *all, placed_item *strands) {
    const simulation *sim = all->sim;
    size_t count = 0;
    for (size_t i = 0; i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        for (size_t lane = 0; lane < (size_t)block->strand_count; lane++) {
            int32_t root = slot_of(block, lane, 0);
            int32_t held = held_part_of(all, root).first;
            int32_t group = group_in_slot(sim, sim->settings.holder.group, held);
            if (group >= 0) {
                strands[count++] = (placed_item){quad_to_vec3(sim->shared.points[held].start),
                                                 (uint32_t)group, root};
            }
        }
    }
    return count;
}

bool make_ties(links *all) {
    mane_call *call = all->sim->call;
    placed_item *strands = mane_scratch(call, all->sim->hair.curve_count, sizeof *strands);
    size_t count = strands ? list_strands(all, strands) : 0;
    if (!strands || !sort_in_space(call, strands, count)) {
        return false;
    }
    for (size_t i = 1, first = 0; i < count; i++) {
        if (strands[i].group != strands[first].group) {
            first = i;
            continue;
        }
        size_t parent = first + ((i - first) & (i - first - 1));
        if (!tie_strands(all, strands[i].item, strands[i - 1].item) ||
            (parent != i - 1 && !tie_strands(all, strands[i].item, strands[parent].item))) {
            return false;
        }
    }
    all->tied = true;
    return true;
}
