/* Dense hair on a deforming sphere. Each frame scatters and grows it, has it follow 1,000 drooping
 * guides, and clumps it to them. The parts, of which an argument may name one:
 *
 *   frame      100,000 strands of 17 points beside Blender's clumped particle children, and on one
 *              thread. Neither side's time includes reading, drawing or export.
 *   million    1,000,000 strands of 16 points for 200 frames: time and memory.
 *
 * `--alone` leaves Blender out. */
#include "hair_shot.h"

#include <stdio.h>
#include <string.h>

#define THREADS 2
#define HAIRS 100000
#define MILLION 1000000
#define SHOT_FRAMES 200
#define TIMED_FRAMES 48
#define RUNS 5

static hair_shot open_with_skin_read(uint32_t threads, int hairs, int points) {
    hair_shot open = open_hair_shot(threads, hairs, points, NULL);
    bench_frames(open.graph, "skin", 1, 1 + TIMED_FRAMES);
    return open;
}

/* Returns the time of a frame. `bind` may be NULL. */
static timing time_shot(uint32_t threads, int points, timing *bind) {
    hair_shot open = open_with_skin_read(threads, HAIRS, points);
    timing first = bench_frames(open.graph, "clumped", 1, 1);
    timing frame = bench_pass(open.graph, "clumped", 2, TIMED_FRAMES);
    close_hair_shot(open);
    if (bind) {
        *bind = first;
    }
    return frame;
}

/* One thread and two take turns, so that a busy spell of the host slows both. */
static void compare_frame(bool alone) {
    timing binds[RUNS];
    timing frames[RUNS];
    timing single[RUNS];
    for (int run = 0; run < RUNS; run++) {
        frames[run] = time_shot(THREADS, 17, &binds[run]);
        single[run] = time_shot(1, 17, NULL);
    }
    printf("Mane %s, %d threads, peak memory %.0f MB\n", mane_version(), THREADS,
           bench_peak_megabytes());
    blender_result *peer =
        alone ? NULL : blender_run("grooming/particle_children.py", THREADS, NULL);
    const char *peer_name = "Particle children";
    timing frame = bench_median(frames, RUNS);
    bench_compare("Grooming, bind", bench_median(binds, RUNS), peer_name,
                  blender_timing(peer, "bind"));
    bench_compare("Grooming, a frame", frame, peer_name, blender_timing(peer, "frame"));
    bench_compare("Grooming, two threads", frame, "One thread", bench_median(single, RUNS));
    blender_free(peer);
}

static void measure_million(void) {
    enum { EARLY = 20 };
    timing tenths[RUNS];
    for (int run = 0; run < RUNS; run++) {
        tenths[run] = time_shot(THREADS, 16, NULL);
    }
    timing tenth = bench_median(tenths, RUNS);
    hair_shot open = open_with_skin_read(THREADS, MILLION, 16);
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
