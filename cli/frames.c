/* The list of frames that --frames, or else the scene, asks for. */
#include "cli.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FRAMES = 10000000 };

static mane_status add_range(options *given, double first, double last, double step) {
    double count = floor((last - first) / step + 1e-9) + 1;
    if (count + (double)given->frame_count > MOST_FRAMES) {
        return complain(MANE_INVALID, "%.0f frames are over the limit of %d", count, MOST_FRAMES);
    }
    double *frames = resized(given->frames, given->frame_count + (size_t)count, sizeof *frames);
    given->frames = frames;
    for (size_t i = 0; i < (size_t)count; i++) {
        /* Rounded, so that 1:2:0.1 names the very frame that 1.7 does. */
        frames[given->frame_count++] = round((first + (double)i * step) * 1e9) / 1e9 + 0.0;
    }
    return MANE_OK;
}

mane_status add_frames(options *given, const char *range) {
    double numbers[3] = {0, 0, 1};
    size_t count = 0;
    char *end = NULL;
    for (const char *rest = range; count == 0 || *end; rest = end + 1) {
        double number = strtod(rest, &end);
        if (count == 3 || end == rest || !isfinite(number) || (*end && *end != ':')) {
            return complain(MANE_INVALID, "--frames takes A, A:B or A:B:STEP, not \"%s\"", range);
        }
        numbers[count++] = number;
    }
    double last = numbers[count > 1];
    if (numbers[2] == 0 || (last - numbers[0]) * numbers[2] < 0) {
        return complain(MANE_INVALID,
                        "--frames %s never reaches its end; to go backwards give a negative STEP",
                        range);
    }
    return add_range(given, numbers[0], last, numbers[2]);
}

mane_status default_frames(session *self) {
    return self->given.frame_count
               ? MANE_OK
               : add_range(&self->given, mane_graph_scene(self->graph)->first_frame,
                           mane_graph_last_frame(self->graph), 1);
}
