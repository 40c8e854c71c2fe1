#include "param/guard.h"

#include <stdlib.h>

char *guard_refusal(guard host, mane_access access, const char *subject) {
    static const char *const verbs[] = {"read", "write", "run", "use the environment variable"};
    const char *reason = host.ask && subject[0] ? host.ask(host.user, access, subject) : NULL;
    return reason ? string_format("may not %s %s: %s", verbs[access], subject, reason) : NULL;
}

bool report_refusal(problems *found, int line, char *refusal) {
    bool allowed = !refusal || problem_at(found, line, "%s", refusal);
    free(refusal);
    return allowed;
}
