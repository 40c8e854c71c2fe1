/* Fur on animated characters, checked by brute-force winding numbers and distances. */
#include "scenes.h"

#include "math/portable_math.h"
#include "spatial/nearest_on_triangle.h"

#define POINTS 8

typedef struct body {
    const vec3 *P;
    const int32_t *corners;
    size_t triangle_count;
} body;

static vec3 corner_from(body mesh, size_t corner, vec3 point) {
    return vec3_sub(mesh.P[mesh.corners[corner]], point);
}

/* The generalised winding number: 1 inside a closed surface, 0 outside. */
static double winding(body mesh, vec3 point) {
    double angle = 0;
    for (size_t i = 0; i < 3 * mesh.triangle_count; i += 3) {
        vec3 a = vec3_normalize_or(corner_from(mesh, i, point), (vec3){0});
        vec3 b = vec3_normalize_or(corner_from(mesh, i + 1, point), (vec3){0});
        vec3 c = vec3_normalize_or(corner_from(mesh, i + 2, point), (vec3){0});
        angle += 2 * atan2f(vec3_dot(a, vec3_cross(b, c)),
                            1 + vec3_dot(a, b) + vec3_dot(b, c) + vec3_dot(c, a));
    }
    return angle / (4 * PI);
}

static float distance_to(body mesh, vec3 point) {
    float squared = INFINITY;
    for (size_t i = 0; i < 3 * mesh.triangle_count; i += 3) {
        triangle_point near = nearest_on_triangle(vvec3_all(corner_from(mesh, i, point)),
                                                  vvec3_all(corner_from(mesh, i + 1, point)),
                                                  vvec3_all(corner_from(mesh, i + 2, point)));
        squared = min_float(squared, near.distance_squared[0]);
    }
    return sqrtf(squared);
}

/* Whether two parts of the body overlap within 1 cm along each axis. */
static bool is_by_a_crossing(body mesh, vec3 point) {
    static const float steps[] = {-1, 0, 1};
    for (int i = 0; i < 27; i++) {
        if (winding(mesh, vec3_add(point, (vec3){steps[i % 3], steps[i / 3 % 3], steps[i / 9]})) >
            1.5) {
            return true;
        }
    }
    return false;
}

static bool is_deep(body mesh, vec3 point) {
    return winding(mesh, point) > 0.5 && distance_to(mesh, point) > 0.1f &&
           !is_by_a_crossing(mesh, point);
}

/* The share of free points that are inside the body. It leaves out strands whose held points lie
 * inside another part of the body, since the solver cannot move those. */
static double share_inside(int solver, const char *mesh_params, int strands, const char *params) {
    mane_graph *graph = load_nodes(
        "",
        "'body': {'op': 'read_mesh', 'params': {%s}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'body'}, 'params': {'count': %d}},"
        "'fur': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 8, "
        "'point_count': %d}},"
        "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'fur'}, 'params': {%s %s}}",
        mesh_params, strands, POINTS,
        solver == DIRECT ? "'direct_rod_solve': true, 'substep_count': 10," : "", params);
    double inside = 0;
    double free = 0;
    double released = 0;
    for (int frame = 10; frame <= 28; frame += 9) {
        const mane_value *posed = evaluate(graph, "body", frame);
        body mesh = {points_of(posed), ints_of(posed, "", "vertices"), element_count_of(posed)};
        const vec3 *P = points_at(graph, frame);
        for (int strand = 0; strand < strands; strand++, P += POINTS) {
            released += ints_of(evaluate(graph, "sim", frame), "curve", "released")[strand];
            if (winding(mesh, P[1]) < 0.5 && winding(mesh, vec3_lerp(P[0], P[1], 0.2f)) < 0.5) {
                for (int i = 2; i < POINTS; i++, free++) {
                    inside += is_deep(mesh, P[i]);
                }
            }
        }
    }
    ck_assert_str_eq(messages_without("let go"), "");
    ck_assert_double_le(released, 0.03 * 3 * strands);
    return inside / free;
}

START_TEST(limp_fur_stays_out_of_the_body) {
    static const int strands[CHARACTER_COUNT] = {[CRITTER] = 100, [FOX] = 400, [MAN] = 100};
    int solver = _i % SOLVER_COUNT;
    int character = _i / SOLVER_COUNT;
    const char *mesh = character_params(character);
    if (mesh) {
        assert_near(share_inside(solver, mesh, strands[character],
                                 "'bending_stiffness': 0.01, 'collide_with_base_mesh': true"),
                    0, 0.001);
        ck_assert_double_gt(share_inside(solver, mesh, 30, "'bending_stiffness': 0.01"), 0.05);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, limp_fur_stays_out_of_the_body, 0, CHARACTER_COUNT * SOLVER_COUNT);
}
