#include "pieces.h"

#include "arcs.h"

#define PIECE_PIXELS 8.0f

enum { MOST_PIECES = 4096, MARKER_PIECES = 3 };

/* The four points about each segment of a group, each with its width. */
typedef struct group_points {
    quad points[4][MAX_LANES];
    int32_t before[MAX_LANES], after[MAX_LANES], is_hair[MAX_LANES];
} group_points;

static void fetch_points(const segments *strands, binned_segment entry, size_t lane,
                         group_points *group) {
    const strand_layer *layer = layer_of_segment(strands, entry.segment);
    const curves_view *curves = &layer->curves;
    size_t point = point_of_segment(strands, entry.segment);
    size_t past = (size_t)curves->offsets[entry.curve + 1];
    bool before = point > (size_t)curves->offsets[entry.curve];
    bool after = point + 2 < past;
    size_t next = point + (point + 1 < past);
    quad from = quad_load(curves->P + point);
    quad to = quad_load(curves->P + next);
    from[3] = curves->width ? curves->width[point] : strands->picture->set->look.default_width;
    to[3] = curves->width ? curves->width[next] : from[3];
    group->points[0][lane] = quad_load(curves->P + point - before);
    group->points[1][lane] = from;
    group->points[2][lane] = to;
    group->points[3][lane] = quad_load(curves->P + next + after);
    group->before[lane] = -before;
    group->after[lane] = -after;
    group->is_hair[lane] = -(layer->kind == LAYER_HAIR);
}

LANE_INLINE arcs arcs_in_tile(const shot *picture, const group_points *group, size_t first,
                              const tile *canvas) {
    places points[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        vquat loaded = quads_to_lanes(group->points[i] + first);
        points[i] = project_points(picture, vquat_vector(loaded), loaded.w,
                                   vint_load(group->is_hair + first));
        points[i].x -= (float)canvas->left;
        points[i].y -= (float)canvas->top;
    }
    return arcs_through(picture, points, vint_load(group->before + first),
                        vint_load(group->after + first));
}

LANE_INLINE vfloat count_pieces(const arcs *curves, int samples) {
    vfloat x = curves->to.x - curves->from.x;
    vfloat y = curves->to.y - curves->from.y;
    vfloat longest = vfloat_max(vfloat_all(PIECE_PIXELS * (float)samples), 4 * curves->from.radius);
    vfloat for_length = vfloat_sqrt(x * x + y * y) / longest;
    vquat bends = {curves->bend_x[0], curves->bend_y[0], curves->bend_x[1], curves->bend_y[1]};
    vfloat for_bends = 0.7f * vfloat_sqrt(vfloat_sqrt(vquat_dot(bends, bends)));
    vfloat extra = vfloat_clamp(vfloat_max(for_length, for_bends), 0, MOST_PIECES);
    return vfloat_from_ints(1 + vint_from_floats(extra));
}

static bool make_room(mane_call *call, piece_queue *queue) {
    if (queue->count + MARKER_PIECES * MAX_LANES > queue->capacity) {
        size_t capacity = 2 * (size_t)queue->capacity + 4096;
        queue->pieces = mane_scratch_resize(call, queue->pieces, capacity, sizeof(piece));
        queue->next = mane_scratch_resize(call, queue->next, capacity, sizeof(int32_t));
        queue->capacity = (int32_t)capacity;
    }
    return queue->pieces && queue->next;
}

static inline piece *add_piece(piece_queue *queue, int bucket) {
    int32_t index = queue->first_unused;
    if (index == NO_PIECE) {
        index = queue->count++;
    } else {
        queue->first_unused = queue->next[index];
    }
    bucket = bucket > queue->first_bucket ? bucket : queue->first_bucket;
    queue->next[index] = queue->heads[bucket];
    queue->heads[bucket] = index;
    return &queue->pieces[index];
}

static quad place_in_lane(const places *all, size_t lane) {
    return (quad){all->x[lane], all->y[lane], all->nearness[lane], all->radius[lane]};
}

/* A root is a dot. A bond or a contact is two, with a thinner line between them. */
static void queue_marker(const segments *strands, binned_segment entry, quad from, quad to,
                         piece_queue *queue) {
    piece dot = {from, from, ON_MARKER, ON_MARKER, entry.segment, entry.curve};
    if (layer_of_segment(strands, entry.segment)->kind == LAYER_ROOTS) {
        *add_piece(queue, depth_bucket(queue, entry.nearness)) = dot;
        return;
    }
    piece line = dot;
    line.from = from * (quad){1, 1, 1, 0.5f};
    line.to = to * (quad){1, 1, 1, 0.5f};
    *add_piece(queue, 0) = line;
    *add_piece(queue, 0) = dot;
    dot.from = dot.to = to;
    *add_piece(queue, 0) = dot;
}

/* Perspective correction: equal steps on the screen are not equal in the scene. */
LANE_INLINE vfloat share_in_scene(const arcs *curves, vfloat t, places at) {
    return t * curves->to.nearness / at.nearness;
}

/* Queues piece `number` of each segment that has one. Returns whether any has more. */
LANE_INLINE bool queue_next_pieces(const arcs *curves, vfloat counts, float number,
                                   const binned_segment *entries, piece_queue *queue) {
    vfloat begin = number / counts;
    vfloat end = (number + 1) / counts;
    places from = arcs_at(curves, begin);
    places to = arcs_at(curves, end);
    extents bounds = stroke_extents(from, to);
    uint32_t bits = vint_bits((counts > number) & (bounds.right >= 0) & (bounds.bottom >= 0) &
                              (bounds.left < (float)TILE_SIZE) & (bounds.top < (float)TILE_SIZE));
    vfloat behind =
        (queue->nearest - 0.5f * (from.nearness + to.nearness)) * queue->buckets_per_nearness;
    int32_t buckets[LANES];
    vint_store(buckets, vint_from_floats(vfloat_clamp(behind, 1, DEPTH_BUCKETS - 1)));
    vquat listed = quads_to_lanes(entries);
    quad parts[3][LANES];
    lanes_to_quads((vquat){from.x, from.y, from.nearness, from.radius}, parts[0]);
    lanes_to_quads((vquat){to.x, to.y, to.nearness, to.radius}, parts[1]);
    lanes_to_quads((vquat){share_in_scene(curves, begin, from), share_in_scene(curves, end, to),
                           listed.z, listed.w},
                   parts[2]);
    for (; bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        piece *added = add_piece(queue, buckets[lane]);
        added->from = parts[0][lane];
        added->to = parts[1][lane];
        quad_store((char *)added + offsetof(piece, begin), parts[2][lane]);
    }
    return vint_any(counts > number + 1);
}

bool KERNEL(queue_pieces)(const segments *strands, const binned_segment *entries, size_t count,
                          const tile *canvas, piece_queue *queue) {
    const shot *picture = strands->picture;
    group_points group;
    binned_segment padded[MAX_LANES];
    for (size_t i = 0; i < MAX_LANES; i++) {
        padded[i] = entries[i < count ? i : 0];
        fetch_points(strands, padded[i], i, &group);
    }
    arcs curves[GROUP_VECTORS];
    vfloat counts[GROUP_VECTORS];
    bool more = make_room(picture->call, queue);
    for (size_t v = 0; more && v < GROUP_VECTORS; v++) {
        vint used = lane_numbers() + (int32_t)(v * LANES) < (int32_t)count;
        vint is_hair = vint_load(group.is_hair + v * LANES);
        curves[v] = arcs_in_tile(picture, &group, v * LANES, canvas);
        counts[v] = vfloat_where(used & is_hair, count_pieces(&curves[v], picture->view->samples));
        for (uint32_t bits = vint_bits(used & ~is_hair); bits; bits &= bits - 1) {
            size_t lane = (size_t)__builtin_ctz(bits);
            queue_marker(strands, padded[v * LANES + lane], place_in_lane(&curves[v].from, lane),
                         place_in_lane(&curves[v].to, lane), queue);
        }
    }
    for (int number = 0; more && make_room(picture->call, queue); number++) {
        more = false;
        for (size_t v = 0; v < GROUP_VECTORS; v++) {
            more |=
                queue_next_pieces(&curves[v], counts[v], (float)number, padded + v * LANES, queue);
        }
    }
    return queue->pieces && queue->next;
}
