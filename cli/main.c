#include "messages.h"
#include "options.h"
#include "session.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const command *const commands[] = {&run_command,    &dump_command,    &check_command,
                                          &ops_command,    &graph_command,   &schema_command,
                                          &bake_command,   &cache_command,   &farm_command,
                                          &plugin_command, &console_command, &serve_command};

static void print_overview(FILE *to) {
    (void)fputs("Mane evaluates node graphs for hair, fur and character effects.\n\n", to);
    for (size_t i = 0; i < MANE_COUNT(commands); i++) {
        (void)fprintf(to, "  mane %-7s %-24s %s\n", commands[i]->name, commands[i]->operands,
                      commands[i]->summary);
    }
    (void)fputs("\n`mane COMMAND --help` lists a command's flags.\n", to);
}

static mane_status run_subcommand(const command *chosen, int count, char **arguments) {
    session self = {0};
    mane_status status = parse_options(chosen, count, arguments, &self.given);
    if (status == MANE_OK && self.given.help) {
        printf("mane %s %s\n%s\n\n", chosen->name, chosen->operands, chosen->summary);
        print_flags(chosen->flags);
    } else if (status == MANE_OK) {
        status = run_session(chosen, &self);
    }
    free_options(&self.given);
    return status;
}

static mane_status dispatch(int count, char **arguments) {
    if (count < 2) {
        print_overview(stderr);
        return MANE_INVALID;
    }
    const char *name = arguments[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return MANE_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("mane %s\n", mane_version());
        return MANE_OK;
    }
    for (size_t i = 0; i < MANE_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return run_subcommand(commands[i], count - 2, arguments + 2);
        }
    }
    return complain(MANE_INVALID, "unknown command \"%s\"; `mane --help` lists the commands", name);
}

int main(int count, char **arguments) {
    mane_status status = dispatch(count, arguments);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == MANE_OK) {
        status = complain(MANE_FAILED, "cannot write to standard output: %s", strerror(errno));
    }
    return (int)status;
}
