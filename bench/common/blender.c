/* Blender prints its own chatter; a script's report is the one line that begins with a brace. */
#include "bench.h"

#include <cJSON.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ARGUMENTS = 64 };

static bool run_script(const char *python, const char *script, uint32_t threads,
                       const char *const *arguments, const char *output) {
    char path[PATH_MAX];
    char thread_count[16];
    (void)snprintf(path, sizeof path, "%s/%s", BENCH_FOLDER, script);
    (void)snprintf(thread_count, sizeof thread_count, "%u", threads);
    const char *launcher = BENCH_FOLDER "/common/in_blender.py";
    const char *command[MAX_ARGUMENTS] = {python, "-B", launcher, thread_count, path};
    size_t count = 0;
    while (command[count]) {
        count++;
    }
    for (; arguments && *arguments && count + 1 < MAX_ARGUMENTS; arguments++) {
        command[count++] = *arguments;
    }
    return bench_program(command, output).status == 0;
}

static cJSON *read_report(const char *path) {
    FILE *file = fopen(path, "re");
    cJSON *report = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (file && !report && getline(&line, &capacity, file) > 0) {
        report = line[0] == '{' ? cJSON_Parse(line) : NULL;
    }
    free(line);
    if (file) {
        (void)fclose(file);
    }
    return report;
}

blender_result *blender_run(const char *script, uint32_t threads, const char *const *arguments) {
    const char *python = getenv("MANE_BPY_PYTHON");
    if (!python || !*python) {
        printf("MANE_BPY_PYTHON names no Python with bpy, so there is no peer to compare with.\n");
        return NULL;
    }
    const char *output = bench_temporary("blender.txt");
    bool ran = run_script(python, script, threads, arguments, output);
    cJSON *report = ran ? read_report(output) : NULL;
    if (!report) {
        bench_fail("Blender failed to run %s", script);
    }
    printf("Blender %s, %u threads, peak memory %.0f MB\n",
           cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(report, "blender")), threads,
           blender_number((blender_result *)report, "peak_rss_mb"));
    return (blender_result *)report;
}

static double number_in(const cJSON *object, const char *name) {
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(object, name);
    if (!cJSON_IsNumber(number)) {
        bench_fail("Blender's report has no number \"%s\"", name);
    }
    return number->valuedouble;
}

timing blender_timing(const blender_result *result, const char *name) {
    const cJSON *summary = cJSON_GetObjectItemCaseSensitive((const cJSON *)result, name);
    return result ? (timing){number_in(summary, "wall_s"), number_in(summary, "cpu_s")}
                  : (timing){0, 0};
}

double blender_number(const blender_result *result, const char *name) {
    return result ? number_in((const cJSON *)result, name) : 0;
}

void blender_free(blender_result *result) {
    cJSON_Delete((cJSON *)result);
}
