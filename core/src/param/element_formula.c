#include "param/element_formula.h"

#include "util/number_text.h"

#include <ctype.h>
#include <stdlib.h>

/* Settings that read each other through nested presets could take exponential time. */
enum { MOST_MAPS = 256 };

static const expression_name *name_of(const element_formula *self, size_t setting) {
    return &self->scope->names[NAME_OF_FIRST_SETTING + setting];
}

const char *find_mention(const element_formula *self, const char *at, size_t *setting) {
    for (; (at = strpbrk(at, "$#")); at += *at == '#' ? strcspn(at, "\n") : 1) {
        for (*setting = 0; *setting < self->setting_count; ++*setting) {
            const expression_name *name = name_of(self, *setting);
            size_t length = strlen(name->spelling);
            if (name->width && strncmp(at, name->spelling, length) == 0 &&
                !isalnum((unsigned char)at[length]) && at[length] != '_') {
                return at;
            }
        }
    }
    return NULL;
}

static const element_formula *keep(arena *memory, const char *source, const param_scope *scope) {
    element_formula *self = arena_new(memory, element_formula, 1);
    *self = (element_formula){arena_string(memory, source), scope,
                              .setting_count = scope->setting_count};
    size_t setting = 0;
    for (const char *at = source; (at = find_mention(self, at, &setting)); at++) {
        const param_map *map = scope->values[setting].map;
        self->is_animated |= param_is_animated(&scope->values[setting]);
        self->reads_channels |= map && map->channel[0];
        self->map_count += map != NULL;
        if (map && map->computed) {
            self->is_animated |= map->computed->is_animated;
            self->reads_channels |= map->computed->reads_channels;
            self->map_count += map->computed->map_count;
        }
    }
    return self;
}

element_survey element_formula_parse(arena *memory, const cJSON *source, const param_scope *scope,
                                     problems *found) {
    size_t attribute = NAME_OF_FIRST_SETTING + scope->setting_count;
    expression_name *names = alloc_resized(NULL, attribute + 1, sizeof *names);
    memcpy(names, scope->names, attribute * sizeof *names);
    names[attribute] = (expression_name){EXPRESSION_ANY_NAME, EXPRESSION_ANY_WIDTH, NULL};
    expression_node nodes[EXPRESSION_MAX_NODES];
    size_t count = formula_parse_text(source, names, attribute + 1, nodes, found);
    free(names);
    if (count == 0) {
        return (element_survey){0};
    }
    element_survey survey = {keep(memory, source->valuestring, scope),
                             .gives_vector = nodes[count - 1].width == 3};
    if (survey.formula->map_count > MOST_MAPS) {
        problem_at(found, json_line(source),
                   "reads, through its settings, more maps than the limit of %d", MOST_MAPS);
        return (element_survey){0};
    }
    for (const expression_node *at = nodes; at < nodes + count; at++) {
        survey.reads_attributes |=
            at->op == EXPRESSION_NAME && (at->index == attribute || reads_maps(at, scope));
    }
    return survey;
}

double element_length_scale(const element_formula *self) {
    return convert_length(1, 1, self->scope->scene->units_per_cm, self->scope->units_per_cm);
}

/* As a person would write it in the setting's place. */
static void spell_setting(text *to, const element_formula *self, size_t setting, double frame) {
    double numbers[3];
    setting_numbers_at(self->scope, setting, frame, numbers);
    int width = name_of(self, setting)->width;
    const char *brackets = width == 3 ? "[]" : numbers[0] < 0 ? "()" : "";
    text_addf(to, "%.1s", brackets);
    for (int axis = 0; axis < width; axis++) {
        char digits[MANE_NUMBER_TEXT_SIZE + 1];
        *format_double(digits, numbers[axis]) = '\0';
        text_addf(to, "%s%s", axis ? "," : "", digits);
    }
    text_add(to, brackets + (*brackets != '\0'));
}

/* Without spaces and comments, so that tidying an expression recomputes nothing. */
static void add_code(text *to, const char *from, const char *end) {
    while (from < end) {
        size_t skipped = *from == '#' ? strcspn(from, "\n") : strspn(from, " \t\r\n");
        text_add_bytes(to, from, skipped ? 0 : 1);
        from += skipped ? skipped : 1;
    }
}

static void hash_maps(hasher *key, const mane_param *setting, const param_value *value,
                      double frame) {
    double numbers[3];
    param_numbers_at(setting, value, frame, numbers);
    mane_ramp curve = value->map->curve;
    hasher_add_pair(key, number_bits(numbers[0]), value->map->computed != NULL);
    hasher_add(key, hash_string(value->map->channel));
    hasher_add(key, hash_bytes(curve.points, curve.count * sizeof *curve.points));
    hasher_add_pair(key, number_bits(param_least(setting)), number_bits(param_most(setting)));
    hasher_add_pair(key, setting->flags & MANE_PARAM_RAMPED, (uint64_t)length_power(setting));
    if (value->map->computed) {
        element_formula_hash(key, value->map->computed, frame);
    }
}

/* The settings' names stay out of it, so that a preset has the keys of its nodes written out. */
void element_formula_hash(hasher *key, const element_formula *self, double frame) {
    text spelt = {0};
    const char *rest = self->text;
    size_t setting = 0;
    for (const char *at = NULL; (at = find_mention(self, rest, &setting));) {
        add_code(&spelt, rest, at);
        if (self->scope->values[setting].map) {
            text_add(&spelt, "$");
            hash_maps(key, &self->scope->settings[setting], &self->scope->values[setting], frame);
        } else {
            spell_setting(&spelt, self, setting, frame);
        }
        rest = at + strlen(name_of(self, setting)->spelling);
    }
    add_code(&spelt, rest, rest + strlen(rest));
    hasher_add(key, hash_bytes(spelt.chars, spelt.length));
    hasher_add_pair(key, self->is_animated, number_bits(element_length_scale(self)));
    free(spelt.chars);
}
