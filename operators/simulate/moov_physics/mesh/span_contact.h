/* Contact between a hair segment and the edges of a mesh, which its two points cannot feel. */
#ifndef MOOV_SPAN_CONTACT_H
#define MOOV_SPAN_CONTACT_H

#include "probe.h"

typedef struct span_end {
    vec3 place, move; /* at the substep's start, and through it */
    float inverse_mass, radius;
} span_end;

/* Changes the ends' moves so that the span stays off every edge. True if it had to. */
bool push_span_out(const prober *with, float time, span_end ends[2]);

#endif
