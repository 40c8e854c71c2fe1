/* The names that an expression can read on one domain of some geometry. */
#ifndef MANE_EXPRESSION_NAMES_H
#define MANE_EXPRESSION_NAMES_H

#include "program.h"

#include "expression/service.h"

typedef struct scope {
    const mane_value *geometry;
    const char *domain;
    expression_name *names;
    named_value *values;
    size_t count;
    expression_context context;
} scope;

const expression_service *engine_of(mane_call *call);

/* Of the parameter `expr`. */
expression_context context_of(mane_call *call);

/* Whether an attribute of that name holds lengths, which a preset has in its own units. */
bool is_length(const char *name);

/* Whether the text has this word, even if only in a comment. */
bool mentions(const char *text, const char *word);

/* A copy with the attributes, such as `u`, that the parameter `expr` mentions and the geometry
 * lacks. It stays pending unless its points are read. NULL for NULL, and after a failure. */
const mane_value *with_computed_names(mane_call *call, const mane_value *geometry);

/* In scratch memory. */
bool open_scope(mane_call *call, const mane_value *geometry, const char *domain, double frame,
                scope *out);

#endif
