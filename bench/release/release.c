/* This build's `mane` program beside the release's, on the same graphs and two threads. The two
 * take turns, and each figure is the median of the rounds. The parts, by default all:
 *
 *     million   1,000,000 strands of 16 points that follow guides and are clumped
 *     head      the swaying head, without hair contact and cohesion, and with them
 *     preview   the pictures of the release's fur_character.json, on the running Fox
 *     alembic   one still frame of ten million such strands against one million; this build only
 *
 * MANE_RELEASE_BUILD may name the folder of a build of the release; else it is built from git's
 * history. `--tiny` only tries the benchmark out, on a hundredth of the hair and two frames. */
#include "hair_shot.h"
#include "head_shot.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_RELEASE BUILD_FOLDER "/release"
#define FOX_SHOT SOURCE_FOLDER "/tests/release/0.1.0/graphs/fur_character.json"

enum { NOW, RELEASE, SIDES };
enum { ROUNDS = 3, POINTS = 16, MOST_WORDS = 32, NO_HISTORY = 77 };

typedef struct settings {
    const char *programs[SIDES];
    int hairs, hair_frames, head_frames, fox_frames;
    const char *fox_density;
} settings;

/* One figure of each side in each round. */
typedef double figures[SIDES][ROUNDS];

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *rounds) {
    qsort(rounds, ROUNDS, sizeof *rounds, by_size);
    return rounds[ROUNDS / 2];
}

static void print_row(const char *work, const char *unit, figures found) {
    double now = median(found[NOW]);
    double release = median(found[RELEASE]);
    printf("%-36s now %8.1f %s   release %8.1f %s   %5.2fx\n", work, now, unit, release, unit,
           release / now);
}

static void save_graph(const char *name, const char *text) {
    FILE *file = fopen(name, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
}

/* `mane run` from frame 1 to `last`. `more` holds further words and then NULL, or is NULL. */
static program_run run_mane(const char *program, const char *graph, const char *node, int last,
                            const char *const *more) {
    char frames[32];
    (void)snprintf(frames, sizeof frames, "1:%d", last);
    const char *command[MOST_WORDS] = {program,    "run",  graph,       "--node", node,
                                       "--frames", frames, "--threads", "2",      "--quiet"};
    size_t count = 0;
    while (command[count]) {
        count++;
    }
    for (; more && *more && count + 1 < MOST_WORDS; more++) {
        command[count++] = *more;
    }
    program_run done = bench_program(command, NULL);
    if (done.status != 0) {
        bench_fail("%s failed to run %s", program, graph);
    }
    return done;
}

typedef struct shot_figures {
    figures first_ms, frame_ms, megabytes;
} shot_figures;

/* A later frame is what a run of the shot takes beyond a run of its first frame. */
static void time_shot(const settings *use, const char *node, int frames, int round,
                      shot_figures *found) {
    for (int side = 0; side < SIDES; side++) {
        program_run first = run_mane(use->programs[side], "shot.json", node, 1, NULL);
        program_run all = run_mane(use->programs[side], "shot.json", node, 1 + frames, NULL);
        found->first_ms[side][round] = 1e3 * first.seconds;
        found->frame_ms[side][round] = 1e3 * (all.seconds - first.seconds) / frames;
        found->megabytes[side][round] = all.megabytes;
    }
}

typedef struct copying {
    size_t bytes;
    double seconds;
} copying;

static void time_copy(void *data) {
    copying *copy = data;
    copy->seconds = bench_memcpy_seconds(copy->bytes);
}

static void compare_million(const settings *use) {
    write_hair_shot(1 + use->hair_frames);
    save_graph("shot.json", hair_shot_text(use->hairs, POINTS, NULL));
    shot_figures found;
    double copy_ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        time_shot(use, "clumped", use->hair_frames, round, &found);
        copying copy = {.bytes = (size_t)use->hairs * POINTS * 3 * sizeof(float)};
        bench_apart(time_copy, &copy, sizeof copy); /* or its memory would count as the programs' */
        copy_ms[round] = 1e3 * copy.seconds;
    }
    printf("%d strands of %d points\n", use->hairs, POINTS);
    print_row("  a frame", "ms", found.frame_ms);
    double copy = median(copy_ms);
    printf("  against a memcpy of %.1f ms on one thread: now %.2f times, release %.2f times\n",
           copy, median(found.frame_ms[NOW]) / copy, median(found.frame_ms[RELEASE]) / copy);
    print_row("  peak memory", "MB", found.megabytes);
    print_row("  the first frame, binding included", "ms", found.first_ms);
}

static void compare_head(const settings *use, const char *work, const char *params) {
    save_graph("shot.json", head_shot_text(params, "", "'heads'"));
    shot_figures found;
    for (int round = 0; round < ROUNDS; round++) {
        time_shot(use, "sim", use->head_frames, round, &found);
    }
    print_row(work, "ms", found.frame_ms);
}

static void compare_heads(const settings *use) {
    write_heads(1);
    compare_head(use, "Swaying head, a frame", DIRECT);
    compare_head(use, "  with hair contact and cohesion", DIRECT COUPLED);
}

/* A picture is what a run with pictures takes beyond one of the hair alone. */
static void compare_preview(const settings *use, const char *fox) {
    char character[PATH_MAX + 32];
    (void)snprintf(character, sizeof character, "character.path=%s", fox);
    const char *const more[] = {"--set", character,        "--set", "character.animation=Run",
                                "--set", use->fox_density, NULL};
    figures picture_ms;
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < SIDES; side++) {
            const char *program = use->programs[side];
            program_run hair = run_mane(program, FOX_SHOT, "hair", use->fox_frames, more);
            program_run look = run_mane(program, FOX_SHOT, "look", use->fox_frames, more);
            picture_ms[side][round] = 1e3 * (look.seconds - hair.seconds) / use->fox_frames;
        }
    }
    print_row("preview, a picture of the Fox", "ms", picture_ms);
}

static void measure_alembic(const settings *use) {
    const char *writer =
        "'out': {'op': 'write', 'inputs': {'geometry': 'clumped'}, 'params': {'path': 'out.abc'}}";
    const char *const still[] = {"--set", "skin.path=skin.0001.obj", NULL};
    const int hairs[] = {use->hairs, 10 * use->hairs};
    double seconds[2][ROUNDS];
    double megabytes[2][ROUNDS];
    struct stat files[2];
    write_hair_shot(1);
    for (int round = 0; round < ROUNDS; round++) {
        for (int size = 0; size < 2; size++) {
            save_graph("shot.json", hair_shot_text(hairs[size], POINTS, writer));
            program_run done = run_mane(use->programs[NOW], "shot.json", "out", 1, still);
            seconds[size][round] = done.seconds;
            megabytes[size][round] = done.megabytes;
            if (stat("out.abc", &files[size]) != 0 || remove("out.abc") != 0) {
                bench_fail("the run left no out.abc");
            }
        }
    }
    for (int size = 0; size < 2; size++) {
        printf("%8d still strands to %.0f MB of Alembic: %.2f s, peak memory %.0f MB\n",
               hairs[size], (double)files[size].st_size / (1 << 20), median(seconds[size]),
               median(megabytes[size]));
    }
    printf("  ten times as many take %.1f times as long\n",
           median(seconds[1]) / median(seconds[0]));
}

/* False, saying so, when there is none. */
static bool find_release(char program[PATH_MAX]) {
    const char *folder = getenv("MANE_RELEASE_BUILD");
    if (!folder || !*folder) {
        const char *const command[] = {SOURCE_FOLDER "/bench/release/build.sh", OWN_RELEASE, NULL};
        int status = bench_program(command, NULL).status;
        if (status == NO_HISTORY) {
            puts("Skipped: git's history here lacks the release. Fetch it, or set "
                 "MANE_RELEASE_BUILD to a build of it.");
            return false;
        }
        if (status != 0) {
            bench_fail("cannot build the release");
        }
        folder = OWN_RELEASE "/build";
    }
    char given[PATH_MAX];
    (void)snprintf(given, sizeof given, "%s/bin/mane", folder);
    if (!realpath(given, program)) {
        bench_fail("there is no %s", given);
    }
    return true;
}

int main(int argc, char **argv) {
    bool tiny = bench_has_argument(argc, argv, "--tiny");
    bool million = bench_has_argument(argc, argv, "million");
    bool head = bench_has_argument(argc, argv, "head");
    bool preview = bench_has_argument(argc, argv, "preview");
    bool alembic = bench_has_argument(argc, argv, "alembic");
    if (1 + tiny + million + head + preview + alembic != argc) {
        bench_fail("usage: %s [--tiny] [million] [head] [preview] [alembic]", argv[0]);
    }
    bool all = argc == 1 + tiny;
    char release[PATH_MAX];
    char fox[PATH_MAX];
    bool has_release = (all || million || head || preview) && find_release(release);
    bool has_fox = has_release && (all || preview) && bench_find_fox(fox);
    settings use = tiny ? (settings){{0}, 10000, 2, 2, 2, "scene.density=0.01"}
                        : (settings){{0}, 1000000, 32, HEAD_FRAMES, 14, "scene.density=1"};
    use.programs[NOW] = BUILD_FOLDER "/bin/mane";
    use.programs[RELEASE] = release;
    if (chdir(bench_temporary("")) != 0) {
        bench_fail("cannot enter %s", bench_temporary(""));
    }
    if (has_release && (all || million)) {
        compare_million(&use);
    }
    if (has_release && (all || head)) {
        compare_heads(&use);
    }
    if (has_fox) {
        compare_preview(&use, fox);
    }
    if (all || alembic) {
        measure_alembic(&use);
    }
    return 0;
}
