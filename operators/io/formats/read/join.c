#include "read/join.h"

#include "read/face_sets.h"
#include "read/strands.h"
#include "values/skeleton.h"
#include "values/topology.h"

typedef struct joining {
    mane_call *call;
    const mane_value **parts;
    size_t count;
    mane_value *joined;
} joining;

/* Where other parts have an attribute for each point, a part's own for each strand will do. */
static const mane_array *array_in(const joining *job, size_t part, const mane_attribute *attribute,
                                  bool *per_strand) {
    const mane_array *own =
        mane_get(job->call, job->parts[part], attribute->domain, attribute->name);
    *per_strand = !own && strcmp(attribute->domain, MANE_POINT) == 0;
    return *per_strand ? mane_get(job->call, job->parts[part], MANE_CURVE, attribute->name) : own;
}

static mane_scalar common_scalar(mane_scalar a, mane_scalar b) {
    if (a == b || a == MANE_U8 || b == MANE_U8) {
        return a == MANE_U8 ? b : a;
    }
    return is_float(a) || is_float(b) ? MANE_F64 : MANE_I64;
}

/* The joined array, without its data. One that Mane knows keeps its type. */
static mane_array plan_array(const joining *job, const mane_attribute *attribute) {
    mane_array plan = {NULL, 0, attribute->array->components, attribute->array->scalar};
    bool is_fixed = find_known_attribute(attribute->domain, attribute->name) != NULL;
    for (size_t p = 0; p < job->count; p++) {
        bool per_strand;
        const mane_array *array = array_in(job, p, attribute, &per_strand);
        plan.count += domain_count(job->call, job->parts[p], attribute->domain);
        if (array && !is_fixed) {
            plan.scalar = common_scalar(plan.scalar, array->scalar);
            plan.components =
                array->components > plan.components ? array->components : plan.components;
        }
    }
    return plan;
}

static void convert_element(const mane_array *from, size_t index, const mane_array *plan,
                            void *to) {
    for (size_t c = 0; c < from->components && c < plan->components; c++) {
        size_t at = index * from->components + c;
        size_t size = mane_scalar_size(plan->scalar);
        if (from->scalar == plan->scalar) {
            memcpy((char *)to + c * size, (const char *)from->data + at * size, size);
        } else if (plan->scalar == MANE_F32) {
            ((float *)to)[c] = (float)array_number(from, at);
        } else if (plan->scalar == MANE_F64) {
            ((double *)to)[c] = array_number(from, at);
        } else if (plan->scalar == MANE_I32) {
            ((int32_t *)to)[c] = (int32_t)array_number(from, at);
        } else {
            ((int64_t *)to)[c] = (int64_t)array_number(from, at);
        }
    }
}

/* `offsets` spread each element over a strand's points, and may be NULL. */
static void convert_elements(const mane_array *from, const int32_t *offsets, const mane_array *plan,
                             char *to) {
    for (size_t i = 0; i < from->count; i++) {
        for (int32_t left = offsets ? offsets[i + 1] - offsets[i] : 1; left > 0; left--) {
            convert_element(from, i, plan, to);
            to += mane_element_size(plan);
        }
    }
}

static bool join_attribute(const joining *job, const mane_attribute *attribute) {
    mane_array plan = plan_array(job, attribute);
    char *to = mane_add(job->call, job->joined, attribute->domain, attribute->name, plan.scalar,
                        plan.components, plan.count);
    for (size_t p = 0; to && p < job->count; p++) {
        bool per_strand;
        const mane_value *part = job->parts[p];
        const mane_array *array = array_in(job, p, attribute, &per_strand);
        size_t size = domain_count(job->call, part, attribute->domain) * mane_element_size(&plan);
        if (array && !per_strand && array->scalar == plan.scalar &&
            array->components == plan.components) {
            memcpy(to, array->data, size);
        } else if (memset(to, 0, size) && array) {
            convert_elements(array, per_strand ? view_curves(job->call, part).offsets : NULL, &plan,
                             to);
        }
        to += size;
    }
    return to != NULL;
}

/* Strands without an id are numbered on from the highest. */
static void number_the_rest(const joining *job) {
    curves_view all = view_curves(job->call, job->joined);
    int32_t *ids = (int32_t *)all.id;
    int32_t highest = 0;
    for (size_t i = 0; ids && i < all.curve_count; i++) {
        highest = ids[i] > highest ? ids[i] : highest;
    }
    uint32_t next = (uint32_t)highest;
    for (size_t p = 0; ids && p < job->count; p++) {
        curves_view part = view_curves(job->call, job->parts[p]);
        for (size_t i = 0; !part.id && i < part.curve_count; i++) {
            ids[i] = (int32_t)++next;
        }
        ids += part.curve_count;
    }
}

/* Zero is no frame, so where some parts have them the others get theirs now. */
static bool complete_root_frames(const joining *job) {
    bool any = false;
    for (size_t p = 0; p < job->count; p++) {
        any |= mane_get(job->call, job->parts[p], MANE_CURVE, "root_frame") != NULL;
    }
    for (size_t p = 0; any && p < job->count; p++) {
        if (!mane_get(job->call, job->parts[p], MANE_CURVE, "root_frame")) {
            mane_value *framed = mane_copy(job->call, job->parts[p]);
            if (!framed || !add_root_frames(job->call, framed, NULL)) {
                return false;
            }
            job->parts[p] = framed;
        }
    }
    return true;
}

static bool join_topology(const joining *job, bool is_mesh) {
    return join_indices(job->call, job->parts, job->count, "offsets",
                        is_mesh ? MANE_CORNER : MANE_POINT, job->joined) &&
           (!is_mesh ||
            join_indices(job->call, job->parts, job->count, "vertices", MANE_POINT, job->joined));
}

static bool join_parts(const joining *job, bool is_mesh) {
    const mane_array *own_space = mane_get(job->call, job->parts[0], MANE_WHOLE, "matrix");
    for (size_t p = 0; p < job->count; p++) {
        if (!same_array(own_space, mane_get(job->call, job->parts[p], MANE_WHOLE, "matrix"))) {
            own_space = NULL;
        }
        const mane_attribute *attribute;
        for (size_t a = 0; (attribute = mane_attribute_at(job->call, job->parts[p], a)); a++) {
            if (*attribute->domain &&
                !mane_get(job->call, job->joined, attribute->domain, attribute->name) &&
                !join_attribute(job, attribute)) {
                return false;
            }
        }
        if (!share_material_looks(job->call, job->joined, job->parts[p]) ||
            !share_skeleton(job->call, job->joined, job->parts[p])) {
            return false;
        }
    }
    if (!join_topology(job, is_mesh)) {
        return false;
    }
    if (is_mesh) {
        return mane_share(job->call, job->joined, MANE_WHOLE, "matrix", own_space);
    }
    number_the_rest(job);
    return drop_repeated_ids(job->call, job->joined);
}

mane_value *join_values(mane_call *call, const mane_value **parts, size_t count) {
    if (count == 1) {
        return mane_copy(call, parts[0]);
    }
    joining job = {call, parts, count, mane_create(call, mane_type_of(call, parts[0]))};
    return job.joined && complete_root_frames(&job) &&
                   join_parts(&job, value_is(call, parts[0], MANE_MESH))
               ? job.joined
               : NULL;
}
