/* The Catmull-Clark rules. An edge with exactly two faces is smooth; a boundary or non-manifold
 * edge is a crease. A point on two creases follows them as a cubic B-spline. A point on one crease
 * or more than two, or at the corner of a single face, stays fixed. So any mesh can be subdivided,
 * manifold or not. */
#include "refine.h"

#include "values/buckets.h"

#include <string.h>

typedef struct edge {
    int32_t ends[2];
    int32_t faces[2];
    int32_t face_count;
} edge;

typedef struct adjacency {
    const topology *mesh;
    smoothing smooth;
    int32_t *corner_faces; /* -1 in a dropped face */
    int32_t *corner_edges; /* to the next corner */
    edge *edges;
    size_t edge_count;
    buckets edge_ends; /* items are 2 * edge + end */
} adjacency;

typedef struct stencil_writer {
    mane_call *call;
    int32_t *offsets, *sources;
    float *weights;
    int32_t *slots; /* where each old point was last written */
    size_t count, used, capacity;
} stencil_writer;

/* ---- Adjacency ------------------------------------------------------------------------------- */

static int32_t face_size(const topology *mesh, int32_t face) {
    return mesh->offsets[face + 1] - mesh->offsets[face];
}

/* `step` is 1 for the next corner of the face and -1 for the previous. */
static int32_t corner_beside(const topology *mesh, int32_t face, int32_t corner, int32_t step) {
    int32_t size = face_size(mesh, face);
    return mesh->offsets[face] + (corner - mesh->offsets[face] + size + step) % size;
}

/* The corners whose edge has `low` as its lower point; `edge_to` remembers edges by the other. */
static void join_corners(adjacency *graph, const buckets *by_low, int32_t low, int32_t *edge_to) {
    const topology *mesh = graph->mesh;
    int32_t first_edge = (int32_t)graph->edge_count;
    for (int32_t k = by_low->offsets[low]; k < by_low->offsets[low + 1]; k++) {
        int32_t corner = by_low->items[k];
        int32_t face = graph->corner_faces[corner];
        int32_t next = mesh->vertices[corner_beside(mesh, face, corner, 1)];
        int32_t high = next == low ? mesh->vertices[corner] : next;
        if (edge_to[high] < first_edge) {
            edge_to[high] = (int32_t)graph->edge_count++;
            graph->edges[edge_to[high]] = (edge){.ends = {low, high}};
        }
        edge *joined = &graph->edges[edge_to[high]];
        joined->faces[joined->face_count++ > 0] = face;
        graph->corner_edges[corner] = edge_to[high];
    }
}

static bool find_edges(mane_call *call, adjacency *graph) {
    const topology *mesh = graph->mesh;
    int32_t *keys = mane_scratch(call, 2 * mesh->corner_count, sizeof *keys);
    int32_t *edge_to = mane_scratch(call, mesh->point_count, sizeof *edge_to);
    if (!keys || !edge_to) {
        return false;
    }
    for (int32_t face = 0; face < (int32_t)mesh->face_count; face++) {
        bool dropped = face_size(mesh, face) < 3;
        for (int32_t corner = mesh->offsets[face]; corner < mesh->offsets[face + 1]; corner++) {
            int32_t from = mesh->vertices[corner];
            int32_t to = mesh->vertices[corner_beside(mesh, face, corner, 1)];
            graph->corner_faces[corner] = dropped ? -1 : face;
            keys[corner] = dropped ? -1 : from < to ? from : to;
        }
    }
    buckets by_low;
    if (!fill_buckets(call, keys, mesh->corner_count, mesh->point_count, &by_low)) {
        return false;
    }
    memset(edge_to, 0xff, mesh->point_count * sizeof *edge_to);
    for (int32_t low = 0; low < (int32_t)mesh->point_count; low++) {
        join_corners(graph, &by_low, low, edge_to);
    }
    for (size_t end = 0; end < 2 * graph->edge_count; end++) {
        keys[end] = graph->edges[end / 2].ends[end % 2];
    }
    return fill_buckets(call, keys, 2 * graph->edge_count, mesh->point_count, &graph->edge_ends);
}

static bool is_sharp(const adjacency *graph, const edge *line) {
    return graph->smooth == SMOOTH_NOTHING || line->face_count != 2 ||
           line->ends[0] == line->ends[1];
}

/* ---- Stencils -------------------------------------------------------------------------------- */

static void add_point(stencil_writer *out, int32_t point, float weight) {
    if (out->slots[point] < out->offsets[out->count]) {
        out->slots[point] = (int32_t)out->used;
        out->sources[out->used] = point;
        out->weights[out->used++] = 0;
    }
    out->weights[out->slots[point]] += weight;
}

static void add_face(stencil_writer *out, const topology *mesh, int32_t face, float weight) {
    for (int32_t corner = mesh->offsets[face]; corner < mesh->offsets[face + 1]; corner++) {
        add_point(out, mesh->vertices[corner], weight / (float)face_size(mesh, face));
    }
}

/* Leaves room for the next stencil, which names each old point once at most. */
static bool end_stencil(stencil_writer *out, size_t point_count) {
    out->offsets[++out->count] = (int32_t)out->used;
    if (out->used + point_count <= out->capacity) {
        return true;
    }
    out->capacity = 2 * (out->used + point_count);
    if (out->capacity > MANE_MAX_ELEMENTS) {
        return mane_fail(out->call, "the subdivided mesh is too large; lower levels");
    }
    out->sources = mane_scratch_resize(out->call, out->sources, out->capacity, sizeof(int32_t));
    out->weights = mane_scratch_resize(out->call, out->weights, out->capacity, sizeof(float));
    return out->sources && out->weights;
}

static void write_old_point(stencil_writer *out, const adjacency *graph, int32_t point) {
    const int32_t *ends = graph->edge_ends.items + graph->edge_ends.offsets[point];
    int32_t valence = graph->edge_ends.offsets[point + 1] - graph->edge_ends.offsets[point];
    int32_t sharp = 0;
    for (int32_t k = 0; k < valence; k++) {
        sharp += is_sharp(graph, &graph->edges[ends[k] / 2]);
    }
    bool smooth = sharp == 0 && valence > 0;
    bool crease = sharp == 2 && valence > 2 && graph->smooth == SMOOTH_ALL;
    float n = (float)valence;
    add_point(out, point, smooth ? (n - 2) / n : crease ? 0.75f : 1);
    for (int32_t k = 0; k < valence; k++) {
        const edge *line = &graph->edges[ends[k] / 2];
        int32_t other = line->ends[1 - ends[k] % 2];
        if (smooth) {
            /* Each face around the point is met through two of its edges. */
            add_point(out, other, 1 / (n * n));
            add_face(out, graph->mesh, line->faces[0], 0.5f / (n * n));
            add_face(out, graph->mesh, line->faces[1], 0.5f / (n * n));
        } else if (crease && is_sharp(graph, line)) {
            add_point(out, other, 0.125f);
        }
    }
}

static void write_edge_point(stencil_writer *out, const adjacency *graph, const edge *line) {
    bool sharp = is_sharp(graph, line);
    for (int i = 0; i < 2; i++) {
        add_point(out, line->ends[i], sharp ? 0.5f : 0.25f);
    }
    for (int i = 0; !sharp && i < 2; i++) {
        add_face(out, graph->mesh, line->faces[i], 0.25f);
    }
}

static bool write_stencils(mane_call *call, const adjacency *graph, stencils *out) {
    const topology *mesh = graph->mesh;
    size_t points = mesh->point_count;
    stencil_writer writer = {
        .call = call,
        .offsets = mane_scratch(call, points + graph->edge_count + mesh->face_count + 1, 4),
        .sources = mane_scratch(call, points, sizeof(int32_t)),
        .weights = mane_scratch(call, points, sizeof(float)),
        .slots = mane_scratch(call, points, sizeof(int32_t)),
        .capacity = points};
    if (!writer.offsets || !writer.sources || !writer.weights || !writer.slots) {
        return false;
    }
    writer.offsets[0] = 0;
    memset(writer.slots, 0xff, points * sizeof(int32_t));
    bool room = true;
    for (size_t p = 0; room && p < points; p++) {
        write_old_point(&writer, graph, (int32_t)p);
        room = end_stencil(&writer, points);
    }
    for (size_t e = 0; room && e < graph->edge_count; e++) {
        write_edge_point(&writer, graph, &graph->edges[e]);
        room = end_stencil(&writer, points);
    }
    for (int32_t face = 0; room && face < (int32_t)mesh->face_count; face++) {
        if (face_size(mesh, face) >= 3) {
            add_face(&writer, mesh, face, 1);
            room = end_stencil(&writer, points);
        }
    }
    *out = (stencils){.count = writer.count,
                      .offsets = writer.offsets,
                      .sources = writer.sources,
                      .weights = writer.weights};
    return room;
}

/* ---- Faces ----------------------------------------------------------------------------------- */

/* Each corner becomes a quad. */
static bool split_faces(mane_call *call, const adjacency *graph, refinement *out) {
    const topology *mesh = graph->mesh;
    int32_t *offsets = mane_scratch(call, mesh->corner_count + 1, sizeof *offsets);
    int32_t *vertices = mane_scratch(call, 4 * mesh->corner_count, sizeof *vertices);
    int32_t *parents = mane_scratch(call, mesh->corner_count, sizeof *parents);
    if (!offsets || !vertices || !parents) {
        return false;
    }
    int32_t first_edge = (int32_t)mesh->point_count;
    int32_t centre = first_edge + (int32_t)graph->edge_count;
    size_t count = 0;
    offsets[0] = 0;
    for (int32_t corner = 0; corner < (int32_t)mesh->corner_count; corner++) {
        int32_t face = graph->corner_faces[corner];
        if (face < 0) {
            continue;
        }
        int32_t *quad = vertices + 4 * count;
        quad[0] = mesh->vertices[corner];
        quad[1] = first_edge + graph->corner_edges[corner];
        quad[2] = centre;
        quad[3] = first_edge + graph->corner_edges[corner_beside(mesh, face, corner, -1)];
        parents[count++] = face;
        offsets[count] = (int32_t)(4 * count);
        centre += corner + 1 == mesh->offsets[face + 1];
    }
    out->fine = (topology){(size_t)centre, count, 4 * count, offsets, vertices};
    out->parent_faces = parents;
    return true;
}

bool refine(mane_call *call, const topology *coarse, smoothing smooth, refinement *out) {
    adjacency graph = {.mesh = coarse,
                       .smooth = smooth,
                       .corner_faces = mane_scratch(call, coarse->corner_count, sizeof(int32_t)),
                       .corner_edges = mane_scratch(call, coarse->corner_count, sizeof(int32_t)),
                       .edges = mane_scratch(call, coarse->corner_count, sizeof(edge))};
    return graph.corner_faces && graph.corner_edges && graph.edges && find_edges(call, &graph) &&
           write_stencils(call, &graph, &out->points) && split_faces(call, &graph, out);
}
