#include "clusters.h"

/* In cm². Along an axis where the held points spread less, their move does not change. */
#define LEAST_SPREAD 1e-5

/* A union-find forest. The rest holds for a cluster's root. */
typedef struct cluster_member {
    int32_t parent, size;
    bool grown;
    double mass, momentum[3];
} cluster_member;

bool make_clusters(const simulation *sim, clusters *out) {
    size_t slots = slot_count(&sim->layout);
    *out = (clusters){.sim = sim,
                      .members = mane_scratch(sim->call, slots, sizeof *out->members),
                      .joined = mane_scratch(sim->call, slots, sizeof *out->joined)};
    for (size_t slot = 0; out->members && slot < slots; slot++) {
        out->members[slot] = (cluster_member){(int32_t)slot, .size = 1};
    }
    return !mane_stopped(sim->call);
}

void part_clusters(clusters *all) {
    for (size_t i = 0; i < all->count; i++) {
        all->members[all->joined[i]] = (cluster_member){all->joined[i], .size = 1};
    }
    all->count = 0;
    all->fitted = false;
}

static int32_t root_of(const clusters *all, int32_t slot) {
    while (all->members[slot].parent != slot) {
        slot = all->members[slot].parent;
    }
    return slot;
}

bool are_joined(const clusters *all, int32_t a, int32_t b) {
    return root_of(all, a) == root_of(all, b);
}

void join_points(clusters *all, int32_t a, int32_t b) {
    int32_t roots[] = {root_of(all, a), root_of(all, b)};
    if (roots[0] == roots[1]) {
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        if (all->members[roots[side]].size == 1) {
            all->joined[all->count++] = roots[side];
        }
    }
    size_t larger = all->members[roots[1]].size > all->members[roots[0]].size;
    cluster_member *root = &all->members[roots[larger]];
    cluster_member *other = &all->members[roots[1 - larger]];
    *root = (cluster_member){roots[larger], root->size + other->size, .grown = true};
    other->parent = roots[larger];
}

/* Least squares for a move that is linear in (1, x, y, z), by Gauss-Jordan elimination. */
static void fit_gradient(clusters *all) {
    const layout *blocks = &all->sim->layout;
    double rows[4][7] = {0};
    for (size_t slot = 0; slot < slot_count(blocks); slot++) {
        shared_point point = all->sim->shared.points[slot];
        double terms[] = {1,
                          point.start[0],
                          point.start[1],
                          point.start[2],
                          point.move[0],
                          point.move[1],
                          point.move[2]};
        for (size_t k = 0; point.move[3] == 0 && k < sizeof rows / sizeof(double); k++) {
            rows[k / 7][k % 7] += terms[k / 7] * terms[k % 7];
        }
    }
    double ridge = LEAST_SPREAD * (rows[0][0] + 1);
    for (size_t pivot = 0; pivot < 4; pivot++) {
        rows[pivot][pivot] += pivot > 0 || rows[0][0] == 0 ? ridge : 0;
        for (size_t row = 0; row < 4; row++) {
            double share = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (size_t column = 0; column < 7; column++) {
                rows[row][column] -= share * rows[pivot][column];
            }
        }
    }
    for (size_t k = 0; k < 9; k++) {
        const double *row = rows[1 + k / 3];
        all->gradient[k / 3][k % 3] = (float)(row[4 + k % 3] / row[1 + k / 3]);
    }
    all->fitted = true;
}

/* A held point outweighs any number of free ones. */
static float mass_of(quad move) {
    return move[3] > 0 ? 1 / move[3] : 1e15f;
}

static quad turning_move(const clusters *all, quad place) {
    return all->gradient[0] * place[0] + all->gradient[1] * place[1] + all->gradient[2] * place[2];
}

void move_clusters(clusters *all, bool *changed) {
    shared_point *points = all->sim->shared.points;
    if (all->count > 0 && !all->fitted) {
        fit_gradient(all);
    }
    for (size_t i = 0; i < all->count; i++) {
        const shared_point *point = &points[all->joined[i]];
        cluster_member *root = &all->members[root_of(all, all->joined[i])];
        quad shift = point->move - turning_move(all, point->start);
        double mass = root->grown ? mass_of(point->move) : 0;
        root->mass += mass;
        for (size_t axis = 0; axis < 3; axis++) {
            root->momentum[axis] += mass * shift[axis];
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        shared_point *point = &points[all->joined[i]];
        const cluster_member *root = &all->members[root_of(all, all->joined[i])];
        quad turn = turning_move(all, point->start);
        for (size_t axis = 0; root->grown && point->move[3] > 0 && axis < 3; axis++) {
            point->move[axis] = turn[axis] + (float)(root->momentum[axis] / root->mass);
        }
        changed[all->joined[i]] = root->grown;
    }
    for (size_t i = 0; i < all->count; i++) {
        all->members[all->joined[i]].grown = false;
    }
}
