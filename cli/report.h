/* The file that --report names. */
#ifndef MANE_CLI_REPORT_H
#define MANE_CLI_REPORT_H

#include "mane/mane.h"

mane_status write_report(const char *path, const mane_graph *graph, double seconds);

#endif
