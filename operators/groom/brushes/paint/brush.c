/* Applies a stroke to a canvas. A dab is a ball, so it crosses edges and seams without knowing of
 * them, and two texels in one place always get the same. */
#include "paint.h"

#include "stroke.h"

#define PAINT_BRUSHES "paint|erase|smooth|fill"
enum { PAINT, ERASE, SMOOTH, FILL };

/* Smoothing spreads the texels over a lattice and reads them back. A region counts in a layer of
 * its own, and the one with most weight wins. */
enum { CELLS_PER_RADIUS = 4, LATTICE = 2 * CELLS_PER_RADIUS + 2, MOST_LAYERS = 8 };

/* Less cover than this is none, so that erased tiles go. */
#define FAINTEST 1e-3f

typedef struct touched {
    float *texel;
    vec3 offset; /* from the dab's centre */
    float weight;
} touched;

typedef struct lattice {
    float cell;
    size_t layer_count;
    float regions[MOST_LAYERS][2];
    float sums[LATTICE * LATTICE * LATTICE][MOST_LAYERS + 1]; /* the last is the weight */
} lattice;

typedef struct painting {
    canvas *layer;
    const stroke *whole;
    bool erases;
    int32_t *triangles;
    touched *texels;
    size_t count, capacity;
    lattice *blur;
} painting;

/* ---- The texels under a dab ------------------------------------------------------------------ */

static bool note_texel(mane_call *call, painting *job, touched texel) {
    if (job->count == job->capacity) {
        job->capacity = 2 * job->capacity + 4096;
        job->texels = mane_scratch_resize(call, job->texels, job->capacity, sizeof *job->texels);
    }
    if (job->texels) {
        job->texels[job->count++] = texel;
    }
    return job->texels != NULL;
}

/* The part of a row that may be within the radius, so a small brush is cheap on a huge triangle. */
static void clip_row(vec3 start, vec3 step, float radius, int32_t *first, int32_t *last) {
    float squared = vec3_dot(step, step);
    if (squared > TINY_SQUARED) {
        float middle = -vec3_dot(start, step) / squared;
        float half = radius / sqrtf(squared);
        bool misses = vec3_length(vec3_add_scaled(start, step, middle)) > radius;
        *first = clamp_to_int(middle - half, 0, *last);
        *last = misses ? -1 : clamp_to_int(middle + half + 1, 0, *last);
    }
}

static bool touch_triangle(mane_call *call, painting *job, const dab *touch, size_t index) {
    canvas *layer = job->layer;
    const int32_t *at = layer->on.triangles.points[index].at;
    const vec3 *P = layer->on.posed.P;
    int32_t level = level_for(layer, index);
    level = layer->tiles[index].level > level ? layer->tiles[index].level : level;
    vec3 along_u = vec3_scale(vec3_sub(P[at[1]], P[at[0]]), 1 / (float)level);
    vec3 along_v = vec3_scale(vec3_sub(P[at[2]], P[at[0]]), 1 / (float)level);
    if ((job->erases && layer->tiles[index].level == 0) ||
        (job->whole->front_only &&
         vec3_dot(vec3_cross(along_u, along_v), vec3_sub(touch->eye, P[at[0]])) <= 0)) {
        return true;
    }
    float radius = job->whole->radius;
    for (int32_t j = 0; j <= level; j++) {
        vec3 start = vec3_add_scaled(vec3_sub(P[at[0]], touch->to), along_v, (float)j);
        int32_t i = 0;
        int32_t last = level - j;
        for (clip_row(start, along_u, radius, &i, &last); i <= last; i++) {
            vec3 offset = vec3_add_scaled(start, along_u, (float)i);
            float weight = fade_at(job->whole->fade, vec3_dot(offset, offset) / (radius * radius));
            if (weight > 0 && !(own_tile(call, layer, index, level) &&
                                note_texel(call, job,
                                           (touched){layer->tiles[index].texels +
                                                         texel_index(level, i, j) * layer->stride,
                                                     offset, weight}))) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Brushes --------------------------------------------------------------------------------- */

static void mix_into(const canvas *layer, float *texel, const float *goal, float flow) {
    flow = layer->kind == REGION && flow > 0 ? 1 : flow;
    size_t cover = layer->stride - 1;
    for (size_t c = 0; c <= cover; c++) {
        texel[c] = flow < 1 ? lerp_float(texel[c], goal[c], flow) : goal[c];
    }
    if (texel[cover] < FAINTEST && goal[cover] < FAINTEST) {
        memset(texel, 0, layer->stride * sizeof *texel);
    }
}

static void lay_paint(const painting *job, float *texel, float flow) {
    const float *value = job->whole->value;
    float goal[4] = {0};
    if (!job->erases) {
        memcpy(goal, value, 3 * sizeof *goal);
        goal[0] = job->layer->kind == REGION ? floorf(*value + 0.5f) : *value;
        goal[job->layer->stride - 1] = 1;
    }
    mix_into(job->layer, texel, goal, flow);
}

/* The eight lattice points around an offset. */
static void surround(const lattice *blur, vec3 offset, size_t *points, float *weights) {
    for (int corner = 0; corner < 8; corner++) {
        points[corner] = 0;
        weights[corner] = 1;
        for (int axis = 0; axis < 3; axis++) {
            float at = vec3_axis(offset, axis) / blur->cell + CELLS_PER_RADIUS + 0.5f;
            int below = clamp_to_int(at, 0, LATTICE - 2);
            int is_above = corner >> axis & 1;
            points[corner] = points[corner] * LATTICE + (size_t)(below + is_above);
            weights[corner] *= is_above ? at - (float)below : (float)below + 1 - at;
        }
    }
}

static void spread_layers(const painting *job, const float *texel, float *layers) {
    lattice *blur = job->blur;
    if (job->layer->kind != REGION) {
        memcpy(layers, texel, job->layer->stride * sizeof *layers);
        return;
    }
    size_t found = 0;
    while (found < blur->layer_count &&
           (blur->regions[found][0] != texel[0] || blur->regions[found][1] != texel[1])) {
        found++;
    }
    if (found < MOST_LAYERS) {
        memcpy(blur->regions[found], texel, sizeof blur->regions[found]);
        blur->layer_count += found == blur->layer_count;
        layers[found] = 1;
    }
}

static void smooth_texel(const painting *job, const dab *touch, const touched *each) {
    size_t points[8];
    float weights[8];
    float mean[MOST_LAYERS + 1] = {0};
    surround(job->blur, each->offset, points, weights);
    for (int corner = 0; corner < 8; corner++) {
        for (size_t c = 0; c <= MOST_LAYERS; c++) {
            mean[c] += weights[corner] * job->blur->sums[points[corner]][c];
        }
    }
    size_t leader = 0;
    for (size_t c = 0; c < MOST_LAYERS; c++) {
        mean[c] /= mean[MOST_LAYERS];
        leader = mean[c] > mean[leader] ? c : leader;
    }
    mix_into(job->layer, each->texel,
             job->layer->kind == REGION ? job->blur->regions[leader] : mean,
             flow_of(touch, touch->strength * each->weight));
}

static void smooth_texels(const painting *job, const dab *touch) {
    lattice *blur = job->blur;
    memset(blur, 0, sizeof *blur);
    blur->cell = max_float(job->whole->radius / CELLS_PER_RADIUS, 1.5f * job->layer->resolution);
    for (const touched *each = job->texels; each < job->texels + job->count; each++) {
        size_t points[8];
        float weights[8];
        float layers[MOST_LAYERS + 1] = {[MOST_LAYERS] = 1};
        spread_layers(job, each->texel, layers);
        surround(blur, each->offset, points, weights);
        for (int corner = 0; corner < 8; corner++) {
            for (size_t c = 0; c <= MOST_LAYERS; c++) {
                blur->sums[points[corner]][c] += weights[corner] * layers[c];
            }
        }
    }
    for (size_t i = 0; i < job->count; i++) {
        smooth_texel(job, touch, &job->texels[i]);
    }
}

static bool paint_dab(mane_call *call, void *user, const dab *touch) {
    painting *job = user;
    const skin *on = &job->layer->on;
    vec3 reach = {job->whole->radius, job->whole->radius, job->whole->radius};
    bounds box = {vec3_sub(touch->to, reach), vec3_add(touch->to, reach)};
    size_t count = bvh_overlap(&on->posed.tree, box, job->triangles, on->triangles.count);
    size_t texels = 0;
    for (size_t i = 0; i < count; i++) {
        texels += texels_at_level(level_for(job->layer, (size_t)job->triangles[i]));
    }
    if (!check_size(call, texels * job->layer->stride)) {
        return false;
    }
    job->count = 0;
    for (size_t i = 0; i < count && touch->strength > 0; i++) {
        if (!touch_triangle(call, job, touch, (size_t)job->triangles[i])) {
            return false;
        }
    }
    if (job->count && job->whole->brush == SMOOTH) {
        smooth_texels(job, touch);
        return true;
    }
    for (size_t i = 0; i < job->count; i++) {
        lay_paint(job, job->texels[i].texel,
                  flow_of(touch, touch->strength * job->texels[i].weight));
    }
    return true;
}

static bool fill(mane_call *call, const painting *job) {
    canvas *layer = job->layer;
    for (size_t t = 0; t < layer->on.triangles.count; t++) {
        if (!own_tile(call, layer, t, 1)) {
            return false;
        }
        for (size_t i = 0; i < texels_at_level(layer->tiles[t].level); i++) {
            lay_paint(job, layer->tiles[t].texels + i * layer->stride, job->whole->strength);
        }
    }
    return true;
}

static bool apply_stroke(mane_call *call, canvas *layer, stroke whole, mane_value *binding) {
    const float *value = whole.value;
    if (layer->kind != COLOR && (value[0] != value[1] || value[0] != value[2])) {
        return mane_fail(call, "\"value\" of a stroke is a colour, but `kind` is not");
    }
    painting job = {layer, &whole,
                    .erases = whole.brush != SMOOTH && (whole.brush == ERASE) != whole.inverted,
                    .triangles = mane_scratch(call, layer->on.triangles.count, sizeof(int32_t)),
                    .blur = mane_scratch(call, 1, sizeof(lattice))};
    whole.point_count = whole.brush == FILL ? 0 : whole.point_count;
    return job.triangles && job.blur &&
           (whole.brush != FILL || whole.continued || fill(call, &job)) &&
           lay_stroke(call, &whole, &layer->on, (brush_work){paint_dab, .user = &job}, binding);
}

bool edit_paint(mane_call *call) {
    const mane_value *earlier = mane_binding(call);
    const mane_value *mesh = painted_mesh(call);
    mane_value *binding = mane_create(call, MANE_RECORD);
    canvas layer;
    stroke whole;
    return mesh && open_canvas(call, earlier, &layer) && pose_skin(call, &layer.on, mesh) &&
           read_stroke(call, PAINT_BRUSHES, &layer.on, &whole) &&
           apply_stroke(call, &layer, whole, binding) && keep_canvas(call, binding, &layer) &&
           bind_flat(call, binding, &layer) &&
           mane_refer(call, binding, "skin", mane_referred(call, earlier, "skin")) &&
           mane_refer(call, binding, "dormant", mane_referred(call, earlier, "dormant")) &&
           mane_share(call, binding, MANE_WHOLE, "anchors",
                      mane_get(call, earlier, MANE_WHOLE, "anchors")) &&
           (whole.unfinished || save_canvas(call, binding, &layer)) && mane_keep(call, binding);
}
