#include "clear_balls.h"

#include "values/parts.h"

/* Of the gap, which leaves room for rounding. */
#define RADIUS_SHARE 0.99f

bool is_one_closed_surface(mane_call *call, const mane_value *mesh) {
    mesh_view view = view_mesh(call, mesh);
    mesh_parts found;
    bool closed = find_parts(call, &view, &found);
    for (size_t p = 0; closed && p < found.point_count; p++) {
        closed = found.welded[p] == (int32_t)p;
    }
    for (size_t edge = 0; closed && edge < 3 * found.split.count; edge++) {
        closed = found.opposite[edge] != NO_EDGE && found.parts[edge / 3] == found.parts[0];
    }
    return closed;
}

void add_clear_ball(clear_balls *known, vec3 centre, float gap) {
    size_t lane = known->count % LANES;
    size_t group = known->count++ / LANES % BALL_GROUPS;
    known->groups[group].centre.x[lane] = centre.x;
    known->groups[group].centre.y[lane] = centre.y;
    known->groups[group].centre.z[lane] = centre.z;
    known->groups[group].squared_radius[lane] = RADIUS_SHARE * RADIUS_SHARE * gap * gap;
}

bool is_in_clear_ball(const clear_balls *known, vec3 point) {
    size_t group = known->count / LANES % BALL_GROUPS;
    for (size_t i = 0; i < BALL_GROUPS; i++, group = (group ? group : BALL_GROUPS) - 1) {
        vvec3 offset = vvec3_sub(known->groups[group].centre, vvec3_all(point));
        if (vint_any(vvec3_dot(offset, offset) < known->groups[group].squared_radius)) {
            return true;
        }
    }
    return false;
}
