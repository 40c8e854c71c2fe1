/* Finds the leaves of the tree that are as in the rest pose, but for one rigid motion. Those cannot
 * be in contact with each other, and a head or a hand has many faces that nearly are. */
#ifndef SOFT_RIGID_H
#define SOFT_RIGID_H

#include "flesh.h"

#define NOT_RIGID (-1)

/* Gives each leaf of a range a number for its motion at `end`, or NOT_RIGID. */
void label_rigid_leaves(const flesh *body, size_t begin, size_t end, int32_t *labels);

#endif
