#include "scenes.h"

#include "math/portable_math.h"

#include <stdio.h>

groom *new_groom(void) {
    return test_alloc(1, sizeof(groom));
}

void add_point(groom *hair, vec3 point) {
    assert_quietly(hair->point_count < MAX_POINTS, "too many points");
    hair->map[hair->point_count] = 1;
    hair->P[hair->point_count++] = point;
}

void end_strand(groom *hair) {
    assert_quietly(hair->strand_count < MAX_STRANDS, "too many strands");
    hair->offsets[++hair->strand_count] = hair->point_count;
}

void add_strand(groom *hair, vec3 root, vec3 tip, size_t point_count) {
    for (size_t i = 0; i < point_count; i++) {
        add_point(hair, vec3_lerp(root, tip, i ? (float)i / (float)(point_count - 1) : 0));
    }
    end_strand(hair);
}

void add_pinned_strand(groom *hair, vec3 root, vec3 tip, size_t point_count) {
    add_strand(hair, root, tip, point_count);
    for (size_t i = hair->point_count - point_count; i < hair->point_count; i++) {
        hair->pin[i] = 1;
    }
}

groom *one_strand(vec3 root, vec3 tip, size_t point_count) {
    groom *hair = new_groom();
    add_strand(hair, root, tip, point_count);
    return hair;
}

groom *tuft(size_t strand_count, float radius, float length) {
    groom *hair = new_groom();
    for (size_t i = 0; i < strand_count; i++) {
        float up = 0.9f - 0.6f * (float)i / (float)strand_count;
        float out = sqrtf(1 - up * up);
        sine_cosine turn = portable_sincos_turns(0.381966 * (double)i);
        vec3 normal = {out * (float)turn.cos, up, out * (float)turn.sin};
        hair->group[i] = (int)(i % 3);
        add_strand(hair, vec3_scale(normal, radius), vec3_scale(normal, radius + length),
                   i % 4 ? 12 : 9);
    }
    return hair;
}

static void write_floats(FILE *file, const char *name, const float *numbers, size_t count) {
    (void)fprintf(file, ", \"%s\": [", name);
    for (size_t i = 0; i < count; i++) {
        (void)fprintf(file, "%s%.9f", i ? "," : "", numbers[i]);
    }
    (void)fputs("]", file);
}

static const char *write_groom(const groom *hair) {
    static int written;
    const char *path = format("groom%d.json", written++);
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    (void)fputs("{\"type\": \"curves\", \"offsets\": [0", file);
    for (size_t i = 1; i <= hair->strand_count; i++) {
        (void)fprintf(file, ",%zu", hair->offsets[i]);
    }
    (void)fputs("], \"curve\": {\"group\": [", file);
    for (size_t i = 0; i < hair->strand_count; i++) {
        (void)fprintf(file, "%s%d", i ? "," : "", hair->group[i]);
    }
    (void)fputs("]}, \"point\": {\"P\": [", file);
    for (size_t i = 0; i < hair->point_count; i++) {
        vec3 point = hair->P[i];
        (void)fprintf(file, "%s[%.9g,%.9g,%.9g]", i ? "," : "", point.x, point.y, point.z);
    }
    (void)fputs("]", file);
    write_floats(file, "pin", hair->pin, hair->point_count);
    write_floats(file, "map", hair->map, hair->point_count);
    (void)fputs("}}\n", file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *simulation_nodes(const groom *hair, int solver, const char *params, const char *motion,
                             const char *shape, const char *shape_motion) {
    return format(
        "'groom': {'op': 'read_curves', 'params': {'path': '%s'}},"
        "'hair': {'op': 'transform', 'inputs': {'geometry': 'groom'}, 'params': {%s}},"
        "'shape': {'op': 'primitive', 'params': {%s}},"
        "'collider': {'op': 'transform', 'inputs': {'geometry': 'shape'}, 'params': {%s}},"
        "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'hair' %s}, 'params': {%s %s}}",
        write_groom(hair), motion, shape ? shape : "", shape_motion,
        shape ? ", 'collision_meshes': 'collider'" : "",
        solver == DIRECT ? "'direct_rod_solve': true, 'substep_count': 10," : "", params);
}

mane_graph *simulate_with(const groom *hair, int solver, const char *params, const char *shape) {
    return load_nodes("", "%s", simulation_nodes(hair, solver, params, "", shape, ""));
}

mane_graph *simulate(const groom *hair, int solver, const char *params) {
    return simulate_with(hair, solver, params, NULL);
}

const char *swinging(vec3 amplitude, double hertz, int frames) {
    const char *keys = "[1, [0, 0, 0]]";
    for (int frame = 1; frame <= frames; frame++) {
        vec3 at = vec3_scale(amplitude, (float)portable_sincos_turns(hertz * frame / 24).sin);
        keys = format("%s, [%d, [%.9g, %.9g, %.9g]]", keys, frame + 1, at.x, at.y, at.z);
    }
    return format("{'keys': [%s]}", keys);
}

const vec3 *points_at(mane_graph *graph, double frame) {
    return points_of(evaluate(graph, "sim", frame));
}

const vec3 *velocities_at(mane_graph *graph, double frame) {
    return (const vec3 *)floats_of(evaluate(graph, "sim", frame), "point", "velocity");
}

vec3 tip_at(mane_graph *graph, double frame) {
    const mane_value *hair = evaluate(graph, "sim", frame);
    return points_of(hair)[point_count_of(hair) - 1];
}

size_t lines_at(mane_graph *graph, const char *output, double frame) {
    return element_count_of(evaluate(graph, output, frame));
}

static double total_length(const groom *hair, const vec3 *P) {
    double length = 0;
    for (size_t strand = 0; strand < hair->strand_count; strand++) {
        for (size_t i = hair->offsets[strand] + 1; i < hair->offsets[strand + 1]; i++) {
            length += vec3_distance(P[i - 1], P[i]);
        }
    }
    return length;
}

double stretch_at(mane_graph *graph, const groom *hair, double frame) {
    return total_length(hair, points_at(graph, frame)) / total_length(hair, hair->P) - 1;
}

double top_speed(mane_graph *graph, double frame) {
    size_t count = point_count_of(evaluate(graph, "sim", frame));
    return furthest_apart(velocities_at(graph, frame), test_alloc(count + 1, sizeof(vec3)), count);
}

double furthest_apart(const vec3 *a, const vec3 *b, size_t count) {
    double furthest = 0;
    for (size_t i = 0; i < count; i++) {
        furthest = fmax(furthest, vec3_distance(a[i], b[i]));
    }
    return furthest;
}
