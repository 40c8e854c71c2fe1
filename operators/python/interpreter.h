/* The process's Python interpreter, and the callbacks between this module and the package. */
#ifndef MANE_PYTHON_INTERPRETER_H
#define MANE_PYTHON_INTERPRETER_H

#include "service.h"

/* Mirrored in python/mane/_host.py. `engine` is an opaque pointer, unique to an engine. */
typedef struct bridge {
    /* For Python, which cannot make the va_list that the host's functions take. */
    void (*fail)(mane_call *call, const char *message);
    void (*report)(mane_call *call, mane_level level, const char *message);

    /* From Python. Each takes the GIL itself. [any thread] */
    bool (*load)(const void *engine, mane_registrar *registrar, const char *path);
    bool (*declare_script)(const void *engine, mane_call *call, const char *path);
    const mane_value *(*run_script)(const void *engine, mane_call *call,
                                    const script_request *request);
    void (*unload)(const void *engine);
} bridge;

/* Joins the Python that runs in this process, or starts one, on the first call. When that fails it
 * returns NULL and says why. [any thread] */
const bridge *open_bridge(const char **why_not);

/* False after a host has shut its own Python down. Only for a bridge that is open. */
bool python_is_running(void);

#endif
