#include "frames.h"

#include "alloc.h"
#include "messages.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FRAMES = 10000000 };

mane_status add_frame_range(double **frames, size_t *count, double first, double last,
                            double step) {
    double added = floor((last - first) / step + 1e-9) + 1;
    if (added + (double)*count > MOST_FRAMES) {
        return complain(MANE_INVALID, "%.0f frames are over the limit of %d", added, MOST_FRAMES);
    }
    *frames = alloc_resized(*frames, *count + (size_t)added, sizeof **frames);
    for (size_t i = 0; i < (size_t)added; i++) {
        /* Rounded, so that 1:2:0.1 gives exactly the same frame as 1.7 does. */
        (*frames)[(*count)++] = round((first + (double)i * step) * 1e9) / 1e9 + 0.0;
    }
    return MANE_OK;
}

mane_status add_frames(double **frames, size_t *count, const char *range) {
    double numbers[3] = {0, 0, 1};
    size_t parsed = 0;
    char *end = NULL;
    for (const char *rest = range; parsed == 0 || *end; rest = end + 1) {
        double number = strtod(rest, &end);
        if (parsed == 3 || end == rest || !isfinite(number) || (*end && *end != ':')) {
            return complain(MANE_INVALID, "--frames takes A, A:B or A:B:STEP, not \"%s\"", range);
        }
        numbers[parsed++] = number;
    }
    double last = numbers[parsed > 1];
    if (numbers[2] == 0 || (last - numbers[0]) * numbers[2] < 0) {
        return complain(MANE_INVALID,
                        "--frames %s never reaches its end; to go backwards give a negative STEP",
                        range);
    }
    return add_frame_range(frames, count, numbers[0], last, numbers[2]);
}
