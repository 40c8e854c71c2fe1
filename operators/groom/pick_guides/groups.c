#include "groups.h"

#include "values/scratch.h"

enum { SAMPLES = 5, ROUNDS = 8, LOOKED_AT_PER_GROUP = 64, GRAIN = 256 };

/* The root, and then the weighted way from there to later points. */
typedef struct outline {
    vec3 at[SAMPLES];
    int32_t part;
} outline;

typedef struct member {
    outline shape;
    int32_t strand, group;
    float distance; /* squared, from its group's mean */
} member;

typedef struct sorting {
    member *members;
    size_t member_count;
    outline *means;
    size_t first_mean, mean_count; /* those to compare with */
} sorting;

/* Gives up once the sum passes `enough`, which for most pairs is at the root. */
static float separation(const outline *a, const outline *b, float enough) {
    float sum = a->part == b->part ? 0 : INFINITY;
    for (size_t i = 0; i < SAMPLES && sum < enough; i++) {
        sum += vec3_distance_squared(a->at[i], b->at[i]);
    }
    return sum;
}

static void join_nearest(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sorting *job = user;
    for (member *one = job->members + begin; one < job->members + end; one++) {
        for (size_t group = job->first_mean; group < job->mean_count; group++) {
            float distance = separation(&one->shape, &job->means[group], one->distance);
            if (distance < one->distance) {
                one->distance = distance;
                one->group = (int32_t)group;
            }
        }
    }
}

/* A dense groom is thinned evenly, but a small part keeps a strand. */
static bool list_members(mane_call *call, const curves_view *hair, size_t wanted,
                         float shape_weight, sorting *job) {
    size_t stride = hair->curve_count / (wanted * LOOKED_AT_PER_GROUP) + 1;
    size_t usable = 0;
    uint8_t seen[256] = {0}; /* parts, by their last byte */
    job->members = mane_scratch(call, hair->curve_count / stride + 1 + sizeof seen, sizeof(member));
    for (size_t strand = 0; job->members && strand < hair->curve_count; strand++) {
        int32_t part = hair->part ? hair->part[strand] : 0;
        if (curve_point_count(hair, strand) < 2 ||
            (usable++ % stride != 0 && seen[(uint8_t)part])) {
            continue;
        }
        seen[(uint8_t)part] = 1;
        member *added = &job->members[job->member_count++];
        *added = (member){
            .shape.part = part, .strand = (int32_t)strand, .group = -1, .distance = INFINITY};
        vec3 *at = added->shape.at;
        sample_strand(hair, strand, SAMPLES, at);
        for (size_t i = 1; i < SAMPLES; i++) {
            at[i] = vec3_scale(vec3_sub(at[i], at[0]), shape_weight / sqrtf(SAMPLES - 1));
        }
    }
    return job->members != NULL;
}

/* Each new group starts at the strand that is worst served so far. */
static bool seed_groups(mane_call *call, size_t wanted, sorting *job) {
    while (job->mean_count < wanted) {
        member *worst = job->members;
        for (member *one = worst; one < job->members + job->member_count; one++) {
            worst = one->distance > worst->distance ? one : worst;
        }
        job->first_mean = job->mean_count;
        job->means[job->mean_count++] = worst->shape;
        worst->distance = -1;
        worst->group = (int32_t)job->first_mean;
        if (!mane_parallel_for(call, job->member_count, (size_t)32 * GRAIN, join_nearest, job)) {
            return false;
        }
    }
    job->first_mean = 0;
    return true;
}

/* Moves each mean to the middle of its members, and finds the member nearest to it. */
static void centre_groups(const sorting *job, int32_t *sizes, int32_t *leaders) {
    memset(sizes, 0, job->mean_count * sizeof *sizes);
    memset(leaders, -1, job->mean_count * sizeof *leaders);
    for (const member *one = job->members; one < job->members + job->member_count; one++) {
        float share = one->group < 0 ? 0 : 1 / (float)++sizes[one->group];
        for (size_t i = 0; one->group >= 0 && i < SAMPLES; i++) {
            vec3 *mean = &job->means[one->group].at[i];
            *mean = vec3_lerp(*mean, one->shape.at[i], share);
        }
    }
    for (size_t m = 0; m < job->member_count; m++) {
        member *one = &job->members[m];
        if (one->group >= 0) {
            int32_t *leader = &leaders[one->group];
            one->distance = separation(&one->shape, &job->means[one->group], INFINITY);
            *leader = *leader < 0 || one->distance < job->members[*leader].distance ? (int32_t)m
                                                                                    : *leader;
        }
    }
}

/* Numbers the groups in the order of their leaders. */
static void report_groups(const sorting *job, const int32_t *leaders, int32_t *numbers,
                          groups *out) {
    for (size_t m = 0; m < job->member_count; m++) {
        const member *one = &job->members[m];
        if (one->group >= 0 && leaders[one->group] == (int32_t)m) {
            numbers[one->group] = (int32_t)out->count;
            out->leaders[out->count++] = one->strand;
        }
    }
    for (const member *one = job->members; one < job->members + job->member_count; one++) {
        out->of_strand[one->strand] = one->group < 0 ? -1 : numbers[one->group];
    }
}

bool find_groups(mane_call *call, const curves_view *hair, size_t wanted, float shape_weight,
                 groups *out) {
    sorting job = {0};
    if (!list_members(call, hair, wanted, shape_weight, &job)) {
        return false;
    }
    wanted = wanted < job.member_count ? wanted : job.member_count;
    *out = (groups){0, mane_scratch(call, wanted, sizeof(int32_t)),
                    mane_scratch(call, hair->curve_count, sizeof(int32_t))};
    int32_t *sizes = mane_scratch(call, wanted, sizeof *sizes);
    int32_t *leaders = mane_scratch(call, wanted, sizeof *leaders);
    job.means = mane_scratch(call, wanted, sizeof *job.means);
    if (mane_stopped(call) || !seed_groups(call, wanted, &job)) {
        return false;
    }
    centre_groups(&job, sizes, leaders);
    for (int round = 0; round < ROUNDS; round++) {
        /* A leader stays, so that no group runs empty. */
        for (size_t group = 0; group < wanted; group++) {
            job.members[leaders[group]].distance = -1;
        }
        if (!mane_parallel_for(call, job.member_count, GRAIN, join_nearest, &job)) {
            return false;
        }
        centre_groups(&job, sizes, leaders);
    }
    memset(out->of_strand, -1, hair->curve_count * sizeof(int32_t));
    report_groups(&job, leaders, sizes, out);
    return true;
}
