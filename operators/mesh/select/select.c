/* Keeps some of the strands, roots or faces, chosen at the rest frame. The binding holds the new
 * topology and, for each domain, a table of the kept elements that is named after the domain. */
#include "math/random.h"
#include "strands/maps.h"
#include "values/attributes.h"
#include "values/derived.h"
#include "values/topology.h"

#include <string.h>

enum { STREAM_SELECT = 0x73656c };

/* The items that are chosen between: strands, faces, or the points of a value without either. */
typedef struct items {
    const mane_value *value;
    const char *domain;
    size_t count, point_count;
    const int32_t *offsets;  /* into points or corners; NULL for points */
    const int32_t *vertices; /* meshes only */
    const int32_t *ids;      /* or NULL */
} items;

static items view_items(const mane_call *call, const mane_value *value) {
    items view = {.value = value,
                  .domain = MANE_POINT,
                  .point_count = array_count(call, value, MANE_POINT, "P")};
    size_t offset_count = array_count(call, value, MANE_WHOLE, "offsets");
    view.count = view.point_count;
    if (offset_count > 1 || value_is(call, value, MANE_CURVES)) {
        view.count = offset_count - 1;
        view.offsets = array_data(call, value, MANE_WHOLE, "offsets");
        view.vertices = array_data(call, value, MANE_WHOLE, "vertices");
        view.domain = view.vertices ? MANE_FACE : MANE_CURVE;
    }
    view.ids = value_is(call, value, MANE_MESH) ? NULL : array_data(call, value, view.domain, "id");
    return view;
}

/* A strand has its root's value, and a face the mean of its corners'. */
static double part_value(const items *from, const mane_array *array, bool per_point, size_t item) {
    int32_t begin = from->offsets[item];
    int32_t end =
        from->vertices || from->offsets[item + 1] == begin ? from->offsets[item + 1] : begin + 1;
    double sum = 0;
    for (int32_t k = begin; k < end; k++) {
        sum += array_number(array, (size_t)(per_point && from->vertices ? from->vertices[k] : k));
    }
    return end > begin ? sum / (end - begin) : 0;
}

typedef struct item_channel {
    const mane_array *array; /* NULL when the parameter is unset */
    bool per_item, per_point;
} item_channel;

static bool read_item_channel(mane_call *call, const items *from, const char *param,
                              const char *name, item_channel *out) {
    const char *domains[] = {from->domain, MANE_POINT, MANE_CORNER};
    *out = (item_channel){0};
    for (size_t d = 0; !out->array && d < (from->vertices ? 3 : 2); d++) {
        *out = (item_channel){mane_get(call, from->value, domains[d], name), d == 0, d == 1};
    }
    if (!out->array && from->count == 0) { /* an empty mesh is viewed as points */
        const mane_array *per_face = mane_get(call, from->value, MANE_FACE, name);
        out->array = per_face ? per_face : mane_get(call, from->value, MANE_CORNER, name);
    }
    if (!out->array) {
        return name[0] == '\0' || fail_missing_attribute(call, from->value, param, name);
    }
    return channel_floats(call, out->array, name, param) != NULL;
}

static double item_value(const items *from, item_channel map, size_t item) {
    return map.per_item || !from->offsets ? array_number(map.array, item)
                                          : part_value(from, map.array, map.per_point, item);
}

/* A float attribute is compared with the limit as a float, so that 0.1 is within [0.1, 0.1]. */
static double read_limit(mane_call *call, const char *param, item_channel map, double when_unset) {
    double limit = mane_param_is_set(call, param) ? mane_param_float(call, param) : when_unset;
    return map.array && map.array->scalar == MANE_F32 ? (float)limit : limit;
}

/* What multiplies `share`: its sibling, and its own channel and expression. */
typedef struct chances {
    item_channel factors[3];
} chances;

static bool read_chances(mane_call *call, const items *from, chances *out) {
    const mane_map *map = mane_param_map(call, "share");
    const mane_attribute *computed = map ? map->computed : NULL;
    out->factors[2] =
        computed ? (item_channel){computed->array, !strcmp(computed->domain, from->domain), true}
                 : (item_channel){0};
    return read_item_channel(call, from, "share_channel", mane_param_text(call, "share_channel"),
                             &out->factors[0]) &&
           read_item_channel(call, from, "share", map ? map->channel : "", &out->factors[1]);
}

static double chance_of(const items *from, const chances *maps, size_t item) {
    double chance = 1;
    for (size_t i = 0; i < MANE_COUNT(maps->factors); i++) {
        chance *= maps->factors[i].array ? item_value(from, maps->factors[i], item) : 1;
    }
    return chance;
}

static bool choose(mane_call *call, const items *from, int32_t *kept, size_t *count) {
    item_channel tested;
    chances maps;
    if (!read_item_channel(call, from, "channel", mane_param_text(call, "channel"), &tested) ||
        !read_chances(call, from, &maps)) {
        return false;
    }
    if (!tested.array && (mane_param_is_set(call, "min") || mane_param_is_set(call, "max"))) {
        return mane_fail(call, "min and max need an attribute to test; set channel");
    }
    double low = read_limit(call, "min", tested, -INFINITY);
    double high = read_limit(call, "max", tested, INFINITY);
    double share = mane_param_float(call, "share");
    int32_t seed = mane_param_int(call, "seed");
    bool invert = mane_param_bool(call, "invert");
    for (size_t i = 0; i < from->count; i++) {
        double value = tested.array ? item_value(from, tested, i) : 0;
        float lot = random_unit(seed, from->ids ? from->ids[i] : (int32_t)i, STREAM_SELECT);
        bool passes = value >= low && value <= high && lot < share * chance_of(from, &maps, i);
        if (passes != invert) {
            kept[(*count)++] = (int32_t)i;
        }
    }
    return true;
}

/* Keeps the points that the kept corners use, in their old order. */
static bool bind_face_points(mane_call *call, mane_value *binding, const items *from,
                             const int32_t *corners, size_t corner_count) {
    int32_t *vertices = add_ints(call, binding, MANE_WHOLE, "vertices", corner_count);
    if (!vertices) {
        return false;
    }
    for (size_t c = 0; c < corner_count; c++) {
        vertices[c] = from->vertices[corners[c]];
    }
    size_t count = 0;
    const int32_t *points =
        keep_used_points(call, vertices, corner_count, from->point_count, &count);
    return points && keep_table(call, binding, MANE_POINT, points, count, sizeof *points);
}

static bool bind_parts(mane_call *call, mane_value *binding, const items *from, const int32_t *kept,
                       size_t count) {
    size_t part_count = 0;
    const int32_t *parts = keep_runs(call, binding, from->offsets, kept, count, &part_count);
    return parts &&
           keep_table(call, binding, from->vertices ? MANE_CORNER : MANE_POINT, parts, part_count,
                      sizeof *parts) &&
           (!from->vertices || bind_face_points(call, binding, from, parts, part_count));
}

static bool gather_kept(mane_call *call, const mane_value *binding, const mane_attribute *attribute,
                        mane_value *out) {
    const mane_array *kept = mane_get(call, binding, MANE_WHOLE, attribute->domain);
    return kept ? gather_attribute(call, out, attribute->domain, attribute->name, attribute->array,
                                   kept->data, kept->count)
                : mane_share(call, out, attribute->domain, attribute->name, attribute->array);
}

static bool bind(mane_call *call) {
    items from = view_items(call, mane_input(call, "geometry"));
    mane_value *binding = mane_create(call, MANE_RECORD);
    int32_t *kept = mane_scratch(call, from.count, sizeof *kept);
    size_t count = 0;
    return kept && choose(call, &from, kept, &count) &&
           keep_table(call, binding, from.domain, kept, count, sizeof *kept) &&
           (!from.offsets || bind_parts(call, binding, &from, kept, count)) &&
           bind_derived(call, binding, "geometry", gather_kept) && mane_keep(call, binding);
}

static bool share_bound(mane_call *call, mane_value *out, const char *domain, const char *name,
                        const char *table) {
    const mane_array *array = mane_get(call, mane_binding(call), MANE_WHOLE, table);
    return !array || mane_share(call, out, domain, name, array);
}

static bool evaluate(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    mane_value *out = mane_copy(call, geometry);
    /* A strand without an id is identified by its index, which selecting changes, so store it. */
    bool has_ids = mane_get(call, geometry, MANE_CURVE, "id") != NULL;
    return add_derived(call, "geometry", gather_kept, out) &&
           share_bound(call, out, MANE_WHOLE, "offsets", "offsets") &&
           share_bound(call, out, MANE_WHOLE, "vertices", "vertices") &&
           (has_ids || share_bound(call, out, MANE_CURVE, "id", MANE_CURVE)) &&
           mane_output(call, "geometry", out);
}

static const mane_port INPUTS[] = {
    {.name = "geometry", .type = "mesh|roots|curves", .help = "What to choose from."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "The kept strands, roots or faces, with their ids and attributes."},
};

static const mane_param PARAMS[] = {
    {.name = "share",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_BIND,
     .help = "The fraction kept, at random by id. A smaller fraction is a subset of a larger one."},
    {.name = "share_channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_BIND,
     .help = "An attribute that multiplies `share`."},
    {.name = "channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_BIND,
     .help = "An attribute that must lie between `min` and `max`. For a point attribute, a strand "
             "uses its root's value and a face the mean."},
    {.name = "min",
     .kind = MANE_FLOAT,
     .stages = MANE_STAGE_BIND,
     .help = "The least value of `channel` that is kept. Default: no limit."},
    {.name = "max",
     .kind = MANE_FLOAT,
     .stages = MANE_STAGE_BIND,
     .help = "The greatest value of `channel` that is kept. Default: no limit."},
    {.name = "invert",
     .kind = MANE_BOOL,
     .default_json = "false",
     .stages = MANE_STAGE_BIND,
     .help = "Keeps exactly what would otherwise be dropped."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .stages = MANE_STAGE_BIND,
     .help = "Picks another random subset."},
};

static const mane_operator SELECT = {
    MANE_OPERATOR_SIZES,
    .name = "select",
    .help = "Keeps a random fraction of the strands, roots or faces, or those with an attribute in "
            "a range.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &SELECT);
}

MANE_PLUGIN(register_all);
