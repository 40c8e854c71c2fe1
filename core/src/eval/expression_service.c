#include "eval/expression_service.h"

#include "eval/call.h"
#include "param/element_formula.h"

#include <stdlib.h>

static void *held_copy(call *self, const void *item, size_t size) {
    return memcpy(call_hold(self, HOLDS_MEMORY, alloc_zeroed(1, size)), item, size);
}

static expression_context describe(call *self, const element_formula *source, const char *subject);

static const expression_maps *describe_maps(call *self, const param_scope *scope, size_t index) {
    const mane_param *setting = &scope->settings[index];
    const param_map *map = scope->values[index].map;
    double numbers[3];
    param_numbers_at(setting, &scope->values[index], self->frame, numbers);
    expression_maps maps = {.value = numbers[0],
                            .channel = map->channel,
                            .curve = map->curve.points,
                            .curve_count = map->curve.count,
                            .is_ramped = setting->flags & MANE_PARAM_RAMPED,
                            .least = param_least(setting),
                            .most = param_most(setting),
                            .length_power = length_power(setting)};
    if (map->computed) {
        expression_context inner = describe(self, map->computed, setting->name);
        maps.computed = held_copy(self, &inner, sizeof inner);
    }
    return held_copy(self, &maps, sizeof maps);
}

static expression_context describe(call *self, const element_formula *source, const char *subject) {
    const param_scope *scope = source->scope;
    LIST(expression_setting) settings = {0};
    size_t index = 0;
    for (const char *at = source->text; (at = find_mention(source, at, &index)); at++) {
        expression_setting mentioned = {.name = scope->names[NAME_OF_FIRST_SETTING + index]};
        setting_numbers_at(scope, index, self->frame, mentioned.value);
        mentioned.maps = scope->values[index].map ? describe_maps(self, scope, index) : NULL;
        list_push(&settings, mentioned);
    }
    return (expression_context){source->text,
                                subject,
                                call_hold(self, HOLDS_MEMORY, settings.items),
                                settings.count,
                                source->is_animated,
                                source->reads_channels,
                                element_length_scale(source)};
}

static expression_context context(mane_call *api, const char *name) {
    call *self = call_of(api);
    const mane_operator *op = self->at->info.op;
    return describe(self,
                    self->at->params[find_param(op->params, op->param_count, name)].on_elements,
                    self->at->amount ? self->at->amount : name);
}

static knowledge texts_upstream(mane_call *api, const char *const **texts, size_t *count) {
    call *self = call_of(api);
    if (!self->graph->inspects) {
        return NOT_INSPECTING;
    }
    size_t node_count = 0;
    const node **nodes = list_upstream(self->graph->model, self->at, &node_count);
    LIST(const char *) found = {0};
    bool knows_all = true;
    for (size_t n = 1; n < node_count; n++) {
        const node *at = nodes[n];
        knows_all &= at->registered->from->is_own;
        for (size_t i = 0; i < at->info.op->param_count; i++) {
            mane_kind kind = at->info.op->params[i].kind;
            const param_value *value = &at->params[i];
            if (value->string[0] && (kind == MANE_PATH || kind == MANE_JSON)) {
                knows_all = false;
            } else if (value->string[0] && !value->on_elements &&
                       (kind == MANE_STRING || kind == MANE_CHANNEL)) {
                list_push(&found, value->string);
            }
        }
    }
    free(nodes);
    *texts = call_hold(self, HOLDS_MEMORY, found.items);
    *count = found.count;
    return knows_all ? KNOWS_ALL : KNOWS_SOME;
}

static bool input_is(mane_call *api, const char *type) {
    output_ref source = call_of(api)->at->inputs[0].links[0].resolved;
    return type_fits(source.from->outputs[source.port].type, type);
}

const expression_service expressions_service = {context, texts_upstream, input_is};
