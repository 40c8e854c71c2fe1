/* For the harness's own files. */
#ifndef MANE_TESTS_LIFETIME_H
#define MANE_TESTS_LIFETIME_H

#include <stdarg.h>

/* Has `run(what)` called when the test ends, the latest first. Returns `what`. */
void *at_test_end(void (*run)(void *), void *what);

char *format_list(const char *pattern, va_list arguments);

/* A copy with " for each '. */
const char *with_double_quotes(const char *text);

#endif
