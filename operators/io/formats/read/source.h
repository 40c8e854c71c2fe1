/* A file being read, and what is wanted of it.
 *
 * A reader knows one format and nothing else. It hands over each object as the file has it, with
 * add_object(), and the steps that all formats share follow: checking, evaluating splines, placing
 * in the scene, joining, and filling in what the file leaves out. All memory is the call's, so a
 * reader that fails just returns. */
#ifndef MANE_FORMATS_SOURCE_H
#define MANE_FORMATS_SOURCE_H

#include "arrays.h"
#include "list.h"

/* When a file moves, in the time of read/timing.h. `last` is above `first` if that is known. */
typedef struct timeline {
    double first, last;
    double rate;     /* the file's frames per second; 0 when unknown */
    int64_t is_clip; /* its zero starts a take, not a scene; this wide to leave no padding */
} timeline;

typedef struct source {
    mane_call *call;
    const char *path;
    int descriptor; /* -1 while closed */
    uint64_t size;  /* once open */

    bool wants_mesh;       /* else curves */
    const char *object;    /* patterns joined by commas; empty for all */
    const char *animation; /* a clip's name; empty for the first */
    bool weld;
    bool wants_face_sets, wants_materials;
    /* Later frames take these from the rest frame. Looks are the materials' colours and images. */
    bool wants_joints, wants_looks;
    bool wants_skeleton; /* which, unlike those two, changes from frame to frame */
    bool loop;
    int32_t subdivisions; /* of splines */
    bool declaring;

    /* The file's own space: the scene's, until a reader says otherwise. */
    double cm_per_unit;
    mane_axis up;

    timeline keys; /* a survey fills it in */

    list objects;       /* what add_object() got */
    list shown;         /* the paths of those that offer_object() found shown */
    mane_value *images; /* those of materials so far, which instances share; or NULL */
    list names;         /* what wants_object() was asked about */
} source;

typedef struct reader {
    const char *extensions; /* joined by spaces */
    bool has_meshes, has_curves;
    bool welds; /* the format splits vertices, and `parse` joins them again */
    /* Finds whether and when what is wanted moves, and names companion files. NULL: it never moves.
     */
    bool (*survey)(source *file, bool *animated);
    /* Does once what all frames share. May be NULL. */
    const mane_value *(*parse)(source *file);
    /* Adds the wanted objects as they are at `frame` of the file's time: see read/timing.h. */
    bool (*read)(source *file, const mane_value *parsed, double frame);
} reader;

/* A closed source. */
source source_at(mane_call *call, const char *path);

/* Does nothing when it is open already. */
bool open_source(source *file);
void close_source(source *file);

/* Fails the call, with the file's name in front. Returns false. */
MANE_PRINTF(2) bool fail_source(const source *file, const char *format, ...);

/* Fails unless the file holds `count` items of `size` bytes at `offset`. `what` names them. */
bool check_extent(source *file, uint64_t offset, uint64_t count, uint64_t size, const char *what);

bool read_into(source *file, uint64_t offset, void *to, size_t size, const char *what);

/* Reads items into scratch memory, followed by a zero byte. */
void *read_items(source *file, uint64_t offset, uint64_t count, uint64_t size, const char *what);

/* The whole file, likewise. */
void *read_whole(source *file);

/* The key at or before `time`, and how far `time` lies towards the next. Held beyond the ends. */
typedef struct key_span {
    size_t index;
    double blend;
} key_span;

/* `times` rise, and there is at least one. */
key_span find_span(const double *times, size_t count, double time);

/* Brings `time` into [begin, end) when the file is to loop. */
double looped_time(const source *file, double time, double begin, double end);

#endif
