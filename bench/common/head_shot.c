#include "head_shot.h"

#include <math.h>
#include <stdio.h>

#define HEAD_SPACING 100

static FILE *create(const char *name) {
    FILE *file = fopen(bench_temporary(name), "we");
    if (!file) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
    return file;
}

static void finish(FILE *file) {
    if (fclose(file) != 0) {
        bench_fail("cannot write a temporary file");
    }
}

static void write_strand(FILE *file, const double *root, const double *direction) {
    for (int i = 0; i < W_POINTS; i++) {
        double along = (double)W_LENGTH * i / (W_POINTS - 1);
        (void)fprintf(file, "v %.6f %.6f %.6f\n", root[0] + along * direction[0],
                      root[1] + along * direction[1], root[2] + along * direction[2]);
    }
    (void)fputs("l", file);
    for (int i = -W_POINTS; i < 0; i++) {
        (void)fprintf(file, " %d", i);
    }
    (void)fputs("\n", file);
}

void write_ropes(void) {
    FILE *file = create("hair.obj");
    for (int i = 0; i < W_STRANDS; i++) {
        write_strand(file, (double[]){0, 0, i / 10.0}, (double[]){1, 0, 0});
    }
    finish(file);
}

/* Blender's sphere of 32 by 16 faces. */
static void write_sphere(FILE *file, double z, double radius) {
    for (int i = 0; i < 17 * 32; i++) {
        int ring = i / 32;
        double out = ring % 16 ? radius * sin(ring * M_PI / 16) : 0;
        (void)fprintf(file, "v %.6f %.6f %.6f\n", out * cos(i * M_PI / 16),
                      radius * cos(ring * M_PI / 16), z + out * sin(i * M_PI / 16));
    }
    for (int i = 0; i < 16 * 32; i++) {
        int a = i - 17 * 32;
        int b = a + (i % 32 == 31 ? -31 : 1);
        (void)fprintf(file, "f %d %d %d %d\n", a, b, b + 32, a + 32);
    }
}

/* As in hair_dynamics.py, whose cap ends at the sphere's sixth ring from the top. */
void write_heads(int count) {
    FILE *hair = create("hair.obj");
    FILE *heads = create("heads.obj");
    for (int head = 0; head < count; head++) {
        double z = head * HEAD_SPACING;
        write_sphere(heads, z, 9);
        for (int i = 0; i < W_STRANDS; i++) {
            double up = 1 - (1 - cos(6 * M_PI / 16)) * (i + 0.5) / W_STRANDS;
            double out = sqrt(1 - up * up);
            double normal[] = {out * cos(i * GOLDEN_ANGLE), up, out * sin(i * GOLDEN_ANGLE)};
            write_strand(hair, (double[]){10 * normal[0], 10 * up, z + 10 * normal[2]}, normal);
        }
    }
    finish(hair);
    finish(heads);
}

const char *head_shot_text(const char *params, const char *nodes, const char *colliders) {
    char keys[32 * (HEAD_FRAMES + 1)];
    for (int frame = 0, used = 0; frame <= HEAD_FRAMES; frame++) {
        used += snprintf(keys + used, sizeof keys - (size_t)used, "[%d, [%.6f, 0, 0]],", frame + 1,
                         5 * (1 - cos(frame * M_PI / 12)));
    }
    return bench_text(
        "{'mane': 1, 'nodes': {%s"
        "'groom': {'op': 'read_curves', 'params': {'path': 'hair.obj'}},"
        "'still': {'op': 'read_mesh', 'params': {'path': 'heads.obj'}},"
        "'hair': {'op': 'transform', 'inputs': {'geometry': 'groom'}, 'params': {'translate': "
        "{'keys': [%s]}}},"
        "'heads': {'op': 'transform', 'inputs': {'geometry': 'still'}, 'params': {'translate': "
        "{'keys': [%s]}}},"
        "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'hair', 'collision_meshes': [%s]},"
        "'params': {%s 'particle_radius': 0.2}}}}",
        nodes, keys, keys, colliders, params);
}
