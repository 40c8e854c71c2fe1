/* A library that is opened when a file first needs it. Linking libtiff and OpenEXR would slow every
 * start, and would load the system's C++ runtime ahead of the later one that OpenUSD needs. */
#ifndef MANE_IMAGES_LATE_LIBRARY_H
#define MANE_IMAGES_LATE_LIBRARY_H

#include "images/decoders.h"

/* For a list of functions: the members of a struct that points to them, and their names. */
#define LATE_MEMBER(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
#define LATE_NAME(name) #name,

/* Fills such a struct. `names` ends in NULL. The library stays open. */
bool open_late_library(const image_file *reading, const char *library, const char *const *names,
                       void *functions);

#endif
