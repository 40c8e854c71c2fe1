/* The brushes that add strands. They work in the rest pose. */
#include "groom.h"

#include "math/random.h"
#include "skin_map.h"
#include "values/attributes.h"

enum { NEIGHBOURS = 3, MOST_DARTS = 4096, STREAM_PLANT = 0x706c6e74 };

/* As in `merge`, so that strands which the input gains later do not reach these ids. */
#define ID_BLOCK (1u << 22)

typedef struct planting {
    groom *hair;
    const stroke *whole;
    size_t point_count;
    float *lengths;
    skin_map within;
    int32_t *near; /* the entries around a dab */
    size_t near_count;
    vec3 darts[MOST_DARTS]; /* of a dab, and so of its mirror image */
    size_t dart_count;
} planting;

static planting *begin_planting(mane_call *call, groom *hair, const stroke *whole) {
    planting *job = mane_scratch(call, 1, sizeof *job);
    if (!job) {
        return NULL;
    }
    size_t count = (size_t)mane_param_int(call, "point_count");
    *job = (planting){hair, whole, count, .lengths = mane_scratch(call, count, sizeof(float))};
    for (size_t s = 0; s < hair->posed.bound.input_count; s++) {
        int32_t id = hair->entries[s].saved.id;
        uint32_t block_after = id < 0 ? 0 : ((uint32_t)id / ID_BLOCK + 1) * ID_BLOCK;
        hair->next_id = block_after > hair->next_id ? block_after : hair->next_id;
    }
    return job->lengths ? job : NULL;
}

/* `P` are offsets from the root, in scratch memory. */
static bool add_strand(mane_call *call, const planting *job, anchor at, vec3 *P, int32_t part) {
    groom *hair = job->hair;
    site root = site_at(&hair->on, at);
    if (job->whole->collides) {
        for (size_t i = 0; i < job->point_count; i++) {
            P[i] = vec3_add(P[i], root.place);
        }
        settle_chain(P, job->point_count, job->lengths, 1,
                     (clearance){&hair->on.still, job->whole->distance});
        for (size_t i = 0; i < job->point_count; i++) {
            P[i] = vec3_sub(P[i], root.place);
        }
    }
    if (hair->entry_count == hair->capacity) {
        hair->capacity = 2 * hair->capacity + 64;
        hair->entries =
            mane_scratch_resize(call, hair->entries, hair->capacity, sizeof *hair->entries);
    }
    if (hair->entries) {
        hair->entries[hair->entry_count++] =
            (loose_entry){{root, (int32_t)hair->next_id++, PLANTED, part,
                           .count = (uint32_t)(3 * job->point_count)},
                          (const float *)P};
    }
    return hair->entries != NULL;
}

/* ---- plant ----------------------------------------------------------------------------------- */

typedef struct model {
    size_t strand;
    float distance;
} model;

static float distance_to(const planting *job, int32_t index, vec3 place) {
    return vec3_distance(job->hair->entries[index].saved.root.place, place);
}

static vec3 rest_normal(const groom *hair, size_t strand) {
    motion carried = motion_of(&hair->posed, strand);
    return move_vector_back(&carried, normal_of(&hair->posed, strand));
}

/* The nearest strands on this side of the skin, nearest first. */
static size_t find_models(const planting *job, vec3 place, vec3 normal, model *found) {
    size_t count = 0;
    for (size_t k = 0; k < job->near_count; k++) {
        model next = {(size_t)job->near[k], distance_to(job, job->near[k], place)};
        if (next.strand >= job->hair->count || count_in(job->hair, next.strand) < 2 ||
            (count == NEIGHBOURS && next.distance >= found[count - 1].distance) ||
            vec3_dot(rest_normal(job->hair, next.strand), normal) <= 0) {
            continue;
        }
        size_t at = count < NEIGHBOURS ? count++ : count - 1;
        for (; at > 0 && found[at - 1].distance > next.distance; at--) {
            found[at] = found[at - 1];
        }
        found[at] = next;
    }
    return count;
}

/* Adds a model's segments to P[1] onwards and their lengths to the job's, times `weight`. */
static void add_model(const planting *job, size_t strand, vec3 normal, float weight, vec3 *P,
                      vec3 *spare) {
    motion carried = motion_of(&job->hair->posed, strand);
    quat tilt = quat_between(rest_normal(job->hair, strand), normal);
    resample_evenly(points_in(job->hair, strand), count_in(job->hair, strand), spare,
                    job->point_count);
    for (size_t i = 1; i < job->point_count; i++) {
        vec3 segment = move_vector_back(&carried, vec3_sub(spare[i], spare[i - 1]));
        P[i] = vec3_add_scaled(P[i], quat_rotate(tilt, segment), weight);
        job->lengths[i] += weight * vec3_length(segment);
    }
}

static bool plant_at(mane_call *call, const planting *job, anchor at) {
    const groom *hair = job->hair;
    vec3 normal = smooth_normal(&hair->on, at);
    model models[NEIGHBOURS];
    size_t count = job->whole->follows_neighbours
                       ? find_models(job, place_of(&hair->on.still, at), normal, models)
                       : 0;
    vec3 *P = mane_scratch(call, 2 * job->point_count, sizeof *P);
    if (!P) {
        return false;
    }
    memset(P, 0, job->point_count * sizeof *P);
    memset(job->lengths, 0, job->point_count * sizeof *job->lengths);
    int32_t part = count ? hair->entries[models[0].strand].saved.part : 0;
    float total = 0;
    for (size_t k = 0; k < count; k++) {
        if (hair->entries[models[k].strand].saved.part == part) {
            float weight = models[0].distance / models[k].distance;
            add_model(job, models[k].strand, normal, weight, P, P + job->point_count);
            total += weight;
        }
    }
    for (size_t i = 1; i < job->point_count; i++) {
        job->lengths[i] =
            count ? job->lengths[i] / total : job->whole->length / (float)(job->point_count - 1);
        P[i] = vec3_add_scaled(P[i - 1], vec3_normalize_or(P[i], normal), job->lengths[i]);
    }
    return add_strand(call, job, at, P, part);
}

static bool has_room(const planting *job, vec3 place) {
    for (size_t k = 0; k < job->near_count; k++) {
        if (distance_to(job, job->near[k], place) < job->whole->spacing) {
            return false;
        }
    }
    return true;
}

static bool may_grow(const planting *job, const dab *touch, anchor at) {
    const skin *on = &job->hair->on;
    float allowed = 1;
    if (job->within.array) {
        sample_skin_map(&job->within, at, &allowed, 1);
    }
    return allowed >= 0.5f && has_room(job, place_of(&on->still, at)) &&
           !(job->whole->front_only && is_hidden(&on->posed, place_of(&on->posed, at), touch->eye));
}

static bool list_near(mane_call *call, planting *job, vec3 centre) {
    const groom *hair = job->hair;
    float reach = 2 * job->whole->radius + 4 * job->whole->spacing;
    job->near =
        mane_scratch_resize(call, job->near, hair->entry_count + MOST_DARTS, sizeof *job->near);
    job->near_count = 0;
    for (int32_t s = 0; job->near && (size_t)s < hair->entry_count; s++) {
        if (!(hair->entries[s].saved.flags & DELETED) && distance_to(job, s, centre) <= reach) {
            job->near[job->near_count++] = s;
        }
    }
    return job->near != NULL;
}

/* Offsets from the centre in the plane of the skin. The first is the centre, so that a click with a
 * brush no wider than the spacing plants one strand just there. */
static size_t throw_darts(planting *job, const dab *touch, quat frame) {
    const stroke *whole = job->whole;
    float across = whole->radius / whole->spacing;
    float wanted = across > 1 ? 12 * across * across * touch->share * touch->strength : 0;
    size_t count = 1;
    uint32_t bits[3];
    memcpy(bits, &touch->to, sizeof bits);
    int32_t seed = (int32_t)(uint32_t)random_bits((int32_t)bits[0], (int32_t)bits[1], bits[2]);
    job->darts[0] = (vec3){0, 0, 0};
    for (int32_t i = 0; (float)i < wanted && i + 1 < MOST_DARTS; i++) {
        vec3 spot = {2 * random_unit(seed, i, STREAM_PLANT) - 1,
                     2 * random_unit(seed, i, STREAM_PLANT + 1) - 1, 0};
        if (vec3_dot(spot, spot) < 1) {
            job->darts[count++] = quat_rotate(frame, vec3_scale(spot, whole->radius));
        }
    }
    return count;
}

static bool plant_dab(mane_call *call, void *user, const dab *touch) {
    planting *job = user;
    const skin *on = &job->hair->on;
    anchor middle = closest_anchor(&on->posed, touch->to, touch->of->radius);
    if (!touch->is_mirrored) {
        job->dart_count =
            middle.triangle < 0
                ? 0
                : throw_darts(job, touch, triangle_frame(&on->still, middle.triangle));
    }
    if (middle.triangle < 0 || touch->strength == 0) {
        return true;
    }
    vec3 centre = place_of(&on->still, middle);
    bool done = list_near(call, job, centre);
    for (size_t i = 0; done && i < job->dart_count; i++) {
        vec3 dart = touch->is_mirrored ? reflect_vector(touch->of, job->darts[i]) : job->darts[i];
        anchor at = closest_anchor(&on->still, vec3_add(centre, dart), touch->of->radius);
        if (at.triangle >= 0 && may_grow(job, touch, at)) {
            job->near[job->near_count++] = (int32_t)job->hair->entry_count;
            done = plant_at(call, job, at);
        }
    }
    return done;
}

bool plant_strands(mane_call *call, groom *hair, const stroke *whole, mane_value *binding) {
    planting *job = begin_planting(call, hair, whole);
    if (job && whole->within[0]) {
        job->within = find_skin_map(call, &hair->on, mane_input(call, "mesh"), whole->within);
        if (!job->within.array) {
            return mane_fail(call, "\"within\" of a stroke: the mesh has no attribute \"%s\"",
                             whole->within);
        }
    }
    return job && lay_stroke(call, whole, &hair->on, (brush_work){plant_dab, .user = job}, binding);
}

/* ---- draw ------------------------------------------------------------------------------------ */

/* The way that a stroke has gone, and its mirror image. */
static const char *const PATHS[] = {"path", "mirrored path"};

typedef struct path {
    vec3 *P;
    size_t count, capacity;
} path;

static bool extend_path(mane_call *call, path *way, vec3 point) {
    if (way->count == way->capacity) {
        way->capacity = 2 * way->capacity + 256;
        way->P = mane_scratch_resize(call, way->P, way->capacity, sizeof *way->P);
    }
    if (way->P) {
        way->P[way->count++] = point;
    }
    return way->P != NULL;
}

static bool trace_dab(mane_call *call, void *paths, const dab *touch) {
    return extend_path(call, (path *)paths + touch->is_mirrored, touch->to);
}

static bool plant_along(mane_call *call, const planting *job, path way) {
    const skin *on = &job->hair->on;
    anchor at = closest_anchor(&on->posed, way.P[0], INFINITY);
    motion carried = skin_motion(on, at);
    vec3 *P = mane_scratch(call, job->point_count, sizeof *P);
    if (!P || at.triangle < 0) {
        return P != NULL;
    }
    resample_evenly(way.P, way.count, P, job->point_count);
    for (size_t i = 0; i < job->point_count; i++) {
        P[i] = move_vector_back(&carried, vec3_sub(P[i], way.P[0]));
    }
    measure_chain(P, job->point_count, job->lengths);
    return add_strand(call, job, at, P, 0);
}

/* Each part of the stroke replaces the strands that the last has drawn. */
bool draw_strand(mane_call *call, groom *hair, const stroke *whole, mane_value *binding) {
    const mane_value *earlier = whole->continued ? mane_binding(call) : NULL;
    const uint32_t *replaced = array_data(call, earlier, MANE_WHOLE, "drawn");
    const planting *job = begin_planting(call, hair, whole);
    path ways[2] = {0};
    bool done = job != NULL;
    for (size_t side = 0; side < 2; side++) {
        const vec3 *P = array_data(call, earlier, MANE_WHOLE, PATHS[side]);
        for (size_t i = 0; done && i < array_count(call, earlier, MANE_WHOLE, PATHS[side]); i++) {
            done = extend_path(call, &ways[side], P[i]);
        }
    }
    done =
        done && lay_stroke(call, whole, &hair->on, (brush_work){trace_dab, .user = ways}, binding);
    for (uint32_t i = 0; done && replaced && i < *replaced; i++, hair->next_id--) {
        hair->entries[hair->count - 1 - i].saved.flags |= DELETED;
    }
    for (size_t side = 0; done && side < 2; side++) {
        path way = ways[side];
        bool is_twin =
            side && way.count && vec3_distance(way.P[0], ways[0].P[0]) < whole->spacing / 4;
        done = keep_table(call, binding, PATHS[side], way.P, way.count, sizeof(vec3)) &&
               (way.count < 2 || is_twin || plant_along(call, job, way));
    }
    uint32_t drawn = (uint32_t)(hair->entry_count - hair->count);
    return done && keep_table(call, binding, "drawn", &drawn, 1, sizeof drawn);
}
