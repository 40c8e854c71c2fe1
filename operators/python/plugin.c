/* Offers the loader of .py files and the service that runs Moov's scripts. Both hand straight over
 * to python/mane/_bridge.py; Python starts when the first of them is used. */
#include "interpreter.h"

#include <stdlib.h>

/* Keys hash this binary, and results depend on the package's code as much as on ours. */
__attribute__((used, retain)) static const char package_digest[] = PACKAGE_DIGEST;

/* One for each engine. */
typedef struct module {
    script_service service;
    const bridge *_Atomic used;
} module;

static const bridge *use_python(module *self, const char **why_not) {
    const bridge *python = open_bridge(why_not);
    self->used = python;
    return python;
}

static bool load(mane_registrar *registrar, const char *path, void *user_data) {
    const char *why_not = NULL;
    const bridge *python = use_python(user_data, &why_not);
    return python ? python->load(user_data, registrar, path)
                  : registrar->refuse(registrar, why_not);
}

static const bridge *python_for(const script_service *service, mane_call *call) {
    const char *why_not = NULL;
    const bridge *python = use_python((module *)service, &why_not);
    if (!python) {
        mane_fail(call, "%s", why_not);
    }
    return python;
}

static bool declare_script(const script_service *service, mane_call *call, const char *path) {
    const bridge *python = python_for(service, call);
    return python && python->declare_script(service, call, path);
}

static const mane_value *run_script(const script_service *service, mane_call *call,
                                    const script_request *request) {
    const bridge *python = python_for(service, call);
    return python ? python->run_script(service, call, request) : NULL;
}

static void unload(void *user) {
    module *self = user;
    const bridge *python = self->used;
    if (python && python_is_running()) {
        python->unload(self);
    }
    free(self);
}

static bool register_all(mane_registrar *registrar) {
    module *self = calloc(1, sizeof *self);
    if (!self || !registrar->on_unload(registrar, unload, self)) {
        free(self);
        return registrar->refuse(registrar, "out of memory");
    }
    self->service = (script_service){declare_script, run_script};
    mane_loader loader = {sizeof loader, ".py", self, load};
    mane_interface service = {SCRIPT_SERVICE, SCRIPT_REVISION, &self->service};
    return registrar->add_loader(registrar, &loader) && registrar->add_service(registrar, &service);
}

MANE_PLUGIN(register_all);
