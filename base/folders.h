#ifndef MANE_BASE_FOLDERS_H
#define MANE_BASE_FOLDERS_H

#include <stdbool.h>

/* Creates the folders above a file. False leaves the cause in errno. */
bool make_parent_folders(const char *path);

/* Lets whoever may write in `folder` read and write the open file or folder, whatever the umask. It
 * changes nothing that belongs to another user. */
void share_as_folder_is(int file, const char *folder);

/* Creates the folder `name` inside `folder` if it is missing, and shares it in that way. */
void make_shared_folder(const char *folder, const char *name);

/* Removes a folder and all in it, as far as it can. It follows no link. */
void remove_tree(const char *folder);

#endif
