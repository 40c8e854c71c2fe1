/* A USD layer of one prim being written: by Mane as text, or by OpenUSD as binary. */
#ifndef MANE_FORMATS_USD_LAYER_H
#define MANE_FORMATS_USD_LAYER_H

#include "mane/plugin.h"

enum { USD_NAME_SIZE = 128 };

typedef struct usd_token {
    const char *name, *value;
} usd_token;

typedef struct usd_prim {
    const char *name, *type;
    const usd_token *tokens; /* its uniform token attributes */
    size_t token_count;
    double start_frame, end_frame;
    double meters_per_unit;
    const char *up_axis;
    const char *path; /* the file's final name, for messages */
} usd_prim;

typedef struct usd_attribute {
    char name[USD_NAME_SIZE];
    char type[16];             /* of an element, such as point3f */
    const char *interpolation; /* or NULL */
    mane_scalar scalar;
    uint32_t width;        /* the numbers in one element of `type` */
    uint32_t element_size; /* the elements for one point, face or strand */
} usd_attribute;

/* Each function fails the call when it returns false or NULL. */
typedef struct usd_layer_writer {
    /* `destination` is the staged file's path for OpenUSD, and its output for text. */
    void *(*create)(mane_call *call, void *destination, const usd_prim *prim);
    /* Sets the default, when `frame` is NULL, or adds a later sample. Defaults come last. `array`
     * is NULL for no elements. Attributes are numbered from 0, and keep their number. */
    bool (*set)(mane_call *call, void *layer, size_t number, const usd_attribute *attribute,
                const double *frame, const mane_array *array);
    /* Follows the attributes of each sample. */
    bool (*flush)(mane_call *call, void *layer);
    bool (*finish)(mane_call *call, void *layer);
    void (*destroy)(void *layer);
} usd_layer_writer;

#endif
