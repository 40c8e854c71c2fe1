/* Mane's own sources always give curves root frames, so a stand-in host supplies curves without. */
#include "groom.h"
#include "strands/strands.h"

#include <string.h>

static mane_array points, offsets;

static const mane_array *get_array(const mane_value *value, const char *domain, const char *name) {
    (void)value;
    (void)domain;
    return strcmp(name, "P") == 0 ? &points : strcmp(name, "offsets") == 0 ? &offsets : NULL;
}

static const mane_value *no_reference(const mane_value *value, const char *name) {
    (void)value;
    (void)name;
    return NULL;
}

static const quat *frames_of(const vec3 *P, size_t strand_count) {
    static const int32_t starts[] = {0, 3, 6};
    mane_host host = {.get = get_array, .referred = no_reference, .scratch = plain_scratch};
    mane_call call = {.host = &host};
    points = (mane_array){P, 3 * strand_count, 3, MANE_F32};
    offsets = (mane_array){starts, strand_count + 1, 1, MANE_I32};
    curves_view curves;
    ck_assert(view_framed_curves(&call, (const mane_value *)&points, &curves));
    return curves.root_frame;
}

START_TEST(derived_frames_turn_with_the_points) {
    const vec3 P[] = {{0, 0, 0}, {0, 1, 0}, {1, 2, 0}, {3, 0, 1}, {3, 1, 2}, {3, 2, 2}};
    quat turn = quat_normalize((quat){1, -2, 3, 0.5f});
    vec3 turned[MANE_COUNT(P)];
    for (size_t i = 0; i < MANE_COUNT(P); i++) {
        turned[i] = vec3_add(quat_rotate(turn, P[i]), (vec3){4, 5, 6});
    }
    const quat *before = frames_of(P, (size_t)_i);
    const quat *after = frames_of(turned, (size_t)_i);
    assert_near(quat_rotate(before[0], (vec3){0, 0, 1}).y, 1, 1e-6);
    for (int strand = 0; strand < _i; strand++) {
        assert_near(fabsf(quat_dot(quat_mul(turn, before[strand]), after[strand])), 1, 1e-6);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, derived_frames_turn_with_the_points, 1, 3);
}
