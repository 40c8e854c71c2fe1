/* Continuous collision detection between a span and edges, four edges at a time. Two lines meet
 * when the volume that they span changes sign. A span meets an edge from outside only if the faces
 * at the edge both lie beyond it, so one that is already through a mesh can still leave. */
#include "span_contact.h"

#include "spatial/bvh_leaves.h"

#define BISECTIONS 12
/* In lengths of a span or an edge: a crossing at a shared end counts for both. */
#define END_MARGIN 1e-3f
/* The sine of the angle by which a face may rise in front of its edge. */
#define FLAT_WING 0.02f

/* The ends of the edges and of the span at one time, from the span's first end. */
typedef struct meeting {
    vvec3 start, edge, span;
} meeting;

typedef struct surveyor {
    const collider *mesh;
    span_path path;
    vec3 shift[2]; /* into the space that is searched, at both times */
    float travel;  /* no part of the span moves further against the mesh */
    int intervals;
    float first_time, squared_nearest, squared_clearance;
    span_survey found;
} surveyor;

LANE_INLINE meeting meeting_between(const meeting *a, const meeting *b, vfloat t) {
    return (meeting){vvec3_lerp(a->start, b->start, t), vvec3_lerp(a->edge, b->edge, t),
                     vvec3_lerp(a->span, b->span, t)};
}

LANE_INLINE vfloat volume_of(const meeting *at) {
    return vvec3_dot(vvec3_cross(at->span, at->edge), at->start);
}

static float wing_height(const collider *mesh, int32_t edge, float time, vec3 normal) {
    vec3 start = edge_corner(mesh, edge, time);
    vec3 run = vec3_normalize_or(vec3_sub(edge_corner(mesh, next_edge(edge), time), start), normal);
    vec3 wing = vec3_sub(edge_corner(mesh, next_edge(next_edge(edge)), time), start);
    wing = vec3_add_scaled(wing, run, -vec3_dot(wing, run));
    return vec3_dot(normal, vec3_normalize_or(wing, (vec3){0}));
}

static bool is_met_from_outside(const collider *mesh, int32_t edge, float time, vec3 normal) {
    int32_t twin = mesh->opposite[edge];
    return wing_height(mesh, edge, time, normal) < FLAT_WING &&
           (twin == NO_EDGE || wing_height(mesh, twin, time, normal) < FLAT_WING);
}

static edge_contact contact_with(const surveyor *self, int32_t edge, float on_edge, float along,
                                 vec3 normal) {
    vec3 ends[2][2];
    for (int time = 0; time < 2; time++) {
        ends[time][0] = edge_corner(self->mesh, edge, (float)time);
        ends[time][1] = edge_corner(self->mesh, next_edge(edge), (float)time);
    }
    vec3 from = vec3_lerp(ends[0][0], ends[0][1], on_edge);
    vec3 to = vec3_lerp(ends[1][0], ends[1][1], on_edge);
    return (edge_contact){true, vec3_lerp(from, to, self->path.time[1]), normal, vec3_sub(to, from),
                          clamp_float(along, 0, 1)};
}

/* Of the edges whose volume changes sign between two shares of the path. */
static void find_crossings(surveyor *self, const meeting ends[2], const int32_t *edges,
                           vint changes, vfloat early, vfloat late, vfloat side) {
    for (int i = 0; i < BISECTIONS; i++) {
        vfloat middle = (early + late) / 2;
        meeting at = meeting_between(&ends[0], &ends[1], middle);
        vint before = (volume_of(&at) > 0) == (side > 0);
        early = vfloat_select(before, middle, early);
        late = vfloat_select(before, late, middle);
    }
    meeting at = meeting_between(&ends[0], &ends[1], early);
    vvec3 across = vvec3_cross(at.span, at.edge);
    vfloat squared = vvec3_dot(across, across);
    vfloat along = vvec3_dot(vvec3_cross(at.start, at.edge), across) / squared;
    vfloat on_edge = vvec3_dot(vvec3_cross(at.start, at.span), across) / squared;
    vvec3 normal = vvec3_scale(across, vfloat_times_sign(1 / vfloat_sqrt(squared), -side));
    changes &= (vfloat_abs(along - 0.5f) < 0.5f + END_MARGIN) &
               (vfloat_abs(on_edge - 0.5f) < 0.5f + END_MARGIN) &
               (squared > 1e-6f * vvec3_dot(at.span, at.span) * vvec3_dot(at.edge, at.edge));
    for (uint32_t lanes = vint_bits(changes); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        float time = lerp_float(self->path.time[0], self->path.time[1], early[lane]);
        if (early[lane] < self->first_time &&
            is_met_from_outside(self->mesh, edges[lane], time, vvec3_lane(&normal, lane))) {
            self->first_time = early[lane];
            self->found.crossed = contact_with(self, edges[lane], on_edge[lane], along[lane],
                                               vvec3_lane(&normal, lane));
        }
    }
}

static void look_for_crossings(surveyor *self, const meeting ends[2], const int32_t *edges,
                               vint real) {
    vfloat side = volume_of(&ends[0]);
    for (int i = 0; i < self->intervals; i++) {
        vfloat early = vfloat_all((float)i / (float)self->intervals);
        vfloat late = vfloat_all((float)(i + 1) / (float)self->intervals);
        meeting at = meeting_between(&ends[0], &ends[1], late);
        vfloat later_side = volume_of(&at);
        vint changes = real & ((side > 0) != (later_side > 0));
        if (vint_any(changes)) {
            find_crossings(self, ends, edges, changes, early, late, side);
        }
        side = later_side;
    }
}

/* Returns the squared distances. */
static vfloat look_for_nearest(surveyor *self, const meeting *at, const int32_t *edges) {
    vfloat spans = vvec3_dot(at->span, at->span);
    vfloat runs = vvec3_dot(at->edge, at->edge);
    vfloat both = vvec3_dot(at->span, at->edge);
    vfloat to_span = vvec3_dot(at->span, at->start);
    vfloat to_edge = vvec3_dot(at->edge, at->start);
    vfloat along =
        vfloat_clamp((to_span * runs - to_edge * both) / (spans * runs - both * both), 0, 1);
    vfloat on_edge = vfloat_clamp((along * both - to_edge) / runs, 0, 1);
    along = vfloat_clamp((on_edge * both + to_span) / spans, 0, 1);
    vvec3 away =
        vvec3_sub(vvec3_scale(at->span, along), vvec3_add_scaled(at->start, at->edge, on_edge));
    vfloat squared = vvec3_dot(away, away);
    uint32_t lanes = vint_bits(squared < self->squared_clearance);
    for (; lanes; lanes &= lanes - 1) {
        self->squared_clearance = min_float(self->squared_clearance, squared[__builtin_ctz(lanes)]);
    }
    lanes = vint_bits((squared < self->squared_nearest) & (along > 0) & (along < 1) &
                      (squared > 1e-10f));
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        vec3 normal = vec3_scale(vvec3_lane(&away, lane), 1 / sqrtf(squared[lane]));
        if (squared[lane] < self->squared_nearest &&
            is_met_from_outside(self->mesh, edges[lane], self->path.time[1], normal)) {
            self->squared_nearest = squared[lane];
            self->found.nearest =
                contact_with(self, edges[lane], on_edge[lane], along[lane], normal);
        }
    }
    return squared;
}

static void survey_leaf(void *user, const bvh_leaf *at_start, const bvh_leaf *at_end) {
    surveyor *self = user;
    const span_path *path = &self->path;
    vvec3 corners[2][3];
    for (int time = 0; time < 2; time++) {
        for (int k = 0; k < 3; k++) {
            corners[time][k] = leaf_corners(at_start, at_end, k, path->time[time]);
        }
    }
    vec3 first_ends[2] = {vec3_add(path->from[0], self->shift[0]),
                          vec3_add(path->to[0], self->shift[1])};
    vec3 spans[2] = {vec3_sub(path->from[1], path->from[0]), vec3_sub(path->to[1], path->to[0])};
    for (int k = 0; k < 3; k++) {
        meeting ends[2];
        for (int time = 0; time < 2; time++) {
            ends[time] = (meeting){vvec3_sub(corners[time][k], vvec3_all(first_ends[time])),
                                   vvec3_sub(corners[time][(k + 1) % 3], corners[time][k]),
                                   vvec3_all(spans[time])};
        }
        vint edges = 3 * vint_load(at_start->triangle) + k;
        int32_t numbers[LANES];
        vint_store(numbers, edges);
        vfloat squared = look_for_nearest(self, &ends[1], numbers);
        vint near = squared <= self->travel * self->travel;
        if (vint_any(near)) {
            look_for_crossings(self, ends, numbers, near);
        }
    }
}

span_survey survey_span(const collider *mesh, span_path path, float sight) {
    surveyor self = {mesh, path, .first_time = INFINITY, .squared_nearest = sight * sight,
                     .squared_clearance = sight * sight};
    bounds box = NO_BOUNDS;
    float duration = path.time[1] - path.time[0];
    for (int time = 0; time < 2; time++) {
        self.shift[time] = searched_place(mesh, (vec3){0}, path.time[time]);
    }
    for (int end = 0; end < 2; end++) {
        vec3 to = vec3_add(path.to[end], self.shift[1]);
        vec3 margin = {sight, sight, sight};
        box = bounds_with_point(box, vec3_add(path.from[end], self.shift[0]));
        box = bounds_joined(box, (bounds){vec3_sub(to, margin), vec3_add(to, margin)});
        vec3 move =
            vec3_add_scaled(vec3_sub(path.to[end], path.from[end]), mesh->mean_motion, -duration);
        self.travel = max_float(self.travel, 1.01f * vec3_length(move) + mesh->spread * duration);
    }
    /* The volume is a cubic in time, and can change sign twice if the span swings far. */
    vec3 before = vec3_sub(path.from[1], path.from[0]);
    vec3 after = vec3_sub(path.to[1], path.to[0]);
    self.intervals = vec3_distance_squared(before, after) > 0.02f * vec3_dot(after, after) ? 8 : 1;
    bvh_visit_leaves(searched_tree_from(mesh), &mesh->tree_to, path.time, box, survey_leaf, &self);
    self.found.clearance = sqrtf(self.squared_clearance);
    return self.found;
}
