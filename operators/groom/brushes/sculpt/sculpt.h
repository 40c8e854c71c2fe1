/* sculpt: strands that were planted by hand, and edits of those that come in.
 *
 * The binding is a *layer*: an entry for each strand of the input, then one for each that was
 * planted. The entries of the file that no longer apply are carried along as *dormant*. */
#ifndef MANE_BRUSHES_SCULPT_H
#define MANE_BRUSHES_SCULPT_H

#include "store.h"
#include "strands/strands.h"

/* Where a strand grows, at rest. */
typedef struct site {
    anchor at;       /* its triangle is -1 while it has no skin */
    triangle points; /* of that triangle, since a concave face may be split another way next time */
    vec3 place;
    quat frame; /* see triangle_frame() */
} site;

enum { PLANTED = 1 << 0, DELETED = 1 << 1, SELECTED = 1 << 2, FROZEN = 1 << 3 };

/* Its numbers are in the axes of the rest pose. A planted strand has each point's offset from the
 * root. An edit has, for each segment, the quaternion that turns it, times the square root of the
 * factor that stretches it: so it keeps the length at any strength, and fits a changed strand. */
typedef struct entry {
    site root;
    int32_t id;
    uint32_t flags;
    int32_t part; /* or 0 */
    float reach;  /* of an edit: the file has every strand that grew nearer than this */
    uint32_t first, count;
} entry;

#define SCULPT_FORM ((store_form){SCULPT_MAGIC, sizeof(entry)})

/* An entry whose numbers may be anywhere. */
typedef struct loose_entry {
    entry saved;
    const float *numbers;
} loose_entry;

typedef struct layer {
    const entry *entries;
    const float *numbers;
    size_t input_count, count;
    uint32_t next_id; /* of a strand to plant */
} layer;

static inline bool is_changed(const entry *self) {
    return self->count || self->flags || self->part;
}

extern const mane_operator sculpt_operator;

/* ---- layer.c --------------------------------------------------------------------------------- */

site site_at(const skin *on, anchor at);

/* Copies entries into one table and one pool, in scratch memory. */
bool pack_entries(mane_call *call, const loose_entry *entries, size_t count, records *out);

/* `all` has the input's entries first. */
bool keep_layer(mane_call *call, mane_value *binding, records all, size_t input_count,
                uint32_t next_id);
layer view_layer(const mane_call *call, const mane_value *binding);

/* Has the binding refer to "roots", which holds the planted strands' attributes and their surface.
 */
bool bind_planted(mane_call *call, mane_value *binding, const skin *on);

/* Adds the file: see add_store(). */
bool save_layer(mane_call *call, mane_value *binding, const skin *on);

/* ---- load.c ---------------------------------------------------------------------------------- */

bool bind_sculpt(mane_call *call);

/* ---- pose.c ---------------------------------------------------------------------------------- */

/* The layer at a frame. */
typedef struct posed_layer {
    layer bound;
    curves_view input; /* without a value when none is wired */
    const quat *input_rest_frames;
    const vec3 *roots; /* these three are of the planted strands */
    const quat *frames, *rest_frames;
    bool flips;
} posed_layer;

bool pose_layer(mane_call *call, posed_layer *out);
size_t points_of(const posed_layer *self, size_t strand);

/* Only its turn counts. */
motion motion_of(const posed_layer *self, size_t strand);
vec3 normal_of(const posed_layer *self, size_t strand);
void shape_strand(const posed_layer *self, size_t strand, float strength, vec3 *P);

/* ---- output.c and edit.c --------------------------------------------------------------------- */

bool evaluate_sculpt(mane_call *call);
bool edit_sculpt(mane_call *call);

#endif
