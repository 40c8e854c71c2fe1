/* Where the time of a whole shot goes: graphs/fur_character.json on the running Fox, from reading
 * the character to writing the fur and its pictures. The nodes are timed on one thread, where their
 * times add up. The Fox is looked for as the tests do: in MANE_TEST_DATA or ../shared/data. */
#include "shots.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 2, MAX_OPERATORS = 32 };

typedef struct share {
    char op[32];
    double seconds;
} share;

typedef struct trial {
    const char *character, *fur_file;
    uint32_t threads;
    bool with_pictures;
    /* The results. */
    double seconds, megabytes;
    int frames;
    share shares[MAX_OPERATORS];
    size_t share_count;
} trial;

static void add_share(trial *run, const mane_node_info *node) {
    size_t i = 0;
    while (i < run->share_count && strcmp(run->shares[i].op, node->op->name) != 0) {
        i++;
    }
    if (i == MAX_OPERATORS) {
        bench_fail("the shot has more than %d operators", MAX_OPERATORS);
    }
    run->share_count += i == run->share_count;
    (void)snprintf(run->shares[i].op, sizeof run->shares[i].op, "%s", node->op->name);
    run->shares[i].seconds += node->stats->seconds;
}

static mane_graph *load_shot(mane_engine *engine, const trial *run, mane_error *error) {
    char character[PATH_MAX + 32];
    char fur[64];
    (void)snprintf(character, sizeof character, "character.path=%s", run->character);
    (void)snprintf(fur, sizeof fur, "usd.path=%s", run->fur_file);
    const char *const overrides[] = {character, "character.animation=Run", fur};
    mane_graph_options options = {sizeof options, overrides, MANE_COUNT(overrides),
                                  .output_folder = bench_temporary("")};
    return mane_graph_load(engine, SOURCE_FOLDER "/graphs/fur_character.json", &options, error);
}

static void run_shot(void *data) {
    trial *run = data;
    const char *const sinks[] = {"usd", "look"};
    mane_run_options options = {sizeof options, sinks, 1 + (size_t)run->with_pictures,
                                .one_pass = true};
    mane_error error = {0};
    timing start = bench_now();
    mane_engine *engine = bench_engine(run->threads);
    mane_graph *graph = load_shot(engine, run, &error);
    if (!graph || mane_graph_run(graph, &options, &error) != MANE_OK) {
        bench_fail("%s", error.message);
    }
    run->seconds = bench_since(start).wall;
    run->megabytes = bench_peak_megabytes();
    run->frames = (int)(mane_graph_last_frame(graph) - mane_graph_scene(graph)->first_frame) + 1;
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        add_share(run, node);
    }
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    (void)remove(bench_temporary(run->fur_file));
}

static trial measure(const char *character, const char *fur_file, bool with_pictures,
                     uint32_t threads) {
    trial run = {character, fur_file, threads, .with_pictures = with_pictures};
    bench_apart(run_shot, &run, sizeof run);
    printf("%d frames to %-8s %-16s %u thread%s %6.2f s, peak memory %.0f MB\n", run.frames,
           fur_file, with_pictures ? "and pictures," : "alone,", threads, threads > 1 ? "s:" : ": ",
           run.seconds, run.megabytes);
    return run;
}

static int by_falling_time(const void *a, const void *b) {
    double difference = ((const share *)b)->seconds - ((const share *)a)->seconds;
    return (difference > 0) - (difference < 0);
}

static void print_share(const trial *run, const char *name, double seconds) {
    printf("    %-22s %8.2f ms a frame %5.1f%%\n", name, 1e3 * seconds / run->frames,
           100 * seconds / run->seconds);
}

static void print_shares(trial run) {
    qsort(run.shares, run.share_count, sizeof *run.shares, by_falling_time);
    double rest = run.seconds;
    for (size_t i = 0; i < run.share_count; i++) {
        if (run.shares[i].seconds > 0) {
            print_share(&run, run.shares[i].op, run.shares[i].seconds);
        }
        rest -= run.shares[i].seconds;
    }
    print_share(&run, "loading and the engine", rest);
}

void time_fox(void) {
    char fox[PATH_MAX];
    if (!bench_find_fox(fox)) {
        return;
    }
    printf("\n103,000 strands and 1,000 simulated guides on the running Fox\n");
    print_shares(measure(fox, "fur.usda", true, 1));
    measure(fox, "fur.usda", true, THREADS);
    print_shares(measure(fox, "fur.abc", false, 1));
    measure(fox, "fur.abc", false, THREADS);
}
