#include "names.h"

#include "strands/strands.h"
#include "values/attributes.h"

#include <ctype.h>

/* Than attributes: frame, time, index, and those of curves. */
enum { OTHER_NAMES = 3 + CURVE_NAME_COUNT };

#define ONLY_ON_CURVES "is known only on curves, and this node's input has none"

const expression_name curve_names[CURVE_NAME_COUNT] = {
    {"u", 0, ONLY_ON_CURVES}, {"tip", 0, ONLY_ON_CURVES}, {"strand_length", 0, ONLY_ON_CURVES}};

const expression_service *engine_of(mane_call *call) {
    return mane_service(call, EXPRESSION_SERVICE, 1);
}

expression_context context_of(mane_call *call) {
    return engine_of(call)->context(call, "expr");
}

bool is_length(const char *name) {
    static const char *const lengths[] = {"P",     "root",     "tip",    "strand_length",
                                          "width", "velocity", "offset", "rest_root"};
    for (size_t i = 0; i < MANE_COUNT(lengths); i++) {
        if (strcmp(name, lengths[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

bool mentions(const char *text, const char *word) {
    size_t length = strlen(word);
    for (const char *at = text; length && *at; at += *at == '#' ? strcspn(at, "\n") : 1) {
        if (!strncmp(at, word, length) && (at == text || !is_in_word(at[-1])) &&
            !is_in_word(at[length])) {
            return true;
        }
    }
    return false;
}

bool depends_on(const expression_context *context, const char *word) {
    for (size_t i = 0; i < context->setting_count; i++) {
        const expression_maps *maps = context->settings[i].maps;
        if (maps && ((maps->curve_count > 1 && !strcmp(word, "u")) ||
                     (maps->computed && depends_on(maps->computed, word)))) {
            return true;
        }
    }
    return mentions(context->text, word);
}

static bool is_read(mane_call *call, const char *name) {
    expression_context context = context_of(call);
    return depends_on(&context, name);
}

/* Of two names that are spelt alike, the first counts. */
static void add_name(scope *self, const char *spelling, uint32_t components, named_value value) {
    self->names[self->count] = (expression_name){spelling,
                                                 components == 1   ? 1
                                                 : components <= 3 ? 3
                                                                   : 0,
                                                 "has more than three components"};
    self->values[self->count++] = value;
}

/* False if the elements of the scope have no one element of that domain. */
static bool find_reach(const mane_call *call, const scope *self, const char *domain,
                       named_value *value) {
    bool on_curves = value_is(call, self->geometry, MANE_CURVES);
    const char *row = on_curves ? MANE_CURVE : MANE_FACE;
    const char *element = on_curves ? MANE_POINT : MANE_CORNER;
    value->places = array_data(call, self->geometry, MANE_WHOLE, "offsets");
    value->row_count = array_count(call, self->geometry, MANE_WHOLE, "offsets") - 1;
    if (!strcmp(domain, self->domain)) {
        value->reach = SAME_ELEMENT;
    } else if (!strcmp(self->domain, element) && !strcmp(domain, row)) {
        value->reach = OWN_ROW;
    } else if (!strcmp(self->domain, row) && !strcmp(domain, element)) {
        value->reach = FIRST_OF_ROW;
    } else if (!strcmp(self->domain, MANE_CORNER) && !strcmp(domain, MANE_POINT)) {
        value->reach = LISTED;
        value->places = array_data(call, self->geometry, MANE_WHOLE, "vertices");
    } else {
        return false;
    }
    return true;
}

static void add_attributes(const mane_call *call, scope *self, bool of_own_domain) {
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, self->geometry, i)); i++) {
        named_value value = {.array = next->array,
                             .scale = is_length(next->name) ? self->context.length_scale : 1};
        if (next->domain[0] == '\0' || of_own_domain != !strcmp(next->domain, self->domain)) {
            continue;
        }
        bool reached = find_reach(call, self, next->domain, &value);
        add_name(self, next->name, reached ? next->array->components : 0, value);
        if (!reached) {
            self->names[self->count - 1] =
                (expression_name){next->name, 0,
                                  "is on a domain that this one cannot see; an `expression` node "
                                  "can choose its `domain`"};
        }
    }
}

/* The memory of a new attribute. NULL if the text has no use for it, or the geometry has its own.
 */
static void *add_computed(mane_call *call, mane_value *geometry, const char *name,
                          const char *domain, uint32_t components) {
    bool wanted = is_read(call, name) && !mane_get(call, geometry, MANE_POINT, name) &&
                  !mane_get(call, geometry, MANE_CURVE, name);
    return wanted ? mane_add(call, geometry, domain, name, MANE_F32, components,
                             domain_count(call, geometry, domain))
                  : NULL;
}

typedef struct measuring {
    curves_view curves;
    float *u;
} measuring;

static void measure_u(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const measuring *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        const vec3 *P = strand_points(&job->curves, strand);
        float *u = job->u + job->curves.offsets[strand];
        size_t count = curve_point_count(&job->curves, strand);
        float along = 0;
        for (size_t i = 0; i < count; i++) {
            u[i] = along += i > 0 ? vec3_distance(P[i], P[i - 1]) : 0;
        }
        for (size_t i = 1; along > 0 && i < count; i++) {
            u[i] /= along;
        }
    }
}

static bool add_strand_names(mane_call *call, mane_value *hair) {
    curves_view curves = view_curves(call, hair);
    strand_outlines outlines = {.pass.curves = curves};
    outlines.roots = add_computed(call, hair, "root", MANE_CURVE, 3);
    outlines.tips = add_computed(call, hair, "tip", MANE_CURVE, 3);
    outlines.lengths = add_computed(call, hair, "strand_length", MANE_CURVE, 1);
    measuring job = {curves, add_computed(call, hair, "u", MANE_POINT, 1)};
    return !mane_stopped(call) &&
           (!(outlines.roots || outlines.tips || outlines.lengths) ||
            outline_strands(call, &outlines)) &&
           (!job.u ||
            mane_parallel_for(call, curves.curve_count, STRANDS_PER_TASK, measure_u, &job));
}

static bool add_root_normals(mane_call *call, mane_value *geometry) {
    const char *domain = value_is(call, geometry, MANE_CURVES) ? MANE_CURVE : MANE_POINT;
    const mane_array *frames = mane_get(call, geometry, domain, "root_frame");
    vec3 *normals = frames ? add_computed(call, geometry, "N", domain, 3) : NULL;
    for (size_t i = 0; normals && i < frames->count; i++) {
        normals[i] = quat_rotate(((const quat *)frames->data)[i], (vec3){0, 0, 1});
    }
    return !mane_stopped(call);
}

/* So that one expression serves both the node that grows hair and those that shape it. */
static bool name_points_as_roots(mane_call *call, mane_value *geometry) {
    return mane_get(call, geometry, MANE_POINT, "root") || !is_read(call, "root") ||
           mane_share(call, geometry, MANE_POINT, "root",
                      mane_get(call, geometry, MANE_POINT, "P"));
}

const mane_value *with_computed_names(mane_call *call, const mane_value *geometry) {
    mane_value *out = mane_copy(
        call, is_read(call, "P") || is_read(call, "u") ? mane_settle(call, geometry) : geometry);
    bool done =
        out &&
        (value_is(call, out, MANE_CURVES) ? add_strand_names : name_points_as_roots)(call, out) &&
        (value_is(call, out, MANE_MESH) || add_root_normals(call, out));
    return done ? out : NULL;
}

bool open_scope(mane_call *call, expression_context context, const mane_value *geometry,
                const char *domain, scope *out) {
    static const mane_array indices = {.components = 1};
    bool is_timed = mentions(context.text, "frame") || mentions(context.text, "time");
    double frame = is_timed ? mane_frame(call) : 0;
    size_t most = 0;
    while (mane_attribute_at(call, geometry, most)) {
        most++;
    }
    most += OTHER_NAMES + context.setting_count;
    *out = (scope){geometry, domain, mane_scratch(call, most, sizeof *out->names),
                   mane_scratch(call, most, sizeof *out->values), .context = context};
    if (!out->names || !out->values) {
        return false;
    }
    for (size_t i = 0; i < context.setting_count; i++) {
        const expression_setting *each = &context.settings[i];
        if (!each->maps) {
            add_name(out, each->name.spelling, (uint32_t)each->name.width,
                     (named_value){.numbers = {each->value[0], each->value[1], each->value[2]}});
        }
    }
    add_name(out, "frame", 1, (named_value){.numbers = {frame}});
    add_name(out, "time", 1,
             (named_value){.numbers = {(frame - call->scene->first_frame) / call->scene->fps}});
    add_attributes(call, out, true);
    add_attributes(call, out, false);
    add_name(out, "index", 1, (named_value){.array = &indices});
    for (size_t i = 0; i < CURVE_NAME_COUNT; i++) {
        out->values[out->count] = (named_value){0};
        out->names[out->count++] = curve_names[i];
    }
    return true;
}
