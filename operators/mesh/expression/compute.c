#include "compute.h"

#include "spelling.h"

#include "strands/rest_pose.h"
#include "values/attributes.h"

enum { GRAIN = 64 * PROGRAM_BLOCK };

static bool reads_time(mane_call *call) {
    expression_context context = context_of(call);
    return depends_on(&context, "frame") || depends_on(&context, "time");
}

bool differs_along_strands(mane_call *call, const char *text, const mane_value *hair,
                           const char *written) {
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, hair, i)); i++) {
        if (!strcmp(next->domain, MANE_POINT) &&
            (mentions(text, next->name) || !strcmp(next->name, written))) {
            return true;
        }
    }
    return false;
}

/* Fails the call if a value is not finite, or outside the range. */
static bool check_values(mane_call *call, const scope *names, const mane_array *values,
                         const number_range *range) {
    const float *numbers = values->data;
    for (size_t i = 0, count = values->count * values->components; i < count; i++) {
        float x = numbers[i];
        if (!isfinite(x)) {
            return mane_fail(call,
                             "\"%s\" is %s at %s %zu; look for a division by 0, or a root or "
                             "logarithm out of range",
                             names->context.subject, isnan(x) ? "not a number" : "infinite",
                             names->domain, i / values->components);
        }
        bool low = range && (range->above_least ? x <= range->least
                                                : x < range->least - slack_at(range->least));
        if (low || (range && x > range->most + slack_at(range->most))) {
            return mane_fail(call,
                             "\"%s\" is out of range at %s %zu: %g must be %s %g; use clamp()",
                             names->context.subject, names->domain, i, x,
                             !low                 ? "at most"
                             : range->above_least ? "above"
                                                  : "at least",
                             low ? range->least : range->most);
        }
    }
    return true;
}

static bool run_everywhere(mane_call *call, const scope *names, program_run *run) {
    run->registers = mane_scratch(call, (size_t)call->thread_count * run->code.count,
                                  PROGRAM_BLOCK * sizeof(float));
    return run->registers &&
           mane_parallel_for(call, domain_count(call, names->geometry, names->domain), GRAIN,
                             PICK_KERNEL(call, run_program), run);
}

/* The kernel only notices that something is wrong. A second, unguarded run shows what. */
static bool run_checked(mane_call *call, const scope *names, program_run unguarded,
                        const mane_array *values, const number_range *range) {
    atomic_bool overflowed = false;
    unguarded.overflowed = &overflowed;
    program_run run = unguarded;
    if (range) {
        guard_result(&run.code, *range);
    }
    return run_everywhere(call, names, &run) &&
           (!overflowed || ((!range || run_everywhere(call, names, &unguarded)) &&
                            check_values(call, names, values, range)));
}

/* Returns the result's width, or 0 after a failure. */
static uint32_t compile_text(mane_call *call, const scope *names, program *code) {
    expression_node *nodes = mane_scratch(call, EXPRESSION_MAX_NODES, sizeof *nodes);
    if (!nodes) {
        return 0;
    }
    expression_error error;
    size_t count = expression_parse(names->context.text, names->names, names->count, nodes, &error);
    if (count == 0) {
        char described[EXPRESSION_ERROR_SIZE];
        mane_fail(call, "\"%s\" %s", names->context.subject,
                  expression_describe(&error, described));
        return 0;
    }
    return compile_program(call, nodes, count, names->values, code) ? nodes[count - 1].width : 0;
}

double to_scene_units(const expression_context *context, int length_power) {
    double factor = 1;
    for (int i = 0; i < length_power || i < -length_power; i++) {
        factor *= length_power > 0 ? 1 / context->length_scale : context->length_scale;
    }
    return factor;
}

mane_value *compute(mane_call *call, computation job) {
    scope names;
    program_run run = {0};
    uint32_t width = open_scope(call, job.context, job.geometry, job.domain, &names)
                         ? compile_text(call, &names, &run.code)
                         : 0;
    if (width > 1 && job.range) {
        mane_fail(call, "\"%s\" must be a number, but its expression gives a vector",
                  names.context.subject);
    }
    if (width == 0 || mane_stopped(call)) {
        return NULL;
    }
    scale_results(&run.code, to_scene_units(&job.context, job.length_power));
    mane_value *record = mane_create(call, MANE_RECORD);
    run.components = job.components ? job.components : width;
    run.result = mane_add(call, record, job.domain, "values", MANE_F32, run.components,
                          domain_count(call, job.geometry, job.domain));
    const mane_array *values = run.result ? mane_get(call, record, job.domain, "values") : NULL;
    if (!values || !run_checked(call, &names, run, values, job.range)) {
        return NULL;
    }
    mane_mark_checked(call, values, MANE_STAMP_FINITE);
    return record;
}

bool declare_expression(mane_call *call) {
    if (reads_time(call)) {
        mane_need_time(call);
    }
    return check_spelling(call);
}

static bool changes(mane_call *call) {
    expression_context context = context_of(call);
    return reads_time(call) || context.is_animated || context.reads_channels;
}

bool bind_at_rest(mane_call *call, computer *compute_on) {
    const mane_value *at_rest =
        with_computed_names(call, in_rest_pose(call, mane_input(call, "geometry")));
    return mane_keep(call, changes(call) ? at_rest : compute_on(call, at_rest));
}

const mane_value *result_at_rest(mane_call *call, computer *compute_on) {
    return changes(call) ? compute_on(call, mane_binding(call)) : mane_binding(call);
}
