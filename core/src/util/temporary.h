/* The hidden files that outputs are written to before they get their names. */
#ifndef MANE_UTIL_TEMPORARY_H
#define MANE_UTIL_TEMPORARY_H

#include <time.h>

/* Creates the folders of `path`, and beside it a hidden, empty file with the same extension, whose
 * name is to free. Returns its descriptor, or -1 and errno with no name. */
int create_temporary_beside(const char *path, char **temporary);

/* Removes the entry `name` of an open folder if it is such a file and its writer has died. A writer
 * on another machine counts as dead once the file has not changed for `patience` seconds. */
void remove_if_abandoned(int folder, const char *name, time_t patience);

/* The same for every entry of a folder. */
void remove_abandoned_in(const char *folder, time_t patience);

#endif
