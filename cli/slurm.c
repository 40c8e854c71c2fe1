/* Submits each job of a plan as Slurm arrays, a task for each command. Slurm does the rest. */
#include "alloc.h"
#include "describe.h"
#include "farm.h"
#include "folders.h"
#include "messages.h"

#include <errno.h>
#include <limits.h>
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

/* As many of a job's commands as one array may have. */
typedef struct job_part {
    const cJSON *job;
    const cJSON *first; /* command */
    int count;
    bool is_array;
    char *name;
} job_part;

static bool write_script(const char *path, const job_part *part) {
    FILE *script = make_parent_folders(path) ? fopen(path, "w") : NULL;
    if (!script) {
        return false;
    }
    (void)fprintf(script, "#!/bin/sh\ncase %s in\n", part->is_array ? "$SLURM_ARRAY_TASK_ID" : "0");
    const cJSON *line = part->first;
    for (int index = 0; index < part->count; index++, line = line->next) {
        (void)fprintf(script, "%d) exec ", index);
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

/* Frees `list`. */
static char *extended(char *list, const char *separator, const char *item) {
    char *longer = string_format("%s%s%s", list, list[0] ? separator : "", item);
    free(list);
    return longer;
}

/* If the user's option at `*index` is a dependency, returns its value and moves to its last word.
 * sbatch takes a long option by any unambiguous start. */
static const char *take_dependency(const string_list *words, size_t *index) {
    const char *word = words->items[*index];
    size_t length = strcspn(word, "=");
    bool is_long = length >= strlen("--dep") && strncmp(word, "--dependency", length) == 0;
    if (!is_long && strncmp(word, "-d", 2) != 0) {
        return NULL;
    }
    const char *rest = word + (is_long ? length : 2);
    return rest[0] ? rest + is_long : *index + 1 < words->count ? words->items[++*index] : NULL;
}

/* sbatch obeys only the last --dependency, so the user's join ours. Slurm cannot mix "any of" (?)
 * with "all of", but a job that waits for one of ours has waited for the user's through it. */
static void add_user_options(cJSON *line, const options *given, const cJSON *job,
                             const cJSON *ids) {
    const cJSON *after = field(job, "after")->child;
    char *waits = alloc_string(after ? "afterok" : "");
    for (const cJSON *name = after; name; name = name->next) {
        waits = extended(waits, ":", field(ids, name->valuestring)->valuestring);
    }
    if (after) {
        add_word(line, string_format("--kill-on-invalid-dep=yes"));
    }
    for (size_t i = 0; i < given->sbatch.count; i++) {
        const char *dependency = take_dependency(&given->sbatch, &i);
        if (!dependency) {
            add_word(line, alloc_string(given->sbatch.items[i]));
        } else if (dependency[0] && !(after && strchr(dependency, '?'))) {
            waits = extended(waits, ",", dependency);
        }
    }
    if (waits[0]) {
        add_word(line, string_format("--dependency=%s", waits));
    }
    free(waits);
}

/* In Slurm's file patterns a percent sign is written twice. */
static char *log_option(const char *logs, const job_part *part) {
    char *escaped = alloc_resized(NULL, 2 * strlen(logs) + 1, 1);
    char *end = escaped;
    for (; *logs; logs++) {
        end = *logs == '%' ? stpcpy(end, "%%") : mempcpy(end, logs, 1);
    }
    char *option = string_format("--output=%.*s/%s-%s.log", (int)(end - escaped), escaped,
                                 part->name, part->is_array ? "%a" : "0");
    free(escaped);
    return option;
}

static cJSON *sbatch_line(const options *given, const cJSON *plan, const job_part *part,
                          const cJSON *ids, const char *script) {
    static const char *const fixed[] = {"sbatch", "--parsable", "--requeue", "--open-mode=append"};
    cJSON *line = cJSON_CreateStringArray(fixed, MANE_COUNT(fixed));
    add_word(line, string_format("--job-name=mane-%s", part->name));
    if (part->is_array) {
        add_word(line, string_format("--array=0-%d", part->count - 1));
    }
    add_word(line, log_option(field(plan, "logs")->valuestring, part));
    if (given->threads) {
        add_word(line, string_format("--cpus-per-task=%u", given->threads));
    }
    add_user_options(line, given, part->job, ids);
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

static mane_status submit_part(const session *self, const cJSON *plan, const job_part *part,
                               cJSON *ids) {
    const char *name = part->name;
    char *script = string_format("%s/%s.sh", field(plan, "logs")->valuestring, name);
    cJSON *line = sbatch_line(&self->given, plan, part, ids, script);
    mane_status status = MANE_OK;
    char id[32];
    if (!write_script(script, part)) {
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

/* A job that others wait for has one command, and so one part. */
static mane_status submit_job(const session *self, const cJSON *plan, const cJSON *job,
                              int largest_array, cJSON *ids) {
    const char *name = field(job, "name")->valuestring;
    const cJSON *next = field(job, "commands")->child;
    mane_status status = MANE_OK;
    for (int number = 1; next && status == MANE_OK; number++) {
        job_part part = {job, next, 0, largest_array > 0,
                         number == 1 ? alloc_string(name) : string_format("%s.%d", name, number)};
        do {
            next = next->next;
        } while (++part.count < largest_array && next);
        status = submit_part(self, plan, &part, ids);
        free(part.name);
    }
    return status;
}

/* The most tasks in one array; 0 on a cluster that allows no arrays. */
static int find_largest_array(void) {
    enum { SLURM_DEFAULT = 1001 };
    long size = SLURM_DEFAULT;
    long tasks = INT_MAX;
    FILE *settings = popen("scontrol show config 2>/dev/null", "r");
    char *line = NULL;
    for (size_t capacity = 0; settings && getline(&line, &capacity, settings) > 0;) {
        const char *limit = strcasestr(line, "max_array_tasks=");
        if (limit) {
            tasks = strtol(strchr(limit, '=') + 1, NULL, 10);
        } else if (strncmp(line, "MaxArraySize", strlen("MaxArraySize")) == 0 &&
                   strchr(line, '=')) {
            size = strtol(strchr(line, '=') + 1, NULL, 10);
        }
    }
    free(line);
    if (settings) {
        (void)pclose(settings);
    }
    return (int)(tasks < size ? tasks : size);
}

mane_status submit_to_slurm(const session *self, const cJSON *plan) {
    cJSON *ids = cJSON_CreateObject();
    int largest_array = find_largest_array();
    mane_status status = MANE_OK;
    for (const cJSON *job = field(plan, "jobs")->child; job && status == MANE_OK; job = job->next) {
        status = submit_job(self, plan, job, largest_array, ids);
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
