#include "values/attributes.h"

#include <string.h>

enum { GRAIN = 16384 };

typedef struct transfer {
    const mane_array *source;
    const int32_t *indices;
    const stencils *blend;
    void *out;
} transfer;

static inline void gather_sized(const transfer *job, size_t begin, size_t end, size_t size) {
    const char *source = job->source->data;
    const int32_t *indices = job->indices;
    char *out = job->out;
    for (size_t i = begin; i < end; i++) {
        memcpy(out + i * size, source + (size_t)indices[i] * size, size);
    }
}

static void gather_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const transfer *job = user;
    size_t size = mane_element_size(job->source);
    /* With a constant size, memcpy compiles to one or two instructions. */
    if (size == sizeof(float)) {
        gather_sized(job, begin, end, sizeof(float));
    } else if (size == sizeof(vec3)) {
        gather_sized(job, begin, end, sizeof(vec3));
    } else {
        gather_sized(job, begin, end, size);
    }
}

bool gather_attribute(mane_call *call, mane_value *out, const char *domain, const char *name,
                      const mane_array *source, const int32_t *indices, size_t count) {
    transfer job = {.source = source, .indices = indices};
    job.out = mane_add(call, out, domain, name, source->scalar, source->components, count);
    return job.out && mane_parallel_for(call, count, GRAIN, gather_range, &job);
}

bool gather_domain(mane_call *call, mane_value *out, const mane_value *source, const char *domain,
                   const int32_t *indices, size_t count) {
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_attribute_at(call, source, i)); i++) {
        if (strcmp(attribute->domain, domain) == 0 &&
            !gather_attribute(call, out, domain, attribute->name, attribute->array, indices,
                              count)) {
            return false;
        }
    }
    return true;
}

static size_t stencil_start(const stencils *blend, size_t element) {
    return blend->offsets ? (size_t)blend->offsets[element] : element * blend->width;
}

/* Sums differences from the first source, so that a constant stays exactly that constant. */
static void blend_numbers(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const transfer *job = user;
    const stencils *blend = job->blend;
    size_t components = job->source->components;
    for (size_t i = begin; i < end; i++) {
        size_t first = stencil_start(blend, i);
        size_t last = stencil_start(blend, i + 1);
        for (size_t c = 0; c < components; c++) {
            double base = array_number(job->source, (size_t)blend->sources[first] * components + c);
            double sum = 0;
            for (size_t k = first + 1; k < last; k++) {
                size_t at = (size_t)blend->sources[k] * components + c;
                sum += blend->weights[k] * (array_number(job->source, at) - base);
            }
            if (job->source->scalar == MANE_F32) {
                ((float *)job->out)[i * components + c] = (float)(base + sum);
            } else {
                ((double *)job->out)[i * components + c] = base + sum;
            }
        }
    }
}

static void blend_vec3s(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const transfer *job = user;
    const stencils blend = *job->blend;
    const vec3 *source = job->source->data;
    vec3 *out = job->out;
    for (size_t i = begin; i < end; i++) {
        size_t first = stencil_start(&blend, i);
        size_t last = stencil_start(&blend, i + 1);
        vec3 base = source[blend.sources[first]];
        vec3 sum = {0, 0, 0};
        for (size_t k = first + 1; k < last; k++) {
            sum = vec3_add_scaled(sum, vec3_sub(source[blend.sources[k]], base), blend.weights[k]);
        }
        out[i] = vec3_add(base, sum);
    }
}

static void blend_labels(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const transfer *job = user;
    const stencils *blend = job->blend;
    size_t size = mane_element_size(job->source);
    for (size_t i = begin; i < end; i++) {
        size_t heaviest = stencil_start(blend, i);
        for (size_t k = heaviest + 1; k < stencil_start(blend, i + 1); k++) {
            heaviest = blend->weights[k] > blend->weights[heaviest] ? k : heaviest;
        }
        memcpy((char *)job->out + i * size,
               (const char *)job->source->data + (size_t)blend->sources[heaviest] * size, size);
    }
}

bool blend_attribute(mane_call *call, mane_value *out, const char *domain, const char *name,
                     const mane_array *source, const stencils *blend) {
    transfer job = {.source = source, .blend = blend};
    job.out = mane_add(call, out, domain, name, source->scalar, source->components, blend->count);
    mane_range_fn *body = blend_labels;
    if (source->scalar == MANE_F32 && source->components == 3) {
        body = blend_vec3s;
    } else if (source->scalar == MANE_F32 || source->scalar == MANE_F64) {
        body = blend_numbers;
    }
    return job.out && mane_parallel_for(call, blend->count, GRAIN, body, &job);
}

size_t domain_count(const mane_call *call, const mane_value *value, const char *domain) {
    if (strcmp(domain, MANE_CURVE) == 0 || strcmp(domain, MANE_FACE) == 0) {
        size_t offsets = array_count(call, value, MANE_WHOLE, "offsets");
        return offsets > 0 ? offsets - 1 : 0;
    }
    if (strcmp(domain, MANE_CORNER) == 0) {
        return array_count(call, value, MANE_WHOLE, "vertices");
    }
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, value, i)); i++) {
        if (strcmp(next->domain, domain) == 0) {
            return next->array->count;
        }
    }
    return 0;
}

bool same_array(const mane_array *a, const mane_array *b) {
    return a && b && a->count == b->count && a->components == b->components &&
           a->scalar == b->scalar &&
           (a->data == b->data || memcmp(a->data, b->data, a->count * mane_element_size(a)) == 0);
}

bool add_copy(mane_call *call, mane_value *value, const char *domain, const char *name,
              mane_scalar scalar, uint32_t components, const void *data, size_t count) {
    void *copy = mane_add(call, value, domain, name, scalar, components, count);
    if (copy && count > 0) {
        memcpy(copy, data, count * components * mane_scalar_size(scalar));
    }
    return copy != NULL;
}

bool same_or_both_absent(const mane_call *call, const mane_value *a, const mane_value *b,
                         const char *domain, const char *name) {
    const mane_array *first = mane_get(call, a, domain, name);
    const mane_array *second = mane_get(call, b, domain, name);
    return first == second || same_array(first, second);
}

bool points_correspond(const mane_call *call, const mane_value *a, const mane_value *b) {
    return array_count(call, a, MANE_POINT, "P") == array_count(call, b, MANE_POINT, "P") &&
           same_or_both_absent(call, a, b, MANE_WHOLE, "offsets") &&
           same_or_both_absent(call, a, b, MANE_CURVE, "id") &&
           same_or_both_absent(call, a, b, MANE_POINT, "id");
}

bool check_bound_count(mane_call *call, const char *port, const char *what, size_t count,
                       size_t bound) {
    return count == bound ||
           mane_fail(call,
                     "%s has %zu %s, but had %zu at the rest frame; the count must not change "
                     "during the shot, so add or remove them after this node",
                     port, count, what, bound);
}
