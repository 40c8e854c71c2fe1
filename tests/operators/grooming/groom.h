/* Strands to test with, and measurements of them that share no code with the operators. */
#ifndef MANE_TESTS_GROOM_H
#define MANE_TESTS_GROOM_H

#include "harness.h"

#define FULL_TURN 6.283185307179586

/* The point of a strand at the share u of its points, in a frame. */
typedef vec3 strand_shape(int strand, float u, int frame);

/* The value of the curve attribute `part`, and of the curve attribute `mask`. */
typedef int strand_label(int strand);

typedef struct strand_file {
    const char *name;
    strand_shape *shape;
    int strands, points;
    int frames;         /* from frame 1; 0 is a still */
    strand_label *part; /* or NULL */
    strand_label *mask; /* or NULL */
} strand_file;

/* Writes NAME.json and returns the node NAME that reads it, followed by a comma. */
const char *strands_node(strand_file file);

/* The same for a file's text. */
const char *json_node(const char *name, const char *text);

int odd_strands(int strand);

const vec3 *strand_of(const mane_value *curves, size_t strand);
size_t points_in(const mane_value *curves, size_t strand);
vec3 tip_of(const mane_value *curves, size_t strand);
double length_of(const mane_value *curves, size_t strand);
double largest_move(const mane_value *a, const mane_value *b);

/* Applies overrides separated by semicolons, and evaluates `output` at frame 1. */
const mane_value *result_with(mane_graph *graph, const char *output, const char *overrides);

void assert_same_roots(const mane_value *a, const mane_value *b);
void assert_same_segment_lengths(const mane_value *a, const mane_value *b, double tolerance);

/* A host's `scratch`, for calling the operator library without an engine. */
void *plain_scratch(mane_call *call, void *old, size_t count, size_t size);

#define assert_at(point, px, py, pz, tolerance)                                                    \
    assert_near(vec3_distance(point, (vec3){(float)(px), (float)(py), (float)(pz)}), 0, tolerance)

#endif
