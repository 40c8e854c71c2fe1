#include "options.h"

#include "frames.h"
#include "messages.h"
#include "string_list.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum flag_kind { SWITCH, TEXT, TEXT_LIST, FRAMES, COUNT, PORT, SIZE } flag_kind;

typedef struct flag {
    const char *name, *value, *help;
    unsigned needs; /* TAKES_*, or 0 for a common flag */
    flag_kind kind;
    size_t field; /* in `options` */
} flag;

#define FIELD(name) offsetof(options, name)

static const flag known_flags[] = {
    {"--node", "NAME", "evaluate this node instead of the sinks; repeatable", TAKES_NODES,
     TEXT_LIST, FIELD(nodes)},
    {"--out", "DIR", "where output paths start (default: the current folder)", TAKES_OUT, TEXT,
     FIELD(out)},
    {"--out", "DIR", "where output paths start, and stay (default: the graph's folder)",
     TAKES_SERVE, TEXT, FIELD(out)},
    {"--port", "N", "the port on 127.0.0.1 (default: a free one)", TAKES_SERVE, PORT, FIELD(port)},
    {"--browse", "DIR", "let the page list and read the files there; repeatable", TAKES_SERVE,
     TEXT_LIST, FIELD(browse)},
    {"--watch", "", "run again whenever the graph, an input or a plugin changes", TAKES_WATCH,
     SWITCH, FIELD(watch)},
    {"--report", "FILE", "write each node's counts and seconds as JSON", TAKES_REPORT, TEXT,
     FIELD(report)},
    {"--digest", "", "print \"FRAME HASH\" instead of the values", TAKES_DIGEST, SWITCH,
     FIELD(digest)},
    {"--json", "", "print JSON", TAKES_JSON, SWITCH, FIELD(json)},
    {"--markdown", "", "print a reference page", TAKES_MARKDOWN, SWITCH, FIELD(markdown)},
    {"--slurm", "", "submit the jobs to Slurm", TAKES_FARM, SWITCH, FIELD(slurm)},
    {"--chunk", "N", "frames in each job (default: 10)", TAKES_FARM, COUNT, FIELD(chunk)},
    {"--dry-run", "", "print the jobs instead of submitting them", TAKES_FARM, SWITCH,
     FIELD(dry_run)},
    {"--sbatch", "OPTION", "hand this to sbatch, as in --sbatch=--partition=fx; repeatable",
     TAKES_FARM, TEXT_LIST, FIELD(sbatch)},
    {"--frames", "A[:B[:STEP]]", "the frames to output, fractions allowed; repeatable", 0, FRAMES,
     0},
    {"--set", "NODE.PARAM=JSON", "override a parameter, or scene.SETTING; repeatable", 0, TEXT_LIST,
     FIELD(overrides)},
    {"--threads", "N", "default: the processors that this process may use", 0, COUNT,
     FIELD(threads)},
    {"--memory", "SIZE", "the cache's budget, such as 512M (default: 1G)", 0, SIZE,
     FIELD(memory_bytes)},
    {"--cache", "DIR", "keep results there between runs", 0, TEXT, FIELD(cache)},
    {"--cache-size", "SIZE", "that folder's budget (default: 20G)", 0, SIZE, FIELD(cache_bytes)},
    {"--plugins", "DIR", "also load the plugins there; repeatable", 0, TEXT_LIST, FIELD(plugins)},
    {"--no-scripts", "", "refuse a graph that names a script", 0, SWITCH, FIELD(no_scripts)},
    {"--quiet", "", "show warnings and errors only", 0, SWITCH, FIELD(quiet)},
    {"--help", "", "show this", 0, SWITCH, FIELD(help)},
};

void print_flags(unsigned flags) {
    for (const flag *each = known_flags; each < known_flags + MANE_COUNT(known_flags); each++) {
        if ((each->needs & flags) == each->needs) {
            printf("  %s %-*s %s\n", each->name, 22 - (int)strlen(each->name), each->value,
                   each->help);
        }
    }
}

static mane_status parse_count(const flag *which, const char *value, uint32_t *count) {
    char *end = NULL;
    long number = strtol(value, &end, 10);
    bool is_port = which->kind == PORT;
    if (*end || end == value || number < !is_port || number > (is_port ? UINT16_MAX : INT32_MAX)) {
        return complain(MANE_INVALID, "%s takes a whole number from %s, not \"%s\"", which->name,
                        is_port ? "0 to 65535" : "1", value);
    }
    *count = (uint32_t)number;
    return MANE_OK;
}

static mane_status parse_size(const flag *which, const char *value, size_t *bytes) {
    static const char prefixes[] = "KMGT";
    char *end = NULL;
    double number = isdigit((unsigned char)value[0]) ? strtod(value, &end) : -1;
    const char *prefix = end && *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (prefix) {
        number *= (double)((uint64_t)1 << 10 * (prefix - prefixes + 1));
        end += end[1] == 'i' ? 2 : 1;
    }
    if (!end || (*end && strcasecmp(end, "B") != 0) || number > 0x1p62) {
        return complain(MANE_INVALID, "%s takes a size such as 512M or 2G, not \"%s\"", which->name,
                        value);
    }
    *bytes = number < 1 ? 1 : (size_t)number; /* 0 would ask for the default */
    return MANE_OK;
}

static mane_status take_value(const flag *which, const char *value, options *given) {
    void *field = (char *)given + which->field;
    switch (which->kind) {
    case TEXT_LIST:
        append(field, value);
        return MANE_OK;
    case FRAMES:
        return add_frames(&given->frames, &given->frame_count, value);
    case COUNT:
    case PORT:
        return parse_count(which, value, field);
    case SIZE:
        return parse_size(which, value, field);
    default:
        *(const char **)field = value;
        return MANE_OK;
    }
}

/* Reads "--flag", "--flag=value" or "--flag value" at `*next`, and moves past it. */
static mane_status take_flag(const command *chosen, char **arguments, int count, int *next,
                             options *given) {
    const char *argument = arguments[(*next)++];
    argument = strcmp(argument, "-h") == 0 ? "--help" : argument;
    size_t length = strcspn(argument, "=");
    for (const flag *each = known_flags; each < known_flags + MANE_COUNT(known_flags); each++) {
        if (strncmp(each->name, argument, length) != 0 || each->name[length] ||
            (each->needs & chosen->flags) != each->needs) {
            continue;
        }
        if (each->kind == SWITCH) {
            *(bool *)((char *)given + each->field) = true;
            return argument[length] ? complain(MANE_INVALID, "%s takes no value", each->name)
                                    : MANE_OK;
        }
        if (!argument[length] && *next == count) {
            return complain(MANE_INVALID, "%s needs a value: %s", each->name, each->value);
        }
        return take_value(each, argument[length] ? argument + length + 1 : arguments[(*next)++],
                          given);
    }
    return complain(MANE_INVALID, "unknown flag %s; `mane %s --help` lists the flags", argument,
                    chosen->name);
}

mane_status parse_options(const command *chosen, int count, char **arguments, options *given) {
    mane_status status = MANE_OK;
    bool flags_ended = false;
    for (int next = 0; next < count && status == MANE_OK;) {
        if (flags_ended || arguments[next][0] != '-') {
            append(&given->operands, arguments[next++]);
        } else if (strcmp(arguments[next], "--") == 0) {
            flags_ended = true;
            next++;
        } else {
            status = take_flag(chosen, arguments, count, &next, given);
        }
    }
    size_t operands = given->operands.count;
    if (status == MANE_OK && !given->help &&
        (operands < chosen->least_operands || operands > chosen->most_operands)) {
        return complain(MANE_INVALID, "too %s arguments; usage: mane %s %s",
                        operands < chosen->least_operands ? "few" : "many", chosen->name,
                        chosen->operands);
    }
    return status;
}

void free_options(options *given) {
    free(given->operands.items);
    free(given->overrides.items);
    free(given->plugins.items);
    free(given->nodes.items);
    free(given->sbatch.items);
    free(given->browse.items);
    free(given->frames);
}
