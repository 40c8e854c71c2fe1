/* The parsed command line. */
#ifndef MANE_CLI_OPTIONS_H
#define MANE_CLI_OPTIONS_H

#include "command.h"
#include "string_list.h"

typedef struct options {
    string_list operands, overrides, plugins, nodes, sbatch, browse;
    double *frames;
    size_t frame_count;
    uint32_t threads, chunk, port;
    size_t memory_bytes, cache_bytes;
    const char *out, *report, *cache;
    bool quiet, digest, json, markdown, slurm, dry_run, no_scripts, watch, help;
} options;

mane_status parse_options(const command *chosen, int count, char **arguments, options *given);
void free_options(options *given);
void print_flags(unsigned flags);

#endif
