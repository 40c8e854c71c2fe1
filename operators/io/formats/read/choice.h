/* Which of a file's objects the parameter `object` chooses. */
#ifndef MANE_FORMATS_CHOICE_H
#define MANE_FORMATS_CHOICE_H

#include "read/raw_object.h"
#include "read/source.h"

/* Whether `object` selects the object of this name or path. Remembers it for fail_no_object(). */
bool wants_object(source *file, const char *path);

/* Fails the call: nothing was selected. Lists what is there. */
bool fail_no_object(source *file);

/* For formats that can hide objects: each is offered first, and asked about afterwards. A pattern
 * selects hidden objects only if it selects no shown one. */
bool offer_object(source *file, const char *path, visibility seen);
bool wants_offered(source *file, const char *path, visibility seen);

#endif
