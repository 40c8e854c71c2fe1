/* Blender prints its own chatter; a script's report is the one line that begins with a brace. */
#include "bench.h"

#include <cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 64 };

/* Returns 0 or an errno. */
static int start_blender(const char *script, uint32_t threads, const char *const *arguments,
                         const char *output, pid_t *child) {
    char path[PATH_MAX];
    char thread_count[16];
    (void)snprintf(path, sizeof path, "%s/%s", BENCH_FOLDER, script);
    (void)snprintf(thread_count, sizeof thread_count, "%u", threads);
    const char *program = getenv("BLENDER");
    const char *command[MAX_ARGUMENTS] = {program ? program : "blender",
                                          "--background",
                                          "--factory-startup",
                                          "--python-use-system-env",
                                          "--threads",
                                          thread_count,
                                          "--python-exit-code",
                                          "1",
                                          "--python",
                                          path,
                                          "--"};
    size_t count = 0;
    while (command[count]) {
        count++;
    }
    for (; arguments && *arguments && count + 1 < MAX_ARGUMENTS; arguments++) {
        command[count++] = *arguments;
    }
    setenv("PYTHONPATH", BENCH_FOLDER "/common", 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    int failure = posix_spawnp(child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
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
    const char *output = bench_temporary("blender.txt");
    pid_t child = 0;
    int failure = start_blender(script, threads, arguments, output, &child);
    if (failure == ENOENT) {
        printf("Blender is not installed, so there is no peer to compare with.\n");
        return NULL;
    }
    if (failure) {
        bench_fail("cannot start Blender: %s", strerror(failure));
    }
    int status = 0;
    cJSON *report = waitpid(child, &status, 0) == child && status == 0 ? read_report(output) : NULL;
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
