/* Resamples a value of each guide's segments at even steps of length, so that a kernel finds the
 * samples around any u by one multiplication. An evenly spaced guide keeps one sample for each
 * segment, and loses nothing. */
#include "guides.h"

/* A guide is uneven when a point lies this share of a mean segment from its even place. */
#define UNEVEN 0.01f
#define UNEVEN_SAMPLES_PER_SEGMENT 9

/* A kernel finds samples by 32-bit offsets that count floats. */
#define MAX_SAMPLES (INT32_MAX / 4)

#define GUIDES_PER_TASK 64

static size_t samples_needed(const curves_view *guides, size_t guide) {
    size_t points = curve_point_count(guides, guide);
    if (points < 2) {
        return 1;
    }
    const vec3 *P = strand_points(guides, guide);
    float mean = strand_length(guides, guide) / (float)(points - 1);
    float drift = 0;
    for (size_t i = 1; i < points; i++) {
        drift += vec3_distance(P[i], P[i - 1]) - mean;
        if (fabsf(drift) > UNEVEN * mean) {
            return (points - 1) * UNEVEN_SAMPLES_PER_SEGMENT;
        }
    }
    return points - 1;
}

bool bind_sample_counts(mane_call *call, mane_value *binding, const curves_view *guides) {
    int32_t *starts = add_ints(call, binding, MANE_WHOLE, "sample_starts", guides->curve_count + 1);
    size_t total = 2; /* the row of NO_GUIDE */
    for (size_t guide = 0; starts && guide <= guides->curve_count; guide++) {
        if (total > MAX_SAMPLES) {
            return mane_fail(call, "the guides have too many points; use fewer or coarser guides");
        }
        starts[guide] = (int32_t)total;
        total += guide < guides->curve_count ? samples_needed(guides, guide) + 1 : 0;
    }
    return starts != NULL;
}

typedef struct table_job {
    const curves_view *spacing;
    segment_values_fn *compute;
    const void *user;
    const int32_t *starts;
    guide_row *rows;
    quat *samples;
    quat *values; /* `most_points` for each thread */
    size_t most_points;
} table_job;

/* A segment's value holds at its middle; between the middles it is blended. */
static void resample(const vec3 *P, const quat *values, size_t segments, guide_row row,
                     quat *samples) {
    size_t next = 0;
    float length = vec3_distance(P[1], P[0]);
    float middle = length / 2;
    float previous_middle = 0;
    size_t count = (size_t)row.count;
    for (size_t k = 0; k < count; k++) {
        float at = ((float)k + 0.5f) * (row.length / row.count);
        while (middle < at && next + 1 < segments) {
            next++;
            float next_length = vec3_distance(P[next + 1], P[next]);
            previous_middle = middle;
            middle += (length + next_length) / 2;
            length = next_length;
        }
        float blend = clamp_float((at - previous_middle) / (middle - previous_middle), 0, 1);
        quat before = values[next > 0 ? next - 1 : 0];
        samples[k] = quat_add_scaled(before, quat_add_scaled(values[next], before, -1), blend);
    }
    samples[count] = samples[count - 1];
}

static void tabulate_range(void *user, size_t begin, size_t end, uint32_t thread) {
    const table_job *job = user;
    quat *values = job->values + thread * job->most_points;
    for (size_t guide = begin; guide < end; guide++) {
        size_t points = curve_point_count(job->spacing, guide);
        if (points < 2) {
            job->rows[guide] = job->rows[NO_GUIDE];
            continue;
        }
        int32_t first = job->starts[guide];
        job->rows[guide] = (guide_row){first, (float)(job->starts[guide + 1] - first - 1),
                                       strand_length(job->spacing, guide)};
        job->compute(job->user, guide, values);
        resample(strand_points(job->spacing, guide), values, points - 1, job->rows[guide],
                 job->samples + first);
    }
}

bool tabulate_guides(mane_call *call, const curves_view *spacing, segment_values_fn *compute,
                     const void *user, quat without_guide, guide_table *out) {
    size_t count = spacing->curve_count;
    table_job job = {.spacing = spacing,
                     .compute = compute,
                     .user = user,
                     .starts = array_data(call, mane_binding(call), MANE_WHOLE, "sample_starts"),
                     .most_points = most_points(spacing)};
    guide_row *rows = mane_scratch(call, count + 1, sizeof *rows);
    job.samples = mane_scratch(call, (size_t)job.starts[count], sizeof *job.samples);
    job.values = mane_scratch(call, call->thread_count * job.most_points, sizeof *job.values);
    if (!rows || !job.samples || !job.values) {
        return false;
    }
    job.rows = rows + 1;
    job.rows[NO_GUIDE] = (guide_row){.count = 1};
    job.samples[0] = job.samples[1] = without_guide;
    *out = (guide_table){job.rows, job.samples};
    return mane_parallel_for(call, count, GUIDES_PER_TASK, tabulate_range, &job);
}
