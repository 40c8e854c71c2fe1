/* The mane_registrar that a plugin is handed. When two plugins register the same name, the first
 * wins, but for the case in rivals.c. */
#include "plugin/code_files.h"
#include "plugin/descriptor.h"
#include "util/sized.h"

#include <stdlib.h>

typedef struct admission {
    mane_registrar registrar;
    registry *plugins;
    plugin *from;
    text refusal;
} admission;

static bool refuse(mane_registrar *registrar, const char *reason) {
    admission *self = (admission *)registrar;
    if (!self->refusal.chars) {
        text_add(&self->refusal, reason ? reason : "it gave no reason");
    }
    return false;
}

static bool add_operator(mane_registrar *registrar, const mane_operator *given) {
    admission *self = (admission *)registrar;
    text why_not = {0};
    registered_operator *op = adopt_operator(&self->plugins->memory, given, &why_not);
    if (!op) {
        refuse(registrar, why_not.chars);
    }
    free(why_not.chars);
    if (!op) {
        return false;
    }
    const registered_operator *rival =
        registry_find_operator(self->plugins, op->descriptor.name, op->descriptor.version, NULL);
    if (rival && !operator_yields(rival, self->from)) {
        registry_warn(self->plugins,
                      "operator \"%s\" is offered by both %s and %s; using the first",
                      op->descriptor.name, rival->from->path, self->from->path);
    } else {
        op->from = self->from;
        list_push(&self->plugins->operators, op);
    }
    return true;
}

static bool is_complete(const mane_interface *offered) {
    return offered && offered->name && offered->table;
}

static bool warn_of_second(const admission *self, const char *what, const char *name) {
    registry_warn(self->plugins, "%s \"%s\" is offered a second time by %s; using the first", what,
                  name, self->from->path);
    return true;
}

static bool add_type(mane_registrar *registrar, const mane_type *given) {
    admission *self = (admission *)registrar;
    if (!given || given->struct_size < offsetof(mane_type, help) || !is_identifier(given->name)) {
        return refuse(registrar, "a type lacks its struct_size or a plain name");
    }
    value_type *type = arena_new(&self->plugins->memory, value_type, 1);
    copy_sized(&type->descriptor, sizeof type->descriptor, given, given->struct_size);
    type->code = self->from->code;
    for (size_t i = 0; i < type->descriptor.interface_count; i++) {
        if (!type->descriptor.interfaces || !is_complete(&type->descriptor.interfaces[i])) {
            return refuse(registrar, "a type's interface lacks its name or table");
        }
    }
    if (registry_find_type(self->plugins, given->name)) {
        return warn_of_second(self, "type", given->name);
    }
    list_push(&self->plugins->types, type);
    return true;
}

static bool add_service(mane_registrar *registrar, const mane_interface *given) {
    admission *self = (admission *)registrar;
    if (!is_complete(given)) {
        return refuse(registrar, "a service lacks its name or table");
    }
    if (strcmp(given->name, CODE_FILE_INTERFACE) == 0) {
        registry_add_code_file(self->plugins, self->from, given->table);
        return true;
    }
    if (registry_find_service(self->plugins, given->name)) {
        return warn_of_second(self, "service", given->name);
    }
    list_push(&self->plugins->services, (registered_service){*given, self->from->code});
    return true;
}

static bool add_loader(mane_registrar *registrar, const mane_loader *given) {
    admission *self = (admission *)registrar;
    registered_loader loader = {.from = self->from};
    if (given) {
        copy_sized(&loader.descriptor, sizeof loader.descriptor, given, given->struct_size);
    }
    if (!loader.descriptor.extension || !loader.descriptor.load) {
        return refuse(registrar, "a loader lacks its struct_size, extension or function");
    }
    list_push(&self->plugins->loaders, loader);
    return true;
}

static bool on_unload(mane_registrar *registrar, void (*run)(void *), void *user) {
    if (!run) {
        return refuse(registrar, "its cleanup function is NULL");
    }
    list_push(&((admission *)registrar)->plugins->cleanups, (cleanup){run, user});
    return true;
}

static _Thread_local const char *loading;

const char *plugin_being_loaded(void) {
    return loading;
}

void registry_admit(registry *plugins, plugin *from,
                    bool (*register_all)(mane_registrar *, const char *path, void *user),
                    void *user) {
    admission self = {.registrar = {sizeof(mane_registrar), add_operator, add_type, add_service,
                                    add_loader, refuse, on_unload},
                      .plugins = plugins,
                      .from = from};
    registry before = *plugins;
    loading = from->path;
    if (!register_all(&self.registrar, from->path, user)) {
        refuse(&self.registrar, "its registration failed");
    }
    loading = NULL;
    if (self.refusal.chars) {
        registry_warn(plugins, "skipping plugin %s: %s", from->path, self.refusal.chars);
        plugins->operators.count = before.operators.count;
        plugins->types.count = before.types.count;
        plugins->services.count = before.services.count;
        plugins->loaders.count = before.loaders.count;
        registry_clean_up(plugins, before.cleanups.count);
        free(self.refusal.chars);
    }
}
