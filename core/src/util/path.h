/* The spelling of paths. */
#ifndef MANE_UTIL_PATH_H
#define MANE_UTIL_PATH_H

#include <stdbool.h>

const char *path_file_name(const char *path);
bool path_has_extension(const char *path, const char *extension);

/* These return a string to free. The folder of a bare name is "". */
char *path_through_links(const char *path); /* so that writing preserves a symlink */
char *path_resolved(const char *path);      /* as realpath(), but it need not exist */
char *path_folder(const char *path);
char *path_between(const char *from_folder, const char *to_folder); /* relative; they may be new */
char *path_join(const char *folder, const char *path);

#endif
