/* Opens a shared object as a plugin. */
#ifndef MANE_PLUGIN_SHARED_OBJECT_H
#define MANE_PLUGIN_SHARED_OBJECT_H

#include "mane/plugin.h"

/* Has the signature of mane_loader.load. */
bool load_shared_object(mane_registrar *registrar, const char *path, void *unused);

/* The same from a copy, which is removed at once. It lies beside the original, so that $ORIGIN
 * holds; where that folder cannot be written, the original is loaded. */
bool load_copy_of_shared_object(mane_registrar *registrar, const char *path, void *unused);

#endif
