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

/* What only curves have, as other geometry refuses it. */
enum { CURVE_NAME_COUNT = 3 };
extern const expression_name curve_names[CURVE_NAME_COUNT];

/* Whether an attribute of that name holds lengths, which a preset has in its own units. */
bool is_length(const char *name);

/* Whether the text has this word outside its comments. */
bool mentions(const char *text, const char *word);

/* The same, also through the maps of its settings. */
bool depends_on(const expression_context *context, const char *word);

/* A copy with the attributes, such as `u`, that the parameter `expr` mentions and the geometry
 * lacks. It stays pending unless its points are read. NULL for NULL, and after a failure. */
const mane_value *with_computed_names(mane_call *call, const mane_value *geometry);

/* In scratch memory. The geometry has each setting with maps as an attribute. */
bool open_scope(mane_call *call, expression_context context, const mane_value *geometry,
                const char *domain, scope *out);

#endif
