/* Files and paths. */
#ifndef MANE_UTIL_FILE_H
#define MANE_UTIL_FILE_H

#include "util/hash.h"
#include "util/text.h"

#include <sys/types.h>

/* For reading; -1 and errno for anything else, since a pipe or device could block for ever. */
int open_regular_file(const char *path);

/* Reads until `size` bytes or the end. -1 and errno on failure. */
ssize_t read_fully(int file, void *bytes, size_t size);

/* On NFS a handle goes stale when another machine replaces the file, and opening it again is the
 * cure. Whether `problem` calls for another attempt, after a pause. Zero `attempts` first. */
bool should_retry(int problem, int *attempts);

/* Adds a file's contents to `to`. Returns 0 or an errno value: EFBIG past `limit` bytes. */
int read_file(const char *path, size_t limit, text *to);

/* Hashes a file without holding it in memory. Returns 0 or an errno value. */
int hash_file(const char *path, hash128 *hash);

/* Differs once a file has been written, replaced, removed or created. */
hash128 file_status(const char *path);

/* Writes all of it. Returns 0 or an errno value. */
int write_fully(int file, const void *bytes, size_t size);

const char *path_file_name(const char *path);
bool path_has_extension(const char *path, const char *extension);

/* These return a string to free. The folder of a bare name is "". */
char *path_through_links(const char *path); /* so that writing preserves a symlink */
char *path_resolved(const char *path);      /* as realpath(), but it need not exist */
char *path_folder(const char *path);
char *path_between(const char *from_folder, const char *to_folder); /* relative; they may be new */
char *path_join(const char *folder, const char *path);

#endif
