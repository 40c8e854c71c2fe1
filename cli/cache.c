#include "messages.h"
#include "session.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_survey(const session *self, const mane_cache_survey *found) {
    if (self->given.json) {
        printf("{\"entries\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"damaged\": %" PRIu64
               ", \"pruned\": %" PRIu64 "}\n",
               found->entries, found->bytes, found->damaged, found->pruned);
        return;
    }
    printf("%" PRIu64 " entries, %.1f MB", found->entries, (double)found->bytes / (1 << 20));
    if (found->verify) {
        printf("; %" PRIu64 " damaged and removed", found->damaged);
    }
    if (found->prune) {
        printf("; %" PRIu64 " pruned", found->pruned);
    }
    putchar('\n');
}

static mane_status survey_cache(session *self) {
    const options *given = &self->given;
    const char *action = given->operands.items[0];
    const char *folder = given->operands.count > 1 ? given->operands.items[1] : given->cache;
    mane_cache_survey survey = {.struct_size = sizeof survey,
                                .verify = strcmp(action, "verify") == 0,
                                .prune = strcmp(action, "prune") == 0,
                                .limit = given->cache_bytes};
    if (!folder || (!survey.verify && !survey.prune && strcmp(action, "stats") != 0)) {
        return complain(MANE_INVALID, "usage: mane cache stats|verify|prune --cache DIR");
    }
    if (survey.prune && !survey.limit) {
        mane_cache_survey before = {.struct_size = sizeof before};
        if (mane_survey_cache(folder, &before, &self->error) != MANE_OK) {
            return self->error.status;
        }
        survey.limit = before.budget;
    }
    mane_status status = mane_survey_cache(folder, &survey, &self->error);
    if (status != MANE_INVALID) {
        print_survey(self, &survey);
    }
    return survey.damaged ? MANE_FAILED : status;
}

const command cache_command = {.name = "cache",
                               .operands = "stats|verify|prune [DIR]",
                               .summary = "Count, check or shrink the cache on disk.",
                               .least_operands = 1,
                               .most_operands = 2,
                               .needs = NEEDS_NOTHING,
                               .flags = TAKES_JSON,
                               .run = survey_cache};
