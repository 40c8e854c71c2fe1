/* The triangle hierarchy against brute force in double precision. */
#include "math/random.h"
#include "spatial/bvh.h"
#include "spatial/bvh_lanes.h"

#include "harness.h"

#define TRIANGLE_COUNT 700
#define POINT_COUNT ((size_t)3 * TRIANGLE_COUNT)

typedef struct soup {
    triangle triangles[TRIANGLE_COUNT];
    vec3 P[POINT_COUNT];
} soup;

static void *scratch(mane_call *call, void *old, size_t count, size_t size) {
    (void)call;
    return old ? NULL : test_alloc(count + 1, size);
}

static const mane_host HOST = {.scratch = scratch};
static mane_call call = {.host = &HOST};

static vec3 random_point(int32_t seed, int32_t id) {
    return (vec3){random_signed(seed, id, 0), random_signed(seed, id, 1),
                  random_signed(seed, id, 2)};
}

/* Small triangles in a cube, among them points, lines and slivers. */
static soup *make_soup(int32_t seed) {
    soup *made = test_alloc(1, sizeof *made);
    for (int32_t i = 0; i < TRIANGLE_COUNT; i++) {
        vec3 *corner = &made->P[(size_t)3 * i];
        corner[0] = random_point(seed, i);
        corner[1] = vec3_add_scaled(corner[0], random_point(seed + 1, i), i % 9 == 0 ? 0 : 0.2f);
        corner[2] = vec3_add_scaled(vec3_lerp(corner[0], corner[1], 0.4f),
                                    random_point(seed + 2, i), i % 3 == 0 ? 0 : 0.2f);
        made->triangles[i] = (triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    }
    return made;
}

static double dot(vec3 a, vec3 b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

static double edge_distance(vec3 point, vec3 a, vec3 b) {
    vec3 edge = vec3_sub(b, a);
    double t = dot(vec3_sub(point, a), edge) / fmax(dot(edge, edge), 1e-30);
    return vec3_distance(point, vec3_lerp(a, b, (float)fmin(fmax(t, 0), 1)));
}

static double triangle_distance(vec3 point, const vec3 *corner) {
    vec3 normal = vec3_cross(vec3_sub(corner[1], corner[0]), vec3_sub(corner[2], corner[0]));
    bool above = vec3_length(normal) > 1e-6f;
    double nearest = INFINITY;
    for (int i = 0; i < 3; i++) {
        vec3 next = corner[(i + 1) % 3];
        nearest = fmin(nearest, edge_distance(point, corner[i], next));
        above &= dot(vec3_cross(vec3_sub(next, corner[i]), vec3_sub(point, corner[i])), normal) > 0;
    }
    return above ? fabs(dot(vec3_sub(point, corner[0]), normal)) / vec3_length(normal) : nearest;
}

static void assert_finds_nearest(const bvh *tree, const soup *mesh) {
    bvh_hit hinted = {0};
    for (int32_t i = 0; i < 400; i++) {
        vec3 point = vec3_scale(random_point(99, i), 1.3f);
        double nearest = INFINITY;
        for (size_t t = 0; t < TRIANGLE_COUNT; t++) {
            nearest = fmin(nearest, triangle_distance(point, &mesh->P[3 * t]));
        }
        bvh_hit hit = {0};
        assert_quietly(!bvh_closest(tree, point, (float)nearest * 0.99f, &hit), "out of reach");
        assert_quietly(bvh_closest(tree, point, (float)nearest * 1.01f, &hit), "within reach");
        assert_near(sqrtf(hit.distance_squared), nearest, 1e-5);
        assert_near(vec3_distance(hit.point, point), nearest, 1e-5);
        assert_near(triangle_distance(hit.point, &mesh->P[(size_t)3 * hit.triangle]), 0, 1e-5);
        assert_quietly(bvh_closest(tree, point, INFINITY, &hinted) &&
                           hinted.triangle == hit.triangle && hinted.weights[1] == hit.weights[1],
                       "a hint changed the answer");
    }
}

START_TEST(finds_the_nearest_point_also_after_a_refit) {
    const soup *first = make_soup(1);
    const soup *second = make_soup(7);
    bvh tree;
    bvh refitted;
    ck_assert(bvh_build(&call, first->triangles, TRIANGLE_COUNT, first->P, &tree));
    ck_assert(bvh_refit(&call, &tree, first->triangles, second->P, NULL, &refitted));
    assert_finds_nearest(&tree, first);
    assert_finds_nearest(&refitted, second);
}
END_TEST

START_TEST(finds_the_nearest_point_of_a_mesh_on_its_way) {
    const soup *first = make_soup(1);
    const soup *last = make_soup(7);
    soup *between = make_soup(1);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        between->P[i] = vec3_lerp(first->P[i], last->P[i], 0.3f);
    }
    bvh from;
    bvh to;
    bvh still;
    ck_assert(bvh_build(&call, first->triangles, TRIANGLE_COUNT, first->P, &from));
    ck_assert(bvh_refit(&call, &from, first->triangles, last->P, NULL, &to));
    ck_assert(bvh_build(&call, first->triangles, TRIANGLE_COUNT, between->P, &still));
    bvh_hit hit = {0};
    bvh_hit expected = {0};
    for (int32_t i = 0; i < 200; i++) {
        ck_assert(bvh_closest_between(&from, &to, 0.3f, random_point(5, i), INFINITY, &hit) &&
                  bvh_closest(&still, random_point(5, i), INFINITY, &expected));
        assert_near(hit.distance_squared, expected.distance_squared, 0);
    }
}
END_TEST

/* Returns how many lanes found a point. */
static int assert_lanes_agree(const bvh_queries *asked) {
    bvh_hits hits;
    uint32_t found = bvh_closest_in_lanes(asked, &hits) ? vint_bits(hits.found) : 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        bvh_hit hit = {0};
        bool expected =
            asked->lanes[lane] &&
            bvh_closest_between(asked->from, asked->to, asked->blend[lane],
                                vvec3_lane(&asked->point, lane), asked->radius[lane], &hit);
        assert_quietly(expected == (found >> lane & 1), "lane %zu is wrongly in or out", lane);
        if (found >> lane & 1) {
            vec3 weights = {hit.weights[0], hit.weights[1], hit.weights[2]};
            assert_near(hits.triangle[lane], hit.triangle, 0);
            assert_near(hits.distance_squared[lane], hit.distance_squared, 0);
            assert_near(vec3_distance(vvec3_lane(&hits.point, lane), hit.point), 0, 0);
            assert_near(vec3_distance(vvec3_lane(&hits.weights, lane), weights), 0, 0);
        }
    }
    return __builtin_popcount(found);
}

/* In the second soup nearly every box is in reach, and every answer is a tie. */
START_TEST(lanes_find_what_single_searches_do) {
    soup *mesh = make_soup(1);
    for (size_t i = 0; _i == 1 && i < TRIANGLE_COUNT; i++) {
        mesh->triangles[i] = mesh->triangles[i % 2 + 1];
    }
    bvh trees[2];
    ck_assert(bvh_build(&call, mesh->triangles, TRIANGLE_COUNT, mesh->P, &trees[0]));
    ck_assert(bvh_refit(&call, &trees[0], mesh->triangles, make_soup(7)->P, NULL, &trees[1]));
    const float radii[] = {0, 0.1f, 0.3f, INFINITY, NAN};
    int found = 0;
    for (int32_t i = 0; i < 320; i++) {
        bvh_queries asked = {.from = &trees[0], .to = &trees[i / 16 % 2]};
        for (int32_t lane = 0; lane < LANES; lane++) {
            int32_t id = i * LANES + lane;
            vvec3_set_lane(&asked.point, (size_t)lane, vec3_scale(random_point(5, id), 1.3f));
            asked.point.y[lane] += id % 97 == 0 ? NAN : 0;
            asked.blend[lane] = random_unit(6, id, 0);
            asked.radius[lane] = radii[id % 5];
            asked.lanes[lane] = -(i >> lane & 1);
        }
        found += assert_lanes_agree(&asked);
    }
    ck_assert_int_gt(found, 100);
}
END_TEST

START_TEST(an_open_half_ball_holds_no_triangle) {
    const soup *mesh = make_soup(1);
    bvh tree;
    ck_assert(bvh_build(&call, mesh->triangles, TRIANGLE_COUNT, mesh->P, &tree));
    int wider_than_a_ball = 0;
    for (int32_t i = 0; i < 300; i++) {
        vec3 centre = vec3_scale(random_point(3, i), 2);
        bvh_half_ball wanted = {centre, vec3_normalize_or(centre, (vec3){1, 0, 0}),
                                random_unit(4, i, 0), 0.01f, 50};
        float radius = bvh_open_radius(&tree, &tree, 0, &wanted);
        double nearest = INFINITY;
        for (const vec3 *corner = mesh->P; corner < mesh->P + POINT_COUNT; corner += 3) {
            double distance = triangle_distance(centre, corner);
            nearest = fmin(nearest, distance);
            for (int k = 0; k < 3 && distance < radius; k++) {
                assert_quietly(dot(vec3_sub(centre, corner[k]), wanted.normal) >
                                   wanted.depth - 1e-5,
                               "a triangle is in half ball %d", i);
            }
        }
        wider_than_a_ball += radius > 2 * nearest;
    }
    ck_assert_int_gt(wider_than_a_ball, 50);
}
END_TEST

START_TEST(ties_go_to_the_lowest_triangle) {
    soup *mesh = make_soup(1);
    for (size_t i = 0; i < TRIANGLE_COUNT; i++) {
        mesh->triangles[i] = mesh->triangles[i % 5];
    }
    bvh tree;
    ck_assert(bvh_build(&call, mesh->triangles, TRIANGLE_COUNT, mesh->P, &tree));
    bvh_hit hit = {.leaf = (int32_t)tree.leaf_count - 1};
    for (int32_t i = 0; i < 100; i++) {
        ck_assert(bvh_closest(&tree, random_point(3, i), INFINITY, &hit));
        ck_assert_int_lt(hit.triangle, 5);
    }
}
END_TEST

START_TEST(a_box_finds_each_triangle_on_its_way_once) {
    const soup *from = make_soup(1);
    soup *to = make_soup(1);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        to->P[i].x += 0.3f;
    }
    bvh tree;
    ck_assert(bvh_build(&call, from->triangles, TRIANGLE_COUNT, from->P, &tree));
    ck_assert(bvh_refit(&call, &tree, from->triangles, from->P, to->P, &tree));
    for (size_t i = 0; i < POINT_COUNT; i++) {
        vec3 passed = vec3_lerp(from->P[i], to->P[i], 0.9f);
        int32_t found[TRIANGLE_COUNT];
        size_t count = bvh_overlap(&tree, (bounds){passed, passed}, found, TRIANGLE_COUNT);
        size_t times = 0;
        for (size_t k = 0; k < count; k++) {
            times += (size_t)found[k] == i / 3;
        }
        assert_quietly(times == 1 && count < 100, "point %zu: %zu times in %zu", i, times, count);
    }
    bounds all = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    ck_assert_uint_eq(bvh_overlap(&tree, all, NULL, 0), TRIANGLE_COUNT);
}
END_TEST

START_TEST(an_empty_tree_finds_nothing) {
    bvh tree;
    bvh_hit hit = {0};
    ck_assert(bvh_build(&call, NULL, 0, NULL, &tree));
    ck_assert(!bvh_closest(&tree, (vec3){0}, INFINITY, &hit));
    bvh_queries asked = {&tree, &tree, .radius = vfloat_all(INFINITY), .lanes = vint_all(-1)};
    ck_assert_int_eq(assert_lanes_agree(&asked), 0);
    ck_assert_uint_eq(bvh_overlap(&tree, (bounds){{-1, -1, -1}, {1, 1, 1}}, NULL, 0), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, finds_the_nearest_point_also_after_a_refit);
    tcase_add_test(tests, finds_the_nearest_point_of_a_mesh_on_its_way);
    tcase_add_loop_test(tests, lanes_find_what_single_searches_do, 0, 2);
    tcase_add_test(tests, an_open_half_ball_holds_no_triangle);
    tcase_add_test(tests, ties_go_to_the_lowest_triangle);
    tcase_add_test(tests, a_box_finds_each_triangle_on_its_way_once);
    tcase_add_test(tests, an_empty_tree_finds_nothing);
}
