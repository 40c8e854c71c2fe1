/* Makes the curves of a file into hair. */
#ifndef MANE_FORMATS_STRANDS_H
#define MANE_FORMATS_STRANDS_H

#include "read/source.h"

/* Unless the curves have widths. */
bool add_default_width(mane_call *call, mane_value *curves);

/* Gives the curves the ids and root UVs that they lack. */
bool add_default_labels(mane_call *call, mane_value *curves);

/* Frames follow on from those of `rest`, which may be NULL. */
bool add_root_frames(mane_call *call, mane_value *curves, const mane_value *rest);

/* Removes the ids, with a warning, when two strands share one. */
bool drop_repeated_ids(mane_call *call, mane_value *curves);

/* Gives the curves the id, root frame and root UV that they lack, and leaves out, with a warning,
 * each strand that holds a NaN. Frames follow on from those of `rest`, which may be NULL. */
mane_value *complete_strands(const source *file, mane_value *curves, const mane_value *rest);

/* Where only its strands have a `width`, gives that to their points. */
bool spread_strand_widths(mane_call *call, mane_value *geometry);

#endif
