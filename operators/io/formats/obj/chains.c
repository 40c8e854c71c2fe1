#include "obj/chains.h"

enum { NONE = -1 };

typedef struct line {
    int32_t next;
    bool follows, placed;
} line;

/* Each edge follows at most one other, which ends where it starts. */
static line *link_lines(mane_call *call, const obj_elements *from, size_t point_count) {
    const int32_t *offsets = from->offsets.items;
    const int32_t *vertices = from->vertices.items;
    int32_t count = (int32_t)from->offsets.count - 1;
    line *lines = mane_scratch(call, (size_t)count, sizeof *lines);
    int32_t *edge_from = mane_scratch(call, point_count, sizeof *edge_from);
    if (!lines || !edge_from) {
        return NULL;
    }
    memset(edge_from, NONE, point_count * sizeof *edge_from);
    for (int32_t i = count; i-- > 0;) {
        lines[i] = (line){.next = NONE};
        if (offsets[i + 1] - offsets[i] == 2) {
            edge_from[vertices[offsets[i]]] = i;
        }
    }
    for (int32_t i = 0; i < count; i++) {
        int32_t edge =
            offsets[i + 1] - offsets[i] != 2 ? NONE : edge_from[vertices[offsets[i + 1] - 1]];
        if (edge != NONE && !lines[edge].follows) {
            lines[i].next = edge;
            lines[edge].follows = true;
        }
    }
    return lines;
}

static bool add_strand(mane_call *call, const obj_elements *from, line *lines, int32_t first,
                       obj_elements *to) {
    const int32_t *offsets = from->offsets.items;
    bool ok = true;
    for (int32_t i = first; ok && i != NONE && !lines[i].placed; i = lines[i].next) {
        lines[i].placed = true;
        for (int32_t corner = offsets[i] + (i != first); ok && corner < offsets[i + 1]; corner++) {
            ok = list_push_int(call, &to->vertices,
                               ((const int32_t *)from->vertices.items)[corner]) &&
                 list_push_int(call, &to->uv_ids, ((const int32_t *)from->uv_ids.items)[corner]);
        }
    }
    return ok && list_push_int(call, &to->offsets, (int32_t)to->vertices.count);
}

bool chain_edges(mane_call *call, obj_elements *lines, size_t point_count) {
    line *linked = link_lines(call, lines, point_count);
    obj_elements strands = {0};
    bool ok = linked && list_push_int(call, &strands.offsets, 0);
    for (int only_loops_left = 0; only_loops_left <= 1; only_loops_left++) {
        for (int32_t i = 0; ok && (size_t)i + 1 < lines->offsets.count; i++) {
            if (!linked[i].placed && (only_loops_left || !linked[i].follows)) {
                ok = add_strand(call, lines, linked, i, &strands);
            }
        }
    }
    *lines = strands;
    return ok;
}
