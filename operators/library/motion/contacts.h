/* The planes that keep one strand on its side of the colliders during a short step. Each is found
 * at the start of the step and moves with its triangle, so it holds however thin the collider. */
#ifndef MANE_MOTION_CONTACTS_H
#define MANE_MOTION_CONTACTS_H

#include "motion/swing.h"

typedef struct contact_plane {
    bool present;
    bvh_hit hit;
    vec3 local_normal;  /* towards the strand, in the frame of the triangle */
    vec3 point, normal; /* at the end of the step */
} contact_plane;

/* One point, and the span before it, against one collider. */
typedef struct contact {
    contact_plane own, span;
    vec3 local_offset; /* from the surface to the point, in the frame of the triangle */
    float distance;    /* where there is no plane, a lower bound */
    float side;        /* 1 in front of the faces, -1 behind, 0 until it is needed */
    float clearance;
    bool knows_frames, outside_on_frames, buried_on_frames;
    bool ignored;
} contact;

typedef struct strand_contacts {
    const swing *strand;
    const moving_mesh **meshes;
    size_t mesh_count;
    contact *all; /* for each mesh, one for each point */
    float cm;
    bool lets_go; /* only points that are outside a collider on both frames meet it */
} strand_contacts;

/* Where on a span the point nearest to `point` lies, from 0 to 1. */
static inline float share_along(vec3 start, vec3 span, vec3 point) {
    float squared = vec3_dot(span, span);
    return squared > TINY_SQUARED
               ? clamp_float(vec3_dot(vec3_sub(point, start), span) / squared, 0, 1)
               : 0;
}

static inline bool strand_has_spans(const strand_contacts *contacts) {
    return contacts->strand->between->spans && !contacts->lets_go;
}

void forget_contacts(const strand_contacts *contacts);

/* Finds the planes of the points that a collider may reach in a step of up to `longest`, in which
 * they move by up to `travel`. With a `longest` of 0, all that have planes get new ones. */
void find_contacts(const strand_contacts *contacts, float time, const vec3 *points, float longest,
                   float travel);

/* After the first find_contacts(). Where a strand passes through a surface on both frames, it has
 * let go, and the points that move further than their distance from that collider ignore it. */
void free_crossings(const strand_contacts *contacts, const vec3 *points);

/* Takes from the distances that points are known to have what a step may have used up. */
void spend_distances(const strand_contacts *contacts, const vec3 *from, const vec3 *to,
                     float elapsed);

/* Moves the planes on to `time`. Returns whether `points` are then near enough to where the
 * surfaces would have carried them for the planes to stand for those surfaces. */
bool carry_planes(const strand_contacts *contacts, float time, const vec3 *points);

/* Moves the points in front of their planes, keeping lengths. Returns whether that took
 * only the planes as they were. */
bool push_off_planes(const strand_contacts *contacts, float time, vec3 *points);

#endif
