#include "plugin/registry.h"

#include "nearest.h"
#include "plugin/code_files.h"
#include "util/number_text.h"

#include <stdlib.h>

static const mane_text_service text_service = {format_float, format_double, mane_value_dump};

void registry_init(registry *plugins, void (*tell)(void *, mane_level, const char *), void *user) {
    *plugins = (registry){.own_folder = "", .tell = tell, .user = user};
    value_type *record = arena_new(&plugins->memory, value_type, 1);
    record->descriptor = (mane_type){.struct_size = sizeof(mane_type), .name = MANE_RECORD};
    list_push(&plugins->types, record);
    list_push(
        &plugins->services,
        (registered_service){.offered = {MANE_TEXT_SERVICE, MANE_TEXT_REVISION, &text_service}});
    list_push(&plugins->services,
              (registered_service){.offered = {CODE_FILE_SERVICE, 1, &code_files}});
}

void registry_clean_up(registry *plugins, size_t kept) {
    while (plugins->cleanups.count > kept) {
        cleanup latest = plugins->cleanups.items[--plugins->cleanups.count];
        latest.run(latest.user);
    }
}

void registry_free(registry *plugins) {
    registry_clean_up(plugins, 0);
    free(plugins->operators.items);
    free(plugins->displaced.items);
    free(plugins->types.items);
    free(plugins->services.items);
    free(plugins->loaders.items);
    free(plugins->cleanups.items);
    free(plugins->searched.items);
    free(plugins->code_file_statuses.items);
    arena_free(&plugins->memory);
}

void registry_warn(const registry *plugins, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_formatv(format, arguments);
    va_end(arguments);
    plugins->tell(plugins->user, MANE_WARNING, message);
    free(message);
}

static int by_name_and_version(const void *left, const void *right) {
    const mane_operator *a = &(*(registered_operator *const *)left)->descriptor;
    const mane_operator *b = &(*(registered_operator *const *)right)->descriptor;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->version > b->version) - (a->version < b->version);
}

void registry_finish(registry *plugins) {
    if (plugins->operators.count) {
        qsort(plugins->operators.items, plugins->operators.count, sizeof(registered_operator *),
              by_name_and_version);
    }
    for (size_t i = 0; i < plugins->types.count; i++) {
        value_type *type = plugins->types.items[i];
        const char *base_name = type->descriptor.base;
        const value_type *base = base_name ? registry_find_type(plugins, base_name) : NULL;
        if (base && !type_fits(base, type->descriptor.name)) {
            type->base = base;
        } else if (base_name) {
            registry_warn(plugins, "type \"%s\" has the base \"%s\", which %s",
                          type->descriptor.name, base_name,
                          base ? "is based on it in turn" : "no plugin offers");
        }
    }
}

static void explain_missing_operator(const registry *plugins, const char *name, uint32_t version,
                                     text *why_not) {
    const registered_operator *latest = registry_find_operator(plugins, name, 0, NULL);
    if (latest) {
        text_addf(why_not, "operator \"%s\" has no version %u; its latest is %u", name, version,
                  latest->descriptor.version);
        return;
    }
    nearest_name search = {.wrong = name};
    for (size_t i = 0; i < plugins->operators.count; i++) {
        nearest_offer(&search, plugins->operators.items[i]->descriptor.name);
    }
    text_addf(why_not, "unknown operator \"%s\"%s", name, nearest_advice(&search));
}

const registered_operator *registry_find_operator(const registry *plugins, const char *name,
                                                  uint32_t version, text *why_not) {
    for (size_t i = plugins->operators.count; i-- > 0;) {
        const registered_operator *op = plugins->operators.items[i];
        if ((!version || op->descriptor.version == version) &&
            strcmp(op->descriptor.name, name) == 0) {
            return op;
        }
    }
    if (why_not) {
        explain_missing_operator(plugins, name, version, why_not);
    }
    return NULL;
}

const value_type *registry_find_type(const registry *plugins, const char *name) {
    for (size_t i = 0; i < plugins->types.count; i++) {
        if (strcmp(plugins->types.items[i]->descriptor.name, name) == 0) {
            return plugins->types.items[i];
        }
    }
    return NULL;
}

const registered_service *registry_find_service(const registry *plugins, const char *name) {
    for (size_t i = 0; i < plugins->services.count; i++) {
        if (strcmp(plugins->services.items[i].offered.name, name) == 0) {
            return &plugins->services.items[i];
        }
    }
    return NULL;
}

int find_port(const mane_port *ports, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(ports[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int find_param(const mane_param *params, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (params[i].name[0] == name[0] && strcmp(params[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}
