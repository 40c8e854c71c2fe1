/* The face sets and materials that an OBJ's `o`, `g` and `usemtl` statements make. */
#ifndef MANE_FORMATS_OBJ_SETS_H
#define MANE_FORMATS_OBJ_SETS_H

#include "read/source.h"

typedef struct obj_naming {
    char kind;        /* the statement's first letter */
    const char *text; /* the rest of its line, which may be empty */
    size_t length;
    size_t first_face;
} obj_naming;

/* `namings` are in the file's order. */
bool add_obj_sets(const source *file, const list *namings, mane_value *mesh);

#endif
