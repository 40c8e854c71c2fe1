#include "images/late_library.h"

#include <dlfcn.h>
#include <string.h>

bool open_late_library(const image_file *reading, const char *library, const char *const *names,
                       void *functions) {
    void *opened = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *found = opened;
    for (size_t i = 0; found && names[i]; i++) {
        found = dlsym(opened, names[i]);
        memcpy((char *)functions + i * sizeof found, &found, sizeof found);
    }
    return found || mane_fail(reading->call, "reading %s needs the library %s; install it (%s)",
                              reading->name, library, dlerror());
}
