/* Small scenes for the preview's tests, and its pictures read back with libpng. */
#ifndef MANE_TESTS_PICTURES_H
#define MANE_TESTS_PICTURES_H

#include "harness.h"

/* A camera on +Z to which one unit in the plane z = 0 is one pixel, and the origin is the middle
 * of a picture 128 pixels square. */
#define SQUARE_ON                                                                                  \
    "'width': 128, 'height': 128, 'camera_position': [0, 0, 3666.5575], "                          \
    "'camera_target': [0, 0, 0], 'field_of_view': 2, 'backdrop': 'transparent'"

enum { MIDDLE = 64 };

typedef struct picture {
    int width, height;
    const uint8_t (*pixels)[4];
} picture;

picture read_picture(const char *path);

/* A graph whose node `look` previews the list `links` into look.png. */
mane_graph *preview_graph(const char *scene, const char *nodes, const char *links,
                          const char *params);

/* Runs such a graph. */
picture draw(mane_graph *graph);

/* Previews curves given as the members of their JSON line, after "type". */
picture draw_curves(const char *members, const char *params);

/* The node `name`, which reads curves or a mesh given in that way. */
const char *curves_node(const char *name, const char *members);
const char *mesh_node(const char *name, const char *members);

/* Nodes for a ball, `skin`, with `roots` and `hair`. */
const char *furry_ball(int strand_count);

/* The members of a square of `count` upright strands at depth z, 40 units high and wide. */
const char *curtain(int count, double width, double z);

const uint8_t *pixel_at(picture from, int x, int y);

/* Linear, from 0 to 1: the mean of one channel in a square about (x, y). */
double mean_light(picture from, int x, int y, int radius, int channel);

/* What the alpha channel covers. */
typedef struct silhouette {
    double area, x, y; /* in pixels */
    int left, top, right, bottom;
} silhouette;

silhouette find_silhouette(picture from);

size_t differing_pixels(picture a, picture b);

#endif
