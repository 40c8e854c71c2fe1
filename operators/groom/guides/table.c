/* Resamples each guide's per-segment values uniformly in arc length. All rows have one size, so a
 * kernel blends guides sample by sample and finds any u with one multiplication. Evenly spaced
 * guides with equal point counts keep one sample per segment, without loss. */
#include "guides.h"

#include "values/attributes.h"

/* A guide is uneven when a point is off its evenly spaced position by this fraction of the mean
 * segment length. */
#define UNEVEN 0.1f

/* Samples for each segment of an uneven guide, and the most that a segment of hair can use. */
#define OVERSAMPLING 3

#define GUIDES_PER_TASK 64
#define SAMPLES_PER_VECTOR (MAX_LANES / 4)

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
            return (points - 1) * OVERSAMPLING;
        }
    }
    return points - 1;
}

bool bind_sample_count(mane_call *call, mane_value *binding, const curves_view *hair,
                       const curves_view *guides) {
    size_t most = 1;
    for (size_t guide = 0; guide < guides->curve_count; guide++) {
        size_t needed = samples_needed(guides, guide);
        most = needed > most ? needed : most;
    }
    /* A kernel counts samples in floats. */
    double useful = fmin(OVERSAMPLING * (1.0 + (double)most_points(hair)), 0x1p20);
    int32_t count = (int32_t)fmin((double)most, useful);
    return keep_table(call, binding, "sample_count", &count, 1, sizeof count);
}

typedef struct table_job {
    const curves_view *spacing;
    const quat *values;
    size_t sample_count, row_size;
    quat *rows;
    float *lengths;
    quat without_guide;
} table_job;

/* Values are located at the segments' midpoints, and interpolated between them. */
static void resample(const table_job *job, size_t guide, const quat *values, quat *row) {
    const vec3 *P = strand_points(job->spacing, guide);
    size_t segments = curve_point_count(job->spacing, guide) - 1;
    float step = job->lengths[guide] / (float)job->sample_count;
    size_t next = 0;
    float length = vec3_distance(P[1], P[0]);
    float middle = length / 2;
    float previous_middle = 0;
    for (size_t k = 0; k < job->sample_count; k++) {
        float at = ((float)k + 0.5f) * step;
        while (middle < at && next + 1 < segments) {
            next++;
            float next_length = vec3_distance(P[next + 1], P[next]);
            previous_middle = middle;
            middle += (length + next_length) / 2;
            length = next_length;
        }
        float blend = clamp_float((at - previous_middle) / (middle - previous_middle), 0, 1);
        quat before = values[next > 0 ? next - 1 : 0];
        row[k] = quat_add_scaled(before, quat_add_scaled(values[next], before, -1), blend);
    }
}

static void fill(quat *samples, size_t count, quat value) {
    for (size_t k = 0; k < count; k++) {
        samples[k] = value;
    }
}

static void tabulate_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const table_job *job = user;
    size_t count = job->sample_count;
    for (size_t guide = begin; guide < end; guide++) {
        quat *row = job->rows + guide * job->row_size;
        job->lengths[guide] = strand_length(job->spacing, guide);
        if (curve_point_count(job->spacing, guide) < 2) {
            fill(row, job->row_size, job->without_guide);
        } else {
            resample(job, guide, job->values + job->spacing->offsets[guide] + 1, row);
            fill(row + count, job->row_size - count, row[count - 1]);
        }
    }
}

bool tabulate_guides(mane_call *call, strand_kernel *kernel, segments_job segments,
                     quat without_guide, guide_table *out) {
    const curves_view *spacing = &segments.pass.curves;
    segments.values = mane_scratch(call, spacing->point_count, sizeof *segments.values);
    if (!segments.values || !run_strand_pass(call, &segments.pass, sizeof segments, kernel)) {
        return false;
    }
    const int32_t *count = array_data(call, mane_binding(call), MANE_WHOLE, "sample_count");
    table_job job = {.spacing = spacing,
                     .values = segments.values,
                     .sample_count = (size_t)*count,
                     .row_size = ((size_t)*count / SAMPLES_PER_VECTOR + 1) * SAMPLES_PER_VECTOR,
                     .without_guide = without_guide};
    quat *rows = mane_scratch(call, spacing->curve_count + 1, job.row_size * sizeof *rows);
    float *lengths = mane_scratch(call, spacing->curve_count + 1, sizeof *lengths);
    if (!rows || !lengths) {
        return false;
    }
    fill(rows, job.row_size, without_guide);
    lengths[0] = 0;
    job.rows = rows + job.row_size;
    job.lengths = lengths + 1;
    *out = (guide_table){job.sample_count, job.row_size, job.rows, job.lengths,
                         (spacing->curve_count + 1) * job.row_size <= INT32_MAX};
    return mane_parallel_for(call, spacing->curve_count, GUIDES_PER_TASK, tabulate_range, &job);
}
