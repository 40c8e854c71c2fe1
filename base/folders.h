#ifndef MANE_BASE_FOLDERS_H
#define MANE_BASE_FOLDERS_H

#include <stdbool.h>

/* Creates the folders above a file. False leaves the cause in errno. */
bool make_parent_folders(const char *path);

/* Removes a folder and all in it, as far as it can. It follows no link. */
void remove_tree(const char *folder);

#endif
