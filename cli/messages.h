/* All that goes to stderr: errors, notes, and progress as a bar or as plain lines. */
#ifndef MANE_CLI_MESSAGES_H
#define MANE_CLI_MESSAGES_H

#include "mane/mane.h"

/* Prints an error and returns `status`. */
MANE_PRINTF(2) mane_status complain(mane_status status, const char *format, ...);

const char *level_name(mane_level level);
void print_message(mane_level level, const char *message);
void print_progress(size_t done, size_t total);
double seconds_now(void);

#endif
