/* Joins values of one type. The binding is a rest cache of the joined arrays, without `P`, so a
 * frame joins again only the arrays that have changed. */
#include "merge.h"

#include "math/random.h"
#include "values/rest_cache.h"
#include "values/topology.h"

#include <string.h>

enum { COPY_GRAIN = 1 << 20 };

/* The binding finds a part's sources by name, and has to fit in a cache entry. More parts than this
 * are joined anew on each frame. */
enum { MOST_REMEMBERED_PARTS = 128 };

typedef struct copying {
    const char *from;
    char *to;
} copying;

static bool is(const mane_attribute *attribute, const char *domain, const char *name) {
    return strcmp(attribute->domain, domain) == 0 && strcmp(attribute->name, name) == 0;
}

/* ---- Joining arrays -------------------------------------------------------------------------- */

static void copy_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const copying *job = user;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

/* What a part without the attribute gets. */
static void fill_absent(const mane_scene *scene, const char *name, const mane_array *like,
                        size_t count, void *out) {
    bool clump = strcmp(name, "clump_id") == 0 && like->scalar == MANE_I32;
    memset(out, clump ? 0xff : 0, count * mane_element_size(like)); /* -1 is no clump */
    bool width = strcmp(name, "width") == 0 && like->components == 1;
    bool frame = strcmp(name, "root_frame") == 0 && like->components == 4;
    for (size_t i = 1; like->scalar == MANE_F32 && (width || frame) && i <= count; i++) {
        ((float *)out)[i * like->components - 1] =
            frame ? 1 : (float)(DEFAULT_WIDTH_CM * scene->units_per_cm);
    }
}

/* A part's array for an attribute. Where others have it per point, its own per curve will do. */
static const mane_array *array_for(const mane_call *call, const mane_value *part,
                                   const mane_attribute *first, bool *per_curve) {
    const mane_array *own = mane_get(call, part, first->domain, first->name);
    *per_curve =
        !own && strcmp(first->domain, MANE_POINT) == 0 && value_is(call, part, MANE_CURVES);
    return *per_curve ? mane_get(call, part, MANE_CURVE, first->name) : own;
}

static void spread_over_points(const mane_array *per_curve, const int32_t *offsets,
                               const mane_array *plan, char *to) {
    size_t size = mane_element_size(plan);
    for (size_t curve = 0; curve < per_curve->count; curve++) {
        for (int32_t point = offsets[curve]; point < offsets[curve + 1]; point++, to += size) {
            if (per_curve->scalar == plan->scalar) {
                memcpy(to, (const char *)per_curve->data + curve * size, size);
                continue;
            }
            for (size_t c = 0; c < plan->components; c++) {
                ((double *)to)[c] = array_number(per_curve, curve * plan->components + c);
            }
        }
    }
}

/* Parts that differ in their kind of scalar are joined as doubles. */
static bool plan_array(mane_call *call, const parts *from, const mane_attribute *first,
                       mane_array *plan) {
    *plan = (mane_array){NULL, 0, first->array->components, first->array->scalar};
    for (size_t p = 0; p < from->count; p++) {
        bool per_curve = false;
        const mane_array *array = array_for(call, from->values[p], first, &per_curve);
        if (array && array->components != plan->components) {
            return mane_fail(call,
                             "the %s attribute \"%s\" has %u components in one input and %u in "
                             "input %zu; rename one of them",
                             first->domain, first->name, plan->components, array->components,
                             p + 1);
        }
        plan->scalar = array && array->scalar != plan->scalar ? MANE_F64 : plan->scalar;
        plan->count += domain_count(call, from->values[p], first->domain);
    }
    return true;
}

static bool join_array(mane_call *call, const parts *from, const mane_attribute *first,
                       mane_value *out) {
    mane_array plan;
    char *to = plan_array(call, from, first, &plan)
                   ? mane_add(call, out, first->domain, first->name, plan.scalar, plan.components,
                              plan.count)
                   : NULL;
    for (size_t p = 0; to && p < from->count; p++) {
        bool per_curve = false;
        const mane_array *array = array_for(call, from->values[p], first, &per_curve);
        size_t count = domain_count(call, from->values[p], first->domain);
        size_t size = count * mane_element_size(&plan);
        if (!array) {
            fill_absent(call->scene, first->name, &plan, count, to);
        } else if (per_curve) {
            spread_over_points(array, array_data(call, from->values[p], MANE_WHOLE, "offsets"),
                               &plan, to);
        } else if (array->scalar != plan.scalar) {
            for (size_t i = 0; i < count * plan.components; i++) {
                ((double *)to)[i] = array_number(array, i);
            }
        } else if (!mane_parallel_for(call, size, COPY_GRAIN, copy_range,
                                      &(copying){array->data, to})) {
            return false;
        }
        to += size;
    }
    if (to && plan.scalar == MANE_F32) { /* the inputs have been scanned */
        mane_mark_checked(call, mane_get(call, out, first->domain, first->name), MANE_STAMP_FINITE);
    }
    return to != NULL;
}

static const char *id_domain(const mane_call *call, const mane_value *value) {
    return value_is(call, value, MANE_CURVES)  ? MANE_CURVE
           : value_is(call, value, MANE_ROOTS) ? MANE_POINT
                                               : NULL;
}

static bool parts_agree(const mane_call *call, const parts *from, const mane_attribute *first) {
    bool agree = true;
    for (size_t p = 0; agree && p < from->count; p++) {
        agree =
            same_array(first->array, mane_get(call, from->values[p], first->domain, first->name));
    }
    return agree;
}

/* A clump is named by a strand's id, so it moves as the ids of its part did. */
static bool join_clump_ids(mane_call *call, const parts *from, const mane_attribute *first,
                           mane_value *out) {
    if (!join_ids(call, from, MANE_CURVE, out) || !join_array(call, from, first, out)) {
        return false;
    }
    const mane_array *joined = mane_get(call, out, MANE_CURVE, "clump_id");
    const int32_t *ids = array_data(call, out, MANE_CURVE, "id");
    int32_t *clumps = (int32_t *)joined->data;
    for (size_t p = 0; joined->scalar == MANE_I32 && joined->components == 1 && p < from->count;
         p++) {
        curves_view part = view_curves(call, from->values[p]);
        uint32_t shift = part.curve_count ? (uint32_t)ids[0] - (uint32_t)curve_id(&part, 0) : 0;
        for (size_t i = 0; i < part.curve_count; i++) {
            clumps[i] =
                clumps[i] < 0 ? clumps[i] : (int32_t)(((uint32_t)clumps[i] + shift) & INT32_MAX);
        }
        ids += part.curve_count;
        clumps += part.curve_count;
    }
    return true;
}

static bool join_attribute(mane_call *call, const parts *from, const mane_attribute *first,
                           mane_value *out) {
    const char *ids = id_domain(call, from->values[0]);
    if (is(first, MANE_WHOLE, "offsets")) {
        return join_indices(call, from->values, from->count, "offsets",
                            ids ? MANE_POINT : MANE_CORNER, out);
    }
    if (is(first, MANE_WHOLE, "vertices") && !ids) {
        return join_indices(call, from->values, from->count, "vertices", MANE_POINT, out);
    }
    if (first->domain[0] == '\0') {
        /* Meshes from different spaces have none in common but the scene's. */
        bool is_space = is(first, MANE_WHOLE, "matrix") || is(first, MANE_WHOLE, REST_MATRIX);
        return (is_space && !parts_agree(call, from, first)) ||
               mane_share(call, out, MANE_WHOLE, first->name, first->array);
    }
    if (is(first, MANE_CURVE, "clump_id") && value_is(call, from->values[0], MANE_CURVES)) {
        return join_clump_ids(call, from, first, out);
    }
    return ids && is(first, ids, "id") ? join_ids(call, from, ids, out)
                                       : join_array(call, from, first, out);
}

/* ---- Joining values -------------------------------------------------------------------------- */

static bool unchanged(const mane_call *call, const parts *from, const mane_value *binding,
                      const char *domain, const char *name) {
    bool same = true;
    for (size_t p = 0; same && p < from->count; p++) {
        const mane_array *now = mane_get(call, from->values[p], domain, name);
        same = unchanged_since_rest(call, binding, p, domain, name, now);
    }
    return same;
}

/* The binding, if every part still has the topology that it had there. */
static const mane_value *reusable_binding(mane_call *call, const parts *from) {
    const mane_value *binding = mane_binding(call);
    const int32_t *counts = array_data(call, binding, MANE_WHOLE, "point counts");
    for (size_t p = 0; p < from->count; p++) {
        if ((size_t)counts[p] != array_count(call, from->values[p], MANE_POINT, "P")) {
            return NULL;
        }
    }
    return unchanged(call, from, binding, MANE_WHOLE, "offsets") ? binding : NULL;
}

/* Adds every attribute of every part to `out`, taking from `binding`, if given, what it can. */
static bool join(mane_call *call, const parts *from, const mane_value *binding, bool with_points,
                 mane_value *out) {
    for (size_t p = 0; p < from->count; p++) {
        const mane_attribute *next = NULL;
        for (size_t i = 0; (next = mane_attribute_at(call, from->values[p], i)); i++) {
            if (mane_get(call, out, next->domain, next->name) ||
                (!with_points && is(next, MANE_POINT, "P"))) {
                continue;
            }
            bool spread = strcmp(next->domain, MANE_POINT) == 0;
            if (!(binding && unchanged(call, from, binding, next->domain, next->name) &&
                          (!spread || unchanged(call, from, binding, MANE_CURVE, next->name))
                      ? mane_share(call, out, next->domain, next->name,
                                   mane_get(call, binding, next->domain, next->name))
                      : join_attribute(call, from, next, out))) {
                return false;
            }
        }
    }
    return true;
}

static bool same_skin(const mane_call *call, const mane_value *a, const mane_value *b) {
    return same_array(mane_get(call, a, MANE_POINT, "P"), mane_get(call, b, MANE_POINT, "P")) &&
           same_array(mane_get(call, a, MANE_WHOLE, "vertices"),
                      mane_get(call, b, MANE_WHOLE, "vertices"));
}

/* Of a few of its points, since many parts may share one large skin. */
static uint64_t hash_skin(const mane_call *call, const mane_value *skin) {
    enum { SAMPLES = 32 };
    mesh_view mesh = view_mesh(call, skin);
    uint64_t hash = mesh.point_count;
    for (size_t i = 0; i < mesh.point_count; i += 1 + mesh.point_count / SAMPLES) {
        uint32_t bits[3];
        memcpy(bits, &mesh.P[i], sizeof bits);
        hash = random_mix(random_mix(hash + bits[0]) + ((uint64_t)bits[1] << 32 | bits[2]));
    }
    return hash;
}

/* Marks each part that is the first on its skin. Deciding once keeps the joined skin's topology. */
static bool bind_skins(mane_call *call, const parts *from, mane_value *binding) {
    int32_t *first = add_ints(call, binding, MANE_WHOLE, "first on skin", from->count);
    size_t capacity = 2 * from->count;
    const mane_value **seen = mane_scratch(call, capacity, sizeof(mane_value *));
    if (!first || !seen) {
        return false;
    }
    memset(seen, 0, capacity * sizeof(mane_value *));
    for (size_t p = 0; p < from->count; p++) {
        const mane_value *skin = mane_referred(call, from->values[p], "mesh");
        size_t slot = skin ? hash_skin(call, skin) % capacity : 0;
        while (skin && seen[slot] && !same_skin(call, skin, seen[slot])) {
            slot = (slot + 1) % capacity;
        }
        first[p] = skin && !seen[slot];
        seen[slot] = first[p] ? skin : seen[slot];
    }
    return true;
}

/* Hair from several skins carries them all, as one mesh. */
static bool join_skins(mane_call *call, const parts *from, mane_value *out) {
    const int32_t *first = array_data(call, mane_binding(call), MANE_WHOLE, "first on skin");
    parts skins = {mane_scratch(call, from->count, sizeof(mane_value *)), 0};
    if (!skins.values) {
        return false;
    }
    for (size_t p = 0; p < from->count; p++) {
        skins.values[skins.count] = mane_referred(call, from->values[p], "mesh");
        skins.count += first[p] && skins.values[skins.count];
    }
    if (skins.count <= 1) {
        return skins.count == 0 || mane_refer(call, out, "mesh", skins.values[0]);
    }
    mane_value *joined = mane_create(call, MANE_MESH);
    return join(call, &skins, NULL, true, joined) && mane_refer(call, out, "mesh", joined);
}

static bool read_parts(mane_call *call, parts *out) {
    out->count = mane_input_count(call, "geometry");
    out->values = mane_scratch(call, out->count, sizeof(mane_value *));
    for (size_t p = 0; out->values && p < out->count; p++) {
        out->values[p] = mane_input_link(call, "geometry", p);
        if (!value_is(call, out->values[p], mane_type_of(call, out->values[0]))) {
            return mane_fail(call, "input 1 is %s but input %zu is %s; merge one type at a time",
                             mane_type_of(call, out->values[0]), p + 1,
                             mane_type_of(call, out->values[p]));
        }
    }
    return out->values && (out->count > 0 || mane_fail(call, "geometry needs at least one link")) &&
           name_materials_apart(call, out);
}

static bool bind(mane_call *call) {
    parts from;
    mane_value *binding = mane_create(call, MANE_RECORD);
    if (!read_parts(call, &from) || !join(call, &from, NULL, false, binding)) {
        return false;
    }
    int32_t *counts = add_ints(call, binding, MANE_WHOLE, "point counts", from.count);
    for (size_t p = 0; counts && p < from.count; p++) {
        counts[p] = (int32_t)array_count(call, from.values[p], MANE_POINT, "P");
        if (from.count <= MOST_REMEMBERED_PARTS &&
            !keep_rest_sources(call, binding, p, arrays_but_points(call, from.values[p]))) {
            return false;
        }
    }
    return counts && bind_skins(call, &from, binding) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    parts from;
    if (!read_parts(call, &from)) {
        return false;
    }
    mane_value *out = mane_create(call, mane_type_of(call, from.values[0]));
    bool remembered = from.count <= MOST_REMEMBERED_PARTS;
    return out && join(call, &from, remembered ? reusable_binding(call, &from) : NULL, true, out) &&
           (remembered || share_unchanged(call, out, mane_binding(call))) &&
           join_skins(call, &from, out) && mane_output(call, "geometry", out);
}

static const mane_port INPUTS[] = {
    {.name = "geometry",
     .type = "mesh|roots|curves",
     .flags = MANE_PORT_LIST,
     .help = "What to join, all of one type."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "The inputs in order, with unique ids. An attribute that an input lacks is 0 there."},
};

static const mane_param PARAMS[] = {
    {.name = "separate_ids",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Moves each input's ids into a range of their own even where they do not collide, so "
             "that sparse inputs get the same ids at every density."},
};

static const mane_operator MERGE = {
    MANE_OPERATOR_SIZES,
    .name = "merge",
    .help = "Joins several meshes, sets of roots or sets of curves into one.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &MERGE);
}

MANE_PLUGIN(register_all);
