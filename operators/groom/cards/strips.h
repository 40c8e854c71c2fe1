/* The cards as a mesh, and how it follows the hair. */
#ifndef MANE_CARDS_STRIPS_H
#define MANE_CARDS_STRIPS_H

#include "cards.h"

/* Adds points, normals, faces, UVs and the faces' attributes. */
bool add_strips(mane_call *call, const deck *all, int32_t atlas_size, mane_value *mesh);

/* Gives each card the weights of the skin's joints at its leader's root. */
bool add_joint_weights(mane_call *call, const deck *all, const triangulation *skin,
                       mane_value *mesh);

/* Ties each row of each card to a segment of its leader. */
bool bind_rows(mane_call *call, const deck *all, mane_value *binding);

/* Replaces the points and normals of `mesh`, a copy of the cards at rest. */
bool follow_hair(mane_call *call, const mane_value *binding, const curves_view *hair,
                 mane_value *mesh);

#endif
