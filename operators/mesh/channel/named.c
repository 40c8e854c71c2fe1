/* The sources that pick joints, materials or face sets by name. */
#include "channel.h"

#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/scratch.h"

#include <fnmatch.h>
#include <stdio.h>

typedef struct choosing {
    mane_call *call;
    const sites *on;
    const char *kind; /* the source, which is also a parameter of read_mesh */
    const char *prefix;
    domain_kind domain;
} choosing;

static const char *set_name(const choosing *job, const mane_attribute *attribute) {
    return strcmp(attribute->domain, domain_name(job->domain)) == 0 &&
                   attribute->array->components == 1
               ? after_prefix(attribute->name, job->prefix)
               : NULL;
}

static bool matches(const char *pattern, const char *name) {
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

static bool fail_no_match(const choosing *job, const char *pattern) {
    char present[4096] = "";
    size_t used = 0;
    const mane_attribute *next;
    for (size_t i = 0;
         used < sizeof present && (next = mane_attribute_at(job->call, job->on->geometry, i));
         i++) {
        if (set_name(job, next)) {
            used += (size_t)snprintf(present + used, sizeof present - used, "%s%s",
                                     used ? ", " : "", set_name(job, next));
        }
    }
    return used ? mane_fail(job->call, "names: \"%s\" matches none of the %s: %s", pattern,
                            job->kind, present)
                : mane_fail(job->call,
                            "the input has no %s; turn on `%s` in read_mesh, and paint the mesh",
                            job->kind, job->kind);
}

/* Marks the attributes that a pattern matches, by their index. */
static bool choose(const choosing *job, char *pattern, bool *chosen) {
    pattern += strspn(pattern, " ");
    for (size_t end = strlen(pattern); end > 0 && pattern[end - 1] == ' ';) {
        pattern[--end] = '\0';
    }
    bool any = false;
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(job->call, job->on->geometry, i)); i++) {
        if (matches(pattern, set_name(job, next))) {
            any = chosen[i] = true;
        }
    }
    return any || fail_no_match(job, pattern);
}

/* Weights add up, and sets may overlap. */
static bool paint_chosen(const choosing *job, const bool *chosen, float *out) {
    size_t count = domain_count(job->call, job->on->geometry, domain_name(job->domain));
    float *sums = scratch_zeroed(job->call, count, sizeof *sums);
    const mane_attribute *set;
    for (size_t a = 0; sums && (set = mane_attribute_at(job->call, job->on->geometry, a)); a++) {
        for (size_t i = 0; chosen[a] && i < count; i++) {
            sums[i] = min_float(sums[i] + (float)array_number(set->array, i), 1);
        }
    }
    return sums && give_to_sites(job->call, job->on, job->domain, sums, 1, out);
}

bool paint_named(mane_call *call, const sites *on, float *out) {
    int source = mane_param_int(call, "source");
    choosing job = {call, on, mane_param_text(call, "source"),
                    source == JOINTS      ? JOINT_PREFIX
                    : source == MATERIALS ? MATERIAL_PREFIX
                                          : FACE_SET_PREFIX,
                    source_domain(on, source == JOINTS ? POINTS : FACES)};
    size_t count = 0;
    while (mane_attribute_at(call, on->geometry, count)) {
        count++;
    }
    const char *names = mane_param_text(call, "names");
    char *rest = mane_scratch(call, strlen(names) + 1, 1);
    bool *chosen = scratch_zeroed(call, count, sizeof *chosen);
    if (!rest || !chosen) {
        return false;
    }
    memcpy(rest, names, strlen(names) + 1);
    while (rest) {
        if (!choose(&job, strsep(&rest, ","), chosen)) {
            return false;
        }
    }
    return paint_chosen(&job, chosen, out);
}
