/* The values that a host has provided to a graph, by name and frame. */
#ifndef MANE_EVAL_PROVIDED_H
#define MANE_EVAL_PROVIDED_H

#include "alloc.h"
#include "value/value.h"

typedef struct provided_sample {
    double frame;
    mane_value *value;
    hash128 digest;
} provided_sample;

typedef struct provided_input {
    char *name;
    LIST(provided_sample) samples; /* by rising frame; never empty */
} provided_input;

/* Zeroed to begin with. */
typedef struct provided {
    LIST(provided_input) inputs;
} provided;

/* A frame lies `blend` of the way from one sample to the next. Without one, `to` is NULL. */
typedef struct provided_span {
    const provided_sample *from, *to;
    double blend;
} provided_span;

provided_input *provided_find(const provided *all, const char *name);
provided_span provided_at(const provided_input *input, double frame);

/* Both return whether anything changed. */
bool provided_set(provided *all, const char *name, double frame, const mane_value *value);
bool provided_withdraw(provided *all, const char *name);

void provided_free(provided *all);

#endif
