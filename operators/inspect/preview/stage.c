#include "stage.h"

#include "color.h"
#include "cutouts.h"
#include "normals.h"
#include "strands/maps.h"
#include "values/scratch.h"

static quad param_color(mane_call *call, const char *name) {
    return color_from_srgb(param_vec3(call, name));
}

static look read_look(mane_call *call) {
    bool has_tips = mane_param_is_set(call, "tip_color");
    return (look){.root_color = param_color(call, "hair_color"),
                  .tip_color = param_color(call, has_tips ? "tip_color" : "hair_color"),
                  .mesh_color = param_color(call, "mesh_color"),
                  .backdrop_color = param_color(call, "backdrop_color"),
                  .color_variation = param_float(call, "color_variation"),
                  .roughness = param_float(call, "roughness"),
                  .shine = param_float(call, "shine"),
                  .width_scale = param_float(call, "width_scale"),
                  .default_width = (float)(DEFAULT_WIDTH_CM * call->scene->units_per_cm),
                  .min_width = param_float(call, "min_width"),
                  .marker_size = param_float(call, "marker_size"),
                  .light_angle = param_float(call, "light_angle"),
                  .gain = exp2f(param_float(call, "exposure")),
                  .backdrop = (backdrop)mane_param_int(call, "backdrop"),
                  .shadows = mane_param_bool(call, "shadows"),
                  .smooth = mane_param_bool(call, "smooth")};
}

bool is_markers(const mane_call *call, const mane_value *geometry) {
    if (!value_is(call, geometry, MANE_CURVES) || !mane_get(call, geometry, MANE_CURVE, "load")) {
        return false;
    }
    curves_view curves = view_curves(call, geometry);
    for (size_t curve = 0; curve < curves.curve_count; curve++) {
        if (curve_point_count(&curves, curve) != 2) {
            return false;
        }
    }
    return true;
}

static box with_points(box bounds, const vec3 *points, size_t count) {
    quad low = quad_from_vec3(bounds.low);
    quad high = quad_from_vec3(bounds.high);
    for (size_t i = 0; i < count; i++) {
        quad point = quad_load_vec3(points + i);
        low = quad_min(low, point);
        high = quad_max(high, point);
    }
    return (box){quad_to_vec3(low), quad_to_vec3(high)};
}

static bool add_mesh(mane_call *call, stage *set, const mane_value *value) {
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        if (set->meshes[i].mesh.value == value) {
            return true;
        }
    }
    mesh_layer *layer = &set->meshes[set->mesh_layer_count++];
    *layer = (mesh_layer){.mesh = view_mesh(call, value)};
    set->mesh_bounds = with_points(set->mesh_bounds, layer->mesh.P, layer->mesh.point_count);
    return triangulate(call, &layer->mesh, &layer->triangles) && find_normals(call, layer);
}

static bool add_roots(mane_call *call, stage *set, const mane_value *value) {
    size_t count = array_count(call, value, MANE_POINT, "P");
    int32_t *offsets = mane_scratch(call, count + 1, sizeof *offsets);
    for (size_t i = 0; offsets && i <= count; i++) {
        offsets[i] = (int32_t)i;
    }
    set->strands[set->strand_layer_count++] =
        (strand_layer){.kind = LAYER_ROOTS,
                       .curves = {.value = value,
                                  .curve_count = count,
                                  .point_count = count,
                                  .offsets = offsets,
                                  .P = array_data(call, value, MANE_POINT, "P")}};
    return offsets != NULL;
}

static void add_curves(const mane_call *call, stage *set, const mane_value *value) {
    strand_layer layer = {.kind = is_markers(call, value) ? LAYER_MARKERS : LAYER_HAIR,
                          .curves = view_curves(call, value)};
    const mane_array *clumps = mane_get(call, value, MANE_CURVE, "clump_id");
    if (clumps && clumps->scalar == MANE_I32 && clumps->components == 1) {
        layer.clump_id = clumps->data;
    }
    if (layer.kind == LAYER_HAIR) {
        set->hair_bounds = with_points(set->hair_bounds, layer.curves.P, layer.curves.point_count);
    }
    set->strands[set->strand_layer_count++] = layer;
}

static bool add_geometry(mane_call *call, stage *set, const mane_value *value) {
    if (value_is(call, value, MANE_MESH)) {
        return add_mesh(call, set, value);
    }
    const mane_value *skin = mane_referred(call, value, "mesh");
    if (skin && mane_param_bool(call, "show_base_mesh") && !add_mesh(call, set, skin)) {
        return false;
    }
    if (value_is(call, value, MANE_ROOTS)) {
        return add_roots(call, set, value);
    }
    add_curves(call, set, value);
    return true;
}

/* Gives all layers one ramp range, so that a colour means the same on each. It is empty without a
 * ramp. */
static paint_range share_range(mane_call *call, paint **paints, size_t count, bool take_params) {
    paint_range range = EMPTY_RANGE;
    for (size_t i = 0; i < count; i++) {
        widen_range(paints[i], &range);
    }
    if (take_params && range.low <= range.high) {
        if (mane_param_is_set(call, "color_min")) {
            range.low = mane_param_float(call, "color_min");
            range.high = fmax(range.low, range.high);
        }
        if (mane_param_is_set(call, "color_max")) {
            range.high = mane_param_float(call, "color_max");
            range.low = fmin(range.low, range.high);
        }
    }
    for (size_t i = 0; i < count; i++) {
        paints[i]->range = range;
    }
    return range;
}

/* An attribute that no input has is a mistake, unless there is nothing to draw. */
static bool refuse_missing_attribute(mane_call *call) {
    for (size_t i = 0; i < mane_input_count(call, "geometry"); i++) {
        const mane_value *value = mane_input_link(call, "geometry", i);
        if (array_count(call, value, MANE_POINT, "P") > 0) {
            return fail_missing_channel(call, value, "color_by");
        }
    }
    return true;
}

/* `color_by` paints the layers that have it. Markers without it show their load. */
static bool paint_layers(mane_call *call, stage *set) {
    const char *name = mane_param_text(call, "color_by");
    paint_mode mode = (paint_mode)mane_param_int(call, "color_mode");
    size_t layer_count = set->strand_layer_count + set->mesh_layer_count;
    paint **named = mane_scratch(call, 2 * layer_count, sizeof(paint *));
    if (!named) {
        return false;
    }
    paint **loads = named + layer_count;
    size_t named_count = 0;
    size_t load_count = 0;
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        strand_layer *layer = &set->strands[i];
        layer->paint = find_paint(call, layer->curves.value, name, mode);
        if (layer->paint.array) {
            named[named_count++] = &layer->paint;
        } else if (layer->kind == LAYER_MARKERS) {
            layer->paint = find_paint(call, layer->curves.value, "load", PAINT_RAMP);
            loads[load_count++] = &layer->paint;
        }
    }
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        mesh_layer *layer = &set->meshes[i];
        layer->paint = find_paint(call, layer->mesh.value, name, mode);
        if (layer->paint.array) {
            named[named_count++] = &layer->paint;
        }
    }
    paint_range range = share_range(call, named, named_count, true);
    bool named_ramp = range.low <= range.high;
    paint_range load_range = share_range(call, loads, load_count, !named_ramp);
    set->legend = named_ramp ? range : load_range;
    return name[0] == '\0' || named_count > 0 || refuse_missing_attribute(call);
}

static bool dye_mesh(mane_call *call, texture_store *textures, mesh_layer *layer) {
    const mane_value *mesh = layer->mesh.value;
    if (!load_materials(call, mesh, mesh, MANE_FACE, &layer->own) ||
        !(layer->textures = scratch_zeroed(call, layer->own.count, sizeof(const texture *)))) {
        return false;
    }
    for (size_t i = 0; i < layer->own.count; i++) {
        const material *own = &layer->own.all[i];
        if (own->file && layer->mesh.uv &&
            !(layer->textures[i] = find_texture(call, textures, own))) {
            return false;
        }
    }
    if (layer->own.count == 1) {
        layer->paint = find_paint(call, mesh, "color", PAINT_RGB);
    }
    return find_cutouts(call, layer);
}

/* Layers that `color_by` has left alone show their own colours. */
static bool dye_layers(mane_call *call, texture_store *textures, stage *set) {
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        strand_layer *layer = &set->strands[i];
        if (!layer->paint.array && layer->kind == LAYER_HAIR) {
            layer->paint = find_paint(call, layer->curves.value, "color", PAINT_RGB);
            layer->dyed = true;
        }
    }
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        mesh_layer *layer = &set->meshes[i];
        if (!layer->paint.array && !dye_mesh(call, textures, layer)) {
            return false;
        }
    }
    return true;
}

bool set_stage(mane_call *call, texture_store *textures, stage *out) {
    size_t count = mane_input_count(call, "geometry");
    *out = (stage){.strands = mane_scratch(call, count, sizeof(strand_layer)),
                   .meshes = mane_scratch(call, count, sizeof(mesh_layer)),
                   .hair_bounds = EMPTY_BOX,
                   .mesh_bounds = EMPTY_BOX,
                   .look = read_look(call)};
    if (!out->strands || !out->meshes) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_geometry(call, out, mane_input_link(call, "geometry", i))) {
            return false;
        }
    }
    return paint_layers(call, out) &&
           (!mane_param_bool(call, "own_color") || dye_layers(call, textures, out));
}
