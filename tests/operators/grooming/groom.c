#include "groom.h"

#include <stdio.h>
#include <string.h>

static void write_labels(FILE *out, const char *name, strand_label *label, int strands) {
    for (int strand = 0; label && strand < strands; strand++) {
        (void)fprintf(out, "%s%d%s", strand ? "," : format(",\"%s\":[", name), label(strand),
                      strand + 1 == strands ? "]" : "");
    }
}

static void write_frame(FILE *out, const strand_file *file, int frame) {
    (void)fprintf(out, "{\"frame\":%d,\"type\":\"curves\",\"offsets\":[0", frame);
    for (int strand = 1; strand <= file->strands; strand++) {
        (void)fprintf(out, ",%d", strand * file->points);
    }
    (void)fprintf(out, "],\"point\":{\"P\":[");
    for (int i = 0; i < file->strands * file->points; i++) {
        float u = (float)(i % file->points) / (float)(file->points - 1);
        vec3 p = file->shape(i / file->points, u, frame);
        (void)fprintf(out, "%s[%.9g,%.9g,%.9g]", i ? "," : "", p.x, p.y, p.z);
    }
    (void)fprintf(out, "]},\"curve\":{\"id\":[0");
    for (int strand = 1; strand < file->strands; strand++) {
        (void)fprintf(out, ",%d", strand);
    }
    (void)fprintf(out, "]");
    write_labels(out, "part", file->part, file->strands);
    write_labels(out, "mask", file->mask, file->strands);
    (void)fprintf(out, "}}\n");
}

static const char *reader_node(const char *name) {
    return format("'%s': {'op': 'read_curves', 'params': {'path': '%s.json'}},", name, name);
}

const char *strands_node(strand_file file) {
    FILE *out = fopen(format("%s.json", file.name), "w");
    ck_assert_ptr_nonnull(out);
    for (int frame = 1; frame == 1 || frame <= file.frames; frame++) {
        write_frame(out, &file, frame);
    }
    ck_assert_int_eq(fclose(out), 0);
    return reader_node(file.name);
}

const char *json_node(const char *name, const char *text) {
    write_json(format("%s.json", name), text);
    return reader_node(name);
}

int odd_strands(int strand) {
    return strand % 2;
}

/* These skip the harness's accessors, whose assertions are too slow for inner loops. */
static const int32_t *offsets_in(const mane_value *curves) {
    return mane_value_get(curves, MANE_WHOLE, "offsets")->data;
}

const vec3 *strand_of(const mane_value *curves, size_t strand) {
    return (const vec3 *)mane_value_get(curves, "point", "P")->data + offsets_in(curves)[strand];
}

size_t points_in(const mane_value *curves, size_t strand) {
    return (size_t)(offsets_in(curves)[strand + 1] - offsets_in(curves)[strand]);
}

vec3 tip_of(const mane_value *curves, size_t strand) {
    return strand_of(curves, strand)[points_in(curves, strand) - 1];
}

double length_of(const mane_value *curves, size_t strand) {
    const vec3 *P = strand_of(curves, strand);
    double length = 0;
    for (size_t i = 1; i < points_in(curves, strand); i++) {
        length += vec3_distance(P[i], P[i - 1]);
    }
    return length;
}

double largest_move(const mane_value *a, const mane_value *b) {
    size_t count = point_count_of(a);
    ck_assert_uint_eq(count, point_count_of(b));
    const vec3 *from = points_of(a);
    const vec3 *to = points_of(b);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, vec3_distance(from[i], to[i]));
    }
    return largest;
}

const mane_value *result_with(mane_graph *graph, const char *output, const char *overrides) {
    while (*overrides != '\0') {
        size_t length = strcspn(overrides, ";");
        set_param(graph, "%.*s", (int)length, overrides);
        overrides += length + strspn(overrides + length, "; ");
    }
    return evaluate(graph, output, 1);
}

void assert_same_roots(const mane_value *a, const mane_value *b) {
    size_t count = element_count_of(a);
    ck_assert_uint_eq(count, element_count_of(b));
    for (size_t strand = 0; strand < count; strand++) {
        assert_quietly(points_in(a, strand) == 0 ||
                           vec3_distance(*strand_of(a, strand), *strand_of(b, strand)) == 0,
                       "the root of strand %zu moved", strand);
    }
}

void assert_same_segment_lengths(const mane_value *a, const mane_value *b, double tolerance) {
    size_t count = element_count_of(a);
    for (size_t strand = 0; strand < count; strand++) {
        const vec3 *p = strand_of(a, strand);
        const vec3 *q = strand_of(b, strand);
        for (size_t i = 1; i < points_in(a, strand); i++) {
            double change = vec3_distance(p[i], p[i - 1]) - vec3_distance(q[i], q[i - 1]);
            assert_quietly(fabs(change) <= tolerance, "segment %zu of strand %zu changed by %g", i,
                           strand, change);
        }
    }
}

void *plain_scratch(mane_call *call, void *old, size_t count, size_t size) {
    (void)call;
    return old ? NULL : test_alloc(count + 1, size);
}
