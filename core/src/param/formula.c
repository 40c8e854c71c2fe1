#include "param/formula.h"

#include "param/keyframes.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Settings that read each other through nested presets could take exponential time. */
enum { MOST_OPERATIONS = 100000 };

struct formula {
    const expression_node *nodes;
    size_t node_count;
    const param_scope *scope;
    size_t operations; /* with those of the formulas that it reads */
};

/* Fifteen digits make 7 cm the 0.07 m that a person would write, and so give the same keys. */
double convert_length(double number, int cm_power, double from_per_cm, double to_per_cm) {
    if (cm_power == 0 || from_per_cm == to_per_cm) {
        return number;
    }
    for (int power = 0; power < abs(cm_power); power++) {
        number *= cm_power > 0 ? to_per_cm / from_per_cm : from_per_cm / to_per_cm;
    }
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.15g", number);
    return strtod(digits, NULL);
}

typedef struct moment {
    const param_scope *scope;
    double frame;
} moment;

void setting_numbers_at(const param_scope *scope, size_t index, double frame, double numbers[3]) {
    const mane_param *setting = &scope->settings[index];
    param_numbers_at(setting, &scope->values[index], frame, numbers);
    for (int axis = 0; axis < 3; axis++) {
        numbers[axis] = convert_length(numbers[axis], setting->cm_power, scope->scene->units_per_cm,
                                       scope->units_per_cm);
    }
}

static void read_name(const void *user, uint32_t index, double numbers[3]) {
    const moment *now = user;
    const mane_scene *scene = now->scope->scene;
    if (index >= NAME_OF_FIRST_SETTING) {
        setting_numbers_at(now->scope, index - NAME_OF_FIRST_SETTING, now->frame, numbers);
    } else {
        numbers[0] =
            index == NAME_OF_FRAME ? now->frame : (now->frame - scene->first_frame) / scene->fps;
    }
}

static void formula_numbers_at(const mane_param *param, const formula *self, double frame,
                               double numbers[3]) {
    const param_scope *scope = self->scope;
    expression_evaluate(self->nodes, self->node_count, read_name, &(moment){scope, frame}, numbers);
    for (int axis = 0; axis < 3; axis++) {
        double number = convert_length(numbers[axis], length_power(param), scope->units_per_cm,
                                       scope->scene->units_per_cm);
        if (axis > 0 && param->kind != MANE_VEC3) {
            number = 0;
        } else if (param->kind == MANE_BOOL && !isnan(number)) {
            number = number != 0;
        }
        numbers[axis] = (param->kind == MANE_INT ? round(number) : number) + 0.0;
    }
}

void param_numbers_at(const mane_param *param, const param_value *value, double frame,
                      double numbers[3]) {
    if (value->formula) {
        formula_numbers_at(param, value->formula, frame, numbers);
    } else {
        keyframes_numbers_at(param, value, frame, numbers);
    }
}

bool param_is_animated(const param_value *value) {
    return value->keys || value->formula || (value->on_elements && value->on_elements->is_animated);
}

static bool is_bounded(const mane_param *param) {
    return param->min != 0 || param->max != 0;
}

static double largest_of_kind(const mane_param *param) {
    return param->kind == MANE_INT ? (double)INT32_MAX : FLT_MAX;
}

double param_most(const mane_param *param) {
    return fmin(is_bounded(param) ? param->max : INFINITY, largest_of_kind(param));
}

double param_least(const mane_param *param) {
    bool has_min = is_bounded(param) || param->flags & MANE_PARAM_ABOVE_MIN;
    return fmax(has_min ? param->min : -INFINITY, -largest_of_kind(param));
}

char *number_fault(const mane_param *param, double number) {
    bool above_min = param->flags & MANE_PARAM_ABOVE_MIN;
    double low = param_least(param);
    double high = param_most(param);
    if (isnan(number)) {
        return alloc_string("is not a number: its expression has no result, as with 0 / 0");
    }
    if (number < low || (above_min && number == low)) {
        return string_format("is out of range: %.15g must be %s %.10g", number,
                             above_min ? "above" : "at least", low);
    }
    return number <= high
               ? NULL
               : string_format("is out of range: %.15g must be at most %.10g", number, high);
}

char *param_fault(const mane_param *param, const double numbers[3]) {
    char *fault = NULL;
    for (int axis = 0; !fault && axis < (param->kind == MANE_VEC3 ? 3 : 1); axis++) {
        fault = number_fault(param, numbers[axis]);
    }
    return fault;
}

/* Counts its operations, and returns whether it changes with the frame. */
static bool survey(formula *self) {
    bool changes = false;
    self->operations = self->node_count;
    for (const expression_node *at = self->nodes; at < self->nodes + self->node_count; at++) {
        if (at->op == EXPRESSION_NAME && at->index < NAME_OF_FIRST_SETTING) {
            changes = true;
        } else if (at->op == EXPRESSION_NAME) {
            const param_value *read = &self->scope->values[at->index - NAME_OF_FIRST_SETTING];
            changes |= param_is_animated(read);
            self->operations += read->formula ? read->formula->operations : 0;
        }
    }
    return changes;
}

size_t formula_parse_text(const cJSON *source, const expression_name *names, size_t name_count,
                          expression_node nodes[EXPRESSION_MAX_NODES], problems *found) {
    if (!cJSON_IsString(source)) {
        json_mismatch(found, source, "an expression in a string");
        return 0;
    }
    expression_error error;
    size_t count = expression_parse(source->valuestring, names, name_count, nodes, &error);
    if (count == 0) {
        char described[EXPRESSION_ERROR_SIZE];
        problem_at(found, json_line(source), "%s", expression_describe(&error, described));
    }
    return count;
}

static bool refuse_maps(const formula *self, int line, problems *found) {
    for (const expression_node *at = self->nodes; at < self->nodes + self->node_count; at++) {
        if (reads_maps(at, self->scope)) {
            return problem_at(found, line,
                              "is the same everywhere, so it cannot read %s, which has maps",
                              self->scope->names[at->index].spelling);
        }
    }
    return true;
}

/* A keyed setting that is handed on whole lends its keys, which cost less than a formula. One that
 * leaves the parameter's range does not, so that the error names the frame. */
static bool borrow_keys(const mane_param *param, const formula *self, param_value *value) {
    const expression_node *only = self->nodes;
    if (self->node_count != 1 || only->index < NAME_OF_FIRST_SETTING) {
        return false;
    }
    const param_scope *scope = self->scope;
    const mane_param *setting = &scope->settings[only->index - NAME_OF_FIRST_SETTING];
    const param_value *lent = &scope->values[only->index - NAME_OF_FIRST_SETTING];
    bool fits = lent->keys && setting->kind == param->kind &&
                (setting->cm_power == length_power(param) ||
                 scope->units_per_cm == scope->scene->units_per_cm);
    for (size_t i = 0; fits && i < lent->key_count; i++) {
        char *fault = param_fault(param, lent->keys[i].numbers);
        fits = !fault;
        free(fault);
    }
    if (fits) {
        value->keys = lent->keys;
        value->key_count = lent->key_count;
        value->between_keys = lent->between_keys;
    }
    return fits;
}

bool formula_parse(arena *memory, const mane_param *param, const cJSON *item,
                   const param_scope *scope, param_value *value, problems *found) {
    json_check_keys(found, item, "expr");
    int line = json_line(item);
    if (param->kind > MANE_VEC3) {
        return problem_at(found, line,
                          "is no number, so its \"expr\" can only be the $name of a setting "
                          "in \"interface\"");
    }
    expression_node nodes[EXPRESSION_MAX_NODES];
    formula parsed = {nodes, .scope = scope};
    parsed.node_count =
        formula_parse_text(json_get(item, "expr"), scope->names,
                           NAME_OF_FIRST_SETTING + scope->setting_count, nodes, found);
    if (parsed.node_count == 0 || !refuse_maps(&parsed, line, found)) {
        return false;
    }
    if (nodes[parsed.node_count - 1].width == 3 && param->kind != MANE_VEC3) {
        return problem_at(found, line, "must be a number, but its expression gives a vector");
    }
    bool changes = survey(&parsed);
    if (changes && param->flags & MANE_PARAM_CONSTANT) {
        return problem_at(found, line, "cannot be animated, but its expression changes with time");
    }
    if (parsed.operations > MOST_OPERATIONS) {
        return problem_at(found, line,
                          "takes, with the settings that it reads, more operations than the "
                          "limit of 100,000");
    }
    double numbers[3];
    double rest_frame = scope->scene->rest_frame;
    formula_numbers_at(param, &parsed, rest_frame, numbers);
    char *fault = param_fault(param, numbers);
    if (fault) {
        (void)(changes ? problem_at(found, line, "%s, at frame %.10g", fault, rest_frame)
                       : problem_at(found, line, "%s", fault));
        free(fault);
        return false;
    }
    memcpy(value->numbers, numbers, sizeof numbers);
    if (changes && !borrow_keys(param, &parsed, value)) {
        parsed.nodes = memcpy(arena_new(memory, expression_node, parsed.node_count), nodes,
                              parsed.node_count * sizeof *nodes);
        value->formula = memcpy(arena_new(memory, formula, 1), &parsed, sizeof parsed);
    }
    return true;
}

int formula_sole_setting(const cJSON *item, const param_scope *scope) {
    const char *source = cJSON_GetStringValue(json_get(item, "expr"));
    if (!source || item->child->next) {
        return -1;
    }
    source += strspn(source, " ");
    size_t length = strcspn(source, " ");
    bool is_alone = !source[length + strspn(source + length, " ")];
    for (size_t i = 0; is_alone && i < scope->setting_count; i++) {
        const char *spelling = scope->names[NAME_OF_FIRST_SETTING + i].spelling;
        if (strncmp(source, spelling, length) == 0 && !spelling[length]) {
            return (int)i;
        }
    }
    return -1;
}
