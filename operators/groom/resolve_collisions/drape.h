#ifndef MANE_RESOLVE_DRAPE_H
#define MANE_RESOLVE_DRAPE_H

#include "collide/clear_strands.h"

/* Fills the job's result with its strands, lifted over a hull of its obstacles. A few points may be
 * left too near a mesh. */
bool drape_strands(mane_call *call, const clearing *job, mane_value *hair);

#endif
