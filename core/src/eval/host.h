/* The table of host functions that plugins call. Each host_*.c fills in a part of it. */
#ifndef MANE_EVAL_HOST_H
#define MANE_EVAL_HOST_H

#include "eval/call.h"

const mane_host *host_table(void);
void host_add_params(mane_host *host);
void host_add_needs(mane_host *host);
void host_add_ports(mane_host *host);
void host_add_values(mane_host *host);
void host_add_tiles(mane_host *host);
void host_add_files(mane_host *host);

/* Shows other machines that the files which a sink has staged are not abandoned. */
void touch_staged_files(const sink *open);

/* Removes the files that a sink has staged and not committed. */
void discard_staged_files(sink *open);

#endif
