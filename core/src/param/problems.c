#include "param/problems.h"

#include <stdlib.h>

enum { MOST_PROBLEMS_SHOWN = 200 };

bool problems_overflow(const problems *found) {
    return found->muted || found->kept.count == MOST_PROBLEMS_SHOWN;
}

bool problem_at(problems *found, int line, const char *format, ...) {
    found->count++;
    found->muted_count += found->muted;
    if (found->usable) {
        *found->usable = false;
    }
    if (problems_overflow(found)) {
        return false;
    }
    text message = {0};
    if (found->file && line > 0) {
        text_addf(&message, "%s:%d: ", found->preset_file ? found->preset_file : found->file, line);
    } else if (found->file) {
        text_addf(&message, "%s%s: ", found->file, line == LINE_OF_OVERRIDE ? " (--set)" : "");
    }
    if (found->node) {
        text_addf(&message, "node \"%s\": ", found->node);
    }
    size_t place_length = found->preset_file || found->owner != found->node ? 0 : message.length;
    if (found->subject) {
        text_addf(&message, "\"%s\" ", found->subject);
    }
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    list_push(&found->kept, (complaint){found->preset_file ? found->owner_line : line, found->count,
                                        found->owner, message.chars, place_length});
    return false;
}

static int by_line(const void *left, const void *right) {
    const complaint *a = left;
    const complaint *b = right;
    return a->line != b->line ? a->line - b->line : (a->order > b->order) - (a->order < b->order);
}

void problems_sort(problems *found) {
    if (found->kept.count) {
        qsort(found->kept.items, found->kept.count, sizeof(complaint), by_line);
    }
}

void problems_drain(problems *found, text *to) {
    problems_sort(found);
    for (size_t i = 0; i < found->kept.count; i++) {
        text_addf(to, "%s%s", i ? "\n" : "", found->kept.items[i].message);
        free(found->kept.items[i].message);
    }
    size_t left_out = found->count - found->muted_count - found->kept.count;
    if (left_out) {
        text_addf(to, "\n%s: and %zu more problems", found->file ? found->file : "", left_out);
    }
    free(found->kept.items);
    *found = (problems){.file = found->file};
}
