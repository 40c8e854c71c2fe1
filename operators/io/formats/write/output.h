/* A file being written under a temporary name, across the calls of a sink.
 *
 * A failure fails the call and makes later writes do nothing, so a writer checks once, at the end,
 * with output_ok(). */
#ifndef MANE_FORMATS_OUTPUT_H
#define MANE_FORMATS_OUTPUT_H

#include "arrays.h"
#include "list.h"

enum { OUTPUT_BUFFER_SIZE = 1 << 15 };

typedef struct output {
    mane_call *call; /* the current one: its owner renews it */
    const mane_text_service *text;
    const char *path, *staged; /* `staged` is NULL while closed */
    int descriptor;
    bool failed;
    uint64_t position; /* of the next byte */
    size_t held;
    char buffer[OUTPUT_BUFFER_SIZE];
} output;

/* `path` must outlast the output. */
bool output_open(output *out, mane_call *call, const char *path);

/* A nameless file beside `parent`, for text that belongs later in it. */
bool output_open_spool(output *spool, const output *parent);

/* Gives the file its final name. */
bool output_commit(output *out);

/* Does nothing when it is closed already. */
void output_close(output *out);

static inline bool output_ok(const output *out) {
    return !out->failed;
}

void put_bytes(output *out, const void *bytes, size_t size);
void put_text(output *out, const char *text);
void put_double(output *out, double number);

/* Overwrites bytes that were put earlier. */
void patch_bytes(output *out, uint64_t position, const void *bytes, size_t size);

/* Appends all that a spool holds. */
void put_spool(output *out, output *spool);

/* Writes item `index` at `to` and returns its end. [any thread] */
typedef char *format_item_fn(const void *user, size_t index, char *to);

/* Formats items of at most `item_size` bytes each on all threads, and puts them in order. */
void put_items(output *out, size_t count, size_t item_size, format_item_fn *format,
               const void *user);

#endif
