/* What the optional Python module offers moov_physics. */
#ifndef MANE_PYTHON_SERVICE_H
#define MANE_PYTHON_SERVICE_H

#include "mane/plugin.h"

#define SCRIPT_SERVICE "mane.python.moov_script"
#define SCRIPT_REVISION 1

typedef struct script_request {
    const char *path;
    const char *params; /* a JSON object, or empty */
    const char *hook;   /* "setup", "before_frame" or "after_frame" */
    /* The hair as the solver has it: the input's attributes, with P, velocity and strain. */
    const mane_value *hair;
    const mane_value *controls; /* what the last hook returned; NULL for "setup" */
} script_request;

typedef struct script_service {
    /* Puts the modules that the script imports in the key, without running anything. [in declare]
     */
    bool (*declare)(const struct script_service *self, mane_call *call, const char *path);
    /* Runs one hook, and returns the controls that moov_physics/script.h describes. NULL once it
     * has failed the call. [in step] */
    const mane_value *(*run)(const struct script_service *self, mane_call *call,
                             const script_request *request);
} script_service;

#endif
