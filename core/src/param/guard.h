/* The host's access control for the files, scripts and environment variables that a graph names. */
#ifndef MANE_PARAM_GUARD_H
#define MANE_PARAM_GUARD_H

#include "param/problems.h"

typedef struct guard {
    mane_guard_fn *ask; /* NULL: all is allowed */
    void *user;
} guard;

/* NULL when it is allowed, or else a message to free. */
char *guard_refusal(guard host, mane_access access, const char *subject);

/* Reports a refusal as a problem, and frees it. True when there is none. */
bool report_refusal(problems *found, int line, char *refusal);

#endif
