/* Finds an unknown name in an expression for `mane check`, which evaluates nothing. */
#ifndef MANE_EXPRESSION_SPELLING_H
#define MANE_EXPRESSION_SPELLING_H

#include "names.h"

/* Fails the call for a name that nothing upstream can have made. Where a file or a plugin might
 * have, it only warns, and only of what looks like a slip. [in declare] */
bool check_spelling(mane_call *call);

#endif
