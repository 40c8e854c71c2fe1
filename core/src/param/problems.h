/* Collects a graph's problems, so that all are reported together. */
#ifndef MANE_PARAM_PROBLEMS_H
#define MANE_PARAM_PROBLEMS_H

#include "util/memory.h"
#include "util/text.h"

/* Lines count from 1. */
enum { LINE_OF_OVERRIDE = 0 };

/* One in a preset has the line and the name of its owner, and its own place in the message. */
typedef struct complaint {
    int line;
    size_t order;
    const char *node;
    char *message;
    size_t place_length; /* of the file, line and node that the message starts with */
} complaint;

/* Start with the file's name, or with NULL for bare messages. */
typedef struct problems {
    const char *file;
    const char *node;        /* the node that is being read, or NULL */
    bool *usable;            /* its flag, which a problem clears; or NULL */
    const char *subject;     /* the parameter or setting that is being read, or NULL */
    const char *preset_file; /* the file that lines are of, unless NULL */
    const char *owner;       /* the node of `file` that is, or holds, the one being read; or NULL */
    int owner_line;
    bool muted; /* problems now follow from an earlier one, and are not listed */
    size_t count, muted_count;
    LIST(complaint) kept;
} problems;

/* Returns false. */
MANE_PRINTF(3) bool problem_at(problems *found, int line, const char *format, ...);

/* Past this point problems are only counted, so costly advice can be spared. */
bool problems_overflow(const problems *found);

/* Puts the problems in the file's order. */
void problems_sort(problems *found);

/* Sorts the problems and moves them into `to`, a line each. */
void problems_drain(problems *found, text *to);

#endif
