/* The strand is walked through the whole frame in short steps. In each it moves as its swing does,
 * gives up a share of its displacement, and is pushed by the colliders, which therefore meet it
 * from the side that they came from.
 *
 * The walk does not depend on the time that is asked for, which only blends two of its steps: so
 * the motion is continuous. A walk that misses the second frame, because the strand let go of a
 * collider or went round it another way, is tried again by other routes.
 * What the best still misses by is faded out towards its end. */
#include "motion/detour.h"

#include <string.h>

/* Steps are powers of two of these. */
#define TICKS 256
/* The shortest step, but for a strand whose spans are caught on a collider. */
#define SHORT_STEP 4

/* A collider moves by no more than this many cm in a step, or else steps end on every knot. */
#define COLLIDER_STRIDE 1

/* A walk that ends within this many cm of the frame, besides the clearance and this share of the
 * strand's travel, has arrived. */
#define NEAR_ENOUGH 0.25f
#define SHARE_OF_TRAVEL 0.03f

/* A miss is made up as fast as the strand travels, or at this many cm a frame. */
#define LEAST_CATCHING_UP 2

/* The share of its neighbours' displacement that a point takes on in each step. */
#define SMOOTHING 0.1f

typedef struct route {
    bool backwards, lets_go;
    vec3 bias; /* see swing.h */
} route;

/* In order of preference. The later ones lift the strand off its skin, or pass to one side. */
static const route routes[] = {{.backwards = false},   {.backwards = true},
                               {.lets_go = true},      {.backwards = true, .lets_go = true},
                               {.bias = {0, 0, 0.5f}}, {.bias = {0, 0, 1.5f}},
                               {.bias = {1, 0, 0.5f}}, {.bias = {-1, 0, 0.5f}},
                               {.bias = {0, 1, 0.5f}}, {.bias = {0, -1, 0.5f}},
                               {.bias = {0, 0, 5}},    {.bias = {0, 0, 5}, .backwards = true}};

typedef struct walk {
    const strand_contacts *contacts;
    bool backwards;
    int longest;  /* step */
    float travel; /* of the point that moves furthest in the frame */
    vec3 *points, *swung, *next_points, *next_swung;
    vec3 *displacement; /* at the time that is asked for */
} walk;

static float time_at(const walk *self, int tick) {
    return (float)(self->backwards ? TICKS - tick : tick) / TICKS;
}

/* The share of the walk that lies before the time that is asked for. */
static float progress_of(const walk *self) {
    float time = self->contacts->strand->between->time;
    return self->backwards ? 1 - time : time;
}

static float furthest_apart(const vec3 *a, const vec3 *b, size_t count) {
    float most = 0;
    for (size_t i = 0; i < count; i++) {
        most = max_float(most, vec3_distance_squared(a[i], b[i]));
    }
    return sqrtf(most);
}

static int longest_step(const strand_contacts *contacts) {
    int step = TICKS / 2;
    for (size_t m = 0; m < contacts->mesh_count; m++) {
        while (step > TICKS / LAST_KNOT &&
               contacts->meshes[m]->speed * (float)step > COLLIDER_STRIDE * contacts->cm * TICKS) {
            step /= 2;
        }
    }
    return step;
}

/* Blended with its neighbours', so that a strand pushed along itself bows and does not crumple. */
static vec3 smoothed_displacement(const walk *self, size_t point, float share) {
    const swing *strand = self->contacts->strand;
    if (point == 0 || strand->segments[point].held) {
        return (vec3){0};
    }
    size_t next = point + 1 < strand->count ? point + 1 : point;
    vec3 around = vec3_lerp(vec3_sub(self->points[point - 1], self->swung[point - 1]),
                            vec3_sub(self->points[next], self->swung[next]), 0.5f);
    return vec3_lerp(vec3_sub(self->points[point], self->swung[point]), around, share);
}

/* Where the points would be after the step, without the colliders. */
static void aim(const walk *self, int tick, int step) {
    const swing *strand = self->contacts->strand;
    float smoothing = SMOOTHING * min_float((float)step / SHORT_STEP, 1);
    float kept = (float)(TICKS - tick - step) / (float)(TICKS - tick);
    swing_to(strand, time_at(self, tick + step), self->next_swung);
    for (size_t i = 0; i < strand->count; i++) {
        self->next_points[i] =
            vec3_add_scaled(self->next_swung[i], smoothed_displacement(self, i, smoothing), kept);
    }
    restore_lengths(strand, time_at(self, tick + step), self->next_points);
}

/* Takes the longest step, up to `step`, for which the planes can be trusted, and returns it. */
static int take_step(const walk *self, int tick, int step) {
    const strand_contacts *contacts = self->contacts;
    size_t count = contacts->strand->count;
    float time = time_at(self, tick);
    aim(self, tick, step);
    float travel = 2 * furthest_apart(self->points, self->next_points, count);
    find_contacts(contacts, time, self->points, (float)step / TICKS, travel);
    if (tick == 0) {
        free_crossings(contacts, self->points);
    }
    while (!carry_planes(contacts, time_at(self, tick + step), self->next_points) &&
           step > SHORT_STEP) {
        step /= 2;
        aim(self, tick, step);
    }
    while (!push_off_planes(contacts, time_at(self, tick + step), self->next_points) &&
           strand_has_spans(contacts) && step > 1 && step <= SHORT_STEP) {
        step /= 2;
        aim(self, tick, step);
        find_contacts(contacts, time, self->points, 0, 0);
        carry_planes(contacts, time_at(self, tick + step), self->next_points);
    }
    spend_distances(contacts, self->points, self->next_points, (float)step / TICKS);
    return step;
}

static void note_displacement(const walk *self, float blend) {
    for (size_t i = 0; i < self->contacts->strand->count; i++) {
        self->displacement[i] =
            vec3_lerp(vec3_sub(self->points[i], self->swung[i]),
                      vec3_sub(self->next_points[i], self->next_swung[i]), blend);
    }
}

static void fade_out_miss(const walk *self, float miss) {
    float speed = max_float(self->travel, LEAST_CATCHING_UP * self->contacts->cm);
    float duration = clamp_float(2 * miss / speed, 2.0f * SHORT_STEP / TICKS, 1);
    float share = clamp_float(1 - (1 - progress_of(self)) / duration, 0, 1);
    for (size_t i = 0; i < self->contacts->strand->count; i++) {
        self->displacement[i] = vec3_add_scaled(
            self->displacement[i], vec3_sub(self->swung[i], self->points[i]), share * share);
    }
}

/* Returns by how far it misses the frame at its end. */
static float walk_through(const walk *self) {
    const swing *strand = self->contacts->strand;
    size_t size = strand->count * sizeof(vec3);
    float wanted = progress_of(self) * TICKS;
    forget_contacts(self->contacts);
    swing_to(strand, time_at(self, 0), self->swung);
    memcpy(self->points, self->swung, size);
    for (int tick = 0, step = self->longest; tick < TICKS;) {
        step = take_step(self, tick, step);
        if (wanted >= (float)tick && wanted <= (float)(tick + step)) {
            note_displacement(self, (wanted - (float)tick) / (float)step);
        }
        memcpy(self->points, self->next_points, size);
        memcpy(self->swung, self->next_swung, size);
        tick += step;
        step *= step < self->longest && tick % (2 * step) == 0 ? 2 : 1;
    }
    float miss = furthest_apart(self->points, self->swung, strand->count);
    fade_out_miss(self, miss);
    return miss;
}

static void displace_swing(const swing *strand, const vec3 *displacement, vec3 *points) {
    swing_to_now(strand, points);
    bool displaced = false;
    for (size_t i = 0; i < strand->count; i++) {
        points[i] = vec3_add(points[i], displacement[i]);
        displaced |= !vec3_equal(displacement[i], (vec3){0});
    }
    if (displaced) {
        restore_lengths(strand, strand->between->time, points);
    }
}

void swing_round_colliders(swing *strand, strand_contacts *contacts, vec3 *room, vec3 *points) {
    size_t count = strand->count;
    walk self = {.contacts = contacts,
                 .longest = longest_step(contacts),
                 .travel = furthest_apart(strand->from, strand->to, count),
                 .points = room,
                 .swung = room + count,
                 .next_points = room + 2 * count,
                 .next_swung = room + 3 * count,
                 .displacement = room + 4 * count};
    float least = INFINITY;
    float enough =
        NEAR_ENOUGH * contacts->cm + strand->between->clearance + SHARE_OF_TRAVEL * self.travel;
    for (size_t r = 0; r == 0 || (r < MANE_COUNT(routes) && least > enough); r++) {
        self.backwards = routes[r].backwards;
        contacts->lets_go = routes[r].lets_go;
        strand->bias = routes[r].bias;
        float miss = walk_through(&self);
        /* A route that is less direct has to be clearly better. */
        if (r == 0 || miss <= enough || miss < 0.5f * least) {
            least = miss;
            displace_swing(strand, self.displacement, points);
        }
    }
}
