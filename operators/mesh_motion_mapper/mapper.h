/* The binding holds the guide's surface (common/surface.h), the tables "anchors" and "offsets", and
 * the point attribute "bound". It refers to the driven mesh at rest as "driven". An offset runs
 * from an anchor to its vertex; one out of reach has none, and the weight 0. */
#ifndef MANE_MAPPER_H
#define MANE_MAPPER_H

#include "common/surface.h"

enum { SPACE_GUIDE, SPACE_SCENE };

bool bind_mapper(mane_call *call);

#endif
