/* The sources that pick joints or materials by name. */
#include "channel.h"

#include "values/named_sets.h"
#include "values/scratch.h"

#include <fnmatch.h>
#include <stdio.h>

typedef struct choosing {
    mane_call *call;
    const sites *on;
    const char *kind; /* "joints" or "materials" */
    const char *prefix;
} choosing;

static const char *set_name(const choosing *job, const mane_attribute *attribute) {
    return attribute->domain[0] != '\0' && attribute->array->components == 1
               ? after_prefix(attribute->name, job->prefix)
               : NULL;
}

static bool matches(const char *pattern, const char *name) {
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

static bool fail_no_match(const choosing *job, const char *pattern) {
    char present[1024] = "";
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

static bool add_set(const choosing *job, const mane_attribute *set, float *out) {
    if (strcmp(set->domain, domain_name(job->on->domain)) != 0) {
        return mane_fail(job->call, "the input's %s are by %s; set `domain` to that", job->kind,
                         set->domain);
    }
    for (size_t i = 0; i < job->on->count; i++) {
        out[i] += (float)array_number(set->array, i);
    }
    return true;
}

bool paint_named(mane_call *call, const sites *on, float *out) {
    bool joints = mane_param_int(call, "source") == JOINTS;
    choosing job = {call, on, mane_param_text(call, "source"),
                    joints ? JOINT_PREFIX : MATERIAL_PREFIX};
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
    memset(out, 0, on->count * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        if (chosen[i] && !add_set(&job, mane_attribute_at(call, on->geometry, i), out)) {
            return false;
        }
    }
    return true;
}
