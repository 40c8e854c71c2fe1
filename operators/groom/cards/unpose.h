/* A game skins a mesh from the character's bind pose, so that is where cards are made. In another
 * pose a lock could join a leg to the belly beside it. */
#ifndef MANE_CARDS_UNPOSE_H
#define MANE_CARDS_UNPOSE_H

#include "strands/strands.h"

/* Takes framed hair and its skin back to the bind pose, each strand rigidly. Hair whose skin has no
 * skeleton stays as it is. */
bool unpose_hair(mane_call *call, curves_view *hair);

/* Adds BIND_OFFSET to cards that were made as `made` on `made_on`, and now follow `skin`. */
bool add_bind_offsets(mane_call *call, const mane_value *made, const mane_value *made_on,
                      const mane_value *skin, mane_value *mesh);

#endif
