#include "messages.h"
#include "plugin/plugin.h"

#include <string.h>

static mane_status run_plugin_command(session *self) {
    const char *action = self->given.operands.items[0];
    if (strcmp(action, "new") == 0) {
        return create_plugin_project(self->given.operands.items[1]);
    }
    if (strcmp(action, "test") == 0) {
        return validate_plugin(self);
    }
    return complain(MANE_INVALID, "usage: mane plugin new NAME, or mane plugin test FILE");
}

const command plugin_command = {.name = "plugin",
                                .operands = "new NAME | test FILE",
                                .summary = "Start a plugin's project, or validate a plugin.",
                                .least_operands = 2,
                                .most_operands = 2,
                                .needs = NEEDS_NOTHING,
                                .run = run_plugin_command};
