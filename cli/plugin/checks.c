/* The validator's checks, each a few trials of one operator. */
#include "alloc.h"
#include "folders.h"
#include "messages.h"
#include "plugin/plugin.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct variation {
    const char *check; /* a check's variations are adjacent */
    const char *what;
    bool must_match; /* the ordinary run's digests */
    bool not_for_sinks;
    trial changes;
} variation;

static const variation variations[] = {
    {"repeatable", "a second run", true, .changes = {.run = digest_frames}},
    {"repeatable", "other bytes in new memory", true,
     .changes = {.run = digest_frames, .fill = 0x7f}},
    {"repeatable", "MANE_SIMD=baseline", true,
     .changes = {.run = digest_frames, .simd = "baseline"}},
    {"thread counts", "2 threads", true, .changes = {.run = digest_frames, .threads = 2}},
    {"thread counts", "7 threads", true, .changes = {.run = digest_frames, .threads = 7}},
    {"inputs unchanged", "watched inputs", true, .changes = {.run = watch_inputs}},
    {"cached against fresh",
     "the last frame alone",
     true,
     true,
     {.run = digest_frames, .frames = "4"}},
    {"cached against fresh",
     "frames out of order and no memory",
     true,
     true,
     {.run = digest_frames, .frames = "31442", .starved = true}},
    {"resumed against uninterrupted",
     "filling a disk cache",
     true,
     true,
     {.run = digest_frames, .frames = "12", .cached = true}},
    {"resumed against uninterrupted",
     "resuming from a disk cache",
     true,
     true,
     {.run = digest_frames, .frames = "341", .cached = true}},
    {"chained against alone",
     "a chain of tiles",
     true,
     true,
     {.run = digest_frames, .chained = true}},
    {"empty and awkward inputs", "optional inputs unwired",
     .changes = {.run = survive_inputs, .inputs = REQUIRED_INPUTS}},
    {"empty and awkward inputs", "empty inputs",
     .changes = {.run = survive_inputs, .inputs = EMPTY_INPUTS}},
    {"empty and awkward inputs", "degenerate inputs",
     .changes = {.run = survive_inputs, .inputs = DIRTY_INPUTS}},
    {"empty and awkward inputs", "degenerate inputs in a chain",
     .changes = {.run = survive_inputs, .inputs = DIRTY_INPUTS, .chained = true}},
    {"empty and awkward inputs", "counts that change",
     .changes = {.run = survive_inputs, .inputs = CHANGING_INPUTS}},
    {"parameter extremes", "an extreme", .changes = {.run = try_extremes}},
    {"edits by hand", "malformed requests", true, .changes = {.run = try_edits}},
    {"failing allocations", "failing allocations", true, .changes = {.run = fail_allocations}},
};

typedef struct validator {
    trial base;
    outcome listed, ordinary, varied;
    size_t passed, failed;
} validator;

static void tell(validator *self, const char *check, const char *what, const char *fault) {
    const operator_name *op = &self->base.op;
    *(fault[0] ? &self->failed : &self->passed) += 1;
    if (fault[0] || !self->base.given->quiet) {
        printf("%s %s", fault[0] ? "FAIL" : "ok  ", op->name);
        if (op->version > 1) {
            printf(" (version %u)", op->version);
        }
        printf("%s%s", op->name[0] ? ": " : "", check);
        printf(fault[0] ? "\n     %s: %s\n" : "\n", what, fault);
    }
}

static void run_variation(validator *self, const variation *varied) {
    trial asked = varied->changes;
    asked.given = self->base.given;
    asked.plugin = self->base.plugin;
    asked.folder = self->base.folder;
    asked.op = self->base.op;
    run_trial(&asked, &self->varied);
    for (int frame = 0; varied->must_match && !self->varied.fault[0] && frame < TRIAL_FRAMES;
         frame++) {
        if ((!asked.frames || strchr(asked.frames, '1' + frame)) &&
            memcmp(&self->varied.digests[frame], &self->ordinary.digests[frame],
                   sizeof(mane_digest)) != 0) {
            (void)snprintf(self->varied.fault, sizeof self->varied.fault,
                           "frame %d differs from that of an ordinary run", frame + 1);
        }
    }
}

static bool applies(const variation *varied, const operator_name *op) {
    return !(varied->not_for_sinks && op->is_sink) &&
           (varied->changes.run != try_edits || op->has_edit);
}

static void check_operator(validator *self) {
    self->base.run = digest_frames;
    run_trial(&self->base, &self->ordinary);
    tell(self, "runs", "ordinary inputs", self->ordinary.fault);
    const variation *end = variations + MANE_COUNT(variations);
    for (const variation *first = variations, *next = first;
         first < end && !self->ordinary.fault[0]; first = next) {
        const variation *last_run = NULL;
        for (self->varied.fault[0] = '\0'; next < end && strcmp(next->check, first->check) == 0;
             next++) {
            if (!self->varied.fault[0] && applies(next, &self->base.op)) {
                run_variation(self, last_run = next);
            }
        }
        if (last_run) {
            tell(self, first->check, last_run->what, self->varied.fault);
        }
    }
}

static void check_plugin(validator *self) {
    self->base.run = list_operators;
    run_trial(&self->base, &self->listed);
    if (!self->listed.fault[0] && !self->listed.operator_count &&
        !strstr(self->base.plugin, ".so")) {
        (void)snprintf(self->listed.fault, sizeof self->listed.fault,
                       "it is no shared object, and no loader made operators of it");
    }
    tell(self, "descriptors", "loading", self->listed.fault);
    for (size_t i = 0; i < self->listed.operator_count; i++) {
        self->base.op = self->listed.operators[i];
        check_operator(self);
    }
    printf("%zu operator%s; %zu checks passed, %zu failed\n", self->listed.operator_count,
           self->listed.operator_count == 1 ? "" : "s", self->passed, self->failed);
}

mane_status validate_plugin(const session *self) {
    const char *path = self->given.operands.items[1];
    char *plugin = realpath(path, NULL);
    if (!plugin) {
        return complain(MANE_INVALID, "cannot read %s: %s", path, strerror(errno));
    }
    const char *temporary = getenv("TMPDIR");
    char *folder = string_format("%s/mane-validator-XXXXXX", temporary ? temporary : "/tmp");
    validator *checks = memset(alloc_resized(NULL, 1, sizeof *checks), 0, sizeof *checks);
    checks->base = (trial){.given = &self->given, .plugin = plugin, .folder = folder};
    mane_status status = MANE_FAILED;
    if (mkdtemp(folder) && write_fixtures(folder)) {
        check_plugin(checks);
        status = checks->failed ? MANE_FAILED : MANE_OK;
    } else {
        complain(status, "cannot write to %s: %s", folder, strerror(errno));
    }
    remove_tree(folder);
    free(checks);
    free(folder);
    free(plugin);
    return status;
}
