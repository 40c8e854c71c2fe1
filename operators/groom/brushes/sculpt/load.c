/* Fits the entries of a file to the skin and the strands as they are now. */
#include "chain.h"
#include "sculpt.h"

#include "spatial/point_search.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"
#include "values/scratch.h"

enum { CANDIDATES = 8, NO_ENTRY = -1 };

/* A strand is the one that was edited if it has its id, and grows within this share of the reach.
 */
#define SAME_PLACE 0.25f

/* ---- Onto the skin --------------------------------------------------------------------------- */

static bool is_valid(const entry *self, const stored *file) {
    const site *root = &self->root;
    const float scalars[] = {root->at.u,    root->at.v,    root->place.x, root->place.y,
                             root->place.z, root->frame.x, root->frame.y, root->frame.z,
                             root->frame.w, self->reach};
    bool fits =
        self->flags & PLANTED ? self->count % 3 == 0 && self->count >= 6 : self->count % 4 == 0;
    return fits && fabsf(root->at.u) <= 2 && fabsf(root->at.v) <= 2 &&
           (size_t)self->first + self->count <= file->all.number_count &&
           are_moderate(scalars, MANE_COUNT(scalars));
}

static vec3 column(const matrix *of, int index) {
    return vec3_from_doubles(of->m[index]);
}

static vec3 linear_image(const matrix *by, vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(column(by, 0), v.x), column(by, 1), v.y),
                           column(by, 2), v.z);
}

static float scale_of(const matrix *by) {
    return (vec3_length(column(by, 0)) + vec3_length(column(by, 1)) + vec3_length(column(by, 2))) /
           3;
}

static matrix matrix_of_turn(quat turn, float scale) {
    matrix out = MATRIX_IDENTITY;
    for (int c = 0; c < 3; c++) {
        vec3 axis = quat_rotate(turn, (vec3){(float)(c == 0), (float)(c == 1), (float)(c == 2)});
        for (int row = 0; row < 3; row++) {
            out.m[c][row] = vec3_axis(axis, row) * scale;
        }
    }
    return out;
}

/* The axis of a turn keeps its length, and is reversed in a mirror. */
static void map_numbers(const entry *self, float *numbers, const matrix *by) {
    size_t stride = self->flags & PLANTED ? 3 : 4;
    float handedness = matrix_determinant(by) < 0 ? -1 : 1;
    for (float *at = numbers; at < numbers + self->count; at += stride) {
        vec3 v = {at[0], at[1], at[2]};
        vec3 image = linear_image(by, v);
        if (stride == 4 && vec3_length(image) > 0) {
            image = vec3_scale(image, handedness * vec3_length(v) / vec3_length(image));
        }
        memcpy(at, &image, sizeof image);
    }
}

static bool has_its_points(const site *root, const stored *file, const skin *on) {
    bool has = file->same_faces && root->at.triangle >= 0;
    for (int k = 0; k < 3; k++) {
        has &= (size_t)root->points.at[k] < on->rest.point_count;
    }
    return has;
}

/* Returns what has become of the directions there. */
static matrix follow_points(site *root, const stored *file, const skin *on) {
    obstacle own = {.P = on->rest.P, .triangles = &root->points};
    quat turn = turn_between_frames(root->frame, triangle_frame(&own, 0));
    bool same_split =
        (size_t)root->at.triangle < on->triangles.count &&
        memcmp(&on->triangles.points[root->at.triangle], &root->points, sizeof(triangle)) == 0;
    root->place = place_of(&own, (anchor){0, root->at.u, root->at.v});
    root->at = same_split ? root->at : closest_anchor(&on->still, root->place, INFINITY);
    return matrix_of_turn(turn, scale_of(&file->since));
}

static void place_entry(entry *self, const stored *file, const skin *on) {
    site *root = &self->root;
    matrix change = file->since;
    if (has_its_points(root, file, on)) {
        change = follow_points(root, file, on);
    } else {
        root->place = matrix_point(&change, root->place);
        root->at = find_again(on, root->place);
    }
    *root = root->at.triangle < 0 ? *root : site_at(on, root->at);
    self->reach *= scale_of(&change);
    map_numbers(self, file->all.numbers + self->first, &change);
}

/* ---- Onto the strands ------------------------------------------------------------------------ */

typedef struct matching {
    const skin *on;
    curves_view hair;
    const stored *file;
    const int32_t *edits; /* the file's entries that the search has */
    point_search search;
    float widest_reach;
    bool spreads;
    loose_entry *entries;
    int32_t *own; /* for each strand, the file's entry of it */
} matching;

static bool is_alongside(const entry *edit, const entry *strand, float distance_squared) {
    const vec3 z = {0, 0, 1};
    return sqrtf(distance_squared) < 0.99f * edit->reach &&
           vec3_dot(quat_rotate(edit->root.frame, z), quat_rotate(strand->root.frame, z)) > 0;
}

static void match_strand(const matching *job, size_t s) {
    const entry *saved = job->file->all.items;
    entry *self = &job->entries[s].saved;
    neighbour found[CANDIDATES];
    point_query query = {self->root.place, .radius = job->widest_reach};
    size_t count = find_nearest_points(&job->search, &query, CANDIDATES, found);
    const entry *taken = NULL;
    for (size_t k = count; k-- > 0;) {
        const entry *edit = &saved[job->edits[found[k].index]];
        if (edit->id == self->id && sqrtf(found[k].distance_squared) <= SAME_PLACE * edit->reach) {
            job->own[s] = job->edits[found[k].index];
            self->flags = edit->flags;
            taken = edit;
        } else if (job->spreads && job->own[s] == NO_ENTRY &&
                   is_alongside(edit, self, found[k].distance_squared)) {
            taken = edit;
        }
    }
    if (taken) {
        self->part = taken->part;
        self->count = taken->count;
        job->entries[s].numbers = job->file->all.numbers + taken->first;
    }
}

static void match_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const matching *job = user;
    bvh_hit hit = {0};
    for (size_t s = begin; s < end; s++) {
        site root = {.at.triangle = -1, .place = strand_root(&job->hair, s), QUAT_IDENTITY};
        if (bvh_closest(&job->on->posed.tree, root.place, INFINITY, &hit)) {
            root = site_at(job->on, (anchor){hit.triangle, hit.weights[1], hit.weights[2]});
        }
        job->entries[s] = (loose_entry){.saved = {root, .id = curve_id(&job->hair, s)}};
        job->own[s] = NO_ENTRY;
        match_strand(job, s);
    }
}

static bool match_edits(mane_call *call, matching *job) {
    const entry *saved = job->file->all.items;
    int32_t *edits = mane_scratch(call, job->file->all.count, sizeof *edits);
    vec3 *places = mane_scratch(call, job->file->all.count, sizeof *places);
    size_t count = 0;
    for (size_t i = 0; edits && places && i < job->file->all.count; i++) {
        if (!(saved[i].flags & PLANTED) && saved[i].root.at.triangle >= 0) {
            job->widest_reach = max_float(job->widest_reach, saved[i].reach);
            places[count] = saved[i].root.place;
            edits[count++] = (int32_t)i;
        }
    }
    job->edits = edits;
    job->own = mane_scratch(call, job->hair.curve_count, sizeof *job->own);
    return edits && places && job->own &&
           build_point_search(call, places, NULL, count, &job->search) &&
           mane_parallel_for(call, job->hair.curve_count, STRANDS_PER_TASK, match_strands, job);
}

/* ---- The binding ----------------------------------------------------------------------------- */

static bool take_planted(mane_call *call, const entry *saved, const float *numbers,
                         loose_entry *out) {
    size_t count = (size_t)mane_param_int(call, "point_count");
    *out = (loose_entry){*saved, numbers + saved->first};
    if (saved->count == 3 * count) {
        return true;
    }
    vec3 *P = mane_scratch(call, count, sizeof *P);
    if (P) {
        resample_evenly((const vec3 *)out->numbers, saved->count / 3, P, count);
    }
    out->saved.count = (uint32_t)(3 * count);
    out->numbers = (const float *)P;
    return P != NULL;
}

static void tell_of_dormant(mane_call *call, const matching *job, const loose_entry *dormant,
                            size_t count) {
    size_t planted = 0;
    size_t edits = 0;
    size_t heirs = 0;
    for (size_t i = 0; i < count; i++) {
        planted += (dormant[i].saved.flags & PLANTED) != 0;
        edits += !(dormant[i].saved.flags & PLANTED) && is_changed(&dormant[i].saved);
    }
    for (size_t s = 0; s < job->hair.curve_count; s++) {
        heirs += job->own[s] == NO_ENTRY && job->entries[s].saved.count > 0;
    }
    if (planted) {
        mane_report(call, MANE_WARNING,
                    "%zu planted strands are left out, since the mesh has no skin where they grew; "
                    "they return when it does",
                    planted);
    }
    if (edits) {
        mane_report(call, MANE_WARNING,
                    "the edits of %zu strands no longer apply, since `hair` lacks those strands; "
                    "they return when it has them",
                    edits);
    }
    if (heirs) {
        mane_report(call, MANE_NOTE, "%zu new strands are shaped like those that grew nearest",
                    heirs);
    }
}

static bool bind_entries(mane_call *call, mane_value *binding, const matching *job) {
    const stored *file = job->file;
    const entry *saved = file->all.items;
    bool *is_used = scratch_zeroed(call, file->all.count, sizeof *is_used);
    loose_entry *dormant = mane_scratch(call, file->all.count, sizeof *dormant);
    if (!is_used || !dormant) {
        return false;
    }
    size_t count = job->hair.curve_count;
    size_t dormant_count = 0;
    for (size_t s = 0; s < count; s++) {
        if (job->own[s] != NO_ENTRY) {
            is_used[job->own[s]] = true;
        }
    }
    for (size_t i = 0; i < file->all.count; i++) {
        if (saved[i].flags & PLANTED && saved[i].root.at.triangle >= 0) {
            if (!take_planted(call, &saved[i], file->all.numbers, &job->entries[count++])) {
                return false;
            }
        } else if (!is_used[i]) {
            dormant[dormant_count++] = (loose_entry){saved[i], file->all.numbers + saved[i].first};
        }
    }
    tell_of_dormant(call, job, dormant, dormant_count);
    mane_value *aside = mane_create(call, MANE_RECORD);
    records all;
    return pack_entries(call, dormant, dormant_count, &all) && keep_layer(call, aside, all, 0, 0) &&
           mane_refer(call, binding, "dormant", aside) &&
           pack_entries(call, job->entries, count, &all) &&
           keep_layer(call, binding, all, job->hair.curve_count, file->setting);
}

/* Strands that are not bound to the `rest_mesh` are found on the skin as they come, which is posed
 * for that. */
static bool view_input(mane_call *call, skin *on, curves_view *out) {
    const mane_value *hair = mane_input(call, "hair");
    if (hair && mane_input(call, "rest_mesh") && mane_get(call, hair, MANE_CURVE, REST_ROOT)) {
        hair = mane_settle(call, in_rest_pose(call, hair));
        return hair && view_framed_curves(call, hair, out);
    }
    return !hair ||
           (pose_skin(call, on, mane_input(call, "mesh")) && view_framed_curves(call, hair, out));
}

static bool bind_input_frames(mane_call *call, mane_value *binding, const matching *job) {
    quat *frames = add_table(call, binding, "input frames", job->hair.curve_count, sizeof *frames);
    for (size_t s = 0; frames && s < job->hair.curve_count; s++) {
        motion since_rest = skin_motion(job->on, job->entries[s].saved.root.at);
        frames[s] = quat_mul(quat_conjugate(since_rest.turn), job->hair.root_frame[s]);
    }
    return frames != NULL;
}

bool bind_sculpt(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    mesh_view rest;
    if (!view_rest_mesh(call, &rest) || !bind_skin(call, binding, rest.value)) {
        return false;
    }
    skin on = view_skin(call, binding);
    stored file;
    matching job = {&on, .file = &file, .spreads = mane_param_bool(call, "spread")};
    if (!read_store(call, SCULPT_FORM, &on, &file) || !view_input(call, &on, &job.hair)) {
        return false;
    }
    entry *saved = file.all.items;
    for (size_t i = 0; i < file.all.count; i++) {
        if (!is_valid(&saved[i], &file)) {
            return refuse_records(call);
        }
    }
    doubt_motion(&on, SCULPT_FORM, offsetof(entry, root.place), &file);
    for (size_t i = 0; i < file.all.count; i++) {
        place_entry(&saved[i], &file, &on);
    }
    job.entries = mane_scratch(call, job.hair.curve_count + file.all.count, sizeof *job.entries);
    return job.entries && match_edits(call, &job) && bind_input_frames(call, binding, &job) &&
           bind_entries(call, binding, &job) && bind_planted(call, binding, &on) &&
           mane_keep(call, binding);
}
