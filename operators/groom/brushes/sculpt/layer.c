/* Keeps a layer in a binding, and puts it into a file. */
#include "sculpt.h"

#include "spatial/point_search.h"
#include "surface/channels.h"
#include "values/attributes.h"
#include "values/scratch.h"

/* An edit is saved with this many of the nearest strands, itself among them. */
enum { WITNESSES = 9 };

typedef struct layer_header {
    uint32_t input_count, next_id;
} layer_header;

site site_at(const skin *on, anchor at) {
    return (site){at, on->triangles.points[at.triangle], place_of(&on->still, at),
                  triangle_frame(&on->still, at.triangle)};
}

bool pack_entries(mane_call *call, const loose_entry *entries, size_t count, records *out) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].saved.count;
    }
    if (total > MANE_MAX_ELEMENTS) {
        return mane_fail(call, "the strands have more points than a file can hold");
    }
    entry *packed = mane_scratch(call, count, sizeof *packed);
    *out = (records){packed, count, mane_scratch(call, total, sizeof(float)), 0};
    for (size_t i = 0; packed && out->numbers && i < count; i++) {
        packed[i] = entries[i].saved;
        packed[i].first = (uint32_t)out->number_count;
        if (packed[i].count) {
            memcpy(out->numbers + out->number_count, entries[i].numbers,
                   packed[i].count * sizeof(float));
        }
        out->number_count += packed[i].count;
    }
    return packed && out->numbers;
}

bool keep_layer(mane_call *call, mane_value *binding, records all, size_t input_count,
                uint32_t next_id) {
    layer_header header = {(uint32_t)input_count, next_id};
    return keep_table(call, binding, "header", &header, 1, sizeof header) &&
           keep_table(call, binding, "entries", all.items, all.count, sizeof(entry)) &&
           keep_table(call, binding, "numbers", all.numbers, all.number_count, sizeof(float));
}

layer view_layer(const mane_call *call, const mane_value *binding) {
    const layer_header *header = array_data(call, binding, MANE_WHOLE, "header");
    return (layer){array_data(call, binding, MANE_WHOLE, "entries"),
                   array_data(call, binding, MANE_WHOLE, "numbers"), header->input_count,
                   array_count(call, binding, MANE_WHOLE, "entries"), header->next_id};
}

static bool search_input(mane_call *call, const layer *bound, point_search *out) {
    vec3 *places = mane_scratch(call, bound->input_count, sizeof *places);
    for (size_t s = 0; places && s < bound->input_count; s++) {
        places[s] = bound->entries[s].root.place;
    }
    return places && build_point_search(call, places, NULL, bound->input_count, out);
}

/* A planted strand takes the attributes that the skin lacks from the nearest of the input. */
static bool bind_donors(mane_call *call, mane_value *roots, const layer *bound) {
    size_t count = bound->input_count ? bound->count - bound->input_count : 0;
    int32_t *donors = add_ints(call, roots, MANE_WHOLE, "donors", count);
    point_search search;
    if (!donors || (count && !search_input(call, bound, &search))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        neighbour nearest = {0};
        point_query query = {bound->entries[bound->input_count + i].root.place, .radius = INFINITY};
        find_nearest_points(&search, &query, 1, &nearest);
        donors[i] = nearest.index;
    }
    return true;
}

bool bind_planted(mane_call *call, mane_value *binding, const skin *on) {
    layer bound = view_layer(call, binding);
    const entry *planted = bound.entries + bound.input_count;
    size_t count = bound.count - bound.input_count;
    mane_value *roots = mane_create(call, MANE_RECORD);
    anchor *anchors = add_table(call, roots, "anchors", count, sizeof *anchors);
    int32_t *offsets = add_ints(call, roots, MANE_WHOLE, "offsets", count + 1);
    int32_t *ids = add_ints(call, roots, MANE_CURVE, "id", count);
    quat *frames = mane_add(call, roots, MANE_CURVE, "root_frame", MANE_F32, 4, count);
    vec2 *uvs = mane_add(call, roots, MANE_CURVE, "root_uv", MANE_F32, 2, count);
    vec3 *rest_roots = bind_rest_pose(call, roots, MANE_CURVE, count);
    if (!anchors || !offsets || !ids || !frames || !uvs || mane_stopped(call)) {
        return false;
    }
    offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        anchors[i] = planted[i].root.at;
        ids[i] = planted[i].id;
        offsets[i + 1] = offsets[i] + (int32_t)(planted[i].count / 3);
        if (rest_roots) {
            rest_roots[i] = planted[i].root.place;
        }
    }
    return (count == 0 ||
            sample_surface(call, &on->rest, &on->triangles, anchors, count, frames, uvs)) &&
           bind_surface(call, roots, &on->rest, &on->triangles, anchors, count) &&
           bind_surface_channels(call, roots) && bind_donors(call, roots, &bound) &&
           mane_refer(call, binding, "roots", roots);
}

/* The file also gets the untouched strands around an edit. So a strand there that it lacks is new,
 * and can be told from one that was left alone. Returns each strand's reach, or 0 for one that is
 * left out. */
static float *find_witnesses(mane_call *call, const layer *bound, const skin *on) {
    float *reaches = scratch_zeroed(call, bound->input_count, sizeof *reaches);
    point_search search;
    if (!reaches || !search_input(call, bound, &search)) {
        return NULL;
    }
    for (size_t s = 0; s < bound->input_count; s++) {
        if (!is_changed(&bound->entries[s])) {
            continue;
        }
        neighbour found[WITNESSES];
        point_query query = {bound->entries[s].root.place, .radius = INFINITY};
        size_t count = find_nearest_points(&search, &query, WITNESSES, found);
        reaches[s] =
            max_float(sqrtf(found[count - 1].distance_squared), 1e-3f * likeness_distance(on));
        for (size_t k = 0; k < count; k++) {
            float *reach = &reaches[found[k].index];
            *reach = *reach > 0 ? *reach : reaches[s];
        }
    }
    return reaches;
}

bool save_layer(mane_call *call, mane_value *binding, const skin *on) {
    layer bound = view_layer(call, binding);
    layer dormant = view_layer(call, mane_referred(call, binding, "dormant"));
    const float *reaches = find_witnesses(call, &bound, on);
    loose_entry *kept = mane_scratch(call, bound.count + dormant.count, sizeof *kept);
    if (!reaches || !kept) {
        return false;
    }
    size_t count = 0;
    for (size_t s = 0; s < bound.count; s++) {
        kept[count] = (loose_entry){bound.entries[s], bound.numbers + bound.entries[s].first};
        kept[count].saved.reach = s < bound.input_count ? reaches[s] : 0;
        count += s >= bound.input_count || reaches[s] > 0;
    }
    for (const entry *each = dormant.entries; each < dormant.entries + dormant.count; each++) {
        kept[count++] = (loose_entry){*each, dormant.numbers + each->first};
    }
    records all = {0};
    return pack_entries(call, kept, count, &all) &&
           add_store(call, binding, SCULPT_FORM, on, bound.next_id, all);
}
