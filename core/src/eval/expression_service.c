#include "eval/expression_service.h"

#include "eval/call.h"
#include "param/element_formula.h"

#include <stdlib.h>

static expression_context context(mane_call *api, const char *name) {
    call *self = call_of(api);
    const mane_operator *op = self->at->info.op;
    const element_formula *source =
        self->at->params[find_param(op->params, op->param_count, name)].on_elements;
    LIST(expression_setting) settings = {0};
    size_t index = 0;
    for (const char *at = source->text; (at = find_mention(source, at, &index)); at++) {
        expression_setting mentioned = {.name =
                                            source->scope->names[NAME_OF_FIRST_SETTING + index]};
        setting_numbers_at(source->scope, index, self->frame, mentioned.value);
        list_push(&settings, mentioned);
    }
    return (expression_context){self->at->amount ? self->at->amount : name,
                                call_hold(self, HOLDS_MEMORY, settings.items), settings.count,
                                source->is_animated, element_length_scale(source)};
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

const expression_service expressions_service = {context, texts_upstream};
