#include "serve/unchecked.h"

#include "alloc.h"
#include "json_tree.h"
#include "serve/packets.h"
#include "session.h"

#include <stdlib.h>
#include <string.h>

static const cJSON *first_in(const cJSON *object, const char *key) {
    const cJSON *holder = member(object, key);
    return cJSON_IsObject(holder) ? holder->child : NULL;
}

static const char *const groups[] = {"params", "overrides"};

/* The operator or preset, the parameter and its value, to free; NULL when the value holds no text.
 */
static char *setting_of(const char *owner, const cJSON *param) {
    char *value = must_have(cJSON_PrintUnformatted(param));
    char *setting = owner && strchr(value, '"') && !member(param, "keys")
                        ? string_format("%s\n%s\n%s", owner, param->string, value)
                        : NULL;
    cJSON_free(value);
    return setting;
}

static const char *owner_of(const cJSON *node) {
    const char *preset = text_member(node, "preset");
    return preset ? preset : text_member(node, "op");
}

static void trust_group(string_list *trusted, const char *owner, const cJSON *first) {
    for (const cJSON *param = first; param; param = param->next) {
        char *setting = setting_of(owner, param);
        if (setting && !contains(trusted, setting)) {
            append(trusted, setting);
        } else {
            free(setting);
        }
    }
}

void trust_settings(string_list *trusted, const char *text) {
    json_error ignored;
    cJSON *root = parse_commented_json(text, false, &ignored);
    trust_group(trusted, "", first_in(member(root, "interface"), "params"));
    for (const cJSON *node = first_in(root, "nodes"); node; node = node->next) {
        for (size_t i = 0; i < MANE_COUNT(groups); i++) {
            trust_group(trusted, owner_of(node), first_in(node, groups[i]));
        }
    }
    cJSON_Delete(root);
}

static char *refuse_group(const string_list *trusted, const char *owner, const char *name,
                          const cJSON *first) {
    char *refusal = NULL;
    for (const cJSON *param = first; param && !refusal; param = param->next) {
        char *setting = setting_of(owner, param);
        if (setting && !contains(trusted, setting)) {
            refusal = string_format("not saved, because %s.%s cannot be checked while its "
                                    "operator is not installed; set it with a text editor",
                                    name, param->string);
        }
        free(setting);
    }
    return refusal;
}

/* By index: whether the node, or one inside it, lacks its operator or preset. To free. */
static bool *find_unknown(const mane_graph *graph, bool *any) {
    bool *unknown = alloc_zeroed(count_nodes(graph), sizeof *unknown);
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        unknown[outermost(node)->index] |= !node->op;
        *any |= !node->op;
    }
    return unknown;
}

char *refuse_unchecked(const string_list *trusted, const mane_graph *graph, const char *text) {
    json_error ignored;
    cJSON *root = parse_commented_json(text, false, &ignored);
    bool any = false;
    bool *unknown = find_unknown(graph, &any);
    const cJSON *settings = any ? first_in(member(root, "interface"), "params") : NULL;
    char *refusal = refuse_group(trusted, "", "interface", settings);
    for (const cJSON *node = first_in(root, "nodes"); node; node = node->next) {
        const mane_node_info *info = mane_graph_find_node(graph, node->string);
        for (size_t i = 0; i < MANE_COUNT(groups) && !refusal && (!info || unknown[info->index]);
             i++) {
            refusal =
                refuse_group(trusted, owner_of(node), node->string, first_in(node, groups[i]));
        }
    }
    free(unknown);
    cJSON_Delete(root);
    return refusal;
}
