/* Each row of a card rides the nearest part of its lock's most typical strand. It turns with the
 * root's frame, and then by the least rotation that keeps it in line with the strand. */
#include "strips.h"

#include "values/attributes.h"

typedef struct tie {
    int32_t strand, segment; /* the segment's first point, counted from the root */
    float along;
    int32_t first_point, point_count; /* of the row */
    vec3 at, direction;               /* at rest */
    quat root_frame;
} tie;

/* Looks at the neighbouring segments too, so that frizz does not shake the card. */
static void find_on_strand(const curves_view *hair, const tie *own, vec3 *at, vec3 *direction) {
    const vec3 *P = strand_points(hair, (size_t)own->strand) + own->segment;
    bool has_next = (size_t)own->segment + 2 < curve_point_count(hair, (size_t)own->strand);
    *at = vec3_lerp(P[0], P[1], own->along);
    *direction = vec3_normalize_or(vec3_sub(P[1 + has_next], P[-(own->segment > 0)]), (vec3){0});
}

/* Later rows never go back towards the root. */
static void advance_tie(const curves_view *hair, vec3 centre, tie *own) {
    const vec3 *P = strand_points(hair, (size_t)own->strand);
    int32_t last = (int32_t)curve_point_count(hair, (size_t)own->strand) - 1;
    float nearest = INFINITY;
    for (int32_t i = own->segment; i < last; i++) {
        vec3 step = vec3_sub(P[i + 1], P[i]);
        float along = clamp_float(vec3_dot(vec3_sub(centre, P[i]), step) /
                                      max_float(vec3_dot(step, step), TINY_SQUARED),
                                  0, 1);
        float distance = vec3_distance_squared(vec3_lerp(P[i], P[i + 1], along), centre);
        if (distance < nearest) {
            nearest = distance;
            own->segment = i;
            own->along = along;
        }
    }
}

bool bind_rows(mane_call *call, const deck *all, mane_value *binding) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += (size_t)all->cards[i].segments + 1;
    }
    tie *ties = add_table(call, binding, "ties", count, sizeof *ties);
    tie next = {0};
    for (const card *one = all->cards; ties && one < all->cards + all->count; one++) {
        next = (tie){.strand = one->leader,
                     .first_point = next.first_point,
                     .point_count = one->columns + 1,
                     .root_frame = all->hair.root_frame[one->leader]};
        for (int32_t row = 0; row <= one->segments; row++) {
            if (row > 0) {
                advance_tie(&all->hair, one->rows[row].centre, &next);
            }
            find_on_strand(&all->hair, &next, &next.at, &next.direction);
            *ties++ = next;
            next.first_point += next.point_count;
        }
    }
    return ties != NULL;
}

typedef struct following {
    const curves_view *hair;
    const tie *ties;
    const vec3 *rest_P, *rest_N;
    vec3 *P, *N;
} following;

static void follow_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const following *job = user;
    for (const tie *own = job->ties + begin; own < job->ties + end; own++) {
        vec3 at;
        vec3 direction;
        find_on_strand(job->hair, own, &at, &direction);
        quat turn = turn_between_frames(own->root_frame, job->hair->root_frame[own->strand]);
        if (vec3_length(direction) > 0 && vec3_length(own->direction) > 0) {
            turn = quat_mul(quat_between(quat_rotate(turn, own->direction), direction), turn);
        }
        for (int32_t i = own->first_point; i < own->first_point + own->point_count; i++) {
            job->P[i] = vec3_add(at, quat_rotate(turn, vec3_sub(job->rest_P[i], own->at)));
            job->N[i] = quat_rotate(turn, job->rest_N[i]);
        }
    }
}

bool follow_hair(mane_call *call, const mane_value *binding, const curves_view *hair,
                 mane_value *mesh) {
    const mane_array *ties = mane_get(call, binding, MANE_WHOLE, "ties");
    size_t count = array_count(call, mesh, MANE_POINT, "P");
    following job = {.hair = hair,
                     .ties = ties->data,
                     .rest_P = array_data(call, mesh, MANE_POINT, "P"),
                     .rest_N = array_data(call, mesh, MANE_POINT, "N")};
    job.P = add_vec3s(call, mesh, MANE_POINT, "P", count);
    job.N = add_vec3s(call, mesh, MANE_POINT, "N", count);
    return job.P && job.N && mane_parallel_for(call, ties->count, 1024, follow_range, &job);
}
