/* Writes "node.param=JSON" into the document, which is then validated as if the file said so. */
#include "graph/model.h"
#include "util/nearest.h"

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

void apply_override(cJSON *root, const char *override, problems *found) {
    char *name = alloc_string(override);
    char *equals = strchr(name, '=');
    char *dot = equals ? memrchr(name, '.', (size_t)(equals - name)) : NULL;
    if (!dot) {
        problem_at(found, LINE_OF_OVERRIDE, "expected node.param=JSON, not `%s`", override);
        free(name);
        return;
    }
    *dot = *equals = '\0';
    cJSON *holder = find_holder(root, name, dot + 1, found);
    cJSON *value = cJSON_IsObject(holder) ? parse_value(override, equals + 1, found) : NULL;
    if (cJSON_IsNull(value)) {
        cJSON_DeleteItemFromObjectCaseSensitive(holder, dot + 1);
        cJSON_Delete(value);
    } else if (value) {
        set_member(holder, dot + 1, value);
    }
    free(name);
}
