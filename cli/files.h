/* Reading and writing small files. A failure sets errno. */
#ifndef MANE_CLI_FILES_H
#define MANE_CLI_FILES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct file_bytes {
    char *bytes; /* followed by a zero, to free; NULL when there is no such file */
    size_t size;
} file_bytes;

file_bytes read_small_file(const char *path); /* a regular one, of up to 64 MB */
bool same_bytes(file_bytes a, file_bytes b);
bool replace_file(const char *path, file_bytes contents); /* atomic; follows symlinks */
bool create_file(const char *path, file_bytes contents);  /* atomic; replaces nothing */
bool is_read_only(const char *path);

/* The two halves of replace_file(). */
typedef struct staged_file {
    char *temporary, *target;
} staged_file;

bool stage_file(staged_file *self, const char *path, file_bytes contents);

/* Returns whether it has replaced the file. Without `replaces`, it is only removed. */
bool end_staged_file(staged_file *self, bool replaces);

char *folder_of(const char *path);
bool write_text(const char *path, const char *text);

#endif
