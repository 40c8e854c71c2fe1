/* Public structs carry their size, so that they can grow from one release to the next. */
#ifndef MANE_UTIL_SIZED_H
#define MANE_UTIL_SIZED_H

#include <string.h>

/* Copies a struct of another release. Fields that it lacks become zero. */
static inline void copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    memset(to, 0, to_size);
    memcpy(to, from, from_size < to_size ? from_size : to_size);
}

#endif
