/* What lasts through the shot: the body and the collision meshes as one set of triangles. The
 * body's points come first. Of points in one place, the triangles use only the first. */
#ifndef SOFT_SKIN_H
#define SOFT_SKIN_H

#include "math/quad.h"
#include "spatial/bvh.h"

/* All solids share it, because they meet only face to face. */
#define SOLID_PART (-1)
#define MIXED_PARTS (-2)

typedef struct skin_face {
    int32_t part;
    /* Bits for its corners, and then for its edges. Each belongs to one triangle, and so is tested
     * against another but once. */
    int32_t owned;
} skin_face;

typedef struct skin_point {
    quad rest, normal;
    float area;
    int32_t on_rim;
    int32_t welded; /* the point that stands for it */
    int32_t first_link;
} skin_point;

/* One for each triangle at a point; those of point i end where those of i + 1 begin. */
typedef struct skin_link {
    int32_t triangle, other; /* the next corner */
    float weight, length;    /* of the edge to that */
} skin_link;

typedef struct skin {
    size_t point_count, body_points, triangle_count;
    const int32_t *sizes; /* of the body and of each collision mesh, in points */
    const skin_point *points;
    const skin_link *links;
    const triangle *triangles;
    const skin_face *faces;
    bvh tree;
} skin;

bool bind_skin(mane_call *call);
skin view_skin(mane_call *call);

#endif
