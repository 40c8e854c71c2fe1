/* What is let through. Faces that cross cannot part unless those around them may cross as well, so
 * the points near a crossing are marked, and the marks follow it until it is gone. */
#include "flesh.h"

#include "values/welding.h"

/* A released dent takes this long to fill. */
#define EASING_SECONDS 0.2f
/* In thicknesses. */
#define EXEMPT_RADIUS 4.0f

/* Spreads a mark over the surface. `left` is how far it may still go from each point. */
typedef struct spreading {
    const flesh *body;
    float *left;
    int32_t *queue;
    bool *queued;
    size_t head, count;
} spreading;

static void reach(spreading *mark, int32_t point, float left) {
    if (left > mark->left[point]) {
        mark->left[point] = left;
        if (!mark->queued[point]) {
            mark->queued[point] = true;
            mark->queue[(mark->head + mark->count++) % mark->body->skin.point_count] = point;
        }
    }
}

/* It covers two rings of triangles, however large those are. */
static void spread(spreading *mark, float radius, uint8_t flag) {
    const skin *mesh = &mark->body->skin;
    for (; mark->count > 0; mark->count--, mark->head = (mark->head + 1) % mesh->point_count) {
        int32_t i = mark->queue[mark->head];
        mark->body->flags[i] |= flag;
        for (int32_t k = mesh->points[i].first_link; k < mesh->points[i + 1].first_link; k++) {
            reach(mark, mesh->links[k].other,
                  mark->left[i] - min_float(mesh->links[k].length, 0.45f * radius));
        }
        mark->queued[i] = false;
    }
}

/* A new crossing after a release is a limb that comes out on the far side. */
static bool is_passing(const flesh *body, const contact *crossing) {
    uint8_t a = body->flags[crossing->at[0]];
    uint8_t b = body->flags[crossing->at[3]];
    return ((a & (EASING | PASSING)) && (b & (EASING | PASSING))) ||
           (body->history.has_released && !((a | b) & EXEMPT));
}

static void reach_corners(spreading *mark, const contact *crossing, float radius) {
    for (size_t k = 0; k < 3; k++) {
        reach(mark, crossing->at[k], radius);
    }
}

static bool spread_marks(flesh *body) {
    size_t count = body->skin.point_count;
    spreading mark = {body,
                      mane_scratch(body->call, count, sizeof(float)),
                      mane_scratch(body->call, count, sizeof(int32_t)),
                      mane_scratch(body->call, count, sizeof(bool)),
                      0,
                      0};
    if (mane_stopped(body->call)) {
        return false;
    }
    memset(mark.left, 0, count * sizeof(float));
    memset(mark.queued, 0, count);
    const contact_list *crossings = &body->contacts;
    float radius = max_float(body->set.release_distance, EXEMPT_RADIUS * body->set.thickness);
    for (size_t i = 0; i < crossings->count; i++) {
        reach_corners(&mark, &crossings->all[i], is_passing(body, &crossings->all[i]) ? radius : 0);
    }
    for (size_t i = 0; i < count; i++) {
        reach(&mark, (int32_t)i, body->flags[i] & EASING ? radius : 0);
        body->flags[i] &= (uint8_t) ~(PASSING | EXEMPT);
    }
    body->history.tangled = crossings->count > 0 || body->history.has_released;
    spread(&mark, radius, PASSING);
    for (size_t i = 0; i < crossings->count; i++) {
        reach_corners(&mark, &crossings->all[i], EXEMPT_RADIUS * body->set.thickness);
    }
    spread(&mark, EXEMPT_RADIUS * body->set.thickness, EXEMPT);
    mane_scratch_free(body->call, mark.left);
    mane_scratch_free(body->call, mark.queue);
    mane_scratch_free(body->call, mark.queued);
    return true;
}

bool mark_tangles(flesh *body) {
    contact_list contacts = body->contacts;
    body->contacts = (contact_list){0};
    bool done = find_crossings(body) && spread_marks(body);
    mane_scratch_free(body->call, body->contacts.all);
    body->contacts = contacts;
    return done;
}

int32_t deepest_point(const flesh *body, float limit) {
    int32_t found = -1;
    float most = limit * limit;
    for (size_t i = 0; i < body->skin.body_points; i++) {
        float squared = quad_dot3(body->offset[i], body->offset[i]);
        if (squared > most && !(body->flags[i] & EASING)) {
            most = squared;
            found = (int32_t)i;
        }
    }
    return found;
}

/* Each dent is one set with whatever presses on it. */
static int32_t *find_dents(const flesh *body) {
    const skin *mesh = &body->skin;
    int32_t *sets = make_sets(body->call, mesh->point_count);
    for (size_t i = 0; sets && i < mesh->body_points; i++) {
        for (int32_t k = mesh->points[i].first_link; k < mesh->points[i + 1].first_link; k++) {
            if (!is_zero(body->offset[i]) && !is_zero(body->offset[mesh->links[k].other])) {
                join_sets(sets, (int32_t)i, mesh->links[k].other);
            }
        }
    }
    for (size_t i = 0; sets && i < body->contacts.count; i++) {
        const contact *one = &body->contacts.all[i];
        for (size_t k = 1; k < 4; k++) {
            join_sets(sets, one->at[0], one->at[k]);
        }
    }
    return sets;
}

bool release_far_points(flesh *body) {
    for (int32_t far = 0; (far = deepest_point(body, body->set.release_distance)) >= 0;) {
        int32_t *dents = find_dents(body);
        if (!dents) {
            return false;
        }
        for (size_t i = 0; i < body->skin.point_count; i++) {
            body->flags[i] |= set_of(dents, (int32_t)i) == set_of(dents, far) ? EASING : 0;
        }
        mane_scratch_free(body->call, dents);
        body->history.tangled = body->history.has_released = true;
        quad place = body->end[far];
        if (!body->quiet) {
            mane_report(body->call, MANE_WARNING,
                        "the mesh is pressed in by more than release_distance at point %d, near "
                        "(%.3g, %.3g, %.3g), and is let through from frame %g until it comes clear",
                        far, place[0], place[1], place[2], mane_frame(body->call));
        }
    }
    return true;
}

void ease_released_points(flesh *body) {
    float seconds =
        (body->times[1] - body->times[0]) * body->frames / (float)body->call->scene->fps;
    float share = seconds / EASING_SECONDS;
    bool running = false;
    for (size_t i = 0; i < body->skin.point_count; i++) {
        if (body->flags[i] & EASING) {
            float size = sqrtf(quad_dot3(body->offset[i], body->offset[i]));
            float left = size - share * (size + body->set.release_distance / 2);
            body->offset[i] *= left > 0 ? left / size : 0;
            running |= left > 0;
        }
    }
    for (size_t i = 0; !running && i < body->skin.point_count; i++) {
        body->flags[i] &= (uint8_t)~EASING;
    }
}
