/* A strand that blends two guides on either side of a shoulder runs through it. So a guide's weight
 * fades as it moves away from the strand's nearest guide. */
#include "guides.h"

#include "math/quad.h"

/* The share of `parting_distance` at which a weight starts to fade. */
#define FADE_START 0.25f

/* Four places along a guide, by axis: at the reference, and now. */
typedef struct guide_places {
    quad at[2][3];
} guide_places;

typedef struct parting {
    guide_links links;
    guide_link *parted;
    guide_places *places;
    float distance;
} parting;

static void sample_places(const curves_view *guides, size_t guide, quad places[3]) {
    size_t count = curve_point_count(guides, guide);
    for (size_t k = 0; k < 4; k++) {
        vec3 point =
            count ? strand_points(guides, guide)[((k + 1) * (count - 1) + 3) / 4] : (vec3){0};
        for (int axis = 0; axis < 3; axis++) {
            places[axis][k] = vec3_axis(point, axis);
        }
    }
}

static quad distances(const quad a[3], const quad b[3]) {
    quad x = a[0] - b[0];
    quad y = a[1] - b[1];
    quad z = a[2] - b[2];
    return quad_sqrt(x * x + y * y + z * z);
}

static float share_kept(const parting *job, const guide_places *a, const guide_places *b) {
    quad growth = distances(a->at[1], b->at[1]) - distances(a->at[0], b->at[0]);
    float most = max_float(max_float(growth[0], growth[1]), max_float(growth[2], growth[3]));
    float t = clamp_float((1 - most / job->distance) / (1 - FADE_START), 0, 1);
    return t * t * (3 - 2 * t);
}

/* A strand's first link is to its nearest guide. */
static void part_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const parting *job = user;
    size_t count = job->links.per_strand;
    for (size_t strand = begin; strand < end; strand++) {
        const guide_link *links = job->links.all + strand * count;
        guide_link *parted = job->parted + strand * count;
        parted[0] = links[0];
        for (size_t k = 1; k < count; k++) {
            parted[k] = links[k];
            if (links[k].weight > 0) {
                parted[k].weight *=
                    share_kept(job, &job->places[links[0].guide], &job->places[links[k].guide]);
                parted[0].weight += links[k].weight - parted[k].weight;
            }
        }
    }
}

bool part_links(mane_call *call, const curves_view *reference, const curves_view *guides,
                size_t strand_count, guide_links *links) {
    parting job = {*links, .distance = param_float(call, "parting_distance")};
    if (job.distance == 0) {
        return true;
    }
    job.parted = mane_scratch(call, strand_count * links->per_strand, sizeof *job.parted);
    job.places = mane_scratch(call, guides->curve_count, sizeof *job.places);
    for (size_t guide = 0; job.places && guide < guides->curve_count; guide++) {
        sample_places(reference, guide, job.places[guide].at[0]);
        sample_places(guides, guide, job.places[guide].at[1]);
    }
    links->all = job.parted;
    return !mane_stopped(call) &&
           mane_parallel_for(call, strand_count, STRANDS_PER_TASK, part_strands, &job);
}
