/* The binary `geometry` message. */
#ifndef MANE_SERVE_GEOMETRY_H
#define MANE_SERVE_GEOMETRY_H

#include "serve/packets.h"
#include "string_list.h"

typedef struct shown_value {
    char *output;
    const mane_value *value;
    double density;
    string_list arrays; /* "domain/name" of each that the page has got */
} shown_value;

/* The values of one view. The next is compared with it, to leave out what the page has. */
typedef struct picture {
    shown_value *values;
    size_t count;
    double density, most_points; /* of each value that can be thinned */
} picture;

/* Adds a value, and after it those that it refers to. The picture retains them. */
void picture_add(picture *self, const char *output, const mane_value *value);
void picture_clear(picture *self);

/* Completes and deletes `header`. `attributes` is an array of names, or NULL. */
packet *encode_geometry(cJSON *header, picture *now, const picture *before,
                        const cJSON *attributes);

#endif
