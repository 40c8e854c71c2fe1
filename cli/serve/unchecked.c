#include "serve/unchecked.h"

#include "alloc.h"
#include "json_tree.h"
#include "serve/packets.h"

#include <stdlib.h>
#include <string.h>

static const cJSON *first_in(const cJSON *object, const char *key) {
    const cJSON *holder = member(object, key);
    return cJSON_IsObject(holder) ? holder->child : NULL;
}

/* The operator, the parameter and its value, to free; NULL when the value holds no text. */
static char *setting_of(const cJSON *node, const cJSON *param) {
    char *value = must_have(cJSON_PrintUnformatted(param));
    const char *op = text_member(node, "op");
    char *setting = op && strchr(value, '"') && !member(param, "keys")
                        ? string_format("%s\n%s\n%s", op, param->string, value)
                        : NULL;
    cJSON_free(value);
    return setting;
}

void trust_settings(string_list *trusted, const char *text) {
    json_error ignored;
    cJSON *root = parse_commented_json(text, false, &ignored);
    for (const cJSON *node = first_in(root, "nodes"); node; node = node->next) {
        for (const cJSON *param = first_in(node, "params"); param; param = param->next) {
            char *setting = setting_of(node, param);
            if (setting && !contains(trusted, setting)) {
                append(trusted, setting);
            } else {
                free(setting);
            }
        }
    }
    cJSON_Delete(root);
}

char *refuse_unchecked(const string_list *trusted, const mane_graph *graph, const char *text) {
    json_error ignored;
    cJSON *root = parse_commented_json(text, false, &ignored);
    char *refusal = NULL;
    for (const cJSON *node = first_in(root, "nodes"); node; node = node->next) {
        const mane_node_info *info = mane_graph_find_node(graph, node->string);
        const cJSON *param = info && info->op ? NULL : first_in(node, "params");
        for (; param && !refusal; param = param->next) {
            char *setting = setting_of(node, param);
            if (setting && !contains(trusted, setting)) {
                refusal = string_format("not saved, because %s.%s cannot be checked while its "
                                        "operator is not installed; set it with a text editor",
                                        node->string, param->string);
            }
            free(setting);
        }
    }
    cJSON_Delete(root);
    return refusal;
}
