/* The names that an expression can read on one domain of some geometry. */
#ifndef MANE_EXPRESSION_NAMES_H
#define MANE_EXPRESSION_NAMES_H

#include "program.h"

typedef struct scope {
    const mane_value *geometry;
    const char *domain;
    expression_name *names;
    named_value *values;
    size_t count;
} scope;

/* Whether the text has this word, even if only in a comment. */
bool mentions(const char *text, const char *word);

/* A copy with the attributes, such as `u`, that the parameter `expr` mentions and the geometry
 * lacks. It stays pending unless its points are read. NULL for NULL, and after a failure. */
const mane_value *with_computed_names(mane_call *call, const mane_value *geometry);

/* In scratch memory. */
bool open_scope(mane_call *call, const mane_value *geometry, const char *domain, double frame,
                scope *out);

#endif
