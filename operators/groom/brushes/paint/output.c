/* Lays the paint over what the input has. */
#include "paint.h"

#include "strands/strands.h"
#include "values/attributes.h"

enum { GRAIN = 256 };

typedef struct blending {
    const canvas *layer;
    painted_map form; /* only its `components` and `labels` */
    float base[3], strength;
    skin_map under;
    const texel_grid *grids;
    float *texels;
} blending;

static const char *map_name(mane_call *call) {
    return mane_param_text(call, "name");
}

static blending begin_blending(mane_call *call, const canvas *layer) {
    vec3 base = param_vec3(call, "base");
    return (blending){layer,
                      {.components = (uint32_t)layer->stride - 1, .labels = layer->kind == REGION},
                      {base.x, base.y, base.z},
                      .strength = param_float(call, "strength")};
}

static bool check_under(mane_call *call, const blending *job, const mane_array *under) {
    return !under || under->components == job->form.components ||
           mane_fail(call, "name: the input's \"%s\" has %u numbers, but this `kind` has %u",
                     map_name(call), under->components, job->form.components);
}

/* `value` is what lies under the texel, and becomes the result. */
static void cover(const blending *job, const float *texel, float *value) {
    float covered = job->strength * texel[job->form.components];
    if (job->form.labels) {
        *value = covered >= 0.5f ? *texel : floorf(*value + 0.5f);
        return;
    }
    for (size_t c = 0; c < job->form.components && c < 3; c++) {
        value[c] = value[c] * (1 - covered) + job->strength * texel[c];
    }
}

/* ---- On the mesh ----------------------------------------------------------------------------- */

static void blend_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const blending *job = user;
    size_t components = job->form.components;
    for (size_t t = begin; t < end; t++) {
        int32_t level = job->grids[t].level;
        tile paint = job->layer->tiles[t];
        float *value = job->texels + (size_t)job->grids[t].first * components;
        for (int32_t j = 0; j <= level; j++) {
            for (int32_t i = 0; i + j <= level; i++, value += components) {
                anchor at = {(int32_t)t, (float)i / (float)level, (float)j / (float)level};
                float texel[4];
                memcpy(value, job->base, components * sizeof *value);
                if (job->under.array) {
                    sample_skin_map(&job->under, at, value, components);
                }
                if (paint.level == level) {
                    cover(job, paint.texels + texel_index(level, i, j) * job->layer->stride, value);
                } else {
                    sample_tile(job->layer, paint, at.u, at.v, texel);
                    cover(job, texel, value);
                }
            }
        }
    }
}

static bool add_grids(mane_call *call, blending *job, mane_value *flat) {
    const skin *on = &job->layer->on;
    texel_grid *grids = add_table(call, flat, "grids", on->triangles.count, sizeof *grids);
    int32_t *faces = add_ints(call, flat, MANE_WHOLE, "faces", on->rest.face_count + 1);
    if (!grids || !faces) {
        return false;
    }
    size_t total = 0;
    size_t face = 0;
    for (size_t t = 0; t < on->triangles.count; t++) {
        const texel_grid *under = grid_of(&job->under.painted, &on->triangles, t);
        int32_t least = under ? under->level : 1;
        int32_t level = job->layer->tiles[t].level > least ? job->layer->tiles[t].level : least;
        grids[t] = (texel_grid){on->triangles.corners[t], level, (int32_t)total};
        total += texels_at_level(level);
        while (face <= (size_t)on->triangles.faces[t]) {
            faces[face++] = (int32_t)t;
        }
    }
    while (face <= on->rest.face_count) {
        faces[face++] = (int32_t)on->triangles.count;
    }
    job->grids = grids;
    job->texels = mane_add(call, flat, MANE_WHOLE, "texels", MANE_F32, job->form.components, total);
    return job->texels != NULL;
}

static void *add_values(mane_call *call, const blending *job, mane_value *to, const char *domain,
                        const char *name, size_t count) {
    return mane_add(call, to, domain, name, job->form.labels ? MANE_I32 : MANE_F32,
                    job->form.components, count);
}

/* For the nodes that know only the mesh's points. */
static bool add_point_values(mane_call *call, const blending *job, mane_value *flat) {
    const skin *on = &job->layer->on;
    void *values = add_values(call, job, flat, MANE_WHOLE, "points", on->rest.point_count);
    for (size_t p = 0; values && p < on->rest.point_count; p++) {
        put_map_value(&job->form, job->base, values, p);
    }
    for (size_t t = 0; values && t < on->triangles.count; t++) {
        int32_t level = job->grids[t].level;
        const int32_t corners[] = {0, level, texel_index(level, 0, level)};
        for (int k = 0; k < 3; k++) {
            size_t texel = (size_t)job->grids[t].first + (size_t)corners[k];
            put_map_value(&job->form, job->texels + texel * job->form.components, values,
                          (size_t)on->triangles.points[t].at[k]);
        }
    }
    return values != NULL;
}

static const mane_value *flatten(mane_call *call, const canvas *layer, const mane_value *mesh) {
    blending job = begin_blending(call, layer);
    job.under = find_skin_map(call, &layer->on, mesh, map_name(call));
    const float settings[] = {job.base[0], job.base[1], job.base[2], job.strength};
    mane_value *flat = mane_create(call, MANE_RECORD);
    bool done = check_under(call, &job, job.under.array) && add_grids(call, &job, flat) &&
                mane_parallel_for(call, layer->on.triangles.count, GRAIN, blend_range, &job) &&
                add_point_values(call, &job, flat) &&
                keep_table(call, flat, "settings", settings, 1, sizeof settings) &&
                mane_refer(call, flat, "mesh", mesh);
    return done ? flat : NULL;
}

bool bind_flat(mane_call *call, mane_value *binding, const canvas *self) {
    const mane_value *flat = flatten(call, self, self->on.rest.value);
    return flat && mane_refer(call, binding, "flat", flat);
}

static bool is_current(mane_call *call, const canvas *layer, const mane_value *flat,
                       const mane_value *mesh) {
    blending now = begin_blending(call, layer);
    const float *settings = array_data(call, flat, MANE_WHOLE, "settings");
    skin_map is = find_skin_map(call, &layer->on, mesh, map_name(call));
    skin_map was =
        find_skin_map(call, &layer->on, mane_referred(call, flat, "mesh"), map_name(call));
    return settings[0] == now.base[0] && settings[1] == now.base[1] && settings[2] == now.base[2] &&
           settings[3] == now.strength && is.painted.texels == was.painted.texels &&
           (is.array == was.array || same_array(is.array, was.array));
}

static const mane_value *paint_mesh(mane_call *call, const canvas *layer, const mane_value *mesh) {
    const char *name = map_name(call);
    const mane_value *flat = mane_referred(call, mane_binding(call), "flat");
    mane_value *out = mane_copy(call, mesh);
    bool done =
        check_bound_count(call, "geometry", "points", array_count(call, mesh, MANE_POINT, "P"),
                          layer->on.rest.point_count) &&
        (is_current(call, layer, flat, mesh) || (flat = flatten(call, layer, mesh))) &&
        mane_share(call, out, MANE_CORNER, name, NULL) &&
        mane_share(call, out, MANE_FACE, name, NULL) &&
        mane_share(call, out, MANE_POINT, name, mane_get(call, flat, MANE_WHOLE, "points")) &&
        add_painted_map(call, out, name, flat);
    return done ? out : NULL;
}

/* ---- On roots and strands -------------------------------------------------------------------- */

typedef struct anchoring {
    const bvh *tree;
    const vec3 *roots;
    anchor *anchors;
} anchoring;

static void anchor_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const anchoring *job = user;
    bvh_hit hit = {0};
    for (size_t i = begin; i < end; i++) {
        bool found = bvh_closest(job->tree, job->roots[i], INFINITY, &hit);
        job->anchors[i] = (anchor){found ? hit.triangle : -1, hit.weights[1], hit.weights[2]};
    }
}

static bool bind_anchors(mane_call *call, mane_value *binding, const skin *on) {
    const mane_value *geometry = mane_input(call, "geometry");
    anchoring job = {&on->still.tree, .roots = array_data(call, geometry, MANE_POINT, "P")};
    size_t count = array_count(call, geometry, MANE_POINT, "P");
    if (value_is(call, geometry, MANE_CURVES)) {
        curves_view hair = view_curves(call, geometry);
        job.roots = gather_roots(call, &hair);
        count = hair.curve_count;
    }
    count = value_is(call, geometry, MANE_MESH) ? 0 : count;
    job.anchors = add_table(call, binding, "anchors", count, sizeof *job.anchors);
    return job.roots && job.anchors && mane_parallel_for(call, count, 1024, anchor_range, &job);
}

/* An attribute that the strands have for each point stays on their points. */
static bool paint_roots(mane_call *call, const canvas *layer, mane_value *out) {
    const char *name = map_name(call);
    const mane_array *anchors = mane_get(call, mane_binding(call), MANE_WHOLE, "anchors");
    const int32_t *offsets = array_data(call, out, MANE_WHOLE, "offsets");
    bool per_point = !offsets || mane_get(call, out, MANE_POINT, name);
    const char *domain = per_point ? MANE_POINT : MANE_CURVE;
    const mane_array *under = mane_get(call, out, domain, name);
    size_t points = array_count(call, out, MANE_POINT, "P");
    size_t count = offsets ? array_count(call, out, MANE_WHOLE, "offsets") - 1 : points;
    blending job = begin_blending(call, layer);
    if (!check_under(call, &job, under) ||
        !check_bound_count(call, "geometry", "roots", count, anchors->count)) {
        return false;
    }
    void *values = add_values(call, &job, out, domain, name, per_point ? points : count);
    for (size_t s = 0; values && s < count; s++) {
        anchor at = ((const anchor *)anchors->data)[s];
        float texel[4];
        sample_tile(layer, at.triangle < 0 ? (tile){0} : layer->tiles[at.triangle], at.u, at.v,
                    texel);
        size_t end = offsets && per_point ? (size_t)offsets[s + 1] : s + 1;
        for (size_t i = offsets && per_point ? (size_t)offsets[s] : s; i < end; i++) {
            float value[3] = {job.base[0], job.base[1], job.base[2]};
            for (size_t c = 0; under && c < under->components; c++) {
                value[c] = (float)array_number(under, i * under->components + c);
            }
            cover(&job, texel, value);
            put_map_value(&job.form, value, values, i);
        }
    }
    return values != NULL;
}

/* ---- The stages ------------------------------------------------------------------------------ */

static bool check_name(mane_call *call) {
    static const char *const reserved[] = {"", "P", "id", "uv", "root_frame", "root_uv"};
    bool is_free = strlen(map_name(call)) <= LONGEST_MAP_NAME;
    for (size_t i = 0; i < MANE_COUNT(reserved); i++) {
        is_free &= strcmp(map_name(call), reserved[i]) != 0;
    }
    return is_free || mane_fail(call, "name: \"%.60s\" cannot be painted; choose another name",
                                map_name(call));
}

bool bind_paint(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *mesh = painted_mesh(call);
    canvas layer;
    return mesh && check_name(call) && bind_skin(call, binding, mesh) &&
           open_canvas(call, binding, &layer) && load_canvas(call, binding, &layer) &&
           keep_canvas(call, binding, &layer) && bind_flat(call, binding, &layer) &&
           bind_anchors(call, binding, &layer.on) && mane_keep(call, binding);
}

bool evaluate_paint(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    const mane_value *mesh = painted_mesh(call);
    canvas layer;
    if (!mesh || !open_canvas(call, mane_binding(call), &layer) ||
        !(mesh = paint_mesh(call, &layer, mesh))) {
        return false;
    }
    if (value_is(call, geometry, MANE_MESH)) {
        return mane_output(call, "geometry", mesh);
    }
    mane_value *out = mane_copy(call, geometry);
    return out && paint_roots(call, &layer, out) && mane_refer(call, out, "mesh", mesh) &&
           mane_output(call, "geometry", out);
}
