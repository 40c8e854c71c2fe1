/* Offers OpenUSD as a service. OpenUSD takes long to load, so the code that uses it is a library of
 * its own, opened only by graphs that touch a USD file. It is never closed: OpenUSD cannot be. */
#include "usd/service.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static char library_path[PATH_MAX];
static char load_error[1024];
static const usd_functions *functions;

static void open_library(void) {
    Dl_info self;
    dladdr(&mane_plugin, &self);
    const char *slash = strrchr(self.dli_fname, '/');
    snprintf(library_path, sizeof library_path, "%.*s../libmane_openusd.so",
             slash ? (int)(slash + 1 - self.dli_fname) : 0, self.dli_fname);
    void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
    functions = library ? dlsym(library, "mane_openusd") : NULL;
    snprintf(load_error, sizeof load_error, "%s", functions ? "" : dlerror());
}

static const usd_functions *load(mane_call *call, const char *path, bool declaring) {
    const char *extension = strrchr(path, '.');
    if (strcasecmp(extension, ".usdz") == 0 && strcmp(extension, ".usdz") != 0) {
        mane_fail(call, "%s: OpenUSD opens a package only under a lower-case .usdz; rename it",
                  path);
        return NULL;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!functions) {
        mane_fail(call, "cannot load OpenUSD: %s; %s", load_error,
                  strstr(load_error, "libstdc++")
                      ? "this program has loaded an older C++ runtime, so start it with the "
                        "libstdc++.so.6 of OpenUSD's folder in LD_PRELOAD"
                      : "run `scripts/build --with-usd` again");
    } else if (declaring) {
        mane_need_file(call, library_path);
    }
    return functions;
}

static bool register_service(mane_registrar *registrar) {
    static const usd_service table = {load};
    static const mane_interface service = {USD_SERVICE, USD_REVISION, &table};
    return registrar->add_service(registrar, &service);
}

MANE_PLUGIN(register_service);
