/* A root frame stays right-handed when its skin is mirrored, so whatever an operator builds in that
 * frame would come out unmirrored. Such hair is reflected for the operator, and the result back. */
#ifndef MANE_STRANDS_MIRROR_H
#define MANE_STRANDS_MIRROR_H

#include "strands/strands.h"

/* Notes in the binding whether the skin of these curves is mirrored. */
bool bind_mirror(mane_call *call, mane_value *binding, const mane_value *curves);

/* Reflects the pass's curves if their skin has been mirrored since bind_mirror(). */
bool undo_mirror(mane_call *call, strand_pass *pass);

/* Has the pass negate x in the points, and reflects its frames to match, in scratch memory. */
bool reflect_pass(mane_call *call, strand_pass *pass);

#endif
