/* Dense hair on a deforming sphere. Each frame scatters and grows it, has it follow 1,000 drooping
 * guides, and clumps it to them. The parts, of which an argument may name one:
 *
 *   frame      100,000 strands of 16 points beside Blender's hair curves, and on one thread.
 *              Neither side's time includes reading, drawing or export.
 *   million    1,000,000 strands of 16 points for 200 frames: time and memory.
 *
 * `--alone` leaves Blender out. */
#include "hair_shot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define THREADS 2
#define HAIRS 100000
#define MILLION 1000000
#define SHOT_FRAMES 200
#define TIMED_FRAMES 48
#define RUNS 5
#define POINTS 16
#define PEER_FRAMES 8
#define TIP_CELL 0.025

#define QUOTE(number) #number
#define TEXT(number) QUOTE(number)

/* What shows that the peer's hair is as long as Mane's, moves as far and is as tightly clumped. */
typedef struct likeness {
    double points, length, tip_travel;
    double tip_cells; /* of a grid that hold a tip: 3.5 times as many without clumping */
} likeness;

static hair_shot open_with_skin_read(uint32_t threads, int hairs) {
    hair_shot open = open_hair_shot(threads, hairs, POINTS, NULL);
    bench_frames(open.graph, "skin", 1, 1 + TIMED_FRAMES);
    return open;
}

/* Returns the time of a frame. `bind` may be NULL. */
static timing time_shot(uint32_t threads, timing *bind) {
    hair_shot open = open_with_skin_read(threads, HAIRS);
    timing first = bench_frames(open.graph, "clumped", 1, 1);
    timing frame = bench_pass(open.graph, "clumped", 2, TIMED_FRAMES);
    close_hair_shot(open);
    if (bind) {
        *bind = first;
    }
    return frame;
}

static double distance(const float *a, const float *b) {
    return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* Returns whether the tip is the first in its cell. The hair stays within 2 of the origin. */
static bool claim_cell(const float *tip) {
    enum { SIDE = 160 };
    static bool taken[SIDE * SIDE * SIDE];
    size_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        cell = SIDE * cell + (size_t)fmin(fmax(tip[axis] / TIP_CELL + 0.5 * SIDE, 0), SIDE - 1);
    }
    bool first = !taken[cell];
    taken[cell] = true;
    return first;
}

static likeness describe_hair(void) {
    hair_shot open = open_hair_shot(THREADS, HAIRS, POINTS, NULL);
    const mane_value *first = bench_evaluate(open.graph, "clumped", 1);
    const mane_value *last = bench_evaluate(open.graph, "clumped", 1 + PEER_FRAMES);
    const float *from = mane_value_get(first, "point", "P")->data;
    const mane_array *points = mane_value_get(last, "point", "P");
    const float *to = points->data;
    likeness found = {.points = (double)points->count};
    for (size_t i = 0; i < points->count; i++) {
        if (i % POINTS < POINTS - 1) {
            found.length += distance(to + 3 * i, to + 3 * (i + 1)) / HAIRS;
        } else {
            found.tip_travel += distance(from + 3 * i, to + 3 * i) / HAIRS;
            found.tip_cells += claim_cell(to + 3 * i);
        }
    }
    mane_value_release(first);
    mane_value_release(last);
    close_hair_shot(open);
    return found;
}

static void print_likeness(const char *name, likeness hair) {
    printf("  %s: %.0f points, strands %.3f long, tips travel %.3f and fill %.0f cells\n", name,
           hair.points, hair.length, hair.tip_travel, hair.tip_cells);
}

static bool is_near(double theirs, double ours, double share) {
    return fabs(theirs - ours) <= share * ours;
}

static void compare_with_blender(const char *way, likeness ours, timing bind, timing frame) {
    const char *const arguments[] = {way, TEXT(HAIRS), TEXT(POINTS), TEXT(PEER_FRAMES), NULL};
    blender_result *peer = blender_run("grooming/hair_curves.py", THREADS, arguments);
    if (!peer) {
        return;
    }
    likeness theirs = {blender_number(peer, "points"), blender_number(peer, "length"),
                       blender_number(peer, "tip_travel"), blender_number(peer, "tip_cells")};
    print_likeness(way, theirs);
    if (!is_near(theirs.points, ours.points, 0.01) || !is_near(theirs.length, ours.length, 0.01) ||
        !is_near(theirs.tip_travel, ours.tip_travel, 0.1) ||
        !is_near(theirs.tip_cells, ours.tip_cells, 0.3)) {
        bench_fail("the two did different work");
    }
    /* The other ways are bound before their first frame. */
    if (strcmp(way, "essentials") == 0) {
        bench_compare("Grooming, the first frame", bind, way, blender_timing(peer, "first_frame"));
    }
    bench_compare("Grooming, a frame", frame, way, blender_timing(peer, "frame"));
    blender_free(peer);
}

/* One thread and two take turns, so that a busy spell of the host slows both. */
static void compare_frame(bool alone) {
    timing binds[RUNS];
    timing frames[RUNS];
    timing single[RUNS];
    for (int run = 0; run < RUNS; run++) {
        frames[run] = time_shot(THREADS, &binds[run]);
        single[run] = time_shot(1, NULL);
    }
    printf("Mane %s, %d threads, peak memory %.0f MB\n", mane_version(), THREADS,
           bench_peak_megabytes());
    timing frame = bench_median(frames, RUNS);
    bench_compare("Grooming, two threads", frame, "One thread", bench_median(single, RUNS));
    likeness ours = describe_hair();
    print_likeness("Mane", ours);
    const char *const ways[] = {"tuned", "essentials", "baked"};
    for (size_t i = 0; i < (alone ? 0 : MANE_COUNT(ways)); i++) {
        compare_with_blender(ways[i], ours, bench_median(binds, RUNS), frame);
    }
}

static void measure_million(void) {
    enum { EARLY = 20 };
    timing tenths[RUNS];
    for (int run = 0; run < RUNS; run++) {
        tenths[run] = time_shot(THREADS, NULL);
    }
    timing tenth = bench_median(tenths, RUNS);
    hair_shot open = open_with_skin_read(THREADS, MILLION);
    bench_pass(open.graph, "clumped", 1, EARLY);
    double early_peak = bench_peak_megabytes();
    timing frame = bench_pass(open.graph, "clumped", 1 + EARLY, SHOT_FRAMES - EARLY);
    printf("1,000,000 strands: %.1f ms a frame, %.1f times that of 100,000 (CPU: %.1f times)\n",
           1e3 * frame.wall, frame.wall / tenth.wall, frame.cpu / tenth.cpu);
    printf("Peak memory: %.0f MB after %d frames, %.0f MB after %d\n", early_peak, EARLY,
           bench_peak_megabytes(), SHOT_FRAMES);
    close_hair_shot(open);
}

int main(int argc, char **argv) {
    bool alone = argc > 1 && strcmp(argv[1], "--alone") == 0;
    const char *part = argv[1 + alone];
    bool frame = !part || strcmp(part, "frame") == 0;
    bool million = !part || strcmp(part, "million") == 0;
    if (argc > 2 + alone || !(frame || million)) {
        bench_fail("usage: %s [--alone] [frame | million]", argv[0]);
    }
    write_hair_shot(million ? SHOT_FRAMES : 1 + TIMED_FRAMES);
    if (frame) {
        compare_frame(alone);
    }
    if (million) {
        measure_million();
    }
    return 0;
}
