/* Which moment of an animated file each frame of the scene shows.
 *
 * A file's time is counted in the scene's frames from the file's own zero: seconds times the
 * scene's rate, or for formats that count frames, those. */
#ifndef MANE_FORMATS_TIMING_H
#define MANE_FORMATS_TIMING_H

#include "read/source.h"

#define TIMING_CHOICES "auto|seconds|frames|first_key"

/* Scene frame `from` shows the file's time `to`, and each frame adds `speed`. */
typedef struct playback {
    double from, to, speed;
    double loop_begin, loop_end; /* equal unless a clip is to loop */
} playback;

/* Widens the file's timeline to cover these times, in seconds. */
void cover_seconds(source *file, double first, double last);

/* The usual frame rate on whose frames all these times lie, the scene's if it fits; else 0. */
double guess_rate(const mane_scene *scene, const double *seconds, size_t count);

/* The timeline of a clip with keys at these times, in any order. */
void cover_clip(source *file, const double *seconds, size_t count);

/* Reads the parameters `timing` and `loop`. `offset` is the time offset, or 0 for the rest frame.
 */
playback choose_playback(mane_call *call, const timeline *keys, double offset);

/* `frame` has had the time offset taken off. */
double time_in_file(const playback *play, double frame);

/* How much faster than in the file points move: 0 where the file holds still. */
double speed_in_file(const source *file, const playback *play, double time);

/* In `declare`: says where the file would freeze or slip during the scene's frames. */
void check_timing(const source *file);

/* In `evaluate`: the same for a frame that check_timing() could not foresee. */
void check_frame_timing(const source *file, double time);

#endif
