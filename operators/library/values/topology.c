#include "values/topology.h"

#include "values/attributes.h"

#include <string.h>

mane_value *reverse_runs(mane_call *call, const mane_value *geometry, bool keep_first) {
    mesh_view runs = view_mesh(call, geometry);
    size_t count = (size_t)runs.offsets[runs.face_count];
    int32_t *order = mane_scratch(call, count, sizeof *order);
    for (size_t run = 0; order && run < runs.face_count; run++) {
        int32_t begin = runs.offsets[run];
        int32_t end = runs.offsets[run + 1];
        for (int32_t i = begin; i < end; i++) {
            order[i] = keep_first && i == begin ? begin : end - !keep_first - (i - begin);
        }
    }
    bool is_mesh = value_is(call, geometry, MANE_MESH);
    const mane_array *vertices = mane_get(call, geometry, MANE_WHOLE, "vertices");
    mane_value *out = mane_copy(call, geometry);
    bool reversed =
        order && out &&
        (!is_mesh || gather_attribute(call, out, MANE_WHOLE, "vertices", vertices, order, count)) &&
        gather_domain(call, out, geometry, is_mesh ? MANE_CORNER : MANE_POINT, order, count);
    return reversed ? out : NULL;
}

const int32_t *keep_runs(mane_call *call, mane_value *out, const int32_t *offsets,
                         const int32_t *kept, size_t count, size_t *member_count) {
    int32_t *starts = add_ints(call, out, MANE_WHOLE, "offsets", count + 1);
    if (!starts) {
        return NULL;
    }
    starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + (offsets[kept[i] + 1] - offsets[kept[i]]);
    }
    *member_count = (size_t)starts[count];
    int32_t *members = mane_scratch(call, *member_count, sizeof *members);
    for (size_t i = 0; members && i < count; i++) {
        for (int32_t k = starts[i]; k < starts[i + 1]; k++) {
            members[k] = offsets[kept[i]] + (k - starts[i]);
        }
    }
    return members;
}

const int32_t *keep_used_points(mane_call *call, int32_t *vertices, size_t corner_count,
                                size_t point_count, size_t *used_count) {
    int32_t *renumbered = mane_scratch(call, point_count, sizeof *renumbered);
    int32_t *used = mane_scratch(call, point_count, sizeof *used);
    if (!renumbered || !used) {
        return NULL;
    }
    memset(renumbered, 0, point_count * sizeof *renumbered);
    for (size_t c = 0; c < corner_count; c++) {
        renumbered[vertices[c]] = 1;
    }
    *used_count = 0;
    for (size_t p = 0; p < point_count; p++) {
        if (renumbered[p]) {
            renumbered[p] = (int32_t)*used_count;
            used[(*used_count)++] = (int32_t)p;
        }
    }
    for (size_t c = 0; c < corner_count; c++) {
        vertices[c] = renumbered[vertices[c]];
    }
    return used;
}

bool join_indices(mane_call *call, const mane_value *const *values, size_t count, const char *name,
                  const char *target, mane_value *out) {
    size_t lead = strcmp(name, "offsets") == 0; /* only the first value's 0 is kept */
    size_t total = lead;
    for (size_t v = 0; v < count; v++) {
        total += array_count(call, values[v], MANE_WHOLE, name) - lead;
    }
    int32_t *joined = add_ints(call, out, MANE_WHOLE, name, total);
    if (joined && lead) {
        *joined++ = 0;
    }
    for (size_t v = 0, base = 0; joined && v < count; v++) {
        const mane_array *table = mane_get(call, values[v], MANE_WHOLE, name);
        for (size_t i = lead; i < table->count; i++) {
            *joined++ = (int32_t)(base + (size_t)((const int32_t *)table->data)[i]);
        }
        base += domain_count(call, values[v], target);
    }
    return joined != NULL;
}

mane_value *repeat_ends(mane_call *call, const mane_value *curves, int32_t extra) {
    curves_view view = view_curves(call, curves);
    size_t most = view.point_count + (2 * (size_t)extra + 1) * view.curve_count;
    if (most > INT32_MAX) {
        mane_fail(call, "with their ends repeated, the strands have over %d points", INT32_MAX);
        return NULL;
    }
    mane_value *out = mane_copy(call, curves);
    int32_t *offsets = add_ints(call, out, MANE_WHOLE, "offsets", view.curve_count + 1);
    int32_t *sources = mane_scratch(call, most, sizeof *sources);
    if (!offsets || !sources) {
        return NULL;
    }
    int32_t count = offsets[0] = 0;
    for (size_t curve = 0; curve < view.curve_count; curve++) {
        int32_t first = view.offsets[curve];
        int32_t last = view.offsets[curve + 1] - 1;
        int32_t end = last + extra + (last == first);
        for (int32_t i = first - extra; last >= first && i <= end; i++) {
            sources[count++] = i < first ? first : i > last ? last : i;
        }
        offsets[curve + 1] = count;
    }
    return gather_domain(call, out, curves, MANE_POINT, sources, (size_t)count) ? out : NULL;
}
