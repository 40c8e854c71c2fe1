/* Submits each job of a plan as a Slurm array, a task for each command. Slurm does the rest. */
#include "alloc.h"
#include "describe.h"
#include "farm.h"
#include "folders.h"
#include "messages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void print_shell_word(FILE *to, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:,./";
    if (word[0] && !word[strspn(word, plain)]) {
        (void)fputs(word, to);
        return;
    }
    (void)fputc('\'', to);
    for (; *word; word++) {
        (void)(*word == '\'' ? fputs("'\\''", to) : fputc(*word, to));
    }
    (void)fputc('\'', to);
}

void print_shell_command(FILE *to, const cJSON *arguments) {
    for (const cJSON *word = arguments->child; word; word = word->next) {
        print_shell_word(to, word->valuestring);
        (void)fputs(word->next ? " " : "", to);
    }
}

static bool write_script(const char *path, const cJSON *job) {
    FILE *script = make_parent_folders(path) ? fopen(path, "w") : NULL;
    if (!script) {
        return false;
    }
    (void)fputs("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n", script);
    int index = 0;
    for (const cJSON *line = field(job, "commands")->child; line; line = line->next) {
        (void)fprintf(script, "%d) exec ", index++);
        print_shell_command(script, line);
        (void)fputs(" ;;\n", script);
    }
    (void)fputs("esac\nexit 2\n", script);
    bool written = !ferror(script);
    return fclose(script) == 0 && written;
}

/* Frees `word`. */
static void add_word(cJSON *line, char *word) {
    cJSON_AddItemToArray(line, cJSON_CreateString(word));
    free(word);
}

static void add_dependencies(cJSON *line, const cJSON *job, const cJSON *ids) {
    char *option = string_format("--dependency=afterok");
    for (const cJSON *name = field(job, "after")->child; name; name = name->next) {
        char *longer = string_format("%s:%s", option, field(ids, name->valuestring)->valuestring);
        free(option);
        option = longer;
    }
    add_word(line, option);
    add_word(line, string_format("--kill-on-invalid-dep=yes"));
}

/* In Slurm's file patterns a percent sign is written twice. */
static char *log_option(const char *logs, const char *name) {
    char *escaped = alloc_resized(NULL, 2 * strlen(logs) + 1, 1);
    char *end = escaped;
    for (; *logs; logs++) {
        end = *logs == '%' ? stpcpy(end, "%%") : mempcpy(end, logs, 1);
    }
    char *option = string_format("--output=%.*s/%s-%%a.log", (int)(end - escaped), escaped, name);
    free(escaped);
    return option;
}

static cJSON *sbatch_line(const options *given, const cJSON *plan, const cJSON *job,
                          const cJSON *ids, const char *script) {
    static const char *const fixed[] = {"sbatch", "--parsable", "--requeue"};
    const char *name = field(job, "name")->valuestring;
    cJSON *line = cJSON_CreateStringArray(fixed, MANE_COUNT(fixed));
    add_word(line, string_format("--job-name=mane-%s", name));
    add_word(line, string_format("--array=0-%d", cJSON_GetArraySize(field(job, "commands")) - 1));
    add_word(line, log_option(field(plan, "logs")->valuestring, name));
    if (given->threads) {
        add_word(line, string_format("--cpus-per-task=%u", given->threads));
    }
    if (field(job, "after")->child) {
        add_dependencies(line, job, ids);
    }
    for (size_t i = 0; i < given->sbatch.count; i++) {
        add_word(line, alloc_string(given->sbatch.items[i]));
    }
    add_word(line, alloc_string(script));
    return line;
}

/* Runs sbatch, which prints "ID" or "ID;CLUSTER". */
static bool run_sbatch(const cJSON *line, char id[32]) {
    char *shell_text = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&shell_text, &size);
    if (!text) {
        return false;
    }
    print_shell_command(text, line);
    FILE *answer = fclose(text) == 0 ? popen(shell_text, "r") : NULL;
    free(shell_text);
    bool answered = answer && fscanf(answer, "%31[0-9]%*s", id) == 1;
    return answer && pclose(answer) == 0 && answered;
}

static mane_status submit_job(const session *self, const cJSON *plan, const cJSON *job,
                              cJSON *ids) {
    const char *name = field(job, "name")->valuestring;
    char *script = string_format("%s/%s.sh", field(plan, "logs")->valuestring, name);
    cJSON *line = sbatch_line(&self->given, plan, job, ids, script);
    mane_status status = MANE_OK;
    char id[32];
    if (!write_script(script, job)) {
        status = complain(MANE_FAILED, "cannot write %s: %s", script, strerror(errno));
    } else if (!run_sbatch(line, id)) {
        status = complain(MANE_FAILED,
                          "sbatch did not take the job %s; is Slurm set up on this machine?%s",
                          name, ids->child ? " The jobs listed before it stay queued" : "");
    } else {
        cJSON_AddStringToObject(ids, name, id);
    }
    cJSON_Delete(line);
    free(script);
    return status;
}

mane_status submit_to_slurm(const session *self, const cJSON *plan) {
    cJSON *ids = cJSON_CreateObject();
    mane_status status = MANE_OK;
    for (const cJSON *job = field(plan, "jobs")->child; job && status == MANE_OK; job = job->next) {
        status = submit_job(self, plan, job, ids);
    }
    if (self->given.json) {
        print_json(ids);
        return status;
    }
    for (const cJSON *id = ids->child; id; id = id->next) {
        printf("%s %s\n", id->valuestring, id->string);
    }
    cJSON_Delete(ids);
    return status;
}
