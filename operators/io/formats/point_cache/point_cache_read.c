#include "point_cache/point_cache.h"

#include "read/objects.h"
#include "read/read.h"
#include "read/timing.h"

typedef struct layout {
    size_t point_count, sample_count;
    uint64_t start; /* of the first sample */
    bool big_endian;
    key_span span;
    const double *seconds; /* of an MDD's samples */
    timeline frames;       /* of a PC2's */
} layout;

static bool check_samples(source *file, const layout *cache) {
    if (cache->sample_count == 0 || cache->point_count == 0) {
        return fail_source(file, "the cache holds no %s",
                           cache->sample_count ? "points" : "samples");
    }
    return check_extent(file, cache->start, cache->sample_count, cache->point_count * sizeof(vec3),
                        scratch_format(file->call, "%zu samples of %zu points", cache->sample_count,
                                       cache->point_count));
}

static bool find_pc2_samples(source *file, double frame, layout *cache) {
    pc2_header header;
    if (!read_into(file, 0, &header, sizeof header, "a PC2 header")) {
        return false;
    }
    if (memcmp(header.signature, PC2_SIGNATURE, strlen(PC2_SIGNATURE)) != 0) {
        return fail_source(file, "this is not a PC2 cache, which starts with " PC2_SIGNATURE);
    }
    if (!isfinite(header.first_frame) || !(header.frames_per_sample > 0)) {
        return fail_source(file, "the header's start frame or sample rate is not usable");
    }
    *cache = (layout){header.point_count, header.sample_count, .start = sizeof header};
    double last = (double)header.sample_count - 1;
    cache->frames = (timeline){.first = header.first_frame,
                               .last = header.first_frame + last * header.frames_per_sample};
    double place =
        looped_time(file, (frame - header.first_frame) / header.frames_per_sample, 0, last);
    place = fmax(fmin(place, last), 0);
    place = fabs(place - round(place)) < 1e-4 ? round(place) : place; /* the rate is a float */
    cache->span = (key_span){(size_t)place, place - floor(place)};
    return check_samples(file, cache);
}

static bool find_mdd_samples(source *file, double frame, layout *cache) {
    uint32_t counts[2];
    if (!read_into(file, 0, counts, sizeof counts, "an MDD header")) {
        return false;
    }
    swap_words(counts, 2);
    *cache =
        (layout){counts[1], counts[0], sizeof counts + 4 * (uint64_t)counts[0], .big_endian = true};
    float *stored = check_samples(file, cache)
                        ? read_items(file, sizeof counts, cache->sample_count, 4, "its times")
                        : NULL;
    double *times = stored ? mane_scratch(file->call, cache->sample_count, sizeof *times) : NULL;
    if (!times) {
        return false;
    }
    swap_words(stored, cache->sample_count);
    for (size_t i = 0; i < cache->sample_count; i++) {
        times[i] = stored[i];
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1])) {
            return fail_source(file, "the times do not rise at sample %zu; is this an MDD cache?",
                               i);
        }
    }
    cache->seconds = times;
    cache->span = find_span(times, cache->sample_count, (float)(frame / file->call->scene->fps));
    return true;
}

static bool find_samples(source *file, double frame, layout *cache) {
    if (has_extension(file->path, ".mdd")) {
        return find_mdd_samples(file, frame, cache);
    }
    return has_extension(file->path, ".pc2")
               ? find_pc2_samples(file, frame, cache)
               : fail_source(file, "`point_cache` must be a .pc2 or .mdd file; for other formats, "
                                   "set `path` to the animated file");
}

/* Sets the point attribute P. */
static vec3 *read_points(source *file, const layout *cache, mane_value *mesh) {
    size_t count = cache->point_count;
    size_t samples = cache->span.blend > 0 ? 2 : 1;
    vec3 *stored = read_items(file, cache->start + cache->span.index * count * sizeof(vec3),
                              samples * count, sizeof(vec3), "its samples");
    vec3 *points = stored ? add_vec3s(file->call, mesh, MANE_POINT, "P", count) : NULL;
    if (points && cache->big_endian) {
        swap_words(stored, 3 * samples * count);
    }
    for (size_t i = 0; points && i < count; i++) {
        points[i] = samples == 1
                        ? stored[i]
                        : vec3_lerp(stored[i], stored[count + i], (float)cache->span.blend);
    }
    return points;
}

mane_value *apply_point_cache(source *file, const mane_value *mesh, const matrix *conversion,
                              double frame) {
    layout cache = {0};
    size_t count = array_count(file->call, mesh, MANE_POINT, "P");
    if (!find_samples(file, frame, &cache)) {
        return NULL;
    }
    if (cache.point_count != count) {
        fail_source(file,
                    "the cache has %zu points and the mesh %zu; export both from the same "
                    "mesh, and check `object` and `weld`",
                    cache.point_count, count);
        return NULL;
    }
    matrix own_space = mesh_matrix(file->call, mesh);
    matrix to_scene = matrix_mul(&own_space, conversion);
    mane_value *moved = mane_copy(file->call, mesh);
    vec3 *points = read_points(file, &cache, moved);
    for (size_t i = 0; points && i < count; i++) {
        points[i] = matrix_point(&to_scene, points[i]);
    }
    return points && mane_share(file->call, moved, MANE_POINT, "velocity", NULL) ? moved : NULL;
}

/* The total edge length, relative to that of as many lines between unrelated points. A wrong point
 * order raises it. */
static double edge_share(const mesh_view *mesh) {
    double edges = 0;
    double spread = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t i = (size_t)mesh->offsets[face] + 1; i < (size_t)mesh->offsets[face + 1]; i++) {
            vec3 point = mesh->P[mesh->vertices[i]];
            edges += vec3_distance(point, mesh->P[mesh->vertices[i - 1]]);
            spread += vec3_distance(point, mesh->P[i * 7919 % mesh->point_count]);
        }
    }
    return edges / spread;
}

void check_point_order(mane_call *call, const char *path, const mane_value *mesh,
                       const mane_value *cached) {
    mesh_view before = view_mesh(call, mesh);
    mesh_view after = view_mesh(call, cached);
    if (edge_share(&after) > 2.5 * edge_share(&before)) {
        mane_report(call, MANE_WARNING,
                    "%s: the cache tangles the mesh, so its points seem to be in another order; "
                    "export the mesh with its vertex order kept",
                    path);
    }
}

static bool survey_cache(source *file, bool *animated) {
    layout cache = {0};
    bool ok = find_samples(file, 0, &cache);
    *animated = cache.sample_count > 1;
    file->keys = cache.frames;
    if (cache.seconds) {
        cover_clip(file, cache.seconds, cache.sample_count);
    }
    return ok;
}

/* By itself a cache is a mesh without faces. */
static bool read_cache(source *file, const mane_value *parsed, double frame) {
    (void)parsed;
    layout cache = {0};
    mane_value *mesh = create_wanted(file);
    return (!*file->object || fail_no_object(file)) && find_samples(file, frame, &cache) &&
           read_points(file, &cache, mesh) && add_even_offsets(file->call, mesh, 0, 0) &&
           add_ints(file->call, mesh, MANE_WHOLE, "vertices", 0) && add_object(file, mesh, NULL);
}

const reader point_cache_reader = {
    .extensions = ".mdd .pc2", .has_meshes = true, .survey = survey_cache, .read = read_cache};
