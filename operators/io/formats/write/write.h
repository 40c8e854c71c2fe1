/* The `write` sink, and what it shares with the writer of each format.
 *
 * The sink decides which samples go into which file, and gives each its velocities and its choice
 * of attributes. A writer only turns samples into bytes, as they come. */
#ifndef MANE_FORMATS_WRITE_H
#define MANE_FORMATS_WRITE_H

#include "write/output.h"

enum { PRESET_NONE, PRESET_UNREAL, PRESET_PROCEDURAL };
enum { BASIS_LINEAR, BASIS_CATMULL_ROM, BASIS_BSPLINE };

/* One file being written. */
typedef struct target {
    output out;
    const char *name; /* for the object; empty for the default */
    bool unreal;
    int basis;
    bool in_sequence;     /* it is one of a file for each frame */
    const double *frames; /* of all its samples, rising */
    size_t frame_count;
    size_t sample; /* how many it has got */
    void *state;   /* the writer's */
} target;

typedef struct writer {
    const char *extensions; /* joined by spaces */
    bool holds_one_frame;
    bool holds_velocities;
    bool holds_splines;
    bool takes_differences; /* in place of velocities: see difference.h */
    /* Fails early when something that the format needs is missing. May be NULL. */
    bool (*check)(mane_call *call);
    /* Every sample of a file has the same type. */
    bool (*write_sample)(target *file, const mane_value *geometry);
    /* These may be NULL. `release` frees `state`, whether or not the file was finished. */
    bool (*finish)(target *file);
    void (*release)(target *file);
} writer;

extern const mane_operator write_operator;

extern const writer alembic_writer, binary_usd_writer, glb_writer, hair_writer, json_writer,
    mdd_writer, obj_writer, pc2_writer, procedural_writer, usda_writer;

/* `name`, or a word for the type. */
const char *object_name(const target *file, const mane_value *geometry);

/* Zeroed memory that outlasts the call, for free(). Fails the call when there is none. */
void *lasting_zeroed(mane_call *call, size_t count, size_t size);
char *lasting_text(mane_call *call, const char *text);

/* The number of corners of each face, or of points of each strand. */
bool add_counts(mane_call *call, mane_value *to, const char *name, const mane_value *geometry);

/* The lowest and the highest corner of a box around the points and their widths. */
bool find_bounds(mane_call *call, const mane_value *geometry, vec3 bounds[2]);

#endif
