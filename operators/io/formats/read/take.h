/* One frame of one file, as the parameters of read_mesh or read_curves ask for it. */
#ifndef MANE_FORMATS_TAKE_H
#define MANE_FORMATS_TAKE_H

#include "read/timing.h"

#define UNIT_CHOICES "mm|cm|dm|m|in|ft"

static inline bool reads_mesh(const mane_call *call) {
    return call->user_data != NULL;
}

/* A closed source that wants what the parameters say. */
source request_source(mane_call *call, const reader *format, const char *path);

/* A file that has been surveyed and parsed, or with a `mesh`, the point cache that moves it. */
typedef struct take {
    source *file;
    const reader *format;
    const mane_value *parsed;
    playback play;
    const mane_value *mesh;
    const matrix *conversion; /* of the mesh's file */
} take;

/* As it plays at the rest frame. */
take take_of(source *file, const reader *format, const mane_value *parsed);

/* The file at a frame, complete but for welding. `rest` may be NULL. */
mane_value *read_at(const take *from, double frame, const mane_value *rest);

/* The frame being computed, less the time offset. */
double file_frame(mane_call *call);

/* In `evaluate`: the file at that frame. */
mane_value *read_now(take *from, const mane_value *rest);

#endif
