#include "groom.h"
#include "math/random.h"
#include "spatial/point_search.h"

#include <stdlib.h>

static bool serial_for(mane_call *call, size_t count, size_t grain, mane_range_fn *body,
                       void *user) {
    (void)call;
    for (size_t begin = 0; begin < count; begin += grain) {
        body(user, begin, begin + grain < count ? begin + grain : count, 0);
    }
    return true;
}

/* On a coarse lattice many points coincide, and many more are equally far. */
static vec3 random_point(int32_t seed, int32_t id, bool on_lattice) {
    vec3 p = {4 * random_unit(seed, id, 0), 4 * random_unit(seed, id, 1), random_unit(seed, id, 2)};
    return on_lattice ? (vec3){floorf(p.x), floorf(p.y), floorf(2 * p.z)} : p;
}

static bool is_odd(const void *user, int32_t index) {
    (void)user;
    return index % 2 == 1;
}

static int by_distance(const void *left, const void *right) {
    const neighbour *a = left;
    const neighbour *b = right;
    if (a->distance_squared != b->distance_squared) {
        return a->distance_squared < b->distance_squared ? -1 : 1;
    }
    return a->index - b->index;
}

typedef struct point_list {
    size_t count;
    neighbour items[1000];
} point_list;

static void append(void *user, neighbour point) {
    point_list *list = user;
    list->items[list->count++] = point;
}

static void compare_with_brute_force(const point_search *search, const vec3 *points,
                                     const point_query *query) {
    point_list expected = {0};
    for (int32_t i = 0; i < (int32_t)search->count; i++) {
        neighbour point = {vec3_distance_squared(points[i], query->at), i};
        if (point.distance_squared <= query->radius * query->radius &&
            (!search->groups || search->groups[i] == query->group) &&
            (!query->accept || i % 2 == 1)) {
            append(&expected, point);
        }
    }
    qsort(expected.items, expected.count, sizeof(neighbour), by_distance);

    point_list visited = {0};
    visit_points(search, query, append, &visited);
    qsort(visited.items, visited.count, sizeof(neighbour), by_distance);
    assert_quietly(visited.count == expected.count, "visited %zu points", visited.count);
    for (size_t i = 0; i < visited.count; i++) {
        assert_quietly(visited.items[i].index == expected.items[i].index, "visited a wrong point");
    }
    for (size_t wanted = 0; wanted < 8; wanted = 2 * wanted + 1) {
        neighbour found[8];
        size_t count = find_nearest_points(search, query, wanted, found);
        assert_quietly(count == (wanted < expected.count ? wanted : expected.count), "wrong count");
        for (size_t i = 0; i < count; i++) {
            assert_quietly(by_distance(&found[i], &expected.items[i]) == 0, "wrong neighbour");
        }
    }
}

static const size_t sizes[] = {0, 1, 2, 8, 9, 17, 100, 1000};

START_TEST(searches_match_brute_force) {
    mane_host host = {.scratch = plain_scratch, .parallel_for = serial_for};
    mane_call call = {.host = &host};
    size_t count = sizes[_i / 4];
    bool on_lattice = _i & 1;
    vec3 *points = test_alloc(count + 1, sizeof *points);
    int32_t *groups = test_alloc(count + 1, sizeof *groups);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        points[i] = random_point(1, i, on_lattice);
        groups[i] = 32 * ((int32_t)points[i].x - 1); /* some share a bit, one is negative */
    }
    point_search search;
    ck_assert(build_point_search(&call, points, _i & 2 ? groups : NULL, count, &search));
    for (int32_t i = 0; i < 120; i++) {
        point_query query = {.at = random_point(2, i, on_lattice),
                             .radius = i % 4 == 3 ? INFINITY : (float)(i % 4),
                             .group = 32 * (i % 5 - 1),
                             .accept = i % 3 ? NULL : is_odd};
        compare_with_brute_force(&search, points, &query);
    }
}
END_TEST

static vec3 random_direction(int32_t seed, int32_t id) {
    vec3 v = {random_signed(seed, id, 0), random_signed(seed, id, 1), random_signed(seed, id, 2)};
    return vec3_normalize_or(v, (vec3){0, 0, 1});
}

/* A ball, a slanting plane, a lattice with any normals, a stretched ball far from the origin, and a
 * ring, seen from near and very far. */
START_TEST(searches_by_facing_match_brute_force) {
    enum { COUNT = 1000, WANTED = 4 };
    mane_host host = {.scratch = plain_scratch, .parallel_for = serial_for};
    mane_call call = {.host = &host};
    vec3 *points = test_alloc(COUNT, sizeof *points);
    vec3 *normals = test_alloc(COUNT, sizeof *normals);
    for (int32_t i = 0; i < COUNT; i++) {
        vec3 p = random_point(1, i, _i == 2);
        normals[i] = _i == 1 ? (vec3){0.6f, 0.8f, 0} : random_direction(3, i);
        points[i] = _i == 0 ? normals[i] : _i == 1 ? (vec3){0.8f * p.x, -0.6f * p.x, p.y} : p;
        if (_i == 3) {
            points[i] = (vec3){900 + 3 * normals[i].x, normals[i].y, 0.5f * normals[i].z};
        } else if (_i == 4) {
            points[i] = normals[i] = vec3_normalize_or((vec3){normals[i].x, 0, normals[i].z}, p);
        }
    }
    point_search search;
    ck_assert(build_point_search(&call, points, NULL, COUNT, &search) &&
              add_search_normals(&call, &search, normals));
    for (int32_t i = 0; i < 400; i++) {
        vec3 away = i % 3 ? random_direction(4, i) : normals[i];
        point_query query = {
            .at = vec3_add_scaled(points[i], away, i % 7 ? powf(10, (float)(i % 7 - 3)) : 0),
            .radius = INFINITY};
        vec3 facing = random_direction(5, i);
        float least = i % 2 ? 0 : -0.5f;
        point_list expected = {0};
        for (int32_t k = 0; k < COUNT; k++) {
            if (vec3_dot(normals[k], facing) > least) {
                append(&expected, (neighbour){vec3_distance_squared(points[k], query.at), k});
            }
        }
        qsort(expected.items, expected.count, sizeof(neighbour), by_distance);
        neighbour found[WANTED];
        size_t count = find_facing_points(&search, &query, facing, least, WANTED, found);
        assert_quietly(count == (expected.count ? WANTED : 0), "found %zu", count);
        for (size_t k = 0; k < count; k++) {
            assert_quietly(by_distance(&found[k], &expected.items[k]) == 0, "wrong neighbour");
        }
    }
}
END_TEST

/* Bundles are tight or scattered, so that the packet's walk is both finished and given up. */
START_TEST(bundles_match_single_queries) {
    enum { COUNT = 1000 };
    mane_host host = {.scratch = plain_scratch, .parallel_for = serial_for};
    mane_call call = {.host = &host};
    vec3 *points = test_alloc(COUNT, sizeof *points);
    vec3 *normals = test_alloc(COUNT, sizeof *normals);
    int32_t *groups = test_alloc(COUNT, sizeof *groups);
    for (int32_t i = 0; i < COUNT; i++) {
        points[i] = random_point(1, i, _i & 1);
        normals[i] = random_direction(3, i);
        groups[i] = i % 3 * 32;
    }
    point_search search;
    ck_assert(build_point_search(&call, points, _i & 2 ? groups : NULL, COUNT, &search) &&
              add_search_normals(&call, &search, normals));
    for (int32_t k = 0; k < 300; k++) {
        query_bundle bundle = {1 + (size_t)k % BUNDLE_SIZE, 1 + (size_t)k % MOST_BUNDLED_POINTS,
                               .faces = k % 5 < 2};
        for (int32_t i = 0; i < (int32_t)bundle.count; i++) {
            vec3 at = vec3_lerp(random_point(2, k, _i & 1), random_point(k, i, _i & 1),
                                k % 7 ? 0.0625f : 1);
            bundle.queries[i] = (point_query){at, i % 4 ? INFINITY : 0.25f, i % 4 * 32,
                                              .accept = (i + k) % 9 ? NULL : is_odd};
            bundle.facing[i] = random_direction(k, i);
        }
        search_bundle(&call, &search, &bundle);
        for (size_t i = 0; i < bundle.count; i++) {
            neighbour found[MOST_BUNDLED_POINTS];
            size_t count =
                bundle.faces
                    ? find_facing_points(&search, &bundle.queries[i], bundle.facing[i], 0,
                                         bundle.wanted, found)
                    : find_nearest_points(&search, &bundle.queries[i], bundle.wanted, found);
            assert_quietly(count == bundle.found_counts[i], "bundle %d, query %zu: count", k, i);
            for (size_t n = 0; n < count; n++) {
                assert_quietly(by_distance(&found[n], &bundle.found[i][n]) == 0,
                               "bundle %d, query %zu", k, i);
            }
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, bundles_match_single_queries, 0, 4);
    tcase_add_loop_test(tests, searches_by_facing_match_brute_force, 0, 5);
    tcase_add_loop_test(tests, searches_match_brute_force, 0, 4 * MANE_COUNT(sizes));
}
