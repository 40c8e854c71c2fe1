/* Writes "node.param=JSON" into the document, which is then validated as if the file said so. A
 * preset's document may serve many instances, so its nodes get amendments instead. */
#include "graph/scope.h"
#include "nearest.h"

#include <stdlib.h>

static void set_member(cJSON *object, const char *key, cJSON *value) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static cJSON *member_or_new_object(cJSON *object, const char *key) {
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return member ? member : cJSON_AddObjectToObject(object, key);
}

/* Text that is no JSON is a string, which spares a shell's user two levels of quotes. But text that
 * starts as an array or an object was meant as JSON. */
static cJSON *parse_value(const char *override, const char *value, problems *found) {
    problems syntax = {0};
    bool is_json = value[0] && strchr("[{\"", value[0]);
    char *spelt = is_json ? json_respell_numbers(value) : alloc_string(value);
    cJSON *item = json_parse(spelt, strlen(spelt), false, &syntax);
    free(spelt);
    text why_not = {0};
    problems_drain(&syntax, &why_not);
    if (!item && is_json) {
        problem_at(found, LINE_OF_OVERRIDE, "%s: %s", override, why_not.chars);
    } else if (!item) {
        item = cJSON_CreateString(value);
    }
    free(why_not.chars);
    return item;
}

/* The object that gets `key`, or NULL. */
static cJSON *find_holder(cJSON *root, const char *name, const char *key, problems *found) {
    const cJSON *nodes = json_get(root, "nodes");
    cJSON *target = (cJSON *)json_get(nodes, name);
    if (strcmp(name, "scene") == 0 && (!target || has_choice(SCENE_KEYS, key))) {
        return member_or_new_object(root, "scene");
    }
    if (!target) {
        nearest_name search = {.wrong = name};
        nearest_offer(&search, "scene");
        for (const cJSON *item = cJSON_IsObject(nodes) ? nodes->child : NULL; item;
             item = item->next) {
            nearest_offer(&search, item->string);
        }
        problem_at(found, LINE_OF_OVERRIDE, "there is no node \"%s\"%s", name,
                   nearest_advice(&search));
        return NULL;
    }
    bool of_node = !cJSON_IsObject(target) || strcmp(key, "bypass") == 0;
    return of_node ? target : member_or_new_object(target, "params");
}

static cJSON *choose_holder(cJSON *root, const char *name, const char *key,
                            deferred_overrides later, problems *found) {
    if (!json_get(json_get(root, "nodes"), name)) {
        if (strcmp(name, "interface") == 0) {
            return later.settings;
        }
        if (strchr(name, '/')) {
            return later.inner;
        }
    }
    return find_holder(root, name, key, found);
}

void apply_override(cJSON *root, const char *override, deferred_overrides later, problems *found) {
    char *name = alloc_string(override);
    char *equals = strchr(name, '=');
    char *dot = equals ? memrchr(name, '.', (size_t)(equals - name)) : NULL;
    if (!dot) {
        problem_at(found, LINE_OF_OVERRIDE, "expected node.param=JSON, not `%s`", override);
        free(name);
        return;
    }
    *dot = *equals = '\0';
    cJSON *holder = choose_holder(root, name, dot + 1, later, found);
    cJSON *value = cJSON_IsObject(holder) ? parse_value(override, equals + 1, found) : NULL;
    if (value && holder == later.inner) {
        *dot = '.';
        set_member(holder, name, value);
    } else if (cJSON_IsNull(value)) {
        cJSON_DeleteItemFromObjectCaseSensitive(holder, dot + 1);
        cJSON_Delete(value);
    } else if (value) {
        set_member(holder, dot + 1, value);
    }
    free(name);
}

static void amend_node(build *self, written value, const name_space *names) {
    const char *address = value.item->string;
    const char *dot = strrchr(address, '.');
    if (!dot) {
        problem_at(self->found, json_line(value.item),
                   "an override is named \"node.param\", not \"%s\"", address);
        return;
    }
    char *name = string_format("%.*s", (int)(dot - address), address);
    text why_not = {0};
    const node *target =
        find_node_in(self->graph, names, name, problems_overflow(self->found) ? NULL : &why_not);
    if (target) {
        draft *amended = &self->drafts.items[target->info.index];
        amendment *added = arena_new(&self->graph->memory, amendment, 1);
        *added = (amendment){dot + 1, value, amended->amendments};
        amended->amendments = added;
    } else {
        problem_at(self->found, json_line(value.item), "%s", why_not.chars ? why_not.chars : "");
    }
    free(why_not.chars);
    free(name);
}

void amend_nodes(build *self, const cJSON *overrides, const scope *from, const name_space *names) {
    for (const cJSON *item = overrides->child; item; item = item->next) {
        amend_node(self, (written){item, from}, names);
    }
}
