/* What the engine tells the `input` operator of the values that a host has provided. It is private:
 * the two are built together. */
#ifndef MANE_BASE_INPUT_SERVICE_H
#define MANE_BASE_INPUT_SERVICE_H

#include <stdbool.h>

#define INPUT_SERVICE "mane.private.inputs"

/* The engine reads its parameters "name" and "type", and gives its output that type. */
#define INPUT_OPERATOR "input"

struct mane_call;
struct mane_value;

typedef struct input_service {
    /* In `declare`: puts what the host has provided for this frame in the key. False when it has
     * provided nothing under that name. */
    bool (*need)(struct mane_call *call, const char *name);
    /* That value. NULL when there is none, or after failing the call. */
    const struct mane_value *(*read)(struct mane_call *call, const char *name);
} input_service;

#endif
