#include "farm.h"

#include "describe.h"
#include "messages.h"
#include "session.h"

static void print_jobs(const cJSON *plan) {
    printf("#!/bin/sh\nset -e\ncd ");
    print_shell_word(stdout, field(plan, "folder")->valuestring);
    putchar('\n');
    const cJSON *job = NULL;
    cJSON_ArrayForEach(job, field(plan, "jobs")) {
        printf("# %s", field(job, "name")->valuestring);
        const cJSON *item = NULL;
        cJSON_ArrayForEach(item, field(job, "after")) {
            printf("%s%s", item == field(job, "after")->child ? ", after " : " and ",
                   item->valuestring);
        }
        putchar('\n');
        cJSON_ArrayForEach(item, field(job, "commands")) {
            print_shell_command(stdout, item);
            putchar('\n');
        }
    }
}

static mane_status farm(session *self) {
    if (!self->given.slurm && !self->given.dry_run) {
        return complain(MANE_INVALID,
                        "give --slurm to submit the jobs, or --dry-run to print them");
    }
    mane_status status = default_frames(self);
    cJSON *plan = status == MANE_OK ? plan_farm(self) : NULL;
    if (!plan) {
        return status == MANE_OK ? self->error.status : status;
    }
    if (!self->given.dry_run) {
        status = submit_to_slurm(self, plan);
    } else if (self->given.json) {
        print_json(cJSON_Duplicate(plan, true));
    } else {
        print_jobs(plan);
    }
    cJSON_Delete(plan);
    return status;
}

const command farm_command = {.name = "farm",
                              .operands = "GRAPH",
                              .summary = "Split a shot into jobs, and submit them to Slurm.",
                              .least_operands = 1,
                              .most_operands = 1,
                              .needs = NEEDS_GRAPH,
                              .flags = TAKES_FARM | TAKES_NODES | TAKES_OUT | TAKES_JSON,
                              .run = farm};
