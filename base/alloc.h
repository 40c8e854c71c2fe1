/* Allocation for small bookkeeping. None of it returns NULL: without memory, the process prints an
 * error and exits. Do not use it for arrays whose size a file or a parameter sets. */
#ifndef MANE_BASE_ALLOC_H
#define MANE_BASE_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

/* Returns another allocator's result, unless that is NULL. */
void *must_have(void *memory);

void *alloc_zeroed(size_t count, size_t size);
void *alloc_resized(void *old, size_t count, size_t size);
char *alloc_string(const char *string);

/* printf into a new string, to free. */
__attribute__((format(printf, 1, 2))) char *string_format(const char *format, ...);
char *string_formatv(const char *format, va_list arguments);

/* A growable array, zeroed to begin with. Free its `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define list_push(list, ...)                                                                       \
    ((list)->items = list_make_room((list)->items, (list)->count, &(list)->capacity,               \
                                    sizeof(__typeof__(*(list)->items))),                           \
     (list)->items[(list)->count++] = (__VA_ARGS__))

static inline void *list_make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) {
        return items;
    }
    *capacity = count < 4 ? 8 : 2 * count;
    return alloc_resized(items, *capacity, size);
}

#endif
