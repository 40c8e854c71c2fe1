/* Records what a trial is doing, and its first fault. */
#include "plugin/plugin.h"

#include <stdarg.h>
#include <stdio.h>

bool find_fault(subject *self, const char *format, ...) {
    outcome *result = self->result;
    if (!result->fault[0]) {
        int used = snprintf(result->fault, sizeof result->fault, "%s%s", result->doing,
                            result->doing[0] ? ": " : "");
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(result->fault + used, sizeof result->fault - (size_t)used, format,
                        arguments);
        va_end(arguments);
    }
    return false;
}

void now_doing(subject *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->result->doing, sizeof self->result->doing, format, arguments);
    va_end(arguments);
    self->result->heartbeat++;
}
