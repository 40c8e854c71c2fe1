#include "serve/presets.h"

#include "alloc.h"
#include "files.h"
#include "json_tree.h"
#include "serve/document.h"
#include "serve/packets.h"
#include "session.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Geometry is written as JSON too, and a folder of it must not take long to list. */
enum { LARGEST_LISTED = 1 << 20, MOST_LISTED_BYTES = LARGEST_MESSAGE / 2 };

static const char extension[] = ".json";

static bool is_json_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && name[0] != '.' && strcmp(dot, extension) == 0;
}

/* A graph whose interface has only settings is a shot, not something to wire into one. */
static bool is_preset(const char *text) {
    json_error ignored;
    cJSON *root =
        strstr(text, "\"interface\"") ? parse_commented_json(text, false, &ignored) : NULL;
    const cJSON *interface = member(root, "interface");
    bool has_ports = member(interface, "inputs") || member(interface, "outputs");
    bool found = has_ports && cJSON_IsObject(member(root, "nodes"));
    cJSON_Delete(root);
    return found;
}

typedef struct listing {
    cJSON *presets;
    size_t bytes;
    const confinement *rules; /* NULL among those that ship with Mane */
} listing;

static bool may_list(const listing *self, const char *path) {
    struct stat status;
    char *real = realpath(path, NULL);
    bool allowed = real && (!self->rules || (confinement_shows(self->rules, real) &&
                                             strcmp(real, self->rules->graph_file) != 0));
    free(real);
    return allowed && stat(path, &status) == 0 && status.st_size <= LARGEST_LISTED &&
           self->bytes < MOST_LISTED_BYTES;
}

static void add_file(listing *self, const char *folder, const char *file) {
    char *path = string_format("%s/%s", folder, file);
    char *text = is_json_name(file) && may_list(self, path) ? read_graph_text(path) : NULL;
    if (text && is_preset(text)) {
        size_t length = strlen(file) - (self->rules ? 0 : strlen(extension));
        char *name = string_format("%.*s", (int)length, file);
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "name", name);
        cJSON_AddStringToObject(entry, "text", text);
        cJSON_AddItemToArray(self->presets, entry);
        self->bytes += strlen(text);
        free(name);
    }
    free(text);
    free(path);
}

static void add_folder(listing *self, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        add_file(self, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

cJSON *list_presets(const confinement *rules, const cJSON *request) {
    cJSON *message = new_message("presets", request);
    listing found = {.presets = cJSON_AddArrayToObject(message, "presets")};
    char *shipped = string_format("%s/../lib/mane/presets", program_folder());
    add_folder(&found, shipped);
    free(shipped);
    found.rules = rules;
    add_folder(&found, rules->readable.items[0]);
    return message;
}

static void add_if_new(cJSON *texts, cJSON *told, const char *path) {
    char *text = read_graph_text(path);
    const char *earlier = text_member(told, path);
    if (text && strlen(text) <= MOST_LISTED_BYTES && !(earlier && strcmp(earlier, text) == 0)) {
        cJSON_DeleteItemFromObjectCaseSensitive(told, path);
        cJSON_AddStringToObject(told, path, text);
        cJSON_AddStringToObject(texts, path, text);
    }
    free(text);
}

cJSON *describe_preset_texts(const mane_graph *graph, cJSON *told) {
    cJSON *texts = cJSON_CreateObject();
    string_list seen = {0};
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        if (node->preset && !contains(&seen, node->preset)) {
            append(&seen, alloc_string(node->preset));
            add_if_new(texts, told, node->preset);
        }
    }
    free_strings(&seen);
    return texts;
}

/* Asking again for the same file, as after an undo, is no failure. */
static bool has_text(const char *path, const char *text) {
    char *present = read_graph_text(path);
    bool same = present && strcmp(present, text) == 0;
    free(present);
    return same;
}

static char *write_preset(confinement *rules, mane_engine *engine, const char *path,
                          const char *text) {
    if (confinement_shows(rules, path) && has_text(path, text)) {
        return NULL;
    }
    char *refusal = confinement_vet_preset(rules, engine, path, text);
    if (refusal || create_file(path, (file_bytes){(char *)text, strlen(text)})) {
        return refusal;
    }
    return string_format("cannot write %s: %s", path, strerror(errno));
}

cJSON *create_preset(confinement *rules, mane_engine *engine, const char *graph_path,
                     const cJSON *request) {
    const char *name = text_member(request, "name");
    const char *text = text_member(request, "text");
    if (name[0] == '/' || !is_json_name(name)) {
        return new_failure(request, "a preset's name is relative, not hidden, and ends in .json");
    }
    if (strlen(text) > MOST_LISTED_BYTES || !is_preset(text)) {
        return new_failure(request, "a preset has \"nodes\", an \"interface\" with \"inputs\" or "
                                    "\"outputs\", and at most 8 MB");
    }
    /* Spelt as the engine will spell it, since what is granted is known by its spelling. */
    int folder_length = (int)(basename(graph_path) - graph_path);
    char *path = string_format("%.*s%s", folder_length, graph_path, name);
    char *refusal = write_preset(rules, engine, path, text);
    cJSON *message = refusal ? new_failure(request, refusal) : new_message("created", request);
    free(refusal);
    free(path);
    return message;
}
