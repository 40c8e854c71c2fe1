#include "motion/contacts.h"

#include <string.h>

/* A point nearer to a surface than this, in cm, is on the side of the point before it. */
#define TOUCHING 0.02f

/* Above this cosine between the offset and the face normal, that normal tells the side. */
#define SQUARELY 0.98f

/* A plane is trusted while its point slides by no more than this, in cm, or half its distance. */
#define LEAST_SLIDE 0.25f

/* A point further behind a surface than this, in cm, is not merely resting on it. */
#define BURIED 0.2f

/* A search goes this many times as far as the next step needs, to spare the following ones. */
#define SEARCH_REACHES 3

#define SPAN_SEARCHES 3

typedef struct sighting {
    vec3 local_offset, local_away;
    float distance;
    float side; /* 0 beyond the boundary of an open mesh */
} sighting;

static sighting sight(const strand_contacts *contacts, const moving_mesh *mesh, float time,
                      vec3 point, const bvh_hit *hit, float side_if_touching) {
    surface_frame at = carry_hit(mesh, time, hit);
    vec3 offset = quat_rotate(quat_conjugate(at.frame), vec3_sub(point, at.point));
    float distance = vec3_length(offset);
    vec3 normal = {0, 0, 1};
    if (fabsf(offset.z) < SQUARELY * distance) {
        normal = vec3_normalize_or(local_normal(mesh, time, hit), (vec3){0});
    }
    sighting seen = {offset, vec3_normalize_or(offset, normal), distance, 0};
    if (vec3_dot(normal, normal) == 0) {
        return seen;
    }
    seen.side = vec3_dot(offset, normal) < 0 ? -1 : 1;
    if (distance < TOUCHING * contacts->cm + 1e-6f * vec3_length(point)) {
        seen.side = side_if_touching;
        seen.local_away = vec3_scale(normal, side_if_touching);
    }
    return seen;
}

/* The frames say how near the point may come, and whether it belongs outside. */
static void look_at_frames(const strand_contacts *contacts, const moving_mesh *mesh, size_t point,
                           float side_before, contact *self) {
    self->knows_frames = self->outside_on_frames = self->buried_on_frames = true;
    for (int end = 0; end < 2; end++) {
        vec3 place = (end ? contacts->strand->to : contacts->strand->from)[point];
        bvh_hit hit = self->own.hit;
        if (closest_at(mesh, (float)end, place, INFINITY, &hit)) {
            sighting seen = sight(contacts, mesh, (float)end, place, &hit, side_before);
            self->clearance = min_float(self->clearance, seen.distance);
            self->outside_on_frames &= seen.side > 0;
            self->buried_on_frames &= seen.side < 0 && seen.distance > BURIED * contacts->cm;
        }
    }
}

/* A point that belongs outside and is found inside is led back out. */
static vec3 way_out(const sighting *seen, bool belongs_outside) {
    return vec3_scale(seen->local_away, belongs_outside && seen->side < 0 ? -1.0f : 1.0f);
}

/* A point that no search has reached yet does not know its side. */
static float side_of(const strand_contacts *contacts, const moving_mesh *mesh, float time,
                     vec3 place, contact *self, bvh_hit hint) {
    if (self->side == 0 && closest_at(mesh, time, place, INFINITY, &hint)) {
        self->side = sight(contacts, mesh, time, place, &hint, 1).side < 0 ? -1 : 1;
    }
    return self->side;
}

static void find_own_plane(const strand_contacts *contacts, const moving_mesh *mesh, float time,
                           const vec3 *points, size_t point, float reach, contact *self) {
    if (point > 0 && !self->own.present && self[-1].own.present) {
        self->own.hit = self[-1].own.hit;
    }
    /* A short search is cheaper, but a point that was near may now be deep inside. */
    float radius = self->own.present || contacts->lets_go ? INFINITY : SEARCH_REACHES * reach;
    self->own.present = closest_at(mesh, time, points[point], radius, &self->own.hit);
    if (!self->own.present) {
        self->distance = radius;
        return;
    }
    float side_before =
        point > 0 ? side_of(contacts, mesh, time, points[point - 1], self - 1, self->own.hit) : 1;
    sighting seen = sight(contacts, mesh, time, points[point], &self->own.hit, side_before);
    if (!self->knows_frames && (contacts->lets_go || seen.side < 0 ||
                                seen.distance < 2 * contacts->strand->between->clearance)) {
        look_at_frames(contacts, mesh, point, side_before, self);
    }
    self->own.local_normal = way_out(&seen, self->outside_on_frames);
    self->own.present = self->outside_on_frames || !contacts->lets_go;
    self->local_offset = seen.local_offset;
    self->distance = seen.side < 0 && self->outside_on_frames ? 0 : seen.distance;
    self->side = seen.side < 0 && !self->outside_on_frames ? -1 : 1;
}

/* Projects on the span and on the mesh in turn, which leads to their nearest points. */
static void find_span_plane(const strand_contacts *contacts, const moving_mesh *mesh, float time,
                            const vec3 *ends, contact *self) {
    vec3 span = vec3_sub(ends[1], ends[0]);
    const contact *nearer = self[-1].distance < self->distance ? self - 1 : self;
    contact_plane *plane = &self->span;
    *plane = nearer->own;
    plane->present = self[-1].own.present && self->own.present && self[-1].side == self->side &&
                     nearer->distance < 2 * vec3_length(span);
    float share = nearer == self ? 1 : 0;
    vec3 sample = nearer == self ? ends[1] : ends[0];
    int searches = 0;
    for (; plane->present && searches < SPAN_SEARCHES; searches++) {
        float next = share_along(ends[0], span, plane->hit.point);
        if (fabsf(next - share) < 0.01f) {
            break;
        }
        share = next;
        sample = vec3_add_scaled(ends[0], span, share);
        (void)closest_at(mesh, time, sample, INFINITY, &plane->hit);
    }
    if (searches > 0) {
        sighting seen = sight(contacts, mesh, time, sample, &plane->hit, self->side);
        plane->local_normal = way_out(&seen, self->side > 0);
    }
    if (plane->present && share > 0 && share < 1) {
        vec3 along = quat_rotate(quat_conjugate(carry_hit(mesh, time, &plane->hit).frame),
                                 vec3_normalize_or(span, (vec3){0}));
        vec3 normal = plane->local_normal;
        plane->local_normal =
            vec3_normalize_or(vec3_add_scaled(normal, along, -vec3_dot(normal, along)), normal);
    }
}

void forget_contacts(const strand_contacts *contacts) {
    for (size_t i = 0; i < contacts->mesh_count * contacts->strand->count; i++) {
        contacts->all[i] = (contact){.clearance = contacts->strand->between->clearance};
    }
}

void find_contacts(const strand_contacts *contacts, float time, const vec3 *points, float longest,
                   float travel) {
    const swing *strand = contacts->strand;
    bool renewing = longest == 0;
    bool spans = strand_has_spans(contacts);
    for (size_t m = 0; m < contacts->mesh_count; m++) {
        const moving_mesh *mesh = contacts->meshes[m];
        float reach = travel + mesh->speed * longest + strand->between->clearance;
        for (size_t i = 0; i < strand->count; i++) {
            contact *self = &contacts->all[m * strand->count + i];
            size_t next = i + 1 < strand->count ? i + 1 : i;
            float span = max_float(length_at(strand, i, time), length_at(strand, next, time));
            float near = reach + (spans ? 2 * span : 0);
            if (self->ignored || (self->distance > near && !(renewing && self->own.present)) ||
                (!spans && strand->segments[i].held && strand->segments[next].held)) {
                self->own.present = self->span.present = false;
                continue;
            }
            find_own_plane(contacts, mesh, time, points, i, near, self);
            if (spans && i > 0) {
                find_span_plane(contacts, mesh, time, points + i - 1, self);
            }
        }
    }
}

static void ignore_if_near(const swing *strand, size_t point, contact *self) {
    self->ignored |= self->distance < vec3_distance(strand->from[point], strand->to[point]);
    self->own.present &= !self->ignored;
    self->span.present &= !self->ignored;
}

void free_crossings(const strand_contacts *contacts, const vec3 *points) {
    size_t count = contacts->strand->count;
    for (size_t m = 0; m < contacts->mesh_count; m++) {
        contact *all = contacts->all + m * count;
        bool buried = false;
        bool crosses = false;
        for (size_t i = 1; i < count; i++) {
            buried |= all[i].buried_on_frames;
            crosses |= all[i].own.present && all[i - 1].own.present &&
                       all[i].side != all[i - 1].side &&
                       all[i].distance + all[i - 1].distance <=
                           1.01f * vec3_distance(points[i], points[i - 1]);
        }
        for (size_t i = 0; buried && crosses && i < count; i++) {
            ignore_if_near(contacts->strand, i, &all[i]);
        }
    }
}

void spend_distances(const strand_contacts *contacts, const vec3 *from, const vec3 *to,
                     float elapsed) {
    size_t count = contacts->strand->count;
    for (size_t i = 0; i < count; i++) {
        float move = vec3_distance(from[i], to[i]);
        for (size_t m = 0; m < contacts->mesh_count; m++) {
            contacts->all[m * count + i].distance -= move + contacts->meshes[m]->speed * elapsed;
        }
    }
}

static quat carry_plane(const moving_mesh *mesh, float time, contact_plane *plane) {
    surface_frame at = carry_hit(mesh, time, &plane->hit);
    plane->point = at.point;
    plane->normal = quat_rotate(at.frame, plane->local_normal);
    return at.frame;
}

bool carry_planes(const strand_contacts *contacts, float time, const vec3 *points) {
    size_t count = contacts->strand->count;
    bool trusted = true;
    for (size_t m = 0; m < contacts->mesh_count; m++) {
        for (size_t i = 0; i < count; i++) {
            contact *self = &contacts->all[m * count + i];
            if (self->span.present) {
                carry_plane(contacts->meshes[m], time, &self->span);
            }
            if (self->own.present) {
                quat frame = carry_plane(contacts->meshes[m], time, &self->own);
                vec3 carried = vec3_add(self->own.point, quat_rotate(frame, self->local_offset));
                trusted &= vec3_distance(points[i], carried) <=
                           max_float(LEAST_SLIDE * contacts->cm, 0.5f * self->distance);
            }
        }
    }
    return trusted;
}
