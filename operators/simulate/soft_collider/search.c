/* Walks the tree against itself, for the pairs of triangles that may touch in a substep.
 *
 * Boxes move with what they hold, so a motion that two share costs nothing. A surface meets itself
 * only where its normals oppose, so a box of normals clears all that is smooth at once. */
#include "rigid.h"

/* Between unit normals that are 85 degrees apart. */
#define OPPOSING_CHORD 1.35f
#define TASK_DEPTH 4
#define TASKS_PER_CHUNK 8

typedef struct box {
    quad low, high;
} box;

typedef struct volume {
    box at[2], normals;
    int32_t part, rigid;
    bool hot;     /* it has to be searched */
    bool foreign; /* all of it is of collision meshes */
} volume;

/* Of the tree's children: nodes, or the complements of leaves. */
typedef struct task {
    int32_t a, b;
    contact_list found;
} task;

typedef struct volumes {
    volume *nodes, *leaves, *triangles;
    box (*whole_way)[2]; /* each leaf's boxes in the first search */
    box *face_normals, *point_normals;
    bool *hot_points; /* for the rest of the way */
    int32_t *labels;  /* of the leaves' rigid motions, or NULL when they are not wanted */
    bool searched;
    task *tasks;
    size_t task_count, task_room;
} volumes;

typedef struct walk {
    const flesh *body;
    triangle_test *test;
    float reach;
} walk;

static const box NO_BOX = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};
static const box ANY_NORMAL = {{-1, -1, -1, 0}, {1, 1, 1, 0}};

static box joined(box a, box b) {
    return (box){quad_min(a.low, b.low), quad_max(a.high, b.high)};
}

static void join_volume(volume *all, const volume *one) {
    all->at[0] = joined(all->at[0], one->at[0]);
    all->at[1] = joined(all->at[1], one->at[1]);
    all->normals = joined(all->normals, one->normals);
    all->part = all->part == one->part ? all->part : MIXED_PARTS;
    all->rigid = all->rigid == one->rigid ? all->rigid : NOT_RIGID;
    all->hot |= one->hot;
    all->foreign &= one->foreign;
}

bool make_volumes(flesh *body) {
    mane_call *call = body->call;
    const skin *mesh = &body->skin;
    volumes *all = body->volumes = mane_scratch(call, 1, sizeof *all);
    if (!all) {
        return false;
    }
    *all = (volumes){.nodes = mane_scratch(call, mesh->tree.node_count, sizeof(volume)),
                     .leaves = mane_scratch(call, mesh->tree.leaf_count, sizeof(volume)),
                     .triangles =
                         mane_scratch(call, BVH_WIDTH * mesh->tree.leaf_count, sizeof(volume)),
                     .whole_way = mane_scratch(call, mesh->tree.leaf_count, sizeof *all->whole_way),
                     .face_normals = mane_scratch(call, mesh->triangle_count, sizeof(box)),
                     .point_normals = mane_scratch(call, mesh->point_count, sizeof(box)),
                     .hot_points = mane_scratch(call, mesh->point_count, sizeof(bool))};
    return !mane_stopped(call) && memset(all->hot_points, 0, mesh->point_count);
}

/* ---- Fitting --------------------------------------------------------------------------------- */

static box normal_of(const flesh *body, const quad *P, const int32_t *at) {
    quad normal = outward_normal(body, P, at);
    float squared = quad_dot3(normal, normal);
    normal /= sqrtf(squared);
    return squared > TINY_SQUARED ? (box){normal, normal} : ANY_NORMAL;
}

static bool is_hot(const flesh *body, const int32_t *at) {
    const volumes *all = body->volumes;
    return all->hot_points[at[0]] || all->hot_points[at[1]] || all->hot_points[at[2]];
}

static void fit_face_normals(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const flesh *body = user;
    for (size_t t = begin; t < end; t++) {
        const int32_t *at = body->skin.triangles[t].at;
        if (!body->volumes->searched || is_hot(body, at)) {
            body->volumes->face_normals[t] =
                joined(normal_of(body, body->start, at), normal_of(body, body->end, at));
        }
    }
}

/* A triangle answers for the corners and edges that it owns, which belong to its neighbours too. */
static void fit_point_normals(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const flesh *body = user;
    volumes *all = body->volumes;
    for (size_t i = begin; i < end; i++) {
        const skin_point *point = &body->skin.points[i];
        if (!all->searched || all->hot_points[i]) {
            box normals = point->on_rim ? ANY_NORMAL : NO_BOX;
            for (int32_t link = point->first_link; link < point[1].first_link; link++) {
                normals = joined(normals, all->face_normals[body->skin.links[link].triangle]);
            }
            all->point_normals[i] = normals;
        }
    }
}

static volume fit_triangle(const flesh *body, int32_t t) {
    const int32_t *at = body->skin.triangles[t].at;
    volume out = {{NO_BOX, NO_BOX},
                  NO_BOX,
                  body->skin.faces[t].part,
                  NOT_RIGID,
                  !body->volumes->searched || is_hot(body, at),
                  (size_t)at[0] >= body->skin.body_points};
    for (size_t k = 0; k < 3; k++) {
        out.at[0] = joined(out.at[0], (box){body->start[at[k]], body->start[at[k]]});
        out.at[1] = joined(out.at[1], (box){body->end[at[k]], body->end[at[k]]});
        out.normals = joined(out.normals, body->volumes->point_normals[at[k]]);
    }
    return out;
}

static void follow_animation(const flesh *body, const box whole_way[2], volume *leaf) {
    leaf->hot = false;
    leaf->rigid = NOT_RIGID;
    for (size_t k = 0; k < 2; k++) {
        leaf->at[k] = (box){quad_lerp(whole_way[0].low, whole_way[1].low, body->times[k]),
                            quad_lerp(whole_way[0].high, whole_way[1].high, body->times[k])};
    }
}

static void fit_leaves(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const flesh *body = user;
    volumes *all = body->volumes;
    if (all->labels) {
        label_rigid_leaves(body, begin, end, all->labels);
    }
    for (size_t i = begin; i < end; i++) {
        const int32_t *held = body->skin.tree.leaves[i].triangle;
        bool hot = !all->searched;
        for (size_t slot = 0; slot < BVH_WIDTH && !hot; slot++) {
            hot = is_hot(body, body->skin.triangles[held[slot]].at);
        }
        if (!hot) {
            follow_animation(body, all->whole_way[i], &all->leaves[i]);
            continue;
        }
        volume *triangles = &all->triangles[BVH_WIDTH * i];
        all->leaves[i] = triangles[0] = fit_triangle(body, held[0]);
        for (size_t slot = 1; slot < BVH_WIDTH; slot++) {
            triangles[slot] = fit_triangle(body, held[slot]);
            join_volume(&all->leaves[i], &triangles[slot]);
        }
        all->leaves[i].rigid = all->labels ? all->labels[i] : NOT_RIGID;
        if (!all->searched) {
            memcpy(all->whole_way[i], all->leaves[i].at, sizeof all->whole_way[i]);
        }
    }
}

static const volume *volume_of(const volumes *all, int32_t child) {
    return child < 0 ? &all->leaves[~child] : &all->nodes[child];
}

static bool fit_volumes(flesh *body) {
    const skin *mesh = &body->skin;
    volumes *all = body->volumes;
    for (size_t i = 0; i < mesh->body_points; i++) {
        all->hot_points[i] |= !is_zero(body->offset[i]) || body->flags[i] & FREE_TO_CROSS;
    }
    if (!mane_parallel_for(body->call, mesh->triangle_count, 4096, fit_face_normals, body) ||
        !mane_parallel_for(body->call, mesh->point_count, 4096, fit_point_normals, body) ||
        !mane_parallel_for(body->call, mesh->tree.leaf_count, 1024, fit_leaves, body)) {
        return false;
    }
    for (size_t i = mesh->tree.node_count; i-- > 0;) {
        const int32_t *children = mesh->tree.nodes[i].child;
        all->nodes[i] = *volume_of(all, children[0]);
        for (size_t slot = 1; slot < BVH_WIDTH && children[slot]; slot++) {
            join_volume(&all->nodes[i], volume_of(all, children[slot]));
        }
    }
    return true;
}

/* ---- Walking --------------------------------------------------------------------------------- */

static inline bool may_touch(const volume *a, const volume *b, float reach) {
    if (!(a->hot || b->hot) || (a->foreign && b->foreign) ||
        (a->rigid == b->rigid && a->rigid != NOT_RIGID) ||
        quad_any(
            ((a->at[0].low - b->at[0].high > reach) & (a->at[1].low - b->at[1].high > reach)) |
            ((b->at[0].low - a->at[0].high > reach) & (b->at[1].low - a->at[1].high > reach)))) {
        return false;
    }
    quad apart = quad_max(a->normals.high - b->normals.low, b->normals.high - a->normals.low);
    return a->part != b->part || a->part == MIXED_PARTS ||
           quad_dot3(apart, apart) > OPPOSING_CHORD * OPPOSING_CHORD;
}

/* Those of a leaf that is not hot are fitted only when they are needed. */
static const volume *triangle_volumes(const flesh *body, int32_t leaf, volume room[BVH_WIDTH]) {
    if (body->volumes->leaves[leaf].hot) {
        return &body->volumes->triangles[BVH_WIDTH * (size_t)leaf];
    }
    for (size_t slot = 0; slot < BVH_WIDTH; slot++) {
        room[slot] = fit_triangle(body, body->skin.tree.leaves[leaf].triangle[slot]);
    }
    return room;
}

static void walk_leaves(const walk *self, int32_t a, int32_t b, contact_list *found) {
    const bvh_leaf *leaves = self->body->skin.tree.leaves;
    volume room[2][BVH_WIDTH];
    const volume *first = triangle_volumes(self->body, a, room[0]);
    const volume *second = triangle_volumes(self->body, b, room[1]);
    size_t counts[] = {triangles_in(&leaves[a]), triangles_in(&leaves[b])};
    for (size_t j = 0; j < counts[0]; j++) {
        for (size_t k = a == b ? j + 1 : 0; k < counts[1]; k++) {
            if (may_touch(&first[j], &second[k], self->reach)) {
                self->test(self->body, leaves[a].triangle[j], leaves[b].triangle[k], found);
            }
        }
    }
}

static void add_task(const flesh *body, int32_t a, int32_t b) {
    volumes *all = body->volumes;
    if (all->task_count == all->task_room) {
        size_t room = 2 * all->task_room + 256;
        task *grown = mane_scratch_resize(body->call, all->tasks, room, sizeof *grown);
        if (!grown) {
            return;
        }
        memset(grown + all->task_room, 0, (room - all->task_room) * sizeof *grown);
        all->tasks = grown;
        all->task_room = room;
    }
    task *next = &all->tasks[all->task_count++];
    next->a = a;
    next->b = b;
}

static size_t children_of(const bvh *tree, const int32_t *child, const int32_t **out) {
    *out = *child < 0 ? child : tree->nodes[*child].child;
    size_t count = 1;
    while (*child >= 0 && count < BVH_WIDTH && (*out)[count]) {
        count++;
    }
    return count;
}

/* Without `found`, it goes down for `depth` levels and leaves the rest as tasks. */
static void walk_children(const walk *self, int32_t a, int32_t b, int depth, contact_list *found) {
    if (!found && (depth == 0 || (a < 0 && b < 0))) {
        add_task(self->body, a, b);
        return;
    }
    if (a < 0 && b < 0) {
        walk_leaves(self, ~a, ~b, found);
        return;
    }
    const volumes *all = self->body->volumes;
    const int32_t *first = NULL;
    const int32_t *second = NULL;
    size_t counts[] = {children_of(&self->body->skin.tree, &a, &first),
                       children_of(&self->body->skin.tree, &b, &second)};
    for (size_t j = 0; j < counts[0]; j++) {
        for (size_t k = a == b ? j : 0; k < counts[1]; k++) {
            if (may_touch(volume_of(all, first[j]), volume_of(all, second[k]), self->reach)) {
                walk_children(self, first[j], second[k], depth - 1, found);
            }
        }
    }
}

static void run_tasks(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const walk *self = user;
    task *tasks = self->body->volumes->tasks;
    contact_list found = tasks[begin].found;
    found.count = 0;
    for (size_t i = begin; i < end; i++) {
        walk_children(self, tasks[i].a, tasks[i].b, 0, &found);
    }
    tasks[begin].found = found;
}

/* The others are near each other by the model's own shape, and nothing is going to move them. */
static void keep_hot_contacts(flesh *body) {
    contact_list *list = &body->contacts;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const int32_t *at = list->all[i].at;
        if (is_hot(body, at) || is_hot(body, at + 1)) {
            list->all[kept++] = list->all[i];
        }
    }
    list->count = kept;
}

static bool search(flesh *body, triangle_test *test, float reach) {
    volumes *all = body->volumes;
    walk self = {body, test, reach};
    body->contacts.count = all->task_count = 0;
    if (!fit_volumes(body)) {
        return false;
    }
    if (body->skin.tree.node_count > 0) {
        walk_children(&self, 0, 0, TASK_DEPTH, NULL);
    }
    if (!mane_parallel_for(body->call, all->task_count, TASKS_PER_CHUNK, run_tasks, &self)) {
        return false;
    }
    for (size_t i = 0; i < all->task_count; i += TASKS_PER_CHUNK) {
        for (size_t k = 0; k < all->tasks[i].found.count; k++) {
            const contact *one = &all->tasks[i].found.all[k];
            add_contact(body->call, &body->contacts, one);
            for (size_t corner = 0; corner < 4 && (one->meets || one->depth > 0); corner++) {
                all->hot_points[one->at[corner]] = true;
            }
        }
    }
    keep_hot_contacts(body);
    return !mane_stopped(body->call);
}

bool find_contacts(flesh *body) {
    volumes *all = body->volumes;
    if (!all->searched) {
        all->labels = mane_scratch(body->call, body->skin.tree.leaf_count, sizeof *all->labels);
    }
    bool done = search(body, add_contacts, contact_reach(body));
    all->labels = NULL;
    all->searched = true;
    return done;
}

bool find_crossings(flesh *body) {
    return search(body, add_crossing, 0);
}
