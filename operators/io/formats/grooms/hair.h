/* Cem Yuksel's HAIR format: this header, then each array that `flags` names, in their order. */
#ifndef MANE_FORMATS_HAIR_H
#define MANE_FORMATS_HAIR_H

#include <stdint.h>

enum {
    HAIR_SEGMENTS = 1 << 0, /* uint16_t for each strand */
    HAIR_POINTS = 1 << 1,   /* the rest are floats for each point */
    HAIR_THICKNESS = 1 << 2,
    HAIR_TRANSPARENCY = 1 << 3,
    HAIR_COLORS = 1 << 4
};

#define HAIR_OWN_NOTE "Written by Mane"

typedef struct hair_header {
    char signature[4]; /* HAIR */
    uint32_t strand_count, point_count, flags;
    /* These stand in for the arrays that are absent. */
    uint32_t segments;
    float thickness, transparency, color[3];
    char note[88];
} hair_header;

_Static_assert(sizeof(hair_header) == 128, "the header is read and written whole");

#endif
