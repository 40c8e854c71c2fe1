/* Packet traversal of the k-d tree: one query in each lane, and one walk for them all. */
#include "spatial/point_tree.h"

#define MOST_LEAVES (8 + LANES)
#define NONE INT32_MAX

typedef struct packet {
    vvec3 at, facing;
    vint group;
    /* The nearest so far, in order. The last has the reach, and one not yet found the index NONE.
     */
    vfloat squared[MOST_BUNDLED_POINTS];
    vint index[MOST_BUNDLED_POINTS];
    uint64_t group_bits;
    size_t last, used;
    bool filters;
    const query_bundle *bundle;
    const point_query *queries;
} packet;

LANE_INLINE void start_packet(packet *self, const query_bundle *bundle, size_t first) {
    self->bundle = bundle;
    self->queries = bundle->queries + first;
    self->used = bundle->count - first < LANES ? bundle->count - first : LANES;
    self->last = bundle->wanted - 1;
    self->group_bits = 0;
    self->filters = false;
    float numbers[7][LANES];
    int32_t groups[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t own = first + (lane < self->used ? lane : 0);
        const point_query *query = &bundle->queries[own];
        for (int axis = 0; axis < 3; axis++) {
            numbers[axis][lane] = (&query->at.x)[axis];
            numbers[3 + axis][lane] = bundle->faces ? (&bundle->facing[own].x)[axis] : 0;
        }
        numbers[6][lane] = query->radius * query->radius;
        groups[lane] = query->group;
        self->group_bits |= group_bit(query->group);
        self->filters |= query->accept != NULL;
    }
    memcpy(&self->at, numbers[0], sizeof self->at);
    memcpy(&self->facing, numbers[3], sizeof self->facing);
    self->group = vint_load(groups);
    for (size_t k = 0; k <= self->last; k++) {
        self->squared[k] = vfloat_load(numbers[6]);
        self->index[k] = vint_all(NONE);
    }
}

LANE_INLINE vfloat squared_to_box(const packet *self, const search_node *node) {
    vvec3 gap = vvec3_sub(
        vvec3_min(vvec3_max(self->at, vvec3_all(node->low)), vvec3_all(node->high)), self->at);
    return vvec3_dot(gap, gap);
}

LANE_INLINE vint comes_before(const packet *self, size_t k, vfloat squared, vint index) {
    return (squared < self->squared[k]) |
           ((squared == self->squared[k]) & (index < self->index[k]));
}

LANE_INLINE vint admitted(const packet *self, const point_search *search, int32_t index,
                          vint among) {
    if (search->groups) {
        among &= self->group == search->groups[index];
    }
    if (self->bundle->faces) {
        among &=
            vvec3_dot(vvec3_all(search->normals[index]), self->facing) > self->bundle->least_facing;
    }
    for (uint32_t lanes = self->filters ? vint_bits(among) : 0; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const point_query *query = &self->queries[(size_t)lane < self->used ? lane : 0];
        if (query->accept && !query->accept(query->user, index)) {
            among &= lane_numbers() != lane;
        }
    }
    return among;
}

LANE_INLINE void offer(packet *self, const point_search *search, const search_entry *entry) {
    vvec3 offset = vvec3_sub(vvec3_all(entry->at), self->at);
    vfloat squared = vvec3_dot(offset, offset);
    if (lanes_above(squared, self->squared[self->last]) == ALL_LANES) {
        return;
    }
    vint index = vint_all(entry->index);
    vint enters =
        admitted(self, search, entry->index, comes_before(self, self->last, squared, index));
    for (size_t k = self->last; k > 0; k--) {
        vint further = enters & comes_before(self, k - 1, squared, index);
        self->squared[k] = vfloat_select(further, self->squared[k - 1],
                                         vfloat_select(enters, squared, self->squared[k]));
        self->index[k] =
            vint_select(further, self->index[k - 1], vint_select(enters, index, self->index[k]));
        enters = further;
    }
    self->squared[0] = vfloat_select(enters, squared, self->squared[0]);
    self->index[0] = vint_select(enters, index, self->index[0]);
}

LANE_INLINE bool walk_tree(packet *self, const point_search *search) {
    uint32_t first_leaf = (uint32_t)1 << search->leaf_level;
    uint32_t pending[MAX_LEVELS + 1] = {1};
    size_t leaves = 0;
    for (size_t count = 1; count > 0;) {
        uint32_t next = pending[--count];
        const search_node *node = &search->nodes[next];
        if (!(node->group_bits & self->group_bits) ||
            lanes_above(squared_to_box(self, node), self->squared[self->last]) == ALL_LANES) {
            continue;
        }
        if (next < first_leaf) {
            const search_node *children = &search->nodes[2 * (size_t)next];
            bool second_is_nearer =
                squared_to_box(self, &children[1])[0] < squared_to_box(self, &children[0])[0];
            pending[count++] = 2 * next + !second_is_nearer;
            pending[count++] = 2 * next + second_is_nearer;
            continue;
        }
        if (++leaves > MOST_LEAVES) {
            return false;
        }
        size_t end = share_start(search, search->leaf_level, next - first_leaf + 1);
        for (size_t i = share_start(search, search->leaf_level, next - first_leaf); i < end; i++) {
            offer(self, search, &search->entries[i]);
        }
    }
    return true;
}

bool KERNEL(search_packet)(const point_search *search, query_bundle *bundle, size_t first) {
    packet self;
    start_packet(&self, bundle, first);
    if (!walk_tree(&self, search)) {
        return false;
    }
    for (size_t lane = 0; lane < self.used; lane++) {
        size_t count = 0;
        for (size_t k = 0; k <= self.last; k++) {
            bundle->found[first + lane][k] =
                (neighbour){self.squared[k][lane], self.index[k][lane]};
            count += self.index[k][lane] != NONE;
        }
        bundle->found_counts[first + lane] = count;
    }
    return true;
}
