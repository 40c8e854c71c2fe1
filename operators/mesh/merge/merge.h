#ifndef MANE_MERGE_H
#define MANE_MERGE_H

#include "values/attributes.h"

/* Values of one type, in the order of their links. */
typedef struct parts {
    const mane_value **values;
    size_t count;
} parts;

/* Adds `id` on that domain: every part's ids, changed only as far as uniqueness takes. */
bool join_ids(mane_call *call, const parts *from, const char *domain, mane_value *out);

/* Replaces the parts whose materials differ from earlier ones of the same names. */
bool name_materials_apart(mane_call *call, const parts *from);

#endif
