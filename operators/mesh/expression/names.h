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

/* In scratch memory. A name that has to be computed gets its value only if `text` mentions it.
 * The geometry may be pending. */
bool open_scope(mane_call *call, const mane_value *geometry, const char *domain, const char *text,
                double frame, scope *out);

#endif
