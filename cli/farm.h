/* A shot as jobs for a scheduler. The plan is the JSON that `--dry-run --json` prints:
 *
 *   {"folder": where the commands run, "logs": folder,
 *    "jobs": [{"name": s, "kind": s, "after": [names], "commands": [[argument, ...], ...]}]}
 *
 * A job comes later in the list than those it waits for. Its commands are independent. */
#ifndef MANE_CLI_FARM_H
#define MANE_CLI_FARM_H

#include "session.h"

#include <cJSON.h>
#include <stdio.h>

static inline const cJSON *field(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* farm_plan.c. NULL after a failure, which the session's error has. */
cJSON *plan_farm(session *self);

/* slurm.c */
void print_shell_word(FILE *to, const char *word);
void print_shell_command(FILE *to, const cJSON *arguments);
mane_status submit_to_slurm(const session *self, const cJSON *plan);

#endif
