/* Contact between a hair segment and the edges of a mesh, which its two points cannot feel. */
#ifndef MOOV_SPAN_CONTACT_H
#define MOOV_SPAN_CONTACT_H

#include "../settings.h"
#include "wall.h"

/* Its ends go on straight lines, between two times of the frame that may be the same. */
typedef struct span_path {
    vec3 from[2], to[2];
    float time[2];
} span_path;

/* An edge that the span meets from outside, where it is at the later time. */
typedef struct edge_contact {
    bool found;
    vec3 place, normal, motion;
    float along; /* the span */
} edge_contact;

typedef struct span_survey {
    edge_contact crossed; /* the first edge that it passes through */
    edge_contact nearest; /* at the path's end, between the span's ends and within sight */
    float clearance;      /* there, from any edge; at most the sight */
} span_survey;

span_survey survey_span(const collider *mesh, span_path path, float sight);

/* A little less than a point's, so that hair on a smooth mesh rests on its points alone. */
static inline float span_radius(const mesh_settings *meshes) {
    return max_float(0.9f * meshes->radius, 0.01f);
}

#endif
