/* Alembic's transforms. */
#ifndef MANE_FORMATS_XFORM_H
#define MANE_FORMATS_XFORM_H

#include "alembic/archive.h"

/* Takes `world` from a parent's to that of the transform whose schema has these properties. */
bool abc_apply_xform(abc_archive *archive, const list *schema, double seconds, matrix *world);

#endif
