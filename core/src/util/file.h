/* Reading, writing and hashing files. */
#ifndef MANE_UTIL_FILE_H
#define MANE_UTIL_FILE_H

#include "util/hash.h"
#include "util/path.h"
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

#endif
