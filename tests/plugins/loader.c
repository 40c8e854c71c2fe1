/* A loader and a service. A file NAME.op becomes the operator NAME, which outputs the file's
 * size, doubled by the service. */
#include "mane/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct doubler {
    double (*twice)(double);
} doubler;

typedef struct loaded_file {
    char name[64];
    double size;
} loaded_file;

static double twice(double number) {
    return 2 * number;
}

/* The operator `forgetful` does not. */
static bool declare(mane_call *call) {
    return strcmp(((const loaded_file *)call->user_data)->name, "forgetful") == 0 ||
           mane_service(call, "test.doubler", 1);
}

static bool evaluate(mane_call *call) {
    const doubler *service = mane_service(call, "test.doubler", 1);
    if (!service || mane_service(call, "test.doubler", 3) || mane_service(call, "test.absent", 1)) {
        return mane_fail(call, "services were not found by name and revision");
    }
    mane_value *value = mane_create(call, MANE_RECORD);
    double *x = mane_add(call, value, MANE_WHOLE, "x", MANE_F64, 1, 1);
    if (x) {
        *x = service->twice(((const loaded_file *)call->user_data)->size);
    }
    return x && mane_output(call, "out", value);
}

static bool load(mane_registrar *registrar, const char *path, void *user_data) {
    (void)user_data;
    static const mane_port outputs[] = {{.name = "out", .type = MANE_RECORD}};
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == 0) {
        return registrar->refuse(registrar, "it is empty");
    }
    loaded_file *file = malloc(sizeof *file);
    if (!file || !registrar->on_unload(registrar, free, file)) {
        return false;
    }
    const char *name = strrchr(path, '/') + 1;
    (void)snprintf(file->name, sizeof file->name, "%.*s", (int)strcspn(name, "."), name);
    file->size = (double)status.st_size;
    mane_operator op = {MANE_OPERATOR_SIZES, file->name,         MANE_OUTPUTS(outputs),
                        .user_data = file,   .declare = declare, .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

static bool register_all(mane_registrar *registrar) {
    static const doubler table = {twice};
    static const mane_interface service = {"test.doubler", 2, &table};
    static const mane_loader loader = {sizeof(mane_loader), ".op", .load = load};
    return registrar->add_service(registrar, &service) && registrar->add_loader(registrar, &loader);
}

MANE_PLUGIN(register_all);
